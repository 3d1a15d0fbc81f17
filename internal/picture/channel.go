package picture

import (
	"encoding/binary"
	"math"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// colour is red, green, blue and alpha as a shader reads them, except that sRGB stays encoded, as it is in a picture.
type colour [4]float64

// The shared exponent of E5B9G9R9 stands above three mantissas.
const (
	mantissaBits = 9
	exponentBias = 15
	exponentBit  = 3 * mantissaBits
)

func largest(c abi.Channel) uint64 { return math.MaxUint64 >> (64 - c.Bits) }

func load(texel []byte, c abi.Channel) uint64 {
	var word [8]byte
	copy(word[:], texel[c.Offset/8:])
	return datafile.U64.Load(word[:]) >> (c.Offset % 8) & largest(c)
}

// store needs the channel's bits to be clear.
func store(texel []byte, c abi.Channel, bits uint64) {
	at := c.Offset / 8
	for bits = bits & largest(c) << (c.Offset % 8); bits != 0; bits >>= 8 {
		texel[at] |= byte(bits)
		at++
	}
}

// valueRange returns the least and the greatest value of a channel.
func valueRange(f *abi.Format, c abi.Channel) (least, greatest float64) {
	const largestSmallFloat = 64512 // of 10 bits
	switch {
	case f.Numeric == abi.Snorm:
		return -1, 1
	case f.Numeric == abi.Uint:
		return 0, float64(largest(c))
	case f.Numeric == abi.Sint:
		return -float64(largest(c)/2) - 1, float64(largest(c) / 2)
	case f.Numeric == abi.Float, f.Numeric == abi.SmallFloat && c.Bits == 16:
		return math.Inf(-1), math.Inf(1)
	case f.Numeric == abi.SmallFloat, f.Numeric == abi.SharedExponent:
		return 0, largestSmallFloat
	}
	return 0, 1
}

// encode writes a colour that is within the format's range into a cleared texel.
func encode(f *abi.Format, channels []int, texel []byte, value colour) {
	scale := 1.0
	if f.Numeric == abi.SharedExponent {
		const roundsUp = 1 + 1.0/(1<<(mantissaBits+1)-1)
		_, exponent := math.Frexp(max(value[0], value[1], value[2]) * roundsUp)
		exponent = max(exponent, -exponentBias)
		store(texel, abi.Channel{Offset: exponentBit, Bits: 5}, uint64(exponent+exponentBias))
		scale = math.Ldexp(1, mantissaBits-exponent)
	}
	for _, i := range channels {
		c, x := f.Channels[i], value[i]
		var bits uint64
		switch f.Numeric {
		case abi.Unorm, abi.SRGB:
			bits = uint64(math.Round(x * float64(largest(c))))
		case abi.Snorm:
			bits = uint64(int64(math.Round(x * float64(largest(c)/2))))
		case abi.Float:
			bits = datafile.F32.Round(x)
		case abi.SmallFloat:
			dropped := 15 - min(c.Bits, 15)
			bits = (datafile.F16.Round(x) + 1<<dropped/2) >> dropped
		default:
			bits = uint64(int64(math.Round(x * scale)))
		}
		store(texel, c, bits)
	}
}

// EncodeWords returns the texel of a colour as an API gives one, in floats or in integers by the format. Out
// of range it saturates, and sRGB is encoded here. A channel of 64 bits takes two words.
func EncodeWords(f *abi.Format, words []uint32) []byte {
	if f.Channels[0].Bits == 64 {
		return binary.LittleEndian.AppendUint64(nil, uint64(words[0])|uint64(words[1])<<32)
	}
	var value colour
	for i, word := range words {
		x := float64(math.Float32frombits(word))
		switch f.Numeric {
		case abi.Uint:
			x = float64(word)
		case abi.Sint:
			x = float64(int32(word))
		}
		least, greatest := valueRange(f, f.Channels[i])
		if math.IsNaN(x) && !math.IsInf(greatest, 1) {
			x = 0
		}
		x = min(max(x, least), greatest)
		if f.Numeric == abi.SRGB && i < 3 {
			x = min(12.92*x, 1.055*math.Pow(max(x, 0.0031308), 1/2.4)-0.055)
		}
		value[i] = x
	}
	texel := make([]byte, f.Bytes)
	encode(f, stored(f), texel, value)
	return texel
}

// Decode reads a texel as red, green, blue and alpha. Integers are taken as fractions of their largest value, and sRGB stays encoded.
func Decode(f *abi.Format, texel []byte) [4]float64 {
	value := colour{3: 1}
	for i, c := range f.Channels {
		if c.Bits == 0 {
			continue
		}
		switch bits := load(texel, c); f.Numeric {
		case abi.Snorm:
			value[i] = float64(int64(bits<<(64-c.Bits))>>(64-c.Bits)) / float64(largest(c)/2)
		case abi.Float:
			value[i] = datafile.F32.Float(bits)
		case abi.SmallFloat:
			value[i] = datafile.F16.Float(bits << (15 - min(c.Bits, 15)))
		case abi.SharedExponent:
			value[i] = math.Ldexp(float64(bits), int(load(texel, abi.Channel{Offset: exponentBit, Bits: 5}))-exponentBias-mantissaBits)
		default:
			value[i] = float64(bits) / float64(largest(c))
		}
	}
	return value
}

// stored lists the channels that have bits of their own. In luminance and intensity, the others share red's.
func stored(f *abi.Format) (channels []int) {
	for i, c := range f.Channels {
		if c.Bits > 0 && (i == 0 || c != f.Channels[0]) {
			channels = append(channels, i)
		}
	}
	return channels
}

// FromSRGB gives the linear value of an encoded channel.
func FromSRGB(x float64) float64 {
	if x <= 0.04045 {
		return x / 12.92
	}
	return math.Pow((x+0.055)/1.055, 2.4)
}
