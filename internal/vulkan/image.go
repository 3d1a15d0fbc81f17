package vulkan

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine/transfer"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// Image lies without gaps, in every tiling and layout: samples, x, y, z or layers, then levels.
type Image struct {
	format *abi.Format
	shape  abi.Shape
	// levels has where each starts, and then the size.
	levels []uint64
	data   []byte
}

func newImage(info *vk.ImageCreateInfo) (im *Image, err error) {
	im = &Image{format: formats()[info.Format], shape: abi.Shape{
		Width: info.Extent.Width, Height: info.Extent.Height, Depth: info.Extent.Depth, Layers: info.ArrayLayers, Levels: info.MipLevels, Samples: info.Samples,
	}}
	if im.format == nil {
		return nil, fmt.Errorf("the device lacks the format %d (%w)", info.Format, vk.ERROR_FORMAT_NOT_SUPPORTED)
	}
	im.levels, err = im.shape.LevelOffsets(im.format)
	if err != nil {
		return nil, vk.ERROR_OUT_OF_DEVICE_MEMORY
	}
	return im, nil
}

func CreateImage(_ *Device, info *vk.ImageCreateInfo, _ allocator, result *vk.Handle) error {
	im, err := newImage(info)
	if err != nil {
		return err
	}
	return publish(im, result)
}

func DestroyImage(_ *Device, h vk.Handle, _ allocator) { h.Free() }

// bytes is a multiple of 4, since texels are read as whole words.
func (im *Image) bytes() uint64 { return (im.levels[im.shape.Levels] + 3) &^ 3 }

func GetImageMemoryRequirements(_ *Device, im *Image, r *vk.MemoryRequirements) {
	*r = requirementsFor(im.bytes())
}

func GetImageMemoryRequirements2(_ *Device, info *vk.ImageMemoryRequirementsInfo2, r *vk.MemoryRequirements2) {
	require(find[Image](info.Image).bytes(), r)
}

func GetDeviceImageMemoryRequirements(_ *Device, info *vk.DeviceImageMemoryRequirements, r *vk.MemoryRequirements2) {
	require(math.MaxInt64, r) // for one that cannot be made
	if im, err := newImage(info.PCreateInfo.Get()); err == nil {
		require(im.bytes(), r)
	}
}

func BindImageMemory(_ *Device, im *Image, m *DeviceMemory, offset uint64) error {
	im.data = m.data[offset:][:im.bytes()]
	return nil
}

func BindImageMemory2(d *Device, infos []vk.BindImageMemoryInfo) (err error) {
	for _, info := range infos {
		err = cmp.Or(err, BindImageMemory(d, find[Image](info.Image), find[DeviceMemory](info.Memory), info.MemoryOffset))
	}
	return err
}

func (im *Image) extentOf(level uint32) vk.Extent3D {
	return vk.Extent3D{Width: max(im.shape.Width>>level, 1), Height: max(im.shape.Height>>level, 1), Depth: max(im.shape.Depth>>level, 1)}
}

// texelBytes counts all of a texel's samples.
func (im *Image) texelBytes() uint64 { return uint64(im.format.Bytes * im.shape.Samples) }

func (im *Image) pitchesOf(level uint32) (row, slice uint64) {
	extent := im.extentOf(level)
	row = uint64(extent.Width) * im.texelBytes()
	return row, row * uint64(extent.Height)
}

func GetImageSubresourceLayout(_ *Device, im *Image, which *vk.ImageSubresource, layout *vk.SubresourceLayout) {
	row, slice := im.pitchesOf(which.MipLevel)
	size := slice * uint64(im.extentOf(which.MipLevel).Depth)
	*layout = vk.SubresourceLayout{
		Offset: im.levels[which.MipLevel] + uint64(which.ArrayLayer)*size, Size: size, RowPitch: row, ArrayPitch: size, DepthPitch: slice,
	}
}

