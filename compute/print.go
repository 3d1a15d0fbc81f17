package compute

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
)

// stream is a C FILE in memory. Kernels print to it with fprintf, which takes
// the file's lock, so that one invocation's text stays in one piece.
type stream struct {
	libc       cfunc.Library
	print      cfunc.Func
	file       uintptr
	text, size uintptr // libc writes these until the file is closed
}

func openStream() (*stream, error) {
	libc, err := cfunc.Open(cfunc.RuntimeName())
	if err != nil {
		return nil, fmt.Errorf("cannot print: %w", err)
	}
	s := &stream{libc: libc, print: libc.Lookup("fprintf")}
	if open := libc.Lookup("open_memstream"); open != 0 && s.print != 0 {
		s.file = open.Call(uintptr(unsafe.Pointer(&s.text)), uintptr(unsafe.Pointer(&s.size)))
	}
	if s.file == 0 {
		return nil, errors.New("cannot print: the C library gives no stream in memory")
	}
	return s, nil
}

// close returns all that was printed.
func (s *stream) close() []byte {
	s.libc.Lookup("fclose").Call(s.file)
	defer s.libc.Lookup("free").Call(s.text)
	return slices.Clone(cfunc.Bytes(s.text, s.size))
}

func (p *Program) write(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	p.printing.Lock()
	defer p.printing.Unlock()
	_, err := p.opts.Output.Write(text)
	return err
}
