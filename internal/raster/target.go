package raster

import (
	"bytes"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
)

// Target is the attachments of a draw.
type Target struct {
	Width, Height int
	Colours       [abi.MaxColours]Attachment
	Depth         Attachment
}

// Attachment is rows of pixels. One that is absent has no Data.
type Attachment struct {
	Data              []byte
	PixelBytes, Pitch int
}

func (a *Attachment) surface() abi.Surface {
	return abi.Surface{Address: hostmem.Address(a.Data), Pitch: int64(a.Pitch)}
}

func (t *Target) surfaces() (surfaces [abi.MaxColours]abi.Surface) {
	for i := range surfaces {
		surfaces[i] = t.Colours[i].surface()
	}
	return surfaces
}

func (t *Target) bounds() abi.Rect { return abi.Rect{X1: int32(t.Width), Y1: int32(t.Height)} }

// Clear has, for each attachment that is to be cleared, a row of a tile as ClearRow gives it.
type Clear struct {
	Colours [abi.MaxColours][]byte
	Depth   []byte
}

// ClearRow repeats a texel for the width of a tile.
func ClearRow(texel []byte, samples int) []byte { return bytes.Repeat(texel, samples<<tileWidthBits) }

// Clear clears the whole target.
func (t *Target) Clear(c *Clear) { t.clear(c, t.bounds()) }

func (t *Target) clear(c *Clear, r abi.Rect) {
	for i := range t.Colours {
		t.Colours[i].fill(c.Colours[i], r)
	}
	t.Depth.fill(c.Depth, r)
}

func (a *Attachment) fill(pattern []byte, r abi.Rect) {
	for y := int(r.Y0); a.Data != nil && pattern != nil && y < int(r.Y1); y++ {
		for row := a.Data[y*a.Pitch:][int(r.X0)*a.PixelBytes : int(r.X1)*a.PixelBytes]; len(row) > 0; {
			row = row[copy(row, pattern):]
		}
	}
}
