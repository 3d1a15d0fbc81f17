package main

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
)

// fileLedger knows the files that a command reads and writes, so that no output replaces one of them.
type fileLedger struct {
	mu      sync.Mutex
	inputs  []inputFile
	written map[string]string // the user's name of each output, by its real path
}

type inputFile struct {
	name string
	info fs.FileInfo
}

// ledger is that of this process.
var ledger = fileLedger{written: map[string]string{}}

// noteInputs records files that are read. A name that is no regular file is passed over.
func (l *fileLedger) noteInputs(paths ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == "-" {
			info, err = os.Stdin.Stat()
		}
		if err == nil && info.Mode().IsRegular() {
			l.inputs = append(l.inputs, inputFile{path, info})
		}
	}
}

// check refuses outputs that would replace an input, an earlier output or each other.
func (l *fileLedger) check(outputs ...string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.realPaths(outputs)
	return err
}

// claim is check for outputs that are about to be written.
func (l *fileLedger) claim(outputs ...string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	paths, err := l.realPaths(outputs)
	maps.Copy(l.written, paths)
	return err
}

// realPaths returns the outputs that replace or create a file, by their real paths.
func (l *fileLedger) realPaths(outputs []string) (map[string]string, error) {
	paths := map[string]string{}
	for _, name := range outputs {
		if name == "" || isStream(name) {
			continue
		}
		if err := l.checkReplaceable(name, outputs); err != nil {
			return nil, err
		}
		real := realPath(name)
		for _, taken := range []map[string]string{paths, l.written} {
			if other, isTaken := taken[real]; isTaken {
				return nil, usagef("%s and %s are one file, and two outputs would both be written to it", other, name)
			}
		}
		paths[real] = name
	}
	return paths, nil
}

// checkReplaceable refuses an output that is an input, or the file that another of the outputs is redirected to.
func (l *fileLedger) checkReplaceable(name string, outputs []string) error {
	info, err := os.Stat(name)
	if err != nil {
		return nil //nolint:nilerr // nothing is there to replace, or writing will say what is wrong
	}
	for _, input := range l.inputs {
		if os.SameFile(input.info, info) {
			return usagef("the output %s would replace the input %s", name, displayName(input.name))
		}
	}
	if redirected, err := os.Stdout.Stat(); err == nil && os.SameFile(redirected, info) && slices.ContainsFunc(outputs, isStandardOutput) {
		return usagef("the output %s would replace what is written to standard output", name)
	}
	return nil
}

// realPath returns the one absolute name of a file that may not exist yet.
func realPath(name string) string {
	if dir, err := os.Getwd(); err == nil && !filepath.IsAbs(name) {
		name = dir + string(filepath.Separator) + name
	}
	return filepath.Clean(atomicfile.Resolve(name))
}
