package observe

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/host/textfile"
)

// Suppression hides the findings of a kind in the kernels whose names match a pattern. Zero is any kind, or any line.
type Suppression struct {
	Kind   abi.FindingKind
	Kernel string
	Line   int
}

var kindNames = []string{
	"*", abi.OutOfRange: "range", abi.DivergentBarrier: "divergence", abi.UnwrittenRead: "unwritten", abi.Race: "race",
	abi.BufferRace: "buffer-race", abi.MissingBarrier: "missing-barrier",
}

const maxSuppressionBytes = 1 << 20

// ParseSuppressions reads lines of KIND KERNEL [LINE], with comments after a #.
func ParseSuppressions(data []byte) (list []Suppression, err error) {
	if len(data) > maxSuppressionBytes {
		return nil, fmt.Errorf("suppressions have at most %d bytes", maxSuppressionBytes)
	}
	for i, line := range strings.Split(string(textfile.Decode(data)), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 0 {
			s, err := parseSuppression(fields)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", i+1, err)
			}
			list = append(list, s)
		}
	}
	return list, nil
}

func parseSuppression(fields []string) (s Suppression, err error) {
	kind := slices.Index(kindNames, fields[0])
	if kind < 0 || len(fields) < 2 || len(fields) > 3 {
		return s, fmt.Errorf("write KIND KERNEL [LINE], where KIND is one of %s", strings.Join(kindNames, " "))
	}
	s = Suppression{Kind: abi.FindingKind(kind), Kernel: fields[1]}
	if len(fields) == 3 {
		s.Line, err = strconv.Atoi(fields[2])
	}
	if _, patternErr := path.Match(s.Kernel, ""); patternErr != nil || err != nil {
		return s, fmt.Errorf("%q is not a pattern and a line's number", strings.Join(fields[1:], " "))
	}
	return s, nil
}

// IsSuppressed reports whether one of the list hides a finding.
func IsSuppressed(list []Suppression, kernel string, f engine.Finding) bool {
	return slices.ContainsFunc(list, func(s Suppression) bool {
		matches, _ := path.Match(s.Kernel, kernel) // the pattern has been checked
		return matches && (s.Kind == 0 || s.Kind == f.Kind) && (s.Line == 0 || s.Line == f.Line)
	})
}
