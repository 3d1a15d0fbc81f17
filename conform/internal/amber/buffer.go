package amber

import (
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/host/textfile"
	"github.com/spirv2ll/spirv2ll/internal/picture"
)

// buffer is a buffer or an image.
type buffer struct {
	name  string
	line  int
	t     dataType
	size  int       // in bytes
	shape abi.Shape // of an image

	// fill gives the first contents, if they are not zero.
	fill func(s *harness.Session) error
	// data is at least size bytes, once the script runs.
	data []byte
}

func (b *buffer) create(s *harness.Session) error {
	if err := b.reserve(s, b.size); err != nil || b.fill == nil {
		return err
	}
	return b.fill(s)
}

// reserve makes data at least n bytes long.
func (b *buffer) reserve(s *harness.Session, n int) error {
	if b.data != nil && n <= len(b.data) {
		return nil
	}
	if n > harness.MaxBytes {
		return fmt.Errorf("%s is over the limit of %d bytes", b.name, harness.MaxBytes)
	}
	data, err := s.Alloc(n)
	copy(data, b.data)
	b.data = data
	return err
}

func (b *buffer) bytes() []byte { return b.data[:b.size] }

func (b *buffer) valueCount() int { return b.size / b.t.itemBytes() * b.t.itemValues() }

func (b *buffer) value(i int) uint64 { return b.t.scalarOf(i).Load(b.data[b.t.offset(i):]) }

// generate has each value computed from its index.
func (b *buffer) generate(value func(i int) uint64) {
	b.fill = func(*harness.Session) error {
		for i := range b.valueCount() {
			b.t.scalarOf(i).Store(b.data[b.t.offset(i):], value(i))
		}
		return nil
	}
}

// parseBuffer reads what follows BUFFER.
func (r *reader) parseBuffer() *buffer {
	b := &buffer{name: r.word(), line: r.line, t: byteType}
	if r.accept("FORMAT") {
		r.parseFormatted(b)
		return b
	}
	r.expect("DATA_TYPE")
	b.t = r.amberType()
	switch {
	case r.accept("SIZE"):
		b.size = r.count() * b.t.itemBytes()
	case r.accept("WIDTH"):
		b.shape.Width = uint32(r.count())
		r.expect("HEIGHT")
		b.shape.Height = uint32(r.count())
		r.sizeImage(b)
	case r.peek() != "DATA" && r.peek() != "FILE":
		r.failf("expected DATA, SIZE or FILE")
	}
	r.parseContents(b)
	return b
}

// parseFormatted reads the rest of a BUFFER that takes its size from a file, or from a COPY.
func (r *reader) parseFormatted(b *buffer) {
	b.t = r.amberType()
	for r.more() {
		switch {
		case r.accept("MIP_LEVELS"):
			b.shape.Levels = uint32(r.count())
		case r.accept("SAMPLES"):
			b.shape.Samples = uint32(r.count())
		default:
			r.parseContents(b)
		}
	}
}

// parseImage reads what follows IMAGE.
func (r *reader) parseImage() *buffer {
	b := &buffer{name: r.word(), line: r.line, t: byteType, shape: abi.Shape{Width: 1}}
	numbers := map[string]*uint32{
		"WIDTH": &b.shape.Width, "HEIGHT": &b.shape.Height, "DEPTH": &b.shape.Depth,
		"MIP_LEVELS": &b.shape.Levels, "SAMPLES": &b.shape.Samples,
	}
	for {
		switch number := numbers[r.peek()]; {
		case number != nil:
			r.word()
			*number = uint32(r.count())
		case r.accept("DATA_TYPE"), r.accept("FORMAT"):
			b.t = r.amberType()
		case r.accept("DIM_1D"), r.accept("DIM_2D"), r.accept("DIM_3D"): // the shader says so too
		default:
			r.sizeImage(b)
			if r.more() {
				r.parseContents(b)
			}
			return b
		}
	}
}

