package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/graph"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// inputSequence turns --input flags into the sources for each run. One that is given once serves them all.
func inputSequence(g *graph.Graph, flags []string) ([]map[string]string, error) {
	var names []string
	for name, b := range g.Buffers {
		if b.Input != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	sources, count := map[string][]string{}, 1
	for _, flag := range flags {
		name, text, _ := strings.Cut(flag, "=")
		if text == "" {
			return nil, usagef("--input %s: write NAME=SOURCE", flag)
		}
		if !slices.Contains(names, name) {
			return nil, usagef("--input %.80s: the graph's inputs are %q%s", flag, names, suggest.Hint(name, names))
		}
		sources[name] = append(sources[name], expand(text)...)
		count = max(count, len(sources[name]))
	}
	items := make([]map[string]string, count)
	for i := range items {
		items[i] = map[string]string{}
		for _, name := range slices.Sorted(maps.Keys(sources)) {
			if n := len(sources[name]); n != 1 && n != count {
				return nil, usagef("--input gives %d of %q, and %d of another input", n, name, count)
			}
			items[i][name] = sources[name][i%len(sources[name])]
		}
	}
	return items, nil
}

// expand returns the sources that a pattern of files stands for, or else the text itself.
func expand(text string) (sources []string) {
	pattern := strings.TrimPrefix(text, datafile.RawPrefix)
	matches, _ := filepath.Glob(pattern)
	if _, absent := os.Stat(pattern); absent == nil || matches == nil {
		matches = []string{pattern}
	}
	ledger.noteInputs(matches...)
	for _, match := range matches {
		sources = append(sources, strings.TrimSuffix(text, pattern)+match)
	}
	return sources
}

func readInputs(program *graph.Program, item map[string]string) (graph.Buffers, error) {
	inputs := graph.Buffers{}
	for name, text := range item {
		data, err := program.Read(name, text)
		if err != nil {
			return nil, inFlag("input", name+"="+text, err)
		}
		inputs[name] = data
	}
	return inputs, nil
}
