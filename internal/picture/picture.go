// Package picture turns pictures and arrays into the texels of any format, and texels back into pictures.
package picture

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// ChannelType returns the type of a format's channels, or 0 unless they are equal and whole numbers of bytes.
func ChannelType(f *abi.Format) datafile.Type {
	letter := "u"
	switch f.Numeric {
	case abi.Snorm, abi.Sint:
		letter = "i"
	case abi.Float, abi.SmallFloat:
		letter = "f"
	}
	return datafile.ParseType(letter + strconv.Itoa(int(f.Channels[stored(f)[0]].Bits)))
}

// IsInteger reports whether a shader reads a format's channels as integers.
func IsInteger(f *abi.Format) bool { return f.Numeric == abi.Uint || f.Numeric == abi.Sint }

// Texels returns the memory that an array means in a format. A picture keeps its colours, and floats are
// the values of the channels from red to alpha. Integers are the channels in memory order, or whole texels.
func Texels(a datafile.Array, f *abi.Format) (datafile.Array, error) {
	channel := ChannelType(f)
	switch {
	case a.Type == 0, a.Meaning == datafile.Bits, a.Data == nil && a.Type == datafile.U8:
		return a, nil
	case a.Meaning == datafile.Colours && a.Type == datafile.U8 && f.Name == "R32_UINT":
		return a, nil // a pixel in each word, as in a buffer
	case a.Meaning == datafile.Colours:
		return fromPicture(a, f)
	case !a.Type.IsFloat() && a.Type.Size() == int(f.Bytes) && (channel == 0 || len(stored(f)) > 1 && !channel.IsFloat() && !hasChannels(a, f)):
		return a, nil
	case (a.Type.IsFloat() || a.Meaning == datafile.Booleans) && !IsInteger(f) && !channel.IsFloat():
		return fromValues(a, f)
	case channel == 0:
		return a, fmt.Errorf("%s takes floats, or an integer of %d bytes for each texel, not %v", f.Name, f.Bytes, a.Type)
	}
	return a.Convert(datafile.Target{Type: channel})
}

// hasChannels reports whether an array's shape shows a value for each channel.
func hasChannels(a datafile.Array, f *abi.Format) bool {
	return len(a.Shape) > 2 && a.Shape[len(a.Shape)-1] == len(stored(f))
}

func fromPicture(a datafile.Array, f *abi.Format) (datafile.Array, error) {
	if err := checkChannels(a, f); err != nil {
		return a, err
	}
	full := float64(a.Type.Mask())
	if IsInteger(f) {
		full = 1
	}
	return encodeAll(a, f, []int{0, 1, 2, 3}, full)
}

// checkChannels refuses a format that lacks a channel in which the picture says something.
func checkChannels(a datafile.Array, f *abi.Format) error {
	size, channels := a.Type.Size(), stored(f)
	isGrey, isUsed := true, [4]bool{}
	for pixel := range slices.Chunk(a.Data, 4*size) {
		r, g, b, alpha := a.Type.Load(pixel), a.Type.Load(pixel[size:]), a.Type.Load(pixel[2*size:]), a.Type.Load(pixel[3*size:])
		isGrey = isGrey && r == g && g == b
		for i, differs := range [...]bool{r != 0, g != 0, b != 0, alpha != a.Type.Mask()} {
			isUsed[i] = isUsed[i] || differs
		}
	}
	if isGrey {
		isUsed[1], isUsed[2] = false, false
	}
	for i, name := range [...]string{"red", "green", "blue", "alpha"} {
		if isUsed[i] && !slices.Contains(channels, i) {
			return fmt.Errorf("the picture uses %s, which %s does not hold", name, f.Name)
		}
	}
	return nil
}

func fromValues(a datafile.Array, f *abi.Format) (datafile.Array, error) {
	channels := stored(f)
	size, _ := datafile.ShapeBytes(a.Type, a.Shape)
	if count := size / a.Type.Size(); count%len(channels) != 0 {
		return a, fmt.Errorf("%s takes %d floats for each texel, and %d are given", f.Name, len(channels), count)
	}
	if a.Data == nil {
		a.Data = make([]byte, size)
	}
	return encodeAll(a, f, channels, 1)
}

// encodeAll makes a texel of each run of values for the given channels, after dividing them by full.
func encodeAll(a datafile.Array, f *abi.Format, given []int, full float64) (datafile.Array, error) {
	size, channels := a.Type.Size(), stored(f)
	texels := make([]byte, len(a.Data)/size/len(given)*int(f.Bytes))
	rest := texels
	for values := range slices.Chunk(a.Data, size*len(given)) {
		var value colour
		for n, i := range given {
			value[i] = a.Type.Float(a.Type.Load(values[n*size:])) / full
		}
		for _, i := range channels {
			if least, greatest := valueRange(f, f.Channels[i]); !(value[i] >= least && value[i] <= greatest) {
				return a, fmt.Errorf("%s holds %g to %g, not the %v value %g", f.Name, least, greatest, a.Type, value[i])
			}
		}
		encode(f, channels, rest, value)
		rest = rest[f.Bytes:]
	}
	return datafile.Array{Shape: []int{len(texels)}, Data: texels}, nil
}

// CheckPicture reports why the texels of a format are no colours.
func CheckPicture(f *abi.Format) error {
	if f.Numeric == abi.Sint || f.Numeric == abi.Uint && f.Channels[stored(f)[0]].Bits > 16 {
		return fmt.Errorf("the integers of %s are no colours; save a .npy", f.Name)
	}
	return nil
}

// Colours returns rows of texels as an array that a picture can be written from: of floats if the format
// is, and otherwise of u8 or u16, whichever keeps every bit. A format with only red gives grey.
func Colours(texels []byte, f *abi.Format, width int) datafile.Array {
	a := datafile.Array{Type: datafile.U8, Shape: []int{len(texels) / int(f.Bytes) / width, width, 4}}
	channels := stored(f)
	switch {
	case f.Numeric == abi.Float || f.Numeric == abi.SmallFloat || f.Numeric == abi.SharedExponent:
		a.Type = datafile.F32
	case f.Channels[channels[0]].Bits > 8:
		a.Type = datafile.U16
	}
	for texel := range slices.Chunk(texels, int(f.Bytes)) {
		value := Decode(f, texel)
		if len(channels) == 1 && channels[0] == 0 {
			value[1], value[2] = value[0], value[0]
		}
		for _, x := range value {
			if a.Type == datafile.F32 {
				a.Data = a.Type.Append(a.Data, a.Type.Round(x))
			} else {
				a.Data = a.Type.Append(a.Data, uint64(max(x, 0)*float64(a.Type.Mask())+0.5))
			}
		}
	}
	return a
}
