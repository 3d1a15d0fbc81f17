package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/spirv"
)

const (
	entryTableSuffix  = ".entries.json"
	entryTableVersion = 1
)

// entryTable lists what --per-entry wrote for one input.
type entryTable struct {
	Version int        `json:"version"`
	Entries []entryRow `json:"entries"`
}

// entryRow names an entry point's files, which are in the table's folder.
type entryRow struct {
	Name       string `json:"name"`
	Model      string `json:"model"`
	Module     string `json:"module"`
	Properties string `json:"properties"`
}

// renderEntries returns a module and its properties for each entry point, and their table.
func (j *translateJob) renderEntries(
	ctx context.Context, m *spirv.Module, opts spirv2ll.Options, tablePath string, keep stageFunc,
) (files []atomicfile.File, err error) {
	all, err := m.Reflect(spirv.ReflectOptions{Entry: opts.Entry, Specs: opts.Specs})
	if err != nil {
		return nil, err
	}
	table, taken := entryTable{Version: entryTableVersion, Entries: []entryRow{}}, map[string]bool{}
	for _, entry := range all.EntryPoints {
		if entry.IsStructor() { // each of the others takes it along
			continue
		}
		opts.Entry = entry.Name + ":" + entry.Model
		properties, err := m.Reflect(spirv.ReflectOptions{Entry: opts.Entry, Specs: opts.Specs})
		if err != nil {
			return nil, err
		}
		name := "." + fileSafe(entry.Name, taken)
		base, keepEntry := strings.TrimSuffix(tablePath, entryTableSuffix)+name, keep
		if keep != nil {
			keepEntry = func(suffix string, data []byte) { keep(name+suffix, data) }
		}
		module, err := j.render(ctx, m, opts, base+j.emit.Extension(j.opts.Target), keepEntry)
		if err != nil {
			return nil, fmt.Errorf("entry point %q: %w", entry.Name, err)
		}
		described := jsonFile(base+".properties.json", properties)
		files = append(files, module, described)
		table.Entries = append(table.Entries, entryRow{entry.Name, entry.Model, filepath.Base(module.Path), filepath.Base(described.Path)})
	}
	return append(files, jsonFile(tablePath, &table)), nil
}

func jsonFile[T entryTable | spirv.Properties](path string, value *T) atomicfile.File {
	text, _ := json.MarshalIndent(value, "", "  ") // these types always encode
	return atomicfile.File{Path: path, Data: append(text, '\n')}
}

// fileSafe makes a name part of a file's name, unlike any in taken even where case is ignored.
func fileSafe(name string, taken map[string]bool) string {
	base := strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' {
			return c
		}
		return '_'
	}, name[:min(len(name), 100)])
	name = base
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	taken[strings.ToLower(name)] = true
	return name
}
