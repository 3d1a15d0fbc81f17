package runarg

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/picture"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// ParseImage reads FORMAT[,WIDTH[xHEIGHT[xDEPTH]]][,layers=N][,levels=N][,samples=N].
func ParseImage(text string) (*compute.Image, error) {
	fields := strings.Split(text, ",")
	image := &compute.Image{Format: fields[0]}
	for declared := spirv.ImageFormatRgba32f; declared <= spirv.ImageFormatR64i; declared++ {
		if format := abi.DeclaredFormat(declared); format != nil && strings.EqualFold(declared.String(), fields[0]) {
			image.Format = format.Name
		}
	}
	counts := map[string]*uint32{"layers": &image.Layers, "levels": &image.Levels, "samples": &image.Samples}
	for _, field := range fields[1:] {
		targets, numbers := []*uint32{&image.Width, &image.Height, &image.Depth}, field
		if key, value, ok := strings.Cut(field, "="); ok && counts[key] != nil {
			targets, numbers = []*uint32{counts[key]}, value
		}
		for i, number := range strings.Split(numbers, "x") {
			n, err := strconv.ParseUint(number, 10, 32)
			if err != nil || n == 0 || i >= len(targets) {
				return nil, syntax("%q is not WIDTHxHEIGHT, layers=N, levels=N or samples=N", field)
			}
			*targets[i] = uint32(n)
		}
	}
	return image, nil
}

// NewImage completes an image from its texels, if any are given, and converts them to its format. Without any, Data is nil.
func NewImage(image compute.Image, texels ...datafile.Array) (Memory, error) {
	var pieces []piece
	for _, a := range texels {
		pieces = append(pieces, piece{Array: a})
	}
	s := &source{image: &image}
	size, err := new(Set).fill(place{param: -1}, s, pieces)
	if err != nil {
		return Memory{}, err
	}
	m := Memory{Array: datafile.Array{Type: cmp.Or(s.Type, datafile.U8), Shape: s.Shape, Data: s.original}, Image: &image}
	if m.Shape == nil {
		m.Shape = []int{size / m.Type.Size()}
	}
	return m, nil
}

// fitTexels completes the image from the first piece of its texels, and converts them all
// to its format. sampled is the type that the shader reads, or 0.
func (s *source) fitTexels(pieces []piece, sampled datafile.Type) (_ []piece, err error) {
	image := s.image
	var first datafile.Array
	if len(pieces) > 0 {
		first = pieces[0].Array
	}
	if image.Width == 0 && len(pieces) == 1 && len(first.Shape) >= 2 {
		image.Width, image.Height = uint32(first.Shape[1]), uint32(first.Shape[0])
	}
	if first.Meaning == datafile.Colours && len(pieces) == 1 && image.Levels <= 1 && image.Layers <= 1 && image.Depth <= 1 &&
		first.Shape[1] != int(image.Width) {
		return nil, fmt.Errorf("the image is %d texels wide, and the picture %d", image.Width, first.Shape[1])
	}
	if image.Format == "" && len(pieces) == 1 {
		image.Format = formatOf(first, sampled)
	}
	if image.Format == "" {
		return nil, syntax("it is an image; give a picture, or a format and size as in image:rgba8,640x480+SOURCE")
	}
	s.format, err = abi.FormatNamed(image.Format)
	if err != nil {
		return nil, SyntaxError(err.Error())
	}
	if sampled != 0 && sampled.IsFloat() == picture.IsInteger(s.format) {
		return nil, fmt.Errorf("its texels are used as %v, which those of %s are not", sampled, s.format.Name)
	}
	for i := range pieces {
		pieces[i].Array, err = picture.Texels(pieces[i].Array, s.format)
		if err != nil {
			return nil, err
		}
	}
	return pieces, nil
}

// shapeImage gives the array the image's type and shape. It returns the image's size in bytes.
func (s *source) shapeImage(size int, hasTexels bool) (int, error) {
	image, format := s.image, s.format
	s.Type, s.Shape = picture.ChannelType(format), nil
	if image.Width == 0 {
		if !hasTexels {
			return 0, syntax("an image needs a size, as in image:rgba8,640x480, or its texels after a +")
		}
		return size, nil // a texel buffer
	}
	want, err := abi.Shape{
		Width: image.Width, Height: image.Height, Depth: image.Depth,
		Layers: image.Layers, Levels: image.Levels, Samples: image.Samples,
	}.Bytes(format)
	if err != nil {
		return 0, err
	}
	if hasTexels && uint64(size) != want {
		return 0, fmt.Errorf("the image has %d bytes, and its texels %d", want, size)
	}
	if row := int(image.Width * format.Bytes); s.Type != 0 && image.Levels <= 1 && image.Samples <= 1 {
		s.Shape = []int{int(want) / row, int(image.Width), int(format.Bytes) / s.Type.Size()}
	}
	return int(want), nil
}

// formatOf returns the format that an array of height × width [× channels] suggests, or "".
// sampled is the type that the shader reads from it, or 0 if that is unknown.
func formatOf(a datafile.Array, sampled datafile.Type) string {
	channels, t := 1, a.Type
	if len(a.Shape) == 3 {
		channels = a.Shape[2]
	}
	if t == 0 || len(a.Shape) < 2 || len(a.Shape) > 3 || channels < 1 || channels > 4 {
		return ""
	}
	isNormalised := (sampled == 0 || sampled.IsFloat()) && t == datafile.U8 ||
		t == datafile.U16 && (sampled.IsFloat() || sampled == 0 && a.Meaning == datafile.Colours)
	switch {
	case isNormalised:
	case sampled.IsFloat() && t != datafile.F16, sampled == 0 && t == datafile.F64:
		t = datafile.F32
	case sampled == 0 && t == datafile.I64:
		t = datafile.I32
	case sampled != 0 && !sampled.IsFloat() && (t.IsFloat() || t.IsSigned() != sampled.IsSigned() || t.Size() > sampled.Size()):
		t = sampled
	}
	var name strings.Builder
	for _, letter := range "RGBA"[:channels] {
		fmt.Fprintf(&name, "%c%d", letter, 8*t.Size())
	}
	switch {
	case isNormalised:
		return name.String() + "_UNORM"
	case t.IsFloat():
		return name.String() + "_SFLOAT"
	case t.IsSigned():
		return name.String() + "_SINT"
	}
	return name.String() + "_UINT"
}

// ParseSampler reads a list of words, such as linear,repeat.
func ParseSampler(text string) (*compute.Sampler, error) {
	s := &compute.Sampler{MaxLod: abi.MaxLevels}
	address := func(mode compute.AddressMode) func() {
		return func() { s.Address = [...]compute.AddressMode{mode, mode, mode} }
	}
	words := map[string]func(){
		"nearest":      func() { s.Mag, s.Min = compute.Nearest, compute.Nearest },
		"linear":       func() { s.Mag, s.Min = compute.Linear, compute.Linear },
		"mip-linear":   func() { s.Mip = compute.Linear },
		"unnormalized": func() { s.Unnormalized = true },
		"repeat":       address(compute.Repeat),
		"mirror":       address(compute.MirroredRepeat),
		"edge":         address(compute.ClampToEdge),
		"border":       address(compute.ClampToBorder),
		"mirror-edge":  address(compute.MirrorClampToEdge),
	}
	words["edge"]()
	for word := range strings.SplitSeq(text, ",") {
		apply := words[word]
		if apply == nil {
			return nil, SyntaxError(suggest.NoneOf(word, slices.Sorted(maps.Keys(words))))
		}
		apply()
	}
	return s, nil
}
