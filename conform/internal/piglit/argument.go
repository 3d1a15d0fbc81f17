package piglit

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// argument is an arg_in or an arg_out.
type argument struct {
	line, index int
	kind        compute.Kind
	scalar      datafile.Type
	components  int
	length      int      // in vectors
	values      []uint64 // repeated to fill the length; nil for NULL
	tolerance   harness.Tolerance
	image       compute.Image
	sampler     compute.Sampler
}

var errShort = errors.New("an argument is an index, a type and values")

func parseArgument(line int, words []string) (a *argument, err error) {
	a = &argument{line: line, kind: compute.KindValue, length: 1}
	if len(words) < 3 {
		return nil, errShort
	}
	a.index, err = strconv.Atoi(words[0])
	if err != nil || a.index < 0 {
		return nil, errShort
	}
	words = words[1:]
	switch words[0] {
	case "sampler":
		a.kind = compute.KindSampler
		a.sampler, err = parseSampler(words[1:])
		return a, err
	case "buffer":
		a.kind, words = compute.KindBuffer, words[1:]
	case "image":
		a.kind, words = compute.KindImage, words[1:]
	}
	if err := a.parseType(words[0]); err != nil {
		return nil, err
	}
	words = words[1:]
	if i := slices.Index(words, "tolerance"); i >= 0 {
		if err := a.parseTolerance(words[i+1:]); err != nil {
			return nil, err
		}
		words = words[:i]
	}
	if i := slices.Index(words, "image_type"); i >= 0 && a.kind == compute.KindImage {
		a.image, err = parseImage(words[i:])
		if err != nil {
			return nil, err
		}
		a.length, words = int(a.image.Width)*int(a.image.Height), words[:i]
	}
	if a.length > harness.MaxBytes/a.stride() {
		return nil, fmt.Errorf("the argument is over the limit of %d bytes", harness.MaxBytes)
	}
	return a, a.parseValues(words)
}

// parseType reads a type such as uchar, float4 or int3[8].
func (a *argument) parseType(text string) (err error) {
	name, length, isArray := strings.Cut(strings.TrimSuffix(text, "]"), "[")
	if isArray {
		a.length, err = strconv.Atoi(length)
	}
	base := strings.TrimRight(name, "0123456789")
	a.scalar = datafile.Type(1 + slices.Index(strings.Fields("char short int long uchar ushort uint ulong half float double"), base))
	a.components = map[string]int{"": 1, "2": 2, "3": 3, "4": 4, "8": 8, "16": 16}[name[len(base):]]
	if err != nil || a.length < 0 || a.scalar == 0 || a.components == 0 || isArray != (a.kind == compute.KindBuffer) {
		return fmt.Errorf("%q is not a type for %v", text, a.kind)
	}
	return nil
}

func (a *argument) parseTolerance(words []string) (err error) {
	if len(words) == 2 && words[1] == "ulp" {
		a.tolerance.Unit, words = harness.ULP, words[:1]
	}
	a.tolerance.Amount, err = strconv.ParseFloat(strings.Join(words, " "), 64)
	if err != nil {
		return errors.New("a tolerance is a number, perhaps before ulp")
	}
	return nil
}

func (a *argument) parseValues(words []string) error {
	if len(words) == 0 {
		return errShort
	}
	switch first := strings.ToLower(words[0]); {
	case first == "null" && len(words) == 1 && a.kind != compute.KindValue:
		return nil
	case first == "random" && len(words) == 1:
		random := rand.New(rand.NewPCG(uint64(a.line), 0))
		for range min(a.count(), 4099) {
			a.values = append(a.values, random.Uint64()&a.scalar.Mask())
		}
		return nil
	case first == "repeat" && len(words) > 1:
		words = words[1:]
	case len(words) != a.count():
		return fmt.Errorf("argument %d has %d values, and its type %d", a.index, len(words), a.count())
	}
	for _, word := range words {
		bits, err := harness.ParseNumber(a.scalar, word)
		if err != nil {
			return err
		}
		a.values = append(a.values, bits)
	}
	return nil
}

// stride is the size of one vector, in which three components take the room of four.
func (a *argument) stride() int {
	if a.components == 3 {
		return 4 * a.scalar.Size()
	}
	return a.components * a.scalar.Size()
}

func (a *argument) bytes() int { return a.length * a.stride() }
func (a *argument) count() int { return a.length * a.components }
func (a *argument) offset(i int) int {
	return i/a.components*a.stride() + i%a.components*a.scalar.Size()
}
func (a *argument) value(i int) uint64 { return a.values[i%len(a.values)] }

func (a *argument) store(data []byte) {
	for i := range a.count() {
		a.scalar.Store(data[a.offset(i):], a.value(i))
	}
}

func (a *argument) check(data []byte) error {
	var wrong harness.Mismatches
	for i := range a.count() {
		if got, want := a.scalar.Load(data[a.offset(i):]), a.value(i); !a.tolerance.Accepts(a.scalar, got, want) {
			wrong.Add("argument %d, index %d: expected %s%v, got %s", a.index, i, a.scalar.Format(want), a.tolerance, a.scalar.Format(got))
		}
	}
	return wrong.Err(a.count())
}
