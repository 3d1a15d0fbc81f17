package amber

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/picture"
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
}

// wantedType is the type of an expected value. Halves are compared as floats when there is a
// tolerance, so that rounding the expected value does not move the interval.
func (p probe) wantedType(i int) datafile.Type {
	if p.t.scalarOf(i) == datafile.F16 && p.tolerances != nil {
		return datafile.F32
	}
	return p.t.scalarOf(i)
}

func (p probe) tolerance(i int) (tolerance harness.Tolerance) {
	switch n := len(p.tolerances); {
	case n > 0:
		return p.tolerances[min(i%p.t.rows, n-1)]
	case p.t.scalarOf(i) == datafile.F64 && p.relation <= notEqual:
		return equalDoubles
	}
	return tolerance
}

// expectValues reads the rest of the statement as the values that p is to find.
func (r *reader) expectValues(p probe) step {
	for r.more() {
		p.want = append(p.want, r.value(p.wantedType(len(p.want)), r.word()))
	}
	if len(p.want) == 0 {
		r.failf("there is no value to expect")
	}
	return check(r.line, p.check)
}

func (p probe) check() error {
	last := len(p.want) - 1
	if end := p.offset + p.t.offset(last) + p.t.scalarOf(last).Size(); end > p.buffer.size {
		return fmt.Errorf("the values end at byte %d, and %s has %d", end, p.buffer.name, p.buffer.size)
	}
	var wrong harness.Mismatches
	for i, want := range p.want {
		at, scalar, wide, tolerance := p.offset+p.t.offset(i), p.t.scalarOf(i), p.wantedType(i), p.tolerance(i)
		got := scalar.Load(p.buffer.data[at:])
		if wide != scalar {
			got = wide.Round(scalar.Float(got))
		}
		same := tolerance.Accepts(wide, got, want)
		order, ordered := datafile.Order(wide, got, want)
		holds := [...]bool{
			equal: same, notEqual: !same, less: ordered && order < 0, lessOrEqual: ordered && order <= 0,
			greater: ordered && order > 0, greaterOrEqual: ordered && order >= 0,
		}
		if !holds[p.relation] {
			words := [...]string{"", "not ", "below ", "at most ", "above ", "at least "}
			wrong.Add("%s, index %d (byte %d): expected %s%s%v, got %s",
				p.buffer.name, i, at, words[p.relation], wide.Format(want), tolerance, wide.Format(got))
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
		difference := got.t.scalarOf(i).Float(got.value(i)) - got.t.scalarOf(i).Float(want.value(i))
		sum += difference * difference
	}
	if rms := math.Sqrt(sum / float64(got.valueCount())); rms > tolerance || math.IsNaN(rms) {
		return fmt.Errorf("%s against %s: expected a root mean square error of at most %g, got %g", got.name, want.name, tolerance, rms)
	}
	return nil
}

// closeHistograms compares the earth mover's distance between the histograms of each channel, from 0 to 1.
func closeHistograms(got, want *buffer, tolerance float64) error {
	if err := sameLayout(got, want); err != nil {
		return err
	}
	const channels, bins = 4, 256
	if got.t.scalar != datafile.U8 || got.t.itemValues() != channels || got.t.itemBytes() != channels || got.size == 0 {
		return fmt.Errorf("histograms are of four channels of 8 bits, which %s does not have", got.name)
	}
	var surplus [channels][bins]int
	for i := range got.size {
		surplus[i%channels][got.data[i]]++
		surplus[i%channels][want.data[i]]--
	}
	for c := range surplus {
		carried, work := 0, 0.0
		for _, n := range surplus[c] {
			carried += n
			work += math.Abs(float64(carried))
		}
		if distance := work / float64(got.size/channels) / bins; distance > tolerance {
			return fmt.Errorf("%s against %s, channel %d: expected histograms at most %g apart, got %g", got.name, want.name, c, tolerance, distance)
		}
	}
	return nil
}

// colourProbe checks a rectangle of an image. Its channels and tolerances run from 0 to 1.
type colourProbe struct {
	*buffer
	x, y, width, height int
	want                []float64
	tolerances          []harness.Tolerance
}

// expectColour reads the rest of EXPECT ... IDX x y SIZE w h EQ_RGBA r g b a.
func (r *reader) expectColour(b *buffer, x int) step {
	p := colourProbe{buffer: b, x: x, y: r.count()}
	r.expect("SIZE")
	p.width, p.height = r.count(), r.count()
	p.want = make([]float64, 3+r.choose("EQ_RGB", "EQ_RGBA"))
	for i := range p.want {
		p.want[i] = r.float() / math.MaxUint8
	}
	if r.accept("TOLERANCE") {
		p.tolerances = r.tolerances()
		for i := range p.tolerances {
			// Amber measures all of them against full scale, where 1 or more lets any colour pass. Scripts mean steps by those.
			if p.tolerances[i].Unit == harness.Absolute && p.tolerances[i].Amount >= 1 {
				p.tolerances[i].Amount /= math.MaxUint8
			}
		}
	}
	if b.shape.Samples > 1 {
		r.failf("%s has several samples for each colour", b.name)
	}
	return check(r.line, p.check)
}

func (p colourProbe) check() error {
	format, err := abi.FormatNamed(p.t.format)
	if err != nil || min(p.x, p.y) < 0 || min(p.width, p.height) < 1 || p.x+p.width > int(p.shape.Width) || p.y+p.height > int(max(p.shape.Height, 1)) {
		return errors.New("the rectangle is not inside an image")
	}
	if p.tolerances == nil {
		p.tolerances = []harness.Tolerance{{Amount: 0.002}} // Amber's: just over half a step of 8 bits
	}
	var wrong harness.Mismatches
	for i := range p.width * p.height {
		column, row := p.x+i%p.width, p.y+i/p.width
		colour := picture.Decode(format, p.data[(row*int(p.shape.Width)+column)*p.t.itemBytes():])
		for c, w := range p.want {
			got, tolerance := colour[c], p.tolerances[min(c, len(p.tolerances)-1)]
			if format.Numeric == abi.SRGB && c < 3 { // Amber compares light
				got = picture.FromSRGB(got)
			}
			if tolerance.Unit == harness.Absolute {
				tolerance.Amount += 1e-12 // n steps are within n steps, however they round
			}
			if !tolerance.Accepts(datafile.F64, math.Float64bits(got), math.Float64bits(w)) {
				wrong.Add("%s, texel %d,%d, channel %c: expected %.4g, got %.4g", p.name, column, row, "RGBA"[c], w*math.MaxUint8, got*math.MaxUint8)
			}
		}
	}
	return wrong.Err(p.width * p.height * len(p.want))
}
