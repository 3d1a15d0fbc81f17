package datafile

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"slices"
)

const (
	pngMagic  = "\x89PNG\r\n\x1a\n"
	maxPixels = 1 << 28
)

// DecodePNG reads a picture as height × width × 4 colours: red, green, blue and
// straight alpha. They are u16 if the file has 16 bits a channel, and else u8.
func DecodePNG(data []byte) (Array, error) {
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return Array{}, err
	}
	if config.Height > 0 && config.Width > maxPixels/config.Height {
		return Array{}, fmt.Errorf("a picture of %d by %d pixels is too large", config.Width, config.Height)
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return Array{}, err
	}
	a := Array{Type: U8, Shape: []int{config.Height, config.Width, 4}, Meaning: Colours}
	if isDeep(config.ColorModel) {
		a.Type = U16
	}
	a.Data = make([]byte, 0, 4*a.Type.Size()*config.Width*config.Height)
	for y := range config.Height {
		for x := range config.Width {
			// A translucent pixel has one of these two models already, so none goes through premultiplied alpha.
			if a.Type == U8 {
				c, _ := color.NRGBAModel.Convert(picture.At(x, y)).(color.NRGBA)
				a.Data = append(a.Data, c.R, c.G, c.B, c.A)
				continue
			}
			c, _ := color.NRGBA64Model.Convert(picture.At(x, y)).(color.NRGBA64)
			for _, sample := range [...]uint16{c.R, c.G, c.B, c.A} {
				a.Data = U16.Append(a.Data, uint64(sample))
			}
		}
	}
	return a, nil
}

// IsDeepPNG reports whether a file is a picture of 16 bits a channel. It reads only the start of a regular file.
func IsDeepPNG(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	config, err := png.DecodeConfig(file)
	return err == nil && isDeep(config.ColorModel)
}

func isDeep(model color.Model) bool {
	return model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model
}

// CheckPNG reports why EncodePNG would refuse an array of this type and shape.
func CheckPNG(a Array) error {
	_, _, err := pictureFormat(a)
	return err
}

func pictureFormat(a Array) (t Type, channels int, err error) {
	t, channels = a.Type, 1
	if len(a.Shape) == 3 {
		channels = a.Shape[2]
	} else if t == U32 {
		t, channels = U8, 4
	}
	if len(a.Shape) < 2 || len(a.Shape) > 3 || channels > 4 || len(a.Data) == 0 || t != U8 && t != U16 && !t.IsFloat() {
		return 0, 0, fmt.Errorf("a picture is HEIGHTxWIDTH or HEIGHTxWIDTHxCHANNELS of u8, u16 or floats, not %v of %v", a.Shape, a.Type)
	}
	return t, channels, nil
}

// EncodePNG writes an array of height × width, or of height × width × up to 4 channels. Floats run
// from 0 to 1. A u32 pixel holds four bytes, red lowest. The file has 16 bits a channel for u16, and else 8.
func EncodePNG(a Array) ([]byte, error) { return encodePNG(a, false) }

// EncodeDeepPNG is EncodePNG, but gives floats 16 bits too.
func EncodeDeepPNG(a Array) ([]byte, error) { return encodePNG(a, true) }

func encodePNG(a Array, deepFloats bool) ([]byte, error) {
	t, channels, err := pictureFormat(a)
	if err != nil {
		return nil, err
	}
	sample := U8
	if t == U16 || t.IsFloat() && deepFloats {
		sample = U16
	}
	pixels := make([]byte, 0, 4*sample.Size()*a.Shape[0]*a.Shape[1])
	for values := range slices.Chunk(a.Data, channels*t.Size()) {
		pixel := [4]uint64{3: sample.Mask()}
		for c := range channels {
			pixel[c] = t.Load(values[c*t.Size():])
			if t.IsFloat() {
				pixel[c] = quantise(t.Float(pixel[c]), sample)
			}
		}
		if channels == 1 {
			pixel[1], pixel[2] = pixel[0], pixel[0]
		}
		for _, value := range pixel {
			if sample == U16 {
				pixels = append(pixels, byte(value>>8))
			}
			pixels = append(pixels, byte(value))
		}
	}
	bounds := image.Rect(0, 0, a.Shape[1], a.Shape[0])
	var picture image.Image = &image.NRGBA{Pix: pixels, Stride: 4 * a.Shape[1], Rect: bounds}
	if sample == U16 {
		picture = &image.NRGBA64{Pix: pixels, Stride: 8 * a.Shape[1], Rect: bounds}
	}
	var out bytes.Buffer
	err = png.Encode(&out, picture)
	return out.Bytes(), err
}

func quantise(x float64, sample Type) uint64 {
	if x > 0 { // and so not NaN
		return uint64(math.Round(min(x, 1) * float64(sample.Mask())))
	}
	return 0
}