// box returns some texels. A slice is a layer or a step in z, since no image has both.
func (im *Image) box(which vk.ImageSubresourceLayers, origin vk.Offset3D, extent vk.Extent3D) transfer.Box {
	row, slice := im.pitchesOf(which.MipLevel)
	slices := min(which.LayerCount, im.shape.Layers-which.BaseArrayLayer)
	if im.shape.Depth > 1 {
		slices = extent.Depth
	}
	start := im.levels[which.MipLevel] + uint64(uint32(origin.Z)+which.BaseArrayLayer)*slice + uint64(origin.Y)*row + uint64(origin.X)*im.texelBytes()
	return boxOf(im.data[start:], [3]uint64{uint64(extent.Width) * im.texelBytes(), uint64(extent.Height), uint64(slices)}, row, slice)
}

func boxOf(data []byte, extent [3]uint64, row, slice uint64) transfer.Box {
	return transfer.Box{Data: data[:extent[0]+(extent[1]-1)*row+(extent[2]-1)*slice], Extent: extent, Row: row, Slice: slice}
}

// ranges resolves REMAINING_MIP_LEVELS and REMAINING_ARRAY_LAYERS.
func (im *Image) ranges(r vk.ImageSubresourceRange) (levels, layers abi.Range) {
	return abi.Range{First: r.BaseMipLevel, Count: min(r.LevelCount, im.shape.Levels-r.BaseMipLevel)},
		abi.Range{First: r.BaseArrayLayer, Count: min(r.LayerCount, im.shape.Layers-r.BaseArrayLayer)}
}

// ImageView is what a descriptor of an image or a texel buffer points to.
type ImageView struct{ descriptor abi.ImageView }

func CreateImageView(_ *Device, info *vk.ImageViewCreateInfo, _ allocator, result *vk.Handle) error {
	im := find[Image](info.Image)
	whole, err := abi.NewImageView(im.format, im.shape, abi.Pitch{}, im.data)
	if err != nil {
		return err
	}
	levels, layers := im.ranges(info.SubresourceRange)
	if im.shape.Depth > 1 { // any other view of its slices is only for attachments
		layers = abi.Range{Count: 1}
	}
	view, err := whole.Part(formats()[info.Format], levels, layers)
	if err != nil {
		return err
	}
	sources := [...]abi.Component{vk.COMPONENT_SWIZZLE_ZERO: abi.Zero, abi.One, abi.Red, abi.Green, abi.Blue, abi.Alpha}
	for i, swizzle := range [...]uint32{info.Components.R, info.Components.G, info.Components.B, info.Components.A} {
		if swizzle != vk.COMPONENT_SWIZZLE_IDENTITY {
			view.Swizzle[i] = sources[swizzle]
		}
	}
	return publish(&ImageView{view}, result)
}

func DestroyImageView(_ *Device, h vk.Handle, _ allocator) { h.Free() }

// Sampler is what a descriptor of one points to.
type Sampler struct{ descriptor abi.Sampler }

func CreateSampler(_ *Device, info *vk.SamplerCreateInfo, _ allocator, result *vk.Handle) error {
	borders := [...][4]float32{{}, {3: 1}, {1, 1, 1, 1}} // each is there for floats, and then for integers
	s := abi.Sampler{
		Mag: abi.Filter(info.MagFilter), Min: abi.Filter(info.MinFilter), Mip: abi.Filter(info.MipmapMode),
		Address:      [3]abi.AddressMode{abi.AddressMode(info.AddressModeU), abi.AddressMode(info.AddressModeV), abi.AddressMode(info.AddressModeW)},
		Unnormalized: info.UnnormalizedCoordinates, LodBias: info.MipLodBias, MinLod: info.MinLod, MaxLod: info.MaxLod,
	}
	if info.CompareEnable != 0 {
		s.Compare = abi.CompareOp(info.CompareOp)
	}
	if slices.Contains(s.Address[:], abi.ClampToBorder) {
		s.Border = borders[info.BorderColor/2]
	}
	return publish(&Sampler{s}, result)
}

func DestroySampler(_ *Device, h vk.Handle, _ allocator) { h.Free() }
