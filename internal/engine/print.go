package engine

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
)

// stream is the C FILE of one dispatch. Kernels print to it with fprintf, which
// takes the file's lock, so that one invocation's text stays in one piece.
type stream struct {
	libc  cfunc.Library
	print cfunc.Func
	file  uintptr
	// output receives the text when the stream is closed. It is nil if the text goes straight to a file.
	output     io.Writer
	text, size uintptr // libc writes these until the file is closed
}

func openStream(output io.Writer) (*stream, error) {
	libc, err := cfunc.Open(cfunc.RuntimeName())
	if err != nil {
		return nil, fmt.Errorf("cannot print: %w", err)
	}
	s := &stream{libc: libc, print: libc.Lookup("fprintf")}
	openMemory := libc.Lookup("open_memstream")
	if openMemory == 0 || s.print == 0 {
		return nil, errors.New("cannot print: the C library has no POSIX streams")
	}
	if file, isFile := output.(*os.File); isFile {
		s.openUnbuffered(file)
	} else {
		s.output = output
		s.file = openMemory.Call(uintptr(unsafe.Pointer(&s.text)), uintptr(unsafe.Pointer(&s.size)))
	}
	if s.file == 0 {
		return nil, errors.New("cannot print: the output cannot be opened as a stream")
	}
	return s, nil
}

// openUnbuffered holds nothing back, since a kernel that faults or is killed never flushes.
func (s *stream) openUnbuffered(file *os.File) {
	descriptor := s.libc.Lookup("dup").Call(file.Fd())
	s.file = s.libc.Lookup("fdopen").Call(descriptor, uintptr(unsafe.Pointer(cfunc.CString("w"))))
	if s.file == 0 {
		s.libc.Lookup("close").Call(descriptor)
		return
	}
	s.libc.Lookup("setbuf").Call(s.file, 0)
}

// close delivers what has not been written yet, while it holds the lock.
func (s *stream) close(lock *sync.Mutex) error {
	failed := int32(s.libc.Lookup("ferror").Call(s.file)) != 0
	s.libc.Lookup("fclose").Call(s.file)
	defer s.libc.Lookup("free").Call(s.text)
	if failed {
		return errors.New("what the kernel printed could not be written")
	}
	if s.size == 0 {
		return nil
	}
	lock.Lock()
	defer lock.Unlock()
	_, err := s.output.Write(cfunc.Bytes(s.text, s.size))
	return err
}
