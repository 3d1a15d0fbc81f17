package graph

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/graph/source"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/layout"
	"github.com/spirv2ll/spirv2ll/internal/runarg"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

const (
	// maxLocalBytes limits the workgroup memory of one argument.
	maxLocalBytes = 16 << 20
	// maxPieces stops ports that double a constant at each level.
	maxPieces = 256
)

// argument reads a name, local:BYTES, a sampler, values by name, or constants and ports that hold them, joined by +.
func (f *flat) argument(s *scope, text string) (arg plan.Arg, err error) {
	if value, exists := s.values[text]; exists {
		return value, nil
	}
	if size, isLocal := strings.CutPrefix(text, "local:"); isLocal {
		arg.LocalBytes, err = strconv.ParseInt(size, 10, 64)
		if err != nil || arg.LocalBytes < 1 || arg.LocalBytes > maxLocalBytes {
			return arg, fmt.Errorf("write local:BYTES, from 1 to %d", maxLocalBytes)
		}
		return arg, nil
	}
	image, words, hasSampler := strings.Cut(text, "sampler:")
	switch {
	case f.file.Version == 1:
	case layout.IsInline(text) || json.Valid([]byte(text)):
		return plan.Arg{Named: layout.InJSON(text)}, nil
	case datafile.IsJSON(text):
		arg.Named, err = source.Named(f.file.Dir, text)
		return arg, err
	case hasSampler:
		return s.sampled(image, words)
	}
	return s.constants(text)
}

// sampled reads a sampler's words, and what comes before them: nothing, or an image and a +.
func (s *scope) sampled(image, words string) (arg plan.Arg, err error) {
	if name, isJoined := strings.CutSuffix(image, "+"); image != "" {
		arg = s.values[name]
		if !isJoined || arg.Image == nil {
			return arg, errors.New("a sampler stands alone, or after an image's name and a +")
		}
	}
	arg.Sampler, err = runarg.ParseSampler(words)
	return arg, err
}

func (s *scope) constants(text string) (arg plan.Arg, err error) {
	for _, piece := range splitPieces(text) {
		switch value, exists := s.values[piece]; {
		case strings.Contains(piece, ":"):
			constant, err := source.Constant(piece)
			if err != nil {
				return arg, err
			}
			arg.Constants = append(arg.Constants, constant)
		case !exists:
			return arg, fmt.Errorf("there is no buffer %q, and a constant needs its type, as in f32:1.5%s", piece, suggest.Hint(piece, sortedKeys(s.values)))
		case value.Constants == nil:
			return arg, fmt.Errorf("only constants can be joined by +, and %q is not one", piece)
		default:
			arg.Constants = append(arg.Constants, value.Constants...)
		}
		if len(arg.Constants) > maxPieces {
			return arg, fmt.Errorf("at most %d constants can be joined", maxPieces)
		}
	}
	return arg, nil
}

// splitPieces cuts at each + that no digit follows, as one does in 1e+5.
func splitPieces(text string) (pieces []string) {
	start := 0
	for i := range len(text) {
		if text[i] == '+' && (i+1 == len(text) || text[i+1] < '0' || text[i+1] > '9') {
			pieces, start = append(pieces, text[start:i]), i+1
		}
	}
	return append(pieces, text[start:])
}
