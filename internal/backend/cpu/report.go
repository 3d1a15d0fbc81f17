package cpu

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/lower"
)

// reporter holds what the kernels of a module share to record findings. All of it
// is made on demand.
type reporter struct {
	record *ir.Func
	sites  map[site]*ir.Value
	texts  map[string]*ir.Value
	// touch and meet are the functions that watch workgroup memory and barriers.
	touch, meet *ir.Func
}

// site is one kind of fault on one line, or without lines, at one instruction.
type site struct {
	format string
	line   lower.Line
}

func (k *kernel) constant(name string, value *ir.Value) *ir.Value {
	g := k.m.NewGlobal(name, value.Type, 0)
	g.Init, g.Constant, g.Linkage, g.Align = value, true, ir.Internal, k.m.AlignOf(value.Type)
	return g.Address
}

func (k *kernel) text(s string) *ir.Value {
	if k.texts[s] == nil {
		k.texts[s] = k.constant("text", k.m.Bytes(append([]byte(s), 0)))
	}
	return k.texts[s]
}

// siteAt returns the address of an abi.Site.
func (k *kernel) siteAt(pos uint32, kind abi.FindingKind, format string) *ir.Value {
	if k.sites == nil {
		k.sites, k.texts = map[site]*ir.Value{}, map[string]*ir.Value{}
	}
	at, word := k.LineAt(pos), k.m.Origin(pos)
	key := site{format, lower.Line{File: at.File, Line: at.Line}}
	if at.Line == 0 {
		key.line = lower.Line{Offset: word}
	}
	if k.sites[key] == nil {
		number := func(n uint32) *ir.Value { return k.m.Const(ir.I32, uint64(n)) }
		k.sites[key] = k.constant("site", k.m.Aggregate(k.m.Struct(false, ir.Ptr, ir.Ptr, ir.I32, ir.I32, ir.I32),
			[]*ir.Value{k.text(format), k.text(key.line.File), number(uint32(kind)), number(at.Line), number(word)}))
	}
	return k.sites[key]
}

// report records a finding, unless its site has one. The details are i64.
func (k *kernel) report(b *ir.Builder, site, invocation, first, second *ir.Value) {
	k.abi.Reports = true
	args := []*ir.Value{dispatchField(b, ir.Ptr, findingsField, 0), site, first, second}
	b.Call(k.recordFunc(), append(append(args, k.f.Params[groupParam:][:3]...), invocation)...)
}

// helper starts a scalar function that is called for each lane, and stays out of line.
func (k *kernel) helper(name string, result *ir.Type, params ...*ir.Type) (*ir.Func, *ir.Builder) {
	f := k.m.NewFunc(name, result, params...)
	f.Linkage, f.Attrs = ir.Internal, append(f.Attrs, ir.Keyword("noinline"))
	return f, pass.At(f.NewBlock("entry"))
}

func (k *kernel) recordFunc() *ir.Func {
	if k.record != nil {
		return k.record
	}
	f, b := k.helper("record", ir.Void, ir.Ptr, ir.Ptr, ir.I64, ir.I64, ir.I32, ir.I32, ir.I32, ir.I32)
	findings, site, none := f.Params[0], b.Cast(ir.OpPtrToInt, f.Params[1], ir.I64), b.Zero(ir.I64)
	end := b.Offset(findings, int64(unsafe.Sizeof(abi.Findings{})))
	b.When(b.Compare(ir.NE, findings, b.Zero(ir.Ptr)), func() {
		b.Loop([]*ir.Value{findings}, func(at []*ir.Value) ([]*ir.Value, *ir.Value) {
			owner := b.Emit(ir.OpCmpXchg, ir.I64, at[0], none, site)
			owner.Order, owner.Imm, owner.Align = ir.Monotonic, uint64(ir.Monotonic), 8
			b.When(b.Compare(ir.EQ, owner, none), func() {
				offset := int64(unsafe.Offsetof(abi.Finding{}.Details))
				for _, field := range f.Params[2:] {
					b.Store(b.Offset(at[0], offset), field, 0)
					offset += b.SizeOf(field.Type)
				}
			})
			next := b.Offset(at[0], int64(unsafe.Sizeof(abi.Finding{})))
			return []*ir.Value{next}, b.And(b.And(b.Compare(ir.NE, owner, none), b.Compare(ir.NE, owner, site)), b.Compare(ir.NE, next, end))
		})
	})
	b.Ret()
	k.record = f
	return f
}

func describeAccess(v *ir.Value) string {
	switch {
	case v.Order != ir.NotAtomic:
		return "an atomic operation"
	case v.Op == ir.OpLoad:
		return "a read"
	}
	return "a write"
}

// reportUnless reports an access that is not inside its object.
func (l *flattener) reportUnless(inside, v, offset, bytes *ir.Value) {
	b := l.b
	b.When(b.And(guardOf(b, v), b.Not(inside)), func() {
		ids, _ := l.grid.place(b)
		format := fmt.Sprintf("out of range: %s at byte %%lld of an object of %%lld bytes", describeAccess(v))
		l.report(b, l.siteAt(v.Pos, abi.OutOfRange, format), ids[linearIndex], offset, b.Resize(bytes, ir.I64, false))
	})
}

// keepStrayAccesses guards the accesses at constant places outside a private
// variable, which keeps the variable in memory and so the accesses in sight.
func keepStrayAccesses(f *ir.Func) {
	f.SortBlocks()
	m := f.Module
	for _, object := range pass.Allocas(f) {
		for _, a := range object.Accesses {
			if v := a.Value; len(a.Terms) == 0 && v.Guard() == nil && (a.Offset < 0 || a.Offset+m.SizeOf(v.AccessType()) > m.SizeOf(object.Root.Elem)) {
				v.Args = append(slices.Clip(v.Args), m.Bool(true))
			}
		}
	}
}
