package graph

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/runarg"
	"github.com/spirv2ll/spirv2ll/internal/strictjson"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// The limits of a graph. The first three count each use of a subgraph, and all but the first each round of a repeat.
const (
	maxNodes     = 1024
	maxLaunches  = 16384
	maxBuffers   = 4096
	maxNameBytes = 200
	maxThinning  = 64
)

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// checkName keeps out the characters that join names and that spell arguments.
func checkName(name string) error {
	if name == "" || len(name) > maxNameBytes || !utf8.ValidString(name) || strings.ContainsAny(name, "/:+=") ||
		strings.ContainsFunc(name, func(c rune) bool { return !unicode.IsPrint(c) }) {
		return fmt.Errorf("a name has 1 to %d bytes of printable characters, other than / : + and =", maxNameBytes)
	}
	return nil
}

func checkOutput(name string, m runarg.Memory) error {
	extension := strings.ToLower(filepath.Ext(name))
	switch {
	case name == "-":
	case checkName(name) != nil || !filepath.IsLocal(name) || strings.Contains(name, `\`) || name[0] == '.':
		return errors.New("it must be a plain file name; the command line chooses the folder")
	case extension == ".png":
		m.Data = []byte{0} // it is not to be empty
		if m.Image == nil {
			return datafile.CheckPNG(m.Array)
		}
		_, err := m.Output(name)
		return err
	case extension != ".npy" && extension != ".bin" && extension != ".json":
		return errors.New(`it must end in .npy, .json, .png or .bin, or be "-"`)
	}
	return nil
}

func parseType(name string) (datafile.Type, error) {
	t := datafile.ParseType(name)
	if t == 0 && name != "" {
		return 0, errors.New(suggest.NoneOf(name, datafile.TypeNames))
	}
	return t, nil
}

// check returns the field of a node that has no meaning, and why.
func (n *Node) check() (field string, err error) {
	if err := checkName(n.Name); err != nil {
		return "name", err
	}
	if n.Target != "" && !slices.Contains(plan.TargetNames, n.Target) {
		return "target", fmt.Errorf("it is cpu, nvptx or amdgpu%s", suggest.Hint(n.Target, plan.TargetNames[1:]))
	}
	leafFields := map[string]bool{
		"module": n.Module != "", "code": n.Code != nil, "entry": n.Entry != "", "groups": n.Groups != nil, "local": n.Local != nil,
		"spec": n.Spec != nil, "cut": n.Cut, "indirect": n.Indirect != "", "approximate": n.Approximate != Approximation{},
	}
	for _, field := range sortedKeys(leafFields) {
		if n.Graph != "" && leafFields[field] {
			return field, errors.New("a node that stands for a graph cannot have this")
		}
	}
	isSize := func(size []uint32) bool { return len(size) >= 1 && len(size) <= 3 && !slices.Contains(size, 0) }
	switch {
	case n.Repeat < 0 || n.Repeat > maxLaunches:
		return "repeat", fmt.Errorf("it is from 1 to %d", maxLaunches)
	case n.Repeat == 0 && (n.Swap != nil || n.Counters != nil):
		return "repeat", errors.New(`"swap" and "counters" need it`)
	case n.IndirectOffset != 0 && n.Indirect == "":
		return "indirect_offset", errors.New(`it needs "indirect"`)
	case n.Indirect != "" && n.Groups != nil:
		return "indirect", errors.New(`a node has one of "groups" and "indirect"`)
	case n.Graph != "":
	case (n.Module == "") == (n.Code == nil):
		return "module", errors.New(`a node has one of "module", "code" and "graph"`)
	case n.Indirect == "" && !isSize(n.Groups):
		return "groups", errors.New("it needs one to three numbers of workgroups, each from 1")
	case n.Local != nil && !isSize(n.Local):
		return "local", errors.New("it needs one to three sizes, each from 1")
	}
	return "", nil
}

func (a Approximation) check(node string, at strictjson.Path) error {
	isFactor := func(n int) bool { return n == 0 || n >= 2 && n <= maxThinning }
	switch {
	case a.MathDegree != 0 && (a.MathDegree < 2 || a.MathDegree > 5):
		return plan.Errorf(node, at.Key("math_degree"), "it is from 2 to 5")
	case !isFactor(a.Perforate):
		return plan.Errorf(node, at.Key("perforate"), "it is from 2 to %d", maxThinning)
	case !isFactor(a.Sample):
		return plan.Errorf(node, at.Key("sample"), "it is from 2 to %d", maxThinning)
	case a.Perforate != 0 && a.Sample != 0:
		return plan.Errorf(node, at, "choose one of perforate and sample")
	}
	return nil
}

func (s *Settings) check(node string, at strictjson.Path) error {
	if !slices.Contains([]int{0, 1, 4, 8, 16, 32, 64}, s.SubgroupSize) {
		return plan.Errorf(node, at.Key("subgroup_size"), "it is 1, 4, 8, 16, 32 or 64")
	}
	return nil
}
