package datafile

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
)

const maxPixels = 1 << 28

// DecodePNG reads a picture as height × width × 4 bytes: red, green, blue and
// straight alpha.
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
	a := Array{Type: U8, Shape: []int{config.Height, config.Width, 4}, Data: make([]byte, 0, 4*config.Width*config.Height)}
	for y := range config.Height {
		for x := range config.Width {
			pixel := picture.At(x, y)
			if deep, ok := pixel.(color.NRGBA64); ok { // the model would go through premultiplied alpha
				pixel = color.NRGBA{uint8(deep.R >> 8), uint8(deep.G >> 8), uint8(deep.B >> 8), uint8(deep.A >> 8)}
			}
			c, _ := color.NRGBAModel.Convert(pixel).(color.NRGBA)
			a.Data = append(a.Data, c.R, c.G, c.B, c.A)
		}
	}
	return a, nil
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

// EncodePNG writes an array of height × width, or of height × width × up to 4
// channels. Floats run from 0 to 1. A u32 pixel holds four bytes, red lowest.
func EncodePNG(a Array) ([]byte, error) {
	t, channels, err := pictureFormat(a)
	if err != nil {
		return nil, err
	}
	picture := image.NewNRGBA(image.Rect(0, 0, a.Shape[1], a.Shape[0]))
	for i := range a.Shape[0] * a.Shape[1] {
		pixel := picture.Pix[4*i:]
		pixel[3] = math.MaxUint8
		for c := range channels {
			x := t.Float(t.Load(a.Data[(i*channels+c)*t.Size():]))
			if !t.IsFloat() {
				x /= float64(t.Mask())
			}
			if x > 0 { // and so not NaN
				x = min(x, 1)
			} else {
				x = 0
			}
			pixel[c] = uint8(math.Round(x * math.MaxUint8))
		}
		if channels == 1 {
			pixel[1], pixel[2] = pixel[0], pixel[0]
		}
	}
	var out bytes.Buffer
	err = png.Encode(&out, picture)
	return out.Bytes(), err
}
