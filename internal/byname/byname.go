// Package byname is the one rule by which a name that a user gives finds a kernel's parameter.
package byname

import (
	"errors"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Names are what one parameter may be called. Any may be empty.
type Names struct {
	// Own are those of its variable or argument, and of its block.
	Own []string
	// Members are those of blocks' only members. They count where no parameter has the name as its own.
	Members []string
}

// Of returns the names of a resource, the one for messages first. A variable that has none takes
// that of its only member, which is what GLSL's `buffer Values { float values[]; };` calls it.
func Of(b spirv.Binding) Names {
	switch {
	case len(b.Type.Members) != 1:
		return Names{Own: []string{b.Name, b.Type.Name}}
	case b.Name == b.Type.Name:
		return Names{Own: []string{b.Type.Members[0].Name, b.Name}}
	}
	return Names{Own: []string{b.Name, b.Type.Name}, Members: []string{b.Type.Members[0].Name}}
}

// Find returns the index of the one parameter that has a name.
func Find(name string, params []Names) (int, error) {
	var owners, holders []int
	var all []string
	for i, p := range params {
		all = slices.Concat(all, p.Own, p.Members)
		switch {
		case name == "":
		case slices.Contains(p.Own, name):
			owners = append(owners, i)
		case slices.Contains(p.Members, name):
			holders = append(holders, i)
		}
	}
	if owners == nil {
		owners = holders
	}
	switch len(owners) {
	case 0:
		return 0, errors.New("the kernel uses nothing of this name" + suggest.Hint(name, all))
	case 1:
		return owners[0], nil
	}
	return 0, errors.New("several parameters have this name; bind them by number")
}
