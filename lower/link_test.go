package lower_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// linkedPair links two modules that are alike word for word, but for their names and the code of the second.
func linkedPair(t *testing.T, secondCode string) *spirv.Module {
	var modules []*spirv.Module
	for name, code := range [...]string{'a': "%r = OpIAdd %int %x %y", 'b': secondCode} {
		if code != "" {
			text := function("", "", "OpLine %file 7 1\n"+code+"\nOpReturnValue %r")
			text = strings.Replace(text, `OpDecorate %f LinkageAttributes "f"`, strings.ReplaceAll(`%file = OpString "@.c" OpDecorate %f LinkageAttributes "@"`, "@", string(rune(name))), 1)
			modules = append(modules, irtest.Parse(t, []byte(text)))
		}
	}
	m, err := spirv.LinkOptions{Names: []string{"a.spv", "b.spv"}}.Link(modules...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestLinkedModulesKeepTheirLines(t *testing.T) {
	p, err := lower.Lower(linkedPair(t, "%r = OpISub %int %x %y"), lower.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range p.Module.Funcs {
		if line := p.LineAt(f.Blocks[0].Values[0].Pos); line.File != f.Name+".c" || line.Line != 7 {
			t.Errorf("the code of %s is said to be from %+v", f.Name, line)
		}
	}
}

func TestErrorNamesTheLinkedModule(t *testing.T) {
	const code = "%r = OpSaveMemoryINTEL %int"
	_, err := lower.Lower(linkedPair(t, code), lower.Options{})
	got, ok := errors.AsType[*spirv.Error](err)
	if want := strings.Count(function("", "", "\n"), "\n"); !ok || got.Module != "b.spv" || got.Line != want {
		t.Errorf("got %v, want line %d of b.spv", err, want)
	}
}
