// Package runarg turns the spellings of the run command into bindings, and
// their memory back into files and text.
package runarg

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/layout"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// SyntaxError reports a spelling that has no meaning.
type SyntaxError string

func (e SyntaxError) Error() string { return string(e) }

func syntax(format string, args ...any) error { return SyntaxError(fmt.Sprintf(format, args...)) }

// source is one SOURCE, loaded.
type source struct {
	datafile.Array // Type is 0 and Shape nil where the spelling does not say

	original []byte // what Data starts with at first; zeros follow
	local    int    // the size of local:BYTES, or -1
	image    *compute.Image
	format   *abi.Format // of the image
	sampler  *compute.Sampler
	layout   *layout.Layout // that it was filled by, if it was given by name or by elements
}

// piece is one part of a SOURCE. Its Shape gives its size, and zeros have no Data.
type piece struct {
	datafile.Array
	target *item // of address:PLACE
	// named and elements have no Array until they meet the declared type.
	named    *layout.Named
	elements *int
}

func (p piece) size() int {
	size, _ := datafile.ShapeBytes(p.Type, p.Shape)
	return size
}

// load reads the pieces of a SOURCE, gives them the types that a place declares, and lays them end to end.
func (s *Set) load(at place, text string) (*source, error) {
	parse := s.parse
	if at.param >= 0 && s.Params[at.param].Kind == compute.KindValue && jsonNumber.MatchString(text) {
		parse = s.parseJSON // the argument's own type is the only one that it can mean
	}
	out, pieces, err := parse(text)
	if err != nil || out.local >= 0 || out.image == nil && pieces == nil {
		return out, err
	}
	if out.image == nil && at.param >= 0 && takesImage(s.Params[at.param].Kind) {
		out.image = new(compute.Image)
	}
	size, err := s.fill(at, out, pieces)
	if err != nil {
		return nil, err
	}
	out.Data, _, err = hostmem.Map(size) // kept until the process ends
	copy(out.Data, out.original)
	return out, err
}

// fill gives a source its first contents, and returns its size.
func (s *Set) fill(at place, out *source, pieces []piece) (size int, err error) {
	switch {
	case slices.ContainsFunc(pieces, piece.needsLayout) && (len(pieces) > 1 || out.image != nil):
		return 0, syntax("values by name and elements:N stand alone, and are not for an image")
	case len(pieces) > 1 && totalSize(pieces) > abi.MaxBufferBytes:
		return 0, syntax("sources that are joined by + have at most %d bytes", abi.MaxBufferBytes)
	case len(pieces) == 1 && pieces[0].needsLayout():
		return s.layOut(at, out, pieces[0])
	case out.image == nil:
		pieces, err = s.fit(at, pieces)
		return out.join(pieces), err
	}
	pieces, err = out.fitTexels(pieces, s.sampledType(at, pieces))
	if err != nil {
		return 0, err
	}
	return out.shapeImage(out.join(pieces), pieces != nil)
}

func totalSize(pieces []piece) (size int) {
	for _, p := range pieces {
		size += p.size()
	}
	return size
}

func (p piece) needsLayout() bool { return p.named != nil || p.elements != nil }

