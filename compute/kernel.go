package compute

import (
	"fmt"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
)

// Kernel is a compiled entry point. It lasts until its program is closed.
type Kernel struct {
	program *Program
	engine  *engine.Kernel
}

// Local returns the workgroup size.
func (k *Kernel) Local() [3]uint32 { return k.engine.Local }

// Lanes returns the subgroup size.
func (k *Kernel) Lanes() int { return k.engine.Lanes }

// Kind is what a parameter takes.
type Kind uint8

// The kinds of parameter, each with the function that makes a resource for it.
const (
	KindBuffer        Kind = Kind(abi.Buffer)             // Buffer
	KindPushConstants Kind = Kind(abi.PushConstants)      // Value or Buffer
	KindValue         Kind = Kind(abi.Value)              // Value or Buffer
	KindLocal         Kind = Kind(abi.Local)              // Local
	KindImage         Kind = Kind(abi.ImageHandle)        // Image.Resource
	KindSampler       Kind = Kind(abi.SamplerHandle)      // Sampler.Resource
	KindSampledImage  Kind = Kind(abi.SampledImageHandle) // Image.With
)

// String returns the kind as messages name it.
func (k Kind) String() string {
	names := [...]string{
		KindBuffer: "a buffer", KindPushConstants: "push constants", KindValue: "a value", KindLocal: "local memory",
		KindImage: "an image", KindSampler: "a sampler", KindSampledImage: "an image with a sampler",
	}
	if int(k) < len(names) {
		return names[k]
	}
	return "something else"
}

// Param is something that a kernel needs to have bound.
type Param struct {
	Kind Kind
	// Name is that of the variable or argument, and Block that of a buffer's
	// block type. Either may be empty. A block with one member and no name for
	// its variable has that member's Name.
	Name, Block string
	// Member is the name of the block's only member, or empty.
	Member string
	// Arg is the position of an OpenCL kernel's argument, or -1.
	Arg int
	// Set and Binding place a shader's resource.
	Set, Binding uint32
	// MinBytes is the size of a value, or of a block without its run-time array.
	MinBytes uint64
	// Scalar is what a value that is a number or a vector is made of, as i32 or f16.
	Scalar string
}

// hasBinding reports whether Set and Binding mean anything.
func (p *Param) hasBinding() bool {
	return p.Arg < 0 && p.Kind != KindPushConstants && p.Kind != KindLocal
}

// String names the parameter, as in "binding 0:1 (weights)".
func (p Param) String() string {
	place := p.Kind.String()
	if p.Arg >= 0 {
		place = fmt.Sprintf("argument %d", p.Arg)
	} else if p.hasBinding() {
		place = fmt.Sprintf("binding %d:%d", p.Set, p.Binding)
	}
	for _, name := range []string{p.Name, p.Block} {
		if name != "" {
			return place + " (" + name + ")"
		}
	}
	return place
}

// Params lists all of an OpenCL kernel's arguments, or the resources that a
// shader uses.
func (k *Kernel) Params() []Param {
	params := make([]Param, len(k.engine.Params))
	for i, p := range k.engine.Params {
		params[i] = Param{
			Kind: Kind(p.Kind), Name: p.Name, Block: p.Block, Member: p.Member, Arg: p.Arg, Set: p.Set, Binding: p.Binding,
			MinBytes: p.Bytes, Scalar: p.Scalar,
		}
	}
	return params
}
