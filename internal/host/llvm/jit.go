package llvm

import (
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
)

// Code is an object file loaded into this process.
type Code struct {
	l   *Library
	jit uintptr
}

// LoadObject links an object for this machine against libc and libm.
func (l *Library) LoadObject(object []byte) (*Code, error) {
	defer supervise.During(supervise.LLVM)()
	const action = "load the code"
	b, err := hostBackend()
	if err != nil {
		return nil, err
	}
	if err := l.initialise(b); err != nil {
		return nil, err
	}
	var jit, generator uintptr
	if err := l.check(action, l.c.OrcCreateLLJIT.Call(uintptr(unsafe.Pointer(&jit)), 0)); err != nil {
		return nil, err
	}
	code := &Code{l, jit}
	dylib := l.c.OrcLLJITGetMainJITDylib.Call(jit)
	err = l.check(action, l.c.OrcCreateDynamicLibrarySearchGeneratorForPath.Call(uintptr(unsafe.Pointer(&generator)),
		uintptr(unsafe.Pointer(cfunc.CString(cfunc.RuntimeName()))), uintptr(uint8(l.c.OrcLLJITGetGlobalPrefix.Call(jit))), 0, 0))
	if err == nil {
		l.c.OrcJITDylibAddGenerator.Call(dylib, generator)
		err = l.check(action, l.c.OrcLLJITAddObjectFile.Call(jit, dylib, l.newBuffer(object)))
	}
	if err != nil {
		code.Close()
		return nil, err
	}
	return code, nil
}

// Lookup returns a function that the object exports.
func (c *Code) Lookup(symbol string) (cfunc.Func, error) {
	defer supervise.During(supervise.LLVM)()
	var address uint64
	err := c.l.check("link "+symbol, c.l.c.OrcLLJITLookup.Call(c.jit,
		uintptr(unsafe.Pointer(&address)), uintptr(unsafe.Pointer(cfunc.CString(symbol)))))
	return cfunc.Func(address), err
}

// Close unmaps the code, which must not be running.
func (c *Code) Close() {
	// Nothing can be done about memory that LLVM fails to give back.
	_ = c.l.check("unload the code", c.l.c.OrcDisposeLLJIT.Call(c.jit))
}
