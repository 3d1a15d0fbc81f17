package engine

import (
	"sync"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
)

// Kernel is a compiled entry point. It lasts until it is freed, or its program is closed.
type Kernel struct {
	abi.Kernel
	// Made is what it was compiled for.
	Made Entry

	program  *Program
	code     Code
	function cfunc.Func // 0 once it is freed
	instance uintptr    // the program keeps that alive
	launches sync.Pool  // of *launch
	running  sync.RWMutex

	compileTime time.Duration
}

// Code is machine code in memory.
type Code interface {
	Lookup(symbol string) (cfunc.Func, error)
	Close()
}

// Load maps a kernel's code, and sets up the program's variables if it is the first.
func (p *Program) Load(entry Entry, c *Compiled) (*Kernel, error) {
	library, err := llvm.Load()
	if err != nil {
		return nil, err
	}
	code, err := library.LoadObject(c.Object)
	if err != nil {
		return nil, err
	}
	return p.add(entry, c, code)
}

// add takes charge of the code.
func (p *Program) add(entry Entry, c *Compiled, code Code) (k *Kernel, err error) {
	p.running.RLock()
	defer p.running.RUnlock()
	if p.closed {
		code.Close()
		return nil, ErrClosed
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	k = &Kernel{Kernel: c.Kernel, Made: entry, program: p, code: code}
	k.function, err = code.Lookup(c.Kernel.Symbol)
	if err == nil {
		err = p.instantiate(code, c)
	}
	if err != nil {
		code.Close()
		return nil, err
	}
	if k.InstanceBytes > 0 {
		k.instance = hostmem.Address(p.instance.memory)
	}
	p.kernels[k] = true
	return k, nil
}

// Free waits for the kernel's dispatches to end, and unmaps its code. The program would compile the entry point anew.
func (k *Kernel) Free() {
	p := k.program
	p.running.RLock()
	defer p.running.RUnlock()
	k.running.Lock()
	defer k.running.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	k.function = 0
	if b := p.builds[k.Made]; b != nil && b.kernel == k {
		delete(p.builds, k.Made)
	}
	if p.kernels[k] && k.code != p.instance.code { // the finalizers are in that
		delete(p.kernels, k)
		k.code.Close()
	}
}
