package runarg

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/layout"
	"github.com/spirv2ll/spirv2ll/internal/picture"
)

// Memory is a buffer or an image with all that is known of what its bytes mean.
type Memory struct {
	// Array has a type and a shape, if only those of bytes.
	datafile.Array
	// Layout is the declared type, or nil.
	Layout *layout.Layout
	// AsRecords has a .npy file keep the fields of the Layout's structs.
	AsRecords bool
	// Image is nil for a buffer. Its Texels are not used.
	Image *compute.Image
	// HasDeepFloats gives a picture of floats 16 bits a channel.
	HasDeepFloats bool
}

func (m *Memory) format() *abi.Format {
	format, _ := abi.FormatNamed(m.Image.Format) // it was checked as the image was made
	return format
}

// Output returns the contents of a file, in the format that its name asks for.
func (m *Memory) Output(path string) (Output, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		return func() ([]byte, error) { return m.npy(), nil }, nil
	case ".json":
		l := cmp.Or(m.Layout, layout.Shaped(m.Type, m.Shape))
		return func() ([]byte, error) { return l.JSON(m.Data), nil }, nil
	case ".png":
		return func() ([]byte, error) { return m.png(m.HasDeepFloats) }, m.checkPicture()
	}
	if err := datafile.CheckName(path); err != nil {
		return nil, SyntaxError(err.Error())
	}
	return func() ([]byte, error) { return m.Data, nil }, nil
}

func (m *Memory) npy() []byte {
	if m.AsRecords {
		if records := m.Layout.Records(m.Data); records != nil {
			return datafile.EncodeRecords(records)
		}
	}
	return datafile.EncodeNPY(m.Array)
}

func (m *Memory) checkPicture() (err error) {
	switch {
	case m.Image == nil && datafile.CheckPNG(m.Array) != nil:
		return syntax("%v; give the buffer a shape, as in zero:480x640x4:u8", datafile.CheckPNG(m.Array))
	case m.Image == nil:
	case m.Image.Width == 0 || m.Image.Levels > 1 || m.Image.Samples > 1:
		err = errors.New("a picture is written from an image with a size, one level and one sample")
	default:
		err = picture.CheckPicture(m.format())
	}
	if err != nil {
		return SyntaxError(err.Error())
	}
	return nil
}

func (m *Memory) png(hasDeepFloats bool) ([]byte, error) {
	a := m.Array
	if m.Image != nil {
		a = picture.Colours(m.Data, m.format(), int(m.Image.Width))
	}
	if hasDeepFloats {
		return datafile.EncodeDeepPNG(a)
	}
	return datafile.EncodePNG(a)
}
