package lower

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// A kernel's built-in variable whose address is taken is copied to private memory. Its pointer still
// has the variable's address space, which for SYCL is the global one, and no GPU can read the copy through that.

// readCopiesPrivately makes what reads such a copy in f do so through a private or a generic pointer.
func (l *lowerer) readCopiesPrivately(f *ir.Func, recomputed map[spirv.ID]*ir.Value) {
	private := map[*ir.Value]*ir.Value{} // for each pointer into a copy
	for id, v := range recomputed {
		if !l.Shader && l.ids[id].def.Op == spirv.OpVariable && v.Op == ir.OpAddrSpaceCast {
			private[v.Args[0]] = v.Args[0]
		}
	}
	if len(private) == 0 {
		return
	}
	generic := l.options.AddressSpace(spirv.StorageClassGeneric)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		source := 0
		if v.IsIntrinsic(ir.MemCopy) {
			source = 1
		}
		if len(v.Args) == 0 || private[v.Args[source]] == nil {
			return v
		}
		own := private[v.Args[source]]
		switch {
		case v.Op == ir.OpLoad, v.Variable() != nil, v.IsIntrinsic(ir.MemCopy):
			v.Args[source] = own
		case v.Op == ir.OpGEP && v.Type.IsPointer():
			private[v] = b.GEP(v.Elem, own, v.Args[1:]...)
		case v.Op == ir.OpAddrSpaceCast && (v.Type.Space == generic || v.Type == own.Type):
			v = b.Cast(ir.OpAddrSpaceCast, own, v.Type)
			private[v] = own
		case v.Op == ir.OpAddrSpaceCast:
			private[v] = own
		}
		return v
	})
	l.dropUnusedPointers(f, private)
}

// dropUnusedPointers refuses one that is left in the address space of real memory.
func (l *lowerer) dropUnusedPointers(f *ir.Func, private map[*ir.Value]*ir.Value) {
	uses := map[*ir.Value]int{}
	for _, block := range f.Blocks {
		for _, v := range block.Values {
			for _, arg := range v.Args {
				uses[arg]++
			}
		}
	}
	isUnused := func(v *ir.Value) bool { return private[v] != nil && private[v] != v && uses[v] == 0 }
	harmless := []int{
		l.options.AddressSpace(spirv.StorageClassFunction), l.options.AddressSpace(spirv.StorageClassGeneric),
		l.options.AddressSpace(spirv.StorageClassInput),
	}
	for _, block := range slices.Backward(f.Blocks) {
		for _, v := range slices.Backward(block.Values) {
			switch {
			case isUnused(v):
				for _, arg := range v.Args {
					uses[arg]--
				}
			case private[v] != nil && !slices.Contains(harmless, v.Type.Space):
				l.fail(spirv.Unsupported, "a pointer to a built-in variable is passed on, and is neither generic nor of the class Input")
			}
		}
		block.Values = slices.DeleteFunc(block.Values, isUnused)
	}
}
