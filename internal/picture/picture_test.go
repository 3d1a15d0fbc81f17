package picture

import (
	"bytes"
	"math"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

func TestOrangeInEachKindOfFormat(t *testing.T) {
	orange := datafile.Array{Type: datafile.U8, Shape: []int{1, 1, 4}, Data: []byte{255, 128, 0, 255}, Meaning: datafile.Colours}
	for name, want := range map[string][]byte{
		"B8G8R8A8_SRGB":            {0, 128, 255, 255},
		"R8G8_SNORM":               {127, 64},
		"R16G16_UNORM":             {0xff, 0xff, 0x80, 0x80},
		"R16G16_SFLOAT":            {0x00, 0x3c, 0x04, 0x38},
		"R5G6B5_UNORM_PACK16":      {0x00, 0xfc},
		"A2B10G10R10_UNORM_PACK32": {0xff, 0x0b, 0x08, 0xc0},
		"B10G11R11_UFLOAT_PACK32":  {0xc0, 0x03, 0x1c, 0x00},
		"E5B9G9R9_UFLOAT_PACK32":   {0x00, 0x03, 0x01, 0x80},
	} {
		format, err := abi.FormatNamed(name)
		if err != nil {
			t.Fatal(err)
		}
		texels, err := Texels(orange, format)
		if err != nil || !bytes.Equal(texels.Data, want) {
			t.Errorf("%s: got %x, %v; want %x", name, texels.Data, err, want)
		}
		if c := Decode(format, want); c[0] != 1 || math.Abs(c[1]-0.5) > 0.01 || c[2] != 0 || c[3] != 1 {
			t.Errorf("%s reads back as %v", name, c)
		}
	}
}
