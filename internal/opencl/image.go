package opencl

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// ImageDescriptor is a cl_image_desc.
type ImageDescriptor struct {
	Kind                         uint32
	Width, Height, Depth, Layers uint64
	RowPitch, SlicePitch         uint64
	Levels, Samples              uint32
	Memory                       Handle
}

// image has a 1D array as slices of one row, though the API gives its layer as y.
type image struct {
	kind       uint32
	format     *abi.Format
	extent     Triple
	row, slice uint64
	view       abi.ImageView
}

// imageKind has the most texels along each axis, which is 0 for one that the kind lacks.
type imageKind struct{ width, height, depth, layers uint64 }

var imageKinds = map[uint32]imageKind{
	cl.MEM_OBJECT_IMAGE1D:        {width: maxImage2D},
	cl.MEM_OBJECT_IMAGE1D_BUFFER: {width: maxImageBuffer},
	cl.MEM_OBJECT_IMAGE1D_ARRAY:  {width: maxImage2D, layers: maxImageLayers},
	cl.MEM_OBJECT_IMAGE2D:        {width: maxImage2D, height: maxImage2D},
	cl.MEM_OBJECT_IMAGE2D_ARRAY:  {width: maxImage2D, height: maxImage2D, layers: maxImageLayers},
	cl.MEM_OBJECT_IMAGE3D:        {width: maxImage3D, height: maxImage3D, depth: maxImage3D},
}

// newImage checks a descriptor. The pitches are the descriptor's, with those of 0 filled in.
func newImage(format *Format, d *ImageDescriptor) (*image, error) {
	if format == nil || !format.isValid() {
		return nil, cl.INVALID_IMAGE_FORMAT_DESCRIPTOR
	}
	if d == nil || d.Levels != 0 || d.Samples != 0 || imageKinds[d.Kind] == (imageKind{}) {
		return nil, cl.INVALID_IMAGE_DESCRIPTOR
	}
	most, im := imageKinds[d.Kind], &image{kind: d.Kind, extent: Triple{1, 1, 1}}
	for i, axis := range [...]struct{ size, most uint64 }{{d.Width, most.width}, {d.Height, most.height}, {d.Depth, most.depth}, {d.Layers, most.layers}} {
		switch {
		case axis.most == 0:
		case axis.size == 0:
			return nil, cl.INVALID_IMAGE_DESCRIPTOR
		case axis.size > axis.most:
			return nil, cl.INVALID_IMAGE_SIZE
		default:
			im.extent[min(i, 2)] = axis.size
		}
	}
	var err error
	im.format, err = findFormat(format, d.Kind)
	if err != nil {
		return nil, err
	}
	im.setPitches(d.RowPitch, d.SlicePitch)
	if im.row < im.rowBytes() || im.row%im.texelBytes() != 0 || im.slice/im.extent[1] < im.row || im.slice%im.texelBytes() != 0 {
		return nil, cl.INVALID_IMAGE_DESCRIPTOR
	}
	return im, nil
}

func (im *image) texelBytes() uint64 { return uint64(im.format.Bytes) }
func (im *image) rowBytes() uint64   { return im.extent[0] * im.texelBytes() }
func (im *image) hasSlices() bool    { return imageKinds[im.kind].depth+imageKinds[im.kind].layers > 0 }
func (im *image) bytes() uint64      { return offsetOf(Triple{2: im.extent[2]}, 0, im.slice) }

func (im *image) setPitches(row, slice uint64) {
	im.row = cmp.Or(row, im.rowBytes())
	im.slice = offsetOf(Triple{1: im.extent[1]}, im.row, 0)
	if im.hasSlices() {
		im.slice = cmp.Or(slice, im.slice)
	}
}

// shownSlice is the slice pitch as the API gives it.
func (im *image) shownSlice() uint64 {
	if im.hasSlices() {
		return im.slice
	}
	return 0
}

// whole returns all the texels, as they lie from an address.
func (im *image) whole(start uintptr) (box, error) {
	return newBox(start, anywhere, Triple{}, Triple{im.rowBytes(), im.extent[1], im.extent[2]}, im.row, im.slice)
}

func CreateImage(c *Context, flags uint64, format *Format, d *ImageDescriptor, host uintptr) (*Memory, error) {
	return CreateImageWithProperties(c, nil, flags, format, d, host)
}

func CreateImage2D(c *Context, flags uint64, format *Format, width, height, row uint64, host uintptr) (*Memory, error) {
	return createOldImage(c, flags, format, &ImageDescriptor{Kind: cl.MEM_OBJECT_IMAGE2D, Width: width, Height: height, RowPitch: row}, host)
}

func CreateImage3D(c *Context, flags uint64, format *Format, width, height, depth, row, slice uint64, host uintptr) (*Memory, error) {
	d := &ImageDescriptor{Kind: cl.MEM_OBJECT_IMAGE3D, Width: width, Height: height, Depth: depth, RowPitch: row, SlicePitch: slice}
	return createOldImage(c, flags, format, d, host)
}

