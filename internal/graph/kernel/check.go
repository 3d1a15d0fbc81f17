package kernel

import (
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// CheckTypes reports an input or output that the kernel uses only as floats of
// a type that it does not hold. Bytes may stand for anything.
func (k *Kernel) CheckTypes() error {
	for i, t := range k.trails() {
		b := k.Buffers[i]
		if b.IsInternal() || b.Type == datafile.U8 || len(t.accesses) == 0 {
			continue
		}
		used := t.accesses[0].AccessType()
		want := map[*ir.Type]datafile.Type{ir.F16: datafile.F16, ir.F32: datafile.F32, ir.F64: datafile.F64}[used]
		if want != 0 && want != b.Type && !slices.ContainsFunc(t.accesses, func(v *ir.Value) bool { return v.AccessType() != used }) {
			return fmt.Errorf("it uses %q as %v, but that holds %v", b.Name, want, b.Type)
		}
	}
	return nil
}

// CheckSizes reports an access without robust bounds that is sure to pass the end of its buffer.
func (k *Kernel) CheckSizes() error {
	if k.Robust {
		return nil
	}
	k = k.spread()
	for _, b := range k.Buffers {
		touches, _ := k.touches(b) // what is not described is not judged
		for _, t := range touches {
			isWhole := t.who == k.Grid.everyone() || !slices.ContainsFunc(k.Grid.digits(t.index, t.who), func(d digit) bool { return !d.isGlobal })
			if t.bytes.High >= b.Bytes && isWhole && t.access.Guard() == nil && !newReach(k.Func, k.Grid, t.who, t.access.Block).leaves {
				return fmt.Errorf("size mismatch: its grid uses %d bytes of %q, which has %d", t.bytes.High+1, b.Name, b.Bytes)
			}
		}
	}
	return nil
}
