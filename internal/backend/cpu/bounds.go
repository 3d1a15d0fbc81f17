package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

func mergedPointers(v *ir.Value) []*ir.Value {
	switch {
	case v.Type != ir.Ptr:
	case v.Op == ir.OpPhi:
		return v.Args
	case v.Op == ir.OpSelect:
		return v.Args[1:]
	}
	return nil
}

func pointsNowhere(root *ir.Value) bool { return root.Is(0) || root.Op == ir.OpUndef }

func (l *flattener) emptyObject() *bounds { return &bounds{base: l.b.Zero(ir.Ptr), bytes: i32(l.b, 0)} }

// mergeBounds makes a pointer carry its object's base and size through phis and
// selects, wherever all that they merge is bounded. Null is an empty object.
func (l *flattener) mergeBounds() {
	merges := l.boundedMerges()
	for _, v := range merges {
		like := func(t *ir.Type) *ir.Value {
			part := l.f.CloneValue(v)
			part.Type = t
			return v.Block.Insert(slices.Index(v.Block.Values, v), part)
		}
		l.merged[v] = &bounds{like(ir.Ptr), like(ir.I32), like(ir.I64)}
	}
	for _, v := range merges {
		parts, first := l.merged[v], len(v.Args)-len(mergedPointers(v))
		for i := first; i < len(v.Args); i++ {
			set := func(b *ir.Builder) {
				l.b = b
				a := pass.Decompose(l.m, v.Args[i])
				object := l.boundsOf(a.Root)
				if object == nil {
					object = l.emptyObject()
				}
				parts.base.Args[i], parts.bytes.Args[i], parts.offset.Args[i] = object.base, object.bytes, l.offsetIn(object, a)
			}
			if v.Op == ir.OpPhi {
				pass.BeforeEnd(v.Block.Preds[i], set)
			} else {
				pass.Before(parts.base, set)
			}
		}
	}
}

func (l *flattener) boundedMerges() []*ir.Value {
	var merges []*ir.Value
	bounded := map[*ir.Value]bool{}
	for _, b := range l.f.Blocks {
		for _, v := range b.Values {
			if mergedPointers(v) != nil {
				merges, bounded[v] = append(merges, v), true
			}
		}
	}
	isUnbounded := func(pointer *ir.Value) bool {
		root := pass.RootOf(pointer)
		return !bounded[root] && l.boundsOf(root) == nil && !pointsNowhere(root)
	}
	for before := -1; before != len(merges); {
		before = len(merges)
		merges = slices.DeleteFunc(merges, func(v *ir.Value) bool {
			bounded[v] = !slices.ContainsFunc(mergedPointers(v), isUnbounded)
			return !bounded[v]
		})
	}
	return merges
}
