package abi

import (
	"cmp"
	"errors"
	"fmt"
)

// ImageView is an Image whose rows and layers may lie apart, and whose channels are read in any order.
type ImageView struct {
	Image
	// These are in bytes, for each level. A slice is a step in z, or a layer.
	RowPitch, SlicePitch [MaxLevels]uint32
	Swizzle              [4]Component
}

// Component is where a channel of a view comes from.
type Component uint32

// The components.
const (
	Red Component = iota
	Green
	Blue
	Alpha
	Zero
	One
)

// Identity is the swizzle that changes nothing.
var Identity = [4]Component{Red, Green, Blue, Alpha}

// Pitch is how far apart the rows and the slices of level 0 are, in bytes. A zero leaves no gap.
type Pitch struct{ Row, Slice uint32 }

// NewImageView lays a whole image over data, which the caller keeps alive and pinned. Only an image of one level may have gaps.
func NewImageView(format *Format, shape Shape, pitch Pitch, data []byte) (ImageView, error) {
	image, err := NewImage(format, shape, data)
	if err != nil {
		return ImageView{}, err
	}
	s, view := shape.filled(), ImageView{Image: image, Swizzle: Identity}
	if s.Depth > 1 && s.Layers > 1 {
		return view, errors.New("a 3D image cannot have layers")
	}
	for level := range s.Levels {
		view.RowPitch[level] = max(s.Width>>level, 1) * s.Samples * format.Bytes
		view.SlicePitch[level] = max(s.Height>>level, 1) * view.RowPitch[level]
	}
	if pitch == (Pitch{}) {
		return view, nil
	}
	rowBytes, row := uint64(view.RowPitch[0]), uint64(cmp.Or(pitch.Row, view.RowPitch[0]))
	slice := cmp.Or(uint64(pitch.Slice), row*uint64(s.Height))
	end := slice*uint64(s.Depth*s.Layers-1) + row*uint64(s.Height-1) + rowBytes
	switch align := uint64(format.Align()); {
	case s.Levels > 1:
		err = errors.New("an image with pitches cannot have mip levels")
	case row < rowBytes || slice < row*uint64(s.Height):
		err = fmt.Errorf("the pitches %d and %d are too small for %d rows of %d bytes", row, slice, s.Height, rowBytes)
	case row%align != 0 || slice%align != 0:
		err = fmt.Errorf("the pitches of %s must be multiples of %d bytes", format.Name, align)
	case max(slice, end) > MaxBufferBytes || end > uint64(len(data)):
		err = fmt.Errorf("with these pitches the image needs %d bytes, but has %d", end, min(len(data), MaxBufferBytes))
	}
	view.RowPitch[0], view.SlicePitch[0] = uint32(row), uint32(slice)
	return view, err
}

// Range is some of an image's levels or layers.
type Range struct{ First, Count uint32 }

func (r Range) isWithin(n uint32) bool { return r.Count > 0 && r.First < n && r.Count <= n-r.First }

// Part returns a view of some levels and layers, as another format of the same size.
func (v *ImageView) Part(format *Format, levels, layers Range) (ImageView, error) {
	switch {
	case !levels.isWithin(v.Levels) || !layers.isWithin(v.Layers):
		return *v, fmt.Errorf("an image of %d levels and %d layers lacks the levels %v or the layers %v", v.Levels, v.Layers, levels, layers)
	case format.Bytes != v.Layout.Bytes || v.LevelOffset[0]%min(format.Align(), 4) != 0 || v.Data%uintptr(format.Align()) != 0:
		return *v, fmt.Errorf("%s cannot view these texels of %d bytes", format.Name, v.Layout.Bytes)
	}
	part := ImageView{Swizzle: v.Swizzle, Image: Image{
		Data: v.Data, Layers: layers.Count, Levels: levels.Count, Samples: v.Samples, Layout: format.TexelLayout,
	}}
	for axis, size := range v.Size {
		part.Size[axis] = max(size>>levels.First, 1)
	}
	for level := range levels.Count {
		from := levels.First + level
		part.RowPitch[level], part.SlicePitch[level] = v.RowPitch[from], v.SlicePitch[from]
		part.LevelOffset[level] = v.LevelOffset[from] + layers.First*v.SlicePitch[from]
	}
	return part, nil
}
