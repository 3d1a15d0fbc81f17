package kernel

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// trail is all that a function does with the pointers into one object.
type trail struct {
	accesses []*ir.Value
	// isIndirect says that a pointer is more than GEPs on the way to an access.
	isIndirect bool
	// escapes says that a pointer goes where it cannot be followed.
	escapes bool
}

// follow returns the trail of each root.
func follow(f *ir.Func, roots ...*ir.Value) []trail {
	trails := make([]trail, len(roots))
	for i, object := range analysis.Objects(f, roots...) {
		t, seen := &trails[i], map[*ir.Value]bool{}
		t.isIndirect = len(object.Others) > 0
		for work := []*analysis.Object{object}; len(work) > 0; work = work[1:] {
			for _, a := range work[0].Accesses {
				t.accesses = append(t.accesses, a.Value)
			}
			for _, v := range work[0].Others {
				if isChoice := v.Op == ir.OpPhi || v.Op == ir.OpSelect; isChoice && !seen[v] {
					seen[v], work = true, append(work, analysis.Objects(f, v)...)
				} else if !isChoice && v.Op != ir.OpICmp && !builtin.Of(v).Is(builtin.BytesLeft) {
					t.escapes = true
				}
			}
		}
	}
	return trails
}

// trails returns the trail of each buffer.
func (k *Kernel) trails() []trail { return follow(k.Func, k.Func.Params[:len(k.Buffers)]...) }

// trailOf returns the trail of a buffer, which is empty if the kernel does not have it.
func (k *Kernel) trailOf(b *Buffer) trail {
	if i := slices.Index(k.Buffers, b); i >= 0 {
		return follow(k.Func, k.Func.Params[i])[0]
	}
	return trail{}
}

func writes(access *ir.Value) bool { return access.Op != ir.OpLoad }

func reads(access *ir.Value) bool { return access.Op != ir.OpStore }

func isPlain(access *ir.Value) bool {
	return analysis.IsPlainAccess(access) && access.Flags&ir.Volatile == 0
}

// isPlain reports whether each access is an ordinary load or store that can be seen and changed.
func (t trail) isPlain() bool {
	return !t.isIndirect && !slices.ContainsFunc(t.accesses, func(v *ir.Value) bool { return !isPlain(v) })
}

// Use is the direction of an edge.
type Use struct {
	Buffer        *Buffer
	Reads, Writes bool
}

// Uses returns what the kernel may do to each of its buffers. Where a pointer
// cannot be followed, that is all that the module's declarations allow.
func (k *Kernel) Uses() []Use {
	uses := make([]Use, len(k.Buffers))
	for i, t := range k.trails() {
		b := k.Buffers[i]
		uses[i] = Use{b, t.escapes || slices.ContainsFunc(t.accesses, reads), t.escapes && !k.readOnly[b] || slices.ContainsFunc(t.accesses, writes)}
	}
	return uses
}

// DropStores removes the stores to a buffer that nothing reads, with the work
// that only they need, and reports whether it could.
func (k *Kernel) DropStores(b *Buffer) bool {
	t := k.trailOf(b)
	if !t.isPlain() || slices.ContainsFunc(t.accesses, reads) {
		return false
	}
	k.replace(t.accesses, func(*ir.Builder, *ir.Value) *ir.Value { return nil })
	pass.Simplify(k.Func)
	k.DropUnused()
	return true
}

// replace rewrites some of the kernel's instructions.
func (k *Kernel) replace(values []*ir.Value, visit func(*ir.Builder, *ir.Value) *ir.Value) {
	chosen := map[*ir.Value]bool{}
	for _, v := range values {
		chosen[v] = true
	}
	k.Func.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if chosen[v] {
			return visit(b, v)
		}
		return v
	})
}

// inside builds the test of robust bounds, for an access to an object of some size.
func inside(b *ir.Builder, access *ir.Value, bytes int64) *ir.Value {
	a := analysis.Decompose(b.Module, access.Args[0])
	holds, _ := (&pass.Extent{Bytes: b.Int(ir.I32, bytes)}).Holds(b, access, &a, true)
	return holds
}
