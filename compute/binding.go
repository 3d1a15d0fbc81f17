package compute

import (
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/byname"
)

// Binding gives a resource to a parameter.
type Binding struct {
	by           selector
	name         string
	arg          int
	set, binding uint32
	resource     Resource
}

// selector is the way in which a Binding finds its parameter.
type selector uint8

const (
	byNothing selector = iota
	byDescriptor
	byName
	byPosition
	byPush
	byShared
)

// At binds a shader's resource by set and binding. As in Vulkan, it is no error
// if the shader does not use it.
func At(set, binding uint32, r Resource) Binding {
	return Binding{by: byDescriptor, set: set, binding: binding, resource: r}
}

// Named binds by the name of a variable, a block or an argument.
func Named(name string, r Resource) Binding { return Binding{by: byName, name: name, resource: r} }

// Arg binds an OpenCL kernel's argument, counting from 0.
func Arg(position int, r Resource) Binding {
	return Binding{by: byPosition, arg: position, resource: r}
}

// Push gives the push constants, which are copied.
func Push(r Resource) Binding { return Binding{by: byPush, resource: r} }

// Shared sizes the workgroup memory that HIP and CUDA declare extern __shared__.
func Shared(bytes int) Binding { return Binding{by: byShared, resource: Local(bytes)} }

// Indirect keeps a buffer in place that the kernel reaches by its address.
func Indirect(r Resource) Binding { return Binding{resource: r} }

// Matches reports whether the binding is for this parameter.
func (b Binding) Matches(p Param) bool {
	switch b.by {
	case byDescriptor:
		return p.hasBinding() && p.Set == b.set && p.Binding == b.binding
	case byName:
		_, err := byname.Find(b.name, namesOf(p))
		return err == nil
	case byPosition:
		return p.Arg >= 0 && p.Arg == b.arg
	case byPush:
		return p.Kind == KindPushConstants
	case byShared:
		return p.Kind == KindLocal && p.Arg < 0
	}
	return false
}

// BindingError reports a binding that is missing, unknown or of the wrong type.
type BindingError struct {
	// Param names the parameter, as in "binding 0:1 (weights)".
	Param string
	Cause string
}

// Error returns a message like "binding 0:1 (weights): cause".
func (e *BindingError) Error() string { return e.Param + ": " + e.Cause }

// assign finds the one binding of each parameter.
func assign(params []Param, bindings []Binding) ([]*Binding, error) {
	assigned := make([]*Binding, len(params))
	var unused string
	for i := range bindings {
		b, used := &bindings[i], false
		named, err := b.find(params)
		if err != nil {
			return nil, err
		}
		for j, p := range params {
			if j != named && (b.by == byName || !b.Matches(p)) {
				continue
			}
			if assigned[j] != nil {
				return nil, &BindingError{p.String(), "it is bound twice"}
			}
			assigned[j], used = b, true
		}
		if !used && b.by == byDescriptor {
			unused = fmt.Sprintf("; %d:%d is bound, and the kernel does not use that", b.set, b.binding)
		}
	}
	for j, p := range params {
		if assigned[j] == nil {
			return nil, &BindingError{p.String(), fmt.Sprintf("nothing is bound, and it takes %v%s", p.Kind, unused)}
		}
	}
	return assigned, nil
}

// find returns the parameter that a name means, and otherwise -1. A name or a position must mean one.
func (b Binding) find(params []Param) (int, error) {
	if b.by == byName {
		i, err := byname.Find(b.name, namesOf(params...))
		if err != nil {
			return 0, &BindingError{b.name, err.Error()}
		}
		return i, nil
	}
	if b.by != byPosition || slices.ContainsFunc(params, b.Matches) {
		return -1, nil
	}
	args := 0
	for _, p := range params {
		args = max(args, p.Arg+1)
	}
	return 0, &BindingError{fmt.Sprintf("argument %d", b.arg), fmt.Sprintf("the kernel has %d arguments", args)}
}

func namesOf(params ...Param) []byname.Names {
	names := make([]byname.Names, len(params))
	for i, p := range params {
		names[i] = byname.Names{Own: []string{p.Name, p.Block}, Members: []string{p.Member}}
	}
	return names
}
