package runarg

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// parseImage reads FORMAT[,WIDTH[xHEIGHT[xDEPTH]]][,layers=N][,levels=N][,samples=N].
func parseImage(text string) (*compute.Image, error) {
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

// shapeImage completes the image from the array that holds its texels, and the
// array from the image. It returns the image's size in bytes.
func (s *source) shapeImage(size int, hasTexels bool) (int, error) {
	image := s.image
	if image.Width == 0 && len(s.Shape) >= 2 {
		image.Width, image.Height = uint32(s.Shape[1]), uint32(s.Shape[0])
	}
	if image.Format == "" {
		if image.Format = formatOf(s.Array); image.Format == "" {
			return 0, syntax("it is an image; give a picture, or a format and size as in image:rgba8,640x480+SOURCE")
		}
	}
	format, err := abi.FormatNamed(image.Format)
	if err != nil {
		return 0, SyntaxError(err.Error())
	}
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
	s.Type, s.Shape = channelType(format), nil
	if row := int(image.Width * format.Bytes); s.Type != 0 && image.Levels <= 1 && image.Samples <= 1 {
		s.Shape = []int{int(want) / row, int(image.Width), int(format.Bytes) / s.Type.Size()}
	}
	return int(want), nil
}

// formatOf returns the format that an array of height × width [× channels] suggests, or "".
func formatOf(a datafile.Array) string {
	channels := 1
	if len(a.Shape) == 3 {
		channels = a.Shape[2]
	}
	if a.Type == 0 || len(a.Shape) < 2 || len(a.Shape) > 3 || channels > 4 {
		return ""
	}
	var name strings.Builder
	for _, letter := range "RGBA"[:channels] {
		fmt.Fprintf(&name, "%c%d", letter, 8*a.Type.Size())
	}
	switch {
	case a.Type == datafile.U8:
		return name.String() + "_UNORM"
	case a.Type.IsFloat():
		return name.String() + "_SFLOAT"
	case a.Type.IsSigned():
		return name.String() + "_SINT"
	}
	return name.String() + "_UINT"
}

// channelType returns the type of a format's channels, or 0 unless they are
// whole numbers of bytes with red first.
func channelType(f *abi.Format) datafile.Type {
	letter := "u"
	switch f.Numeric {
	case abi.Snorm, abi.Sint:
		letter = "i"
	case abi.Float, abi.SmallFloat:
		letter = "f"
	}
	if f.Channels[0].Offset != 0 {
		return 0
	}
	return datafile.ParseType(letter + strconv.Itoa(int(f.Channels[0].Bits)))
}

// parseSampler reads a list of words, such as linear,repeat.
func parseSampler(text string) (*compute.Sampler, error) {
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
