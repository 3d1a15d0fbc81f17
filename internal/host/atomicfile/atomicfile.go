// Package atomicfile writes files whole or not at all.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
)

// File is the name and contents of one output.
type File struct {
	Path string
	Data []byte
	// Executable asks for the permission bits of a program.
	Executable bool
}

// Write puts every file in place. None is replaced until all are written.
// A device or a pipe cannot be replaced, so it is written to directly.
func Write(files ...File) (err error) {
	type staged struct{ from, to string }
	var pending []staged
	defer func() {
		for _, s := range pending {
			_ = os.Remove(s.from) // best effort; the error that matters is on its way
		}
	}()
	for _, f := range files {
		target := resolve(f.Path)
		info, statErr := os.Stat(target)
		if statErr == nil && !info.Mode().IsRegular() {
			if err := os.WriteFile(f.Path, f.Data, 0o666); err != nil {
				return describe(f.Path, err)
			}
			continue
		}
		mode := fs.FileMode(0o666)
		if f.Executable {
			mode = 0o777
		} else if statErr == nil {
			mode = info.Mode().Perm()
		}
		temporary := filepath.Join(filepath.Dir(target), prefix(os.Getpid())+strconv.FormatUint(serial.Add(1), 10))
		_ = os.Remove(temporary) // left by a dead process that had our id, if it is there at all
		out, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return describe(f.Path, err)
		}
		pending = append(pending, staged{temporary, target})
		_, err = out.Write(f.Data)
		if err = errors.Join(err, out.Close()); err != nil {
			return describe(f.Path, err)
		}
	}
	for len(pending) > 0 {
		if err := os.Rename(pending[0].from, pending[0].to); err != nil {
			return describe(pending[0].to, err)
		}
		pending = pending[1:]
	}
	return nil
}

// Sweep removes what a process that was killed left half-written beside path, or in it if it is a folder.
func Sweep(path string, pid int) {
	dir := filepath.Dir(resolve(path))
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		dir = path
	}
	entries, _ := os.ReadDir(dir) // no folder, nothing left in it
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix(pid)) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

var serial atomic.Uint64

func prefix(pid int) string { return ".spirv2ll-" + strconv.Itoa(pid) + "-" }

// resolve follows a symbolic link, so that the link itself is not replaced.
func resolve(path string) string {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
	}
	return path
}

// describe names the file that the user asked for, not the temporary one.
func describe(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