// createOldImage is for the functions of OpenCL 1.1, which know no descriptor to blame.
func createOldImage(c *Context, flags uint64, format *Format, d *ImageDescriptor, host uintptr) (*Memory, error) {
	m, err := CreateImage(c, flags, format, d, host)
	if errors.Is(err, cl.INVALID_IMAGE_DESCRIPTOR) {
		return nil, cl.INVALID_IMAGE_SIZE
	}
	return m, err
}

func CreateImageWithProperties(c *Context, properties *Property, flags uint64, format *Format, d *ImageDescriptor, host uintptr) (*Memory, error) {
	_, whole, err := readProperties(properties, cl.INVALID_PROPERTY)
	if err := cmp.Or(err, checkFlags(flags)); err != nil {
		return nil, err
	}
	im, err := newImage(format, d)
	if err != nil {
		return nil, err
	}
	var m *Memory
	if d.Memory != 0 || d.Kind == cl.MEM_OBJECT_IMAGE1D_BUFFER {
		m, err = im.borrow(c, flags, d.Memory)
		err = cmp.Or(err, checkHostPointer(0, host))
	} else {
		m, err = im.allocate(c, flags, d, host)
	}
	if err != nil {
		return nil, err
	}
	m.image, m.properties = im, whole
	if err := im.layOver(m.data); err != nil {
		m.own.Free()
		return nil, fmt.Errorf("%w (%w)", err, cl.INVALID_IMAGE_DESCRIPTOR)
	}
	return m.publish()
}

func (im *image) allocate(c *Context, flags uint64, d *ImageDescriptor, host uintptr) (*Memory, error) {
	if err := checkHostPointer(flags, host); err != nil {
		return nil, err
	}
	if host == 0 && d.RowPitch|d.SlicePitch != 0 {
		return nil, cl.INVALID_IMAGE_DESCRIPTOR
	}
	given, _ := im.whole(host) // the pitches have been checked
	if flags&cl.MEM_USE_HOST_PTR == 0 {
		im.setPitches(0, 0)
	}
	if im.bytes() > min(maxAllocation(), abi.MaxBufferBytes) {
		return nil, cl.INVALID_IMAGE_SIZE
	}
	m, err := newMemory(c, flags, im.bytes(), host)
	if err == nil && flags&cl.MEM_COPY_HOST_PTR != 0 {
		own, _ := im.whole(m.address())
		own.CopyFrom(given)
	}
	return m, err
}

// borrow takes the bytes of a buffer, or those of a 2D image with channels of the same type.
func (im *image) borrow(c *Context, flags uint64, h Handle) (*Memory, error) {
	parent, err := find[*Memory](h)
	if err != nil || parent.context != c || im.kind != cl.MEM_OBJECT_IMAGE2D && (im.kind != cl.MEM_OBJECT_IMAGE1D_BUFFER || parent.image != nil) {
		return nil, cl.INVALID_IMAGE_DESCRIPTOR
	}
	if other := parent.image; other != nil {
		if other.kind != im.kind || other.extent != im.extent {
			return nil, cl.INVALID_IMAGE_DESCRIPTOR
		}
		if other.format.Bytes != im.format.Bytes || other.format.DataType != im.format.DataType {
			return nil, cl.INVALID_IMAGE_FORMAT_DESCRIPTOR
		}
		im.setPitches(other.row, 0)
	}
	if im.bytes() > min(parent.size(), abi.MaxBufferBytes) {
		return nil, cl.INVALID_IMAGE_SIZE
	}
	return parent.part(flags, 0, im.bytes())
}

func (im *image) layOver(data []byte) (err error) {
	shape := abi.Shape{Width: uint32(im.extent[0]), Height: uint32(im.extent[1]), Layers: uint32(im.extent[2])}
	if im.kind == cl.MEM_OBJECT_IMAGE3D {
		shape.Depth, shape.Layers = shape.Layers, 1
	}
	im.view, err = abi.NewImageView(im.format, shape, abi.Pitch{Row: uint32(im.row), Slice: uint32(im.slice)}, data)
	return err
}

func GetImageInfo(m *Memory, name uint32) (Info, error) {
	im := m.image
	if im == nil {
		return nil, cl.INVALID_MEM_OBJECT
	}
	most := imageKinds[im.kind]
	return answers{
		cl.IMAGE_FORMAT:         formatOf(im.format),
		cl.IMAGE_ELEMENT_SIZE:   im.texelBytes(),
		cl.IMAGE_ROW_PITCH:      im.row,
		cl.IMAGE_SLICE_PITCH:    im.shownSlice(),
		cl.IMAGE_WIDTH:          im.extent[0],
		cl.IMAGE_HEIGHT:         min(im.extent[1], most.height),
		cl.IMAGE_DEPTH:          min(im.extent[2], most.depth),
		cl.IMAGE_ARRAY_SIZE:     min(im.extent[2], most.layers),
		cl.IMAGE_BUFFER:         m.parent,
		cl.IMAGE_NUM_MIP_LEVELS: 0,
		cl.IMAGE_NUM_SAMPLES:    0,
	}.to(name)
}
