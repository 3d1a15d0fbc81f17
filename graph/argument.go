package graph

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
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
	// maxPieces and maxSubstituted stop ports that double a constant at each level.
	maxPieces      = 256
	maxSubstituted = 1 << 20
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
		text, err = s.withConstants(text)
		return plan.Arg{Named: layout.InJSON(text)}, err
	case datafile.IsJSON(text):
		arg.Named, err = source.Named(f.file.Dir, text)
		return arg, err
	case hasSampler:
		return s.sampled(image, words)
	}
	return s.constants(text)
}

// jsonString matches a string, and the colon that makes it a key.
var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?`)

// withConstants gives a string in JSON the value of the counter or the port that it names, if that is one number or is JSON itself.
func (s *scope) withConstants(text string) (string, error) {
	added := 0
	text = jsonString.ReplaceAllStringFunc(text, func(token string) string {
		var name string
		if json.Unmarshal([]byte(token), &name) != nil || added > maxSubstituted {
			return token
		}
		switch value := s.values[name]; {
		case value.Named != nil && value.Named.JSON() != "":
			added += len(value.Named.JSON())
			return value.Named.JSON()
		case len(value.Constants) == 1 && len(value.Constants[0].Data) == value.Constants[0].Type.Size():
			number := value.Constants[0]
			return strings.Trim(string(layout.Run(number.Type).JSON(number.Data)), "[]\n")
		}
		return token
	})
	if added > maxSubstituted {
		return "", fmt.Errorf("ports add at most %d bytes to an argument's JSON", maxSubstituted)
	}
	return text, nil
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
