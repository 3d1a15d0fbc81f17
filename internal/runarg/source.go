// Package runarg turns the spellings of the run command into bindings, and
// their memory back into files and text.
package runarg

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// SyntaxError reports a spelling that has no meaning.
type SyntaxError string

func (e SyntaxError) Error() string { return string(e) }

func syntax(format string, args ...any) error { return SyntaxError(fmt.Sprintf(format, args...)) }

// source is one SOURCE, loaded.
type source struct {
	datafile.Array // Type is 0 and Shape nil where the spelling does not say

	literal  bool   // all of it is TYPE:VALUES
	original []byte // what Data starts with at first; zeros follow
	local    int    // the size of local:BYTES, or -1
	image    *compute.Image
	sampler  *compute.Sampler
}

// load reads the pieces of a SOURCE and lays them end to end.
func (s *Set) load(text string) (*source, error) {
	out := &source{local: -1, literal: true}
	size, count := 0, 0
	for _, piece := range splitPieces(text) {
		kind, rest, _ := strings.Cut(piece, ":")
		var err error
		switch kind {
		case "local":
			if out.local, err = strconv.Atoi(rest); err != nil || out.local < 0 || piece != text {
				return nil, syntax("write local:BYTES, on its own")
			}
			return out, nil
		case "sampler":
			out.sampler, err = parseSampler(rest)
		case "image":
			out.image, err = parseImage(rest)
		default:
			var a datafile.Array
			if a, err = s.loadPiece(piece); err != nil {
				break
			}
			if count++; count == 1 {
				out.Type, out.Shape, out.original = a.Type, a.Shape, a.Data
			} else if out.Shape = nil; a.Data != nil {
				out.original = slices.Concat(out.original, make([]byte, size-len(out.original)), a.Data)
			}
			if a.Type != out.Type {
				out.Type = 0
			}
			out.literal = out.literal && datafile.ParseType(kind) != 0
			bytes, _ := datafile.ShapeBytes(a.Type, a.Shape)
			size += bytes
		}
		if err != nil {
			return nil, err
		}
	}
	var err error
	if out.image != nil {
		if size, err = out.shapeImage(size, count > 0); err != nil {
			return nil, err
		}
	} else if out.sampler != nil && count == 0 {
		return out, nil
	}
	if out.Data, _, err = hostmem.Map(size); err != nil { // kept until the process ends
		return nil, err
	}
	copy(out.Data, out.original)
	return out, nil
}

// splitPieces cuts at each + that is not an exponent's sign or part of a file's name.
func splitPieces(text string) []string {
	var pieces []string
	parts := strings.Split(text, "+")
	for len(parts) > 0 {
		n := 1
		if kind, _, _ := strings.Cut(parts[0], ":"); datafile.ParseType(kind) != 0 {
			for n < len(parts) && isExponent(parts[n-1], kind) {
				n++
			}
		} else {
			for longer := 2; longer <= len(parts); longer++ {
				if _, err := os.Stat(strings.Join(parts[:longer], "+")); err == nil {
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

// loadPiece returns an array whose Shape gives its size. Zeros have no Data.
func (s *Set) loadPiece(piece string) (a datafile.Array, err error) {
	kind, rest, hasKind := strings.Cut(piece, ":")
	switch a.Type = datafile.ParseType(kind); {
	case !hasKind:
	case a.Type != 0:
		if a, err = a.Type.ParseList(rest); err != nil {
			return a, SyntaxError(err.Error())
		}
		return a, nil
	case kind == "zero":
		return parseZero(rest)
	case kind == "address":
		target, err := s.find(rest)
		if err != nil {
			return a, err
		}
		address := compute.Buffer(target.source.Data).Address()
		return datafile.Array{Type: datafile.U64, Shape: []int{1}, Data: datafile.U64.Append(nil, address)}, nil
	}
	data, err := s.ReadFile(piece)
	if err != nil {
		if hasKind && errors.Is(err, os.ErrNotExist) {
			kinds := append([]string{"zero", "local", "image", "sampler", "address"}, datafile.TypeNames...)
			return a, syntax("%q is no file, and %s", piece, suggest.NoneOf(kind, kinds))
		}
		if errors.Is(err, os.ErrNotExist) && strings.Trim(piece, "0123456789.,-e ") == "" {
			return a, syntax("%q is no file; numbers need a type, as in f32:%[1]s or u32:%[1]s", piece)
		}
		return a, err
	}
	return datafile.Decode(piece, data)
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

// resource returns the source as a parameter of the given kind takes it.
func (s *source) resource(kind compute.Kind) (compute.Resource, error) {
	isImage := kind == compute.KindImage || kind == compute.KindSampledImage
	if s.image == nil && isImage && s.Data != nil {
		s.image = new(compute.Image)
		if _, err := s.shapeImage(len(s.Data), true); err != nil {
			return compute.Resource{}, err
		}
	}
	switch {
	case s.local >= 0:
		return compute.Local(s.local), nil
	case s.image != nil:
		s.image.Texels = compute.Buffer(s.Data)
		if s.sampler == nil {
			return s.image.Resource(), nil
		}
		return s.image.With(*s.sampler), nil
	case s.sampler != nil:
		return s.sampler.Resource(), nil
	}
	return compute.Buffer(s.Data), nil
}
