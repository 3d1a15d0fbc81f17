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
// What cannot be replaced, such as a device or a pipe, is written to directly.
func Write(files ...File) error {
	type staged struct{ from, to string }
	var pending []staged
	defer func() {
		for _, s := range pending {
			_ = os.Remove(s.from) // best effort; the error that matters is on its way
		}
	}()
	var direct []File
	for _, f := range files {
		target := Resolve(f.Path)
		temporary, err := stage(f, target)
		switch {
		case err != nil:
			return Describe(f.Path, err)
		case temporary == "":
			direct = append(direct, f)
		default:
			pending = append(pending, staged{temporary, target})
		}
	}
	for _, f := range direct {
		if err := os.WriteFile(f.Path, f.Data, 0o666); err != nil {
			return Describe(f.Path, err)
		}
	}
	for len(pending) > 0 {
		if err := os.Rename(pending[0].from, pending[0].to); err != nil {
			return Describe(pending[0].to, err)
		}
		pending = pending[1:]
	}
	return nil
}

// stage writes f beside its target, and returns the name that it has there. That
// is empty if the target can only be written in place.
func stage(f File, target string) (temporary string, err error) {
	old, err := os.Stat(target)
	exists := err == nil
	switch {
	case exists && !old.Mode().IsRegular():
		return "", nil
	case exists:
		err = checkWritable(target)
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	}
	if err != nil {
		return "", err
	}
	mode := fs.FileMode(0o666)
	if f.Executable {
		mode = 0o777
	} else if exists {
		mode = old.Mode().Perm()
	}
	temporary = filepath.Join(filepath.Dir(target), prefix(os.Getpid())+strconv.FormatUint(serial.Add(1), 10))
	_ = os.Remove(temporary) // left by a dead process that had our id, if it is there at all
	out, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if exists && errors.Is(err, fs.ErrPermission) { // the folder is read-only
		return "", nil
	} else if err != nil {
		return "", err
	}
	if exists && !f.Executable {
		_ = out.Chmod(mode) // undoes the umask, where the file system has modes
	}
	_, err = out.Write(f.Data)
	if err := errors.Join(err, out.Close()); err != nil {
		_ = os.Remove(temporary)
		return "", err
	}
	return temporary, nil
}

// checkWritable respects a file that is read-only, which renaming would not.
func checkWritable(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		return file.Close()
	}
	if errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil // it is in use, say, and may still be replaced
}

// Sweep removes what a process that was killed left half-written beside path, or in it if it is a folder.
func Sweep(path string, pid int) {
	dir := filepath.Dir(Resolve(path))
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

// Describe names the file that the user asked for, not the temporary one.
func Describe(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
