package graph

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/spirv2ll/spirv2ll/internal/graph/source"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/spirv"
)

type module struct {
	*spirv.Module
	sum [sha256.Size]byte
}

func (f *flat) module(ctx context.Context, n *Node, settings []Settings) (m module, field string, err error) {
	if n.Code != nil {
		sum := moduleSum(n.Code)
		m = f.modules[string(sum[:])]
		if m.Module == nil {
			m.Module, err = source.Parse(n.Code)
			m.sum = sum
			f.modules[string(sum[:])] = m
		}
		return m, "code", err
	}
	path, c := source.Resolve(f.file.Dir, n.Module), source.Compilation{KeepsLines: f.options.Check}
	for _, s := range settings {
		c.Options, c.Environment, c.Language = append(c.Options, s.options()...), cmp.Or(s.TargetEnv, c.Environment), cmp.Or(s.Language, c.Language)
	}
	if c.TakesEntry(path) {
		c.Entry = n.Entry
	}
	c.Options, err = toolchain.Anchor(c.Options, f.file.Dir)
	if err != nil {
		return m, "include_dirs", err
	}
	c.Options = append(c.Options, f.options.CompileOptions...)
	key := fmt.Sprintf("%q %#v", path, c)
	m = f.modules[key]
	if m.Module == nil {
		var text []byte
		m.Module, text, err = source.Module(ctx, path, c)
		m.sum = moduleSum(text)
		f.modules[key] = m
	}
	return m, "module", err
}

// options returns the settings as a compiler takes them.
func (s *Settings) options() []string {
	var defines []string
	for _, name := range sortedKeys(s.Defines) {
		defines = append(defines, name+"="+s.Defines[name])
	}
	return toolchain.Options(defines, s.IncludeDirs, s.CompileOptions...)
}
