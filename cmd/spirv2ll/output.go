package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// writeFiles writes each file whole, and replaces none unless all can be
// written. A path of "-" or "" is standard output.
func writeFiles(files ...atomicfile.File) error {
	var named []atomicfile.File
	for _, f := range files {
		if f.Path != "-" && f.Path != "" {
			named = append(named, f)
		} else if _, err := os.Stdout.Write(f.Data); err != nil {
			return err
		}
	}
	return atomicfile.Write(named...)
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

// checkNotInput refuses to write over a file that is read.
func checkNotInput(output string, inputs ...string) error {
	written, err := os.Stat(output)
	for i := 0; err == nil && written.Mode().IsRegular() && i < len(inputs); i++ {
		if read, err := os.Stat(inputs[i]); err == nil && os.SameFile(read, written) {
			return inFile(output, errors.New("the output would replace an input"))
		}
	}
	return nil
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
