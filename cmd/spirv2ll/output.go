package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// writeFiles writes each file whole, and replaces none unless all can be
// written. A path of "-" or "" is standard output.
func writeFiles(files ...atomicfile.File) error {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = cmp.Or(f.Path, "-")
	}
	if err := ledger.claim(paths...); err != nil {
		return err
	}
	var replaced []atomicfile.File
	for i, f := range files {
		if !isStream(paths[i]) {
			replaced = append(replaced, f)
			continue
		}
		if err := writeStream(paths[i], f.Data); err != nil {
			return err
		}
	}
	defer supervise.Hold()() // only now, since a pipe can block for ever
	return atomicfile.Write(replaced...)
}

func isStandardOutput(path string) bool {
	descriptor, isOpen := atomicfile.Descriptor(path)
	return path == "-" || isOpen && descriptor == 1
}

// isStream reports whether writing to path replaces nothing: it is an open descriptor, a device or a pipe.
func isStream(path string) bool {
	if _, isOpen := atomicfile.Descriptor(path); isOpen || path == "-" {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// inherited keeps the descriptors that have been written to from being closed as garbage.
var inherited sync.Map

// writeStream uses an open descriptor as it is. Opening its name would start at the beginning of a redirected file.
func writeStream(path string, data []byte) (err error) {
	switch descriptor, isOpen := atomicfile.Descriptor(path); {
	case isStandardOutput(path):
		_, err = os.Stdout.Write(data)
		return err
	case !isOpen:
		err = os.WriteFile(path, data, 0o666)
	case descriptor == 2:
		_, err = stderr.Write(data)
	default:
		file := os.NewFile(uintptr(descriptor), path)
		inherited.Store(file, nil)
		_, err = file.Write(data)
	}
	if err != nil {
		return atomicfile.Describe(path, err)
	}
	return nil
}

// writeInto writes files whose paths are plain names, or "-", to a folder that it makes if need be, and with them others.
func writeInto(dir string, files []atomicfile.File, others ...atomicfile.File) error {
	for i, f := range files {
		if f.Path != "-" {
			files[i].Path = filepath.Join(dir, f.Path)
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return writeFiles(append(files, others...)...)
}

// writeBinary only writes to a terminal when told to.
func writeBinary(m *spirv.Module, output string) error {
	if output == "" && isTerminal(os.Stdout) {
		return usagef("the output is binary: give -o FILE, or -o - to write it to the terminal")
	}
	return writeFiles(atomicfile.File{Path: output, Data: m.Encode()})
}

func isTerminal(f *os.File) bool {
	info, err := f.Stat()
	if err != nil || info.Mode()&fs.ModeCharDevice == 0 {
		return false
	}
	null, err := os.Stat(os.DevNull)
	return err != nil || !os.SameFile(info, null)
}

// showProgress keeps a count on the last line of a terminal, and clears it at the end.
func showProgress(done, total int) {
	switch {
	case total < 2 || !isTerminal(os.Stderr):
	case done < total:
		fmt.Fprintf(os.Stderr, "\x1b[K%d of %d\r", done, total)
	default:
		fmt.Fprint(os.Stderr, "\x1b[K")
	}
}

// extensionOf returns a file's extension in lower case.
func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }
