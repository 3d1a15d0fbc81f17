package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
)

// instance is a program's program-scope variables.
type instance struct {
	memory []byte
	code   Code       // has fill and the finalizers
	fill   cfunc.Func // gives memory the values that are constants
	// initialised is a copy of memory as the initializers left it, or nil if there are none.
	initialised []byte
	finalizers  []*Kernel
}

// instantiate sets up the variables and runs the initializers, unless an earlier kernel has.
func (p *Program) instantiate(code Code, c *Compiled) error {
	switch bytes := c.Kernel.InstanceBytes; {
	case bytes == 0, bytes == uint64(len(p.instance.memory)):
		return nil
	case p.instance.memory != nil:
		return fmt.Errorf("internal error: %s has %d bytes of program-scope variables, and another kernel %d",
			c.Kernel.Entry, bytes, len(p.instance.memory))
	}
	fill, err := code.Lookup(c.Kernel.InitSymbol)
	if err != nil {
		return err
	}
	made := instance{memory: hostmem.Aligned(int(c.Kernel.InstanceBytes), abi.ArenaAlign), code: code, fill: fill}
	made.reset()
	for _, described := range c.Structors {
		k := &Kernel{program: p, Kernel: described, instance: hostmem.Address(made.memory)}
		k.function, err = code.Lookup(described.Symbol)
		if err != nil {
			return err
		}
		if described.Role == abi.Finalizer {
			made.finalizers = append(made.finalizers, k)
			continue
		}
		if err := k.runOnce(); err != nil {
			return err
		}
	}
	if len(made.finalizers) < len(c.Structors) {
		made.initialised = slices.Clone(made.memory)
	}
	p.instance = made
	return nil
}

// runOnce runs an initializer or a finalizer as one workgroup. The caller holds the program's running lock.
func (k *Kernel) runOnce() error {
	var call Call
	call.Reset(k)
	if err := call.dispatch(context.Background(), &Launch{Dimensions: 1, Groups: [3]uint32{1, 1, 1}}); err != nil {
		return fmt.Errorf("%s: %w", k.Entry, err)
	}
	return nil
}

func (i *instance) reset() {
	if i.initialised != nil {
		copy(i.memory, i.initialised)
	} else if i.memory != nil {
		i.fill.Call(hostmem.Address(i.memory))
	}
}

func (i *instance) finalize() (err error) {
	for _, k := range i.finalizers {
		err = errors.Join(err, k.runOnce())
	}
	return err
}

// Reset waits for dispatches to end, then gives the program-scope variables the
// values that they had before the first. No initializer or finalizer runs.
func (p *Program) Reset() {
	p.running.Lock()
	defer p.running.Unlock()
	p.instance.reset()
}