func takesImage(kind compute.Kind) bool {
	return kind == compute.KindImage || kind == compute.KindSampledImage
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

// parse returns a source without its memory, and the pieces of that.
func (s *Set) parse(text string) (*source, []piece, error) {
	if layout.IsInline(text) {
		return s.parseJSON(text)
	}
	return s.parsePieces(text)
}

// parseJSON gives way to a file that has the text as its name.
func (s *Set) parseJSON(text string) (*source, []piece, error) {
	if _, err := os.Stat(text); err == nil {
		return s.parsePieces(text)
	}
	return &source{local: -1}, []piece{{named: layout.InJSON(text)}}, nil
}

func (s *Set) parsePieces(text string) (out *source, pieces []piece, err error) {
	out = &source{local: -1}
	for _, part := range splitPieces(text) {
		switch kind, rest, _ := strings.Cut(part, ":"); kind {
		case "local":
			out.local, err = strconv.Atoi(rest)
			if err != nil || out.local < 0 || part != text {
				err = syntax("write local:BYTES, on its own")
			}
		case "sampler":
			out.sampler, err = ParseSampler(rest)
		case "image":
			out.image, err = ParseImage(rest)
		default:
			var p piece
			p, err = s.loadPiece(part)
			pieces = append(pieces, p)
			s.hasDeepPicture = s.hasDeepPicture || p.Meaning == datafile.Colours && p.Type == datafile.U16
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return out, pieces, nil
}

// join lays pieces end to end, and returns their size.
func (s *source) join(pieces []piece) (size int) {
	for i, p := range pieces {
		if i == 0 {
			s.Type, s.Shape, s.Meaning, s.original = p.Type, p.Shape, p.Meaning, slices.Clip(p.Data)
		} else {
			s.Shape = nil
		}
		if i > 0 && p.Data != nil {
			s.original = append(append(s.original, make([]byte, size-len(s.original))...), p.Data...)
		}
		if p.Meaning != s.Meaning {
			s.Meaning = datafile.Bits
		}
		if p.Type != s.Type {
			s.Type = 0
		}
		size += p.size()
	}
	return size
}

// maxPlusesInPath keeps the search for files linear in the text.
const maxPlusesInPath = 16

// splitPieces cuts at each + that is not an exponent's sign or part of a file's name.
func splitPieces(text string) []string {
	var pieces []string
	parts := strings.Split(text, "+")
	for len(parts) > 0 {
		n := 1
		if kind, _, _ := strings.Cut(strings.TrimPrefix(parts[0], datafile.RawPrefix), ":"); datafile.ParseType(kind) != 0 {
			for n < len(parts) && isExponent(parts[n-1], kind) {
				n++
			}
		} else {
			for longer := 2; longer <= min(len(parts), maxPlusesInPath+1); longer++ {
				if _, err := os.Stat(strings.TrimPrefix(strings.Join(parts[:longer], "+"), datafile.RawPrefix)); err == nil {
					n = longer
				}
			}
		}
		pieces, parts = append(pieces, strings.Join(parts[:n], "+")), parts[n:]
	}
	return pieces
}

// isExponent reports whether a + after before would be the sign of a number or of its exponent.
func isExponent(before, kind string) bool {
	return before != "" && (strings.ContainsAny(before[len(before)-1:], ":,") ||
		kind[0] == 'f' && strings.ContainsAny(before[len(before)-1:], "eEpP"))
}

func (s *Set) loadPiece(text string) (p piece, err error) {
	text, isRaw := strings.CutPrefix(text, datafile.RawPrefix)
	switch kind, rest, hasKind := strings.Cut(text, ":"); {
	case hasKind && datafile.ParseType(kind) != 0:
		p.Array, err = datafile.ParseType(kind).ParseList(rest)
		if err != nil {
			err = SyntaxError(err.Error())
		}
	case hasKind && kind == "zero":
		p.Array, err = parseZero(rest)
	case hasKind && kind == "elements":
		count, notCount := strconv.ParseUint(rest, 10, 48)
		if notCount != nil {
			return p, syntax("write elements:N, with the length of the run-time array")
		}
		p.elements = new(int(count))
	case hasKind && kind == "address":
		p, err = s.addressOf(rest)
	default:
		p, err = s.loadFile(text, isRaw)
	}
	if isRaw {
		p.Meaning = datafile.Bits
	}
	return p, err
}

func (s *Set) addressOf(key string) (piece, error) {
	target, err := s.find(key)
	if err != nil {
		return piece{}, err
	}
	address := datafile.U64.Append(nil, compute.Buffer(target.source.Data).Address())
	return piece{Array: datafile.Array{Type: datafile.U64, Shape: []int{1}, Data: address, Meaning: datafile.Bits}, target: target}, nil
}

func (s *Set) loadFile(name string, isRaw bool) (p piece, err error) {
	data, err := s.ReadFile(name)
	kind, _, hasKind := strings.Cut(name, ":")
	switch isAbsent := errors.Is(err, os.ErrNotExist); {
	case isAbsent && hasKind:
		kinds := append([]string{"zero", "elements", "local", "image", "sampler", "address", "raw"}, datafile.TypeNames...)
		return p, syntax("%q is no file, and %s", name, suggest.NoneOf(kind, kinds))
	case isAbsent && strings.Trim(name, "0123456789.,-e ") == "":
		return p, syntax("%q is no file; numbers need a type, as in f32:%[1]s or u32:%[1]s", name)
	case err != nil:
		return p, err
	case isRaw:
		p.Array, err = datafile.DecodeRaw(name, data)
		return p, err
	}
	p.named, err = layout.ReadNamed(name, data)
	if p.named == nil {
		p.Array, err = datafile.Decode(name, data)
	}
	return p, err
}

// parseZero reads BYTES or SHAPE:TYPE.
func parseZero(text string) (a datafile.Array, err error) {
	shape, name, typed := strings.Cut(text, ":")
	a.Type = datafile.ParseType(name)
	a.Shape, err = parseShape(shape)
	if err != nil || typed && a.Type == 0 || !typed && len(a.Shape) > 1 {
		return a, syntax("write zero:BYTES, or a shape and a type as in zero:480x640:f32")
	}
	if _, fits := datafile.ShapeBytes(a.Type, a.Shape); !fits {
		return a, syntax("%s is too large", shape)
	}
	return a, nil
}

func parseShape(text string) (shape []int, err error) {
	for extent := range strings.SplitSeq(text, "x") {
		n, err := strconv.ParseUint(extent, 10, 48)
		if err != nil {
			return nil, err
		}
		shape = append(shape, int(n))
	}
	return shape, nil
}

// restore gives the memory its first contents again.
func (s *source) restore() { clear(s.Data[copy(s.Data, s.original):]) }

func (s *source) resource() compute.Resource {
	switch {
	case s.local >= 0:
		return compute.Local(s.local)
	case s.image != nil:
		s.image.Texels = compute.Buffer(s.Data)
		if s.sampler == nil {
			return s.image.Resource()
		}
		return s.image.With(*s.sampler)
	case s.sampler != nil:
		return s.sampler.Resource()
	}
	return compute.Buffer(s.Data)
}
