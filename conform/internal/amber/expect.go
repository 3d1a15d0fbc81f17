package amber

import (
	"bytes"
	"fmt"
	"math"

	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// relation is how a value must stand to the expected one.
type relation uint8

const (
	equal relation = iota
	notEqual
	less
	lessOrEqual
	greater
	greaterOrEqual
)

// equalDoubles is what Amber means by equal. Narrower floats that close are the same.
var equalDoubles = harness.Tolerance{Amount: 1e-6, Unit: harness.Percent}

// probe checks a run of values in a buffer.
type probe struct {
	buffer     *buffer
	t          dataType
	offset     int // in bytes
	relation   relation
	tolerances []harness.Tolerance // by component; the last serves the rest
	want       []uint64
	// wide is the type of want. Halves are compared as floats when there is a
	// tolerance, so that rounding the expected value does not move the interval.
	wide datafile.Type
}

// expectValues reads the rest of the statement as the values that p is to find.
func (r *reader) expectValues(p probe) step {
	if p.wide = p.t.scalar; p.wide == datafile.F16 && p.tolerances != nil {
		p.wide = datafile.F32
	}
	if p.wide == datafile.F64 && p.tolerances == nil && p.relation <= notEqual {
		p.tolerances = []harness.Tolerance{equalDoubles}
	}
	for r.more() {
		p.want = append(p.want, r.value(p.wide, r.word()))
	}
	if len(p.want) == 0 {
		r.failf("there is no value to expect")
	}
	return check(r.line, p.check)
}

func (p probe) check() error {
	scalar := p.t.scalar
	if end := p.offset + p.t.offset(len(p.want)-1) + scalar.Size(); end > p.buffer.size {
		return fmt.Errorf("the values end at byte %d, and %s has %d", end, p.buffer.name, p.buffer.size)
	}
	var wrong harness.Mismatches
	for i, want := range p.want {
		at := p.offset + p.t.offset(i)
		got := scalar.Load(p.buffer.data[at:])
		if p.wide != scalar {
			got = p.wide.Round(scalar.Float(got))
		}
		var tolerance harness.Tolerance
		if n := len(p.tolerances); n > 0 {
			tolerance = p.tolerances[min(i%p.t.rows, n-1)]
		}
		same := tolerance.Accepts(p.wide, got, want)
		order, ordered := harness.Order(p.wide, got, want)
		holds := [...]bool{
			equal: same, notEqual: !same, less: ordered && order < 0, lessOrEqual: ordered && order <= 0,
			greater: ordered && order > 0, greaterOrEqual: ordered && order >= 0,
		}
		if !holds[p.relation] {
			words := [...]string{"", "not ", "below ", "at most ", "above ", "at least "}
			wrong.Add("%s, index %d (byte %d): expected %s%s%v, got %s",
				p.buffer.name, i, at, words[p.relation], p.wide.Format(want), tolerance, p.wide.Format(got))
		}
	}
	return wrong.Err(len(p.want))
}

func sameLayout(a, b *buffer) error {
	if a.size != b.size || a.t.itemBytes() != b.t.itemBytes() {
		return fmt.Errorf("%s has %d bytes in items of %d, and %s has %d in items of %d",
			a.name, a.size, a.t.itemBytes(), b.name, b.size, b.t.itemBytes())
	}
	return nil
}

// equalBuffers compares bit for bit, padding included.
func equalBuffers(got, want *buffer) error {
	if err := sameLayout(got, want); err != nil || bytes.Equal(got.bytes(), want.bytes()) {
		return err
	}
	var wrong harness.Mismatches
	t := got.t.scalar
	for at := 0; at+t.Size() <= got.size; at += t.Size() {
		if g, w := t.Load(got.data[at:]), t.Load(want.data[at:]); g != w {
			wrong.Add("%s, index %d (byte %d): expected %s as in %s, got %s", got.name, at/t.Size(), at, t.Format(w), want.name, t.Format(g))
		}
	}
	if err := wrong.Err(got.size / t.Size()); err != nil {
		return err
	}
	return fmt.Errorf("%s and %s differ in their last bytes", got.name, want.name)
}

func closeBuffers(got, want *buffer, tolerance float64) error {
	if err := sameLayout(got, want); err != nil {
		return err
	}
	if got.t != want.t {
		return fmt.Errorf("%s and %s differ in type", got.name, want.name)
	}
	var sum float64
	for i := range got.valueCount() {
		difference := got.t.scalar.Float(got.value(i)) - got.t.scalar.Float(want.value(i))
		sum += difference * difference
	}
	if rms := math.Sqrt(sum / float64(got.valueCount())); rms > tolerance || math.IsNaN(rms) {
		return fmt.Errorf("%s against %s: expected a root mean square error of at most %g, got %g", got.name, want.name, tolerance, rms)
	}
	return nil
}

// expectColour reads the rest of EXPECT ... IDX x y SIZE w h EQ_RGBA r g b a.
func (r *reader) expectColour(b *buffer, x int) step {
	y := r.count()
	r.expect("SIZE")
	width, height := r.count(), r.count()
	want := make([]float64, 3+r.choose("EQ_RGB", "EQ_RGBA"))
	for i := range want {
		want[i] = r.float() / math.MaxUint8
	}
	tolerances := []harness.Tolerance{{Amount: 0.002}} // Amber's: just over half a step of 8 bits
	if r.accept("TOLERANCE") {
		tolerances = r.tolerances()
		for i := range tolerances {
			if tolerances[i].Unit == harness.Absolute {
				tolerances[i].Amount /= math.MaxUint8
			}
		}
	}
	format, err := abi.FormatNamed(b.t.format)
	switch {
	case err != nil || width == 0 || height == 0 || x+width > int(b.shape.Width) || y+height > int(max(b.shape.Height, 1)):
		r.failf("the rectangle is not inside an image")
	case format.Numeric != abi.Unorm && !b.t.scalar.IsFloat() || b.shape.Samples > 1:
		r.stop(harness.Needs("colours to be read from %s with %d samples", b.t.format, max(b.shape.Samples, 1)))
	}
	return check(r.line, func() error {
		var wrong harness.Mismatches
		for i := range width * height {
			column, row := x+i%width, y+i/width
			texel := b.data[(row*int(b.shape.Width)+column)*b.t.itemBytes():]
			for c, w := range want {
				got, tolerance := channel(b.t.scalar, format, texel, c), tolerances[min(c, len(tolerances)-1)]
				if !tolerance.Accepts(datafile.F64, math.Float64bits(got), math.Float64bits(w)) {
					wrong.Add("%s, texel %d,%d, channel %c: expected %.4g, got %.4g", b.name, column, row, "RGBA"[c], w*math.MaxUint8, got*math.MaxUint8)
				}
			}
		}
		return wrong.Err(width * height * len(want))
	})
}

// channel returns one channel of a texel of floats or of unsigned normalised integers.
func channel(scalar datafile.Type, format *abi.Format, texel []byte, index int) float64 {
	c, wordBits := format.Channels[index], uint32(8*scalar.Size())
	if c.Bits == 0 {
		return float64(index / 3) // no colour, and opaque
	}
	word := scalar.Load(texel[c.Offset/wordBits*wordBits/8:])
	if scalar.IsFloat() {
		return scalar.Float(word)
	}
	most := uint64(1)<<c.Bits - 1
	return float64(word>>(c.Offset%wordBits)&most) / float64(most)
}
