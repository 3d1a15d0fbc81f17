package llvm

import (
	"encoding/binary"
	"fmt"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
)

// jit is the process's one linker. Each object has a table of symbols to itself, a dylib, so that names cannot clash.
type jit struct {
	mu           sync.Mutex
	ref, session uintptr
	dylibs       int
	// empty holds the dylibs of code that was closed. LLVM's C API cannot remove one.
	empty []uintptr
}

// Code is an object file loaded into this process.
type Code struct {
	l     *Library
	dylib uintptr
}

const loading = "load the code"

// LoadObject links an object for this machine against libc and libm.
func (l *Library) LoadObject(object []byte) (*Code, error) {
	if !ExitGate.Enter() {
		return nil, errExiting
	}
	defer ExitGate.Leave()
	defer supervise.During(supervise.LLVM)()
	l.jit.mu.Lock()
	defer l.jit.mu.Unlock()
	dylib, err := l.emptyDylib()
	if err != nil {
		return nil, err
	}
	if err := l.check(loading, l.c.OrcLLJITAddObjectFile.Call(l.jit.ref, dylib, l.newBuffer(object))); err != nil {
		l.jit.empty = append(l.jit.empty, dylib)
		return nil, err
	}
	return &Code{l, dylib}, nil
}

// PrepareToLoad does what LoadObject would have to first, which can then overlap with compiling.
func (l *Library) PrepareToLoad() {
	if !ExitGate.Enter() {
		return
	}
	defer ExitGate.Leave()
	l.jit.mu.Lock()
	defer l.jit.mu.Unlock()
	if dylib, err := l.emptyDylib(); err == nil { // or LoadObject reports it
		l.jit.empty = append(l.jit.empty, dylib)
	}
}

func (l *Library) emptyDylib() (dylib uintptr, err error) {
	j := &l.jit
	if last := len(j.empty) - 1; last >= 0 {
		dylib, j.empty = j.empty[last], j.empty[:last]
		return dylib, nil
	}
	if err := l.startJIT(); err != nil {
		return 0, err
	}
	var generator uintptr
	if err := l.check(loading, l.c.OrcCreateDynamicLibrarySearchGeneratorForPath.Call(uintptr(unsafe.Pointer(&generator)),
		uintptr(unsafe.Pointer(cfunc.CString(cfunc.RuntimeName()))), uintptr(uint8(l.c.OrcLLJITGetGlobalPrefix.Call(j.ref))), 0, 0)); err != nil {
		return 0, err
	}
	j.dylibs++
	dylib = l.c.OrcExecutionSessionCreateBareJITDylib.Call(j.session, uintptr(unsafe.Pointer(cfunc.CString(fmt.Sprint("code", j.dylibs)))))
	l.c.OrcJITDylibAddGenerator.Call(dylib, generator)
	return dylib, nil
}

func (l *Library) startJIT() error {
	if l.jit.ref != 0 {
		return nil
	}
	b, err := hostBackend()
	if err != nil {
		return err
	}
	if err := l.initialise(b); err != nil {
		return err
	}
	if err := l.check(loading, l.c.OrcCreateLLJIT.Call(uintptr(unsafe.Pointer(&l.jit.ref)), 0)); err != nil {
		return err
	}
	l.jit.session = l.c.OrcLLJITGetExecutionSession.Call(l.jit.ref)
	return nil
}

// found is the answer to a lookup: an LLVMErrorRef, or an address.
type found struct{ failure, address uintptr }

// One lookup is under way at a time, so its answer needs no name.
var (
	lookingUp sync.Mutex
	answers   = make(chan found, 1)
	answer    = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(failure, pairs, _, _ uintptr) uintptr {
			result := found{failure: failure}
			if failure == 0 { // a pair is a name and an address
				result.address = uintptr(binary.NativeEndian.Uint64(cfunc.Bytes(pairs+8, 8)))
			}
			answers <- result
			return 0
		})
	})
)

// Lookup returns a function that the object exports.
func (c *Code) Lookup(symbol string) (cfunc.Func, error) {
	if !ExitGate.Enter() {
		return 0, errExiting
	}
	defer ExitGate.Leave()
	defer supervise.During(supervise.LLVM)()
	lookingUp.Lock()
	defer lookingUp.Unlock()
	const static = 0
	l := c.l
	// Each is followed by flags, of which zero asks for a symbol that is exported and required.
	order, wanted := [2]uintptr{c.dylib}, [2]uintptr{l.c.OrcLLJITMangleAndIntern.Call(l.jit.ref, uintptr(unsafe.Pointer(cfunc.CString(symbol))))}
	l.c.OrcExecutionSessionLookup.Call(l.jit.session, static, uintptr(unsafe.Pointer(&order)), 1, uintptr(unsafe.Pointer(&wanted)), 1, answer(), 0)
	result := <-answers
	return cfunc.Func(result.address), l.check("link "+symbol, result.failure)
}

// Close unmaps the code, which must not be running.
func (c *Code) Close() {
	if !ExitGate.Enter() {
		return
	}
	defer ExitGate.Leave()
	l := c.l
	l.jit.mu.Lock()
	defer l.jit.mu.Unlock()
	if l.check("unload the code", l.c.OrcJITDylibClear.Call(c.dylib)) == nil { // or it is left as it is
		l.jit.empty = append(l.jit.empty, c.dylib)
	}
}