func (r *reader) sizeImage(b *buffer) {
	size, err := b.shape.Bytes(b.t.asTexel())
	b.size = int(size)
	if err != nil {
		r.stop(err)
	}
}

func (r *reader) parseContents(b *buffer) {
	scalar := b.t.scalar
	switch word := r.word(); word {
	case "DATA":
		values := r.data(b.t, 0, r.wordsToEnd())
		if size := b.t.bytes(len(values)); b.size != 0 && b.shape.Levels <= 1 && size != b.size {
			r.failf("the data has %d bytes, and %s %d", size, b.name, b.size)
		} else {
			b.size = max(b.size, size)
		}
		b.fill = func(*harness.Session) error { b.t.store(b.data, values); return nil }
	case "FILL":
		item := r.data(b.t, 0, slices.Repeat([]string{r.word()}, b.t.itemValues()))
		if slices.Max(item) != 0 {
			b.generate(func(i int) uint64 { return item[i%len(item)] })
		}
	case "SERIES_FROM":
		if b.t.record != nil {
			r.failf("a series is of one type of number, not of a STRUCT")
		}
		if scalar.IsFloat() {
			next := r.float()
			r.expect("INC_BY")
			step := r.float()
			b.generate(func(int) uint64 { bits := storedFloat(scalar, next); next += step; return bits })
			return
		}
		start := r.value(scalar, r.word())
		r.expect("INC_BY")
		step := r.value(scalar, r.word())
		b.generate(func(i int) uint64 { return start + uint64(i)*step })
	case "FILE":
		if r.peek() != "TEXT" && r.peek() != "BINARY" {
			r.accept("PNG")
			name := r.word()
			b.fill = func(s *harness.Session) error { return b.loadPicture(s, name) }
			return
		}
		isText, name := r.word() == "TEXT", r.word()
		b.fill = func(s *harness.Session) error { return b.load(s, name, isText) }
	default:
		r.failf("%q is not a way to fill a buffer", word)
	}
}

// load fills the buffer from a file, which may make it longer.
func (b *buffer) load(s *harness.Session, name string, isText bool) error {
	data, err := s.ReadFile(name)
	if err != nil {
		return err
	}
	if isText {
		r := newReader(string(textfile.Decode(data)))
		var values []uint64
		for r.statement() {
			values = append(values, r.data(b.t, len(values), r.rest())...)
		}
		if r.err != nil {
			return fmt.Errorf("%s: %w", name, r.err)
		}
		data = make([]byte, b.t.bytes(len(values)))
		b.t.store(data, values)
	}
	b.size = max(b.size, len(data))
	err = b.reserve(s, b.size)
	copy(b.data, data)
	return err
}

// loadPicture makes the buffer an image with a picture's size, and its colours in level 0.
func (b *buffer) loadPicture(s *harness.Session, name string) error {
	data, err := s.ReadFile(name)
	if err != nil {
		return err
	}
	colours, err := datafile.DecodePNG(data)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	format, err := abi.FormatNamed(b.t.format)
	if err != nil {
		return fmt.Errorf("%s needs a FORMAT to hold a picture: %w", b.name, err)
	}
	texels, err := picture.Texels(colours, format)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	b.shape.Width, b.shape.Height = uint32(colours.Shape[1]), uint32(colours.Shape[0])
	size, err := b.shape.Bytes(format)
	if err != nil {
		return err
	}
	b.size = int(size)
	err = b.reserve(s, b.size)
	copy(b.data, texels.Data)
	return err
}

// copyFrom takes another buffer's contents, and its size too if b has none.
func (b *buffer) copyFrom(s *harness.Session, from *buffer) error {
	if b.size == 0 {
		b.size, b.shape = from.size, from.shape
	}
	if err := b.reserve(s, b.size); err != nil {
		return err
	}
	copy(b.bytes(), from.bytes())
	return sameLayout(from, b)
}
