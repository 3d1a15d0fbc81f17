package cpu

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// The parameters of the C function that follow the arena.
const (
	firstParam = arenaParam + 1 + iota
	countParam
)

// launch builds the function of the C ABI: a loop over workgroups round the work so far.
func (k *kernel) launch() {
	var record int64
	if k.rival != nil {
		record = k.arena.forWorkgroup(cacheLine, 0)
		k.rival.arena.workgroupBytes = k.arena.workgroupBytes
		k.rival.finishBody()
	}
	k.finishBody()
	body := k.f
	k.f = k.m.NewFunc("kernel", ir.Void, ir.Ptr, ir.Ptr, ir.Ptr, ir.I64, ir.I64)
	for i, name := range [...]string{"slots", "dispatch", "arena", "first", "count"} {
		k.f.Params[i].Name = name
	}
	k.m.Rename(k.f, k.symbol())
	k.abi.Symbol, k.f.Pos = k.f.Name, body.Pos
	k.describeFunc(k.f)
	b := pass.At(k.f.NewBlock("entry"))
	b.Pos = body.Pos
	k.withFloatControl(b, func() {
		k.forWorkgroups(b, func(group []*ir.Value) {
			if run := func() { k.runWorkgroup(b, body, group) }; k.rival == nil {
				run()
			} else {
				race(b, b.Offset(k.f.Params[arenaParam], record), run, func() { k.rival.runWorkgroup(b, k.rival.f, group) })
			}
		})
	})
	b.Ret()
	switch {
	case k.rival != nil:
		k.abi.WorkgroupBytes, k.err = max(k.abi.WorkgroupBytes, k.rival.abi.WorkgroupBytes), cmp.Or(k.err, k.rival.err, k.rival.f.Verify())
		k.abi.HasScalarCode, k.rival.f.Attrs = true, append(k.rival.f.Attrs, ir.Keyword("noinline"))
		// This keeps LLVM's own vectoriser, which the rival needs, from spending time on the wide code.
		body.Attrs = append(body.Attrs, ir.Keyword("noinline"), ir.Keyword("noimplicitfloat"))
	case !k.abi.Reports && (!k.isResumable || !k.options.Yield):
		_ = pass.Inline(k.f) // a body too large for that is called
	}
	k.abi.HasScalarCode = k.abi.HasScalarCode || k.grid.lanes == 1
	if err := body.Verify(); err != nil {
		k.err = fmt.Errorf("internal error: %w", err)
	}
}

// finishBody puts in what depends on the arena's size.
func (k *kernel) finishBody() {
	k.finishArena()
	k.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch opOf(v).kind {
		case opSubgroupMemory:
			return k.subgroupMemory(b, v.Args[0])
		case opSubgroupBytes:
			return b.Int(ir.I64, k.arena.subgroupBytes)
		}
		return v
	})
	k.describeFunc(k.f)
}

func (k *kernel) describeFunc(f *ir.Func) {
	bits := strconv.Itoa(k.options.Machine.VectorBits)
	f.Attrs = append(f.Attrs, ir.StringAttr("min-legal-vector-width", bits), ir.StringAttr("prefer-vector-width", bits))
	for i := range arenaParam + 1 {
		f.ParamAttrs[i] = []ir.Attr{ir.Keyword("noalias")}
	}
}

// symbol is a C identifier that no library and no other entry point has.
func (k *kernel) symbol() string {
	name := []byte(cmp.Or(k.options.SymbolPrefix, "spirv2ll_") + k.entry.Name)
	for i, c := range name {
		if (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9' || i == 0) {
			name[i] = '_'
		}
	}
	for k.symbols[string(name)] {
		name = append(name, '_')
	}
	k.symbols[string(name)] = true
	return string(name)
}

func (k *kernel) finishArena() {
	a := &k.arena
	a.workgroupBytes, a.subgroupBytes = roundUp(a.workgroupBytes, abi.ArenaAlign), roundUp(a.subgroupBytes, abi.ArenaAlign)
	copies := int64(1) // without barriers, a subgroup is done before the next starts
	if k.isOrdered {
		copies = k.fixedSubgroups()
	}
	if copies == 0 {
		k.abi.SubgroupBytes = uint64(a.subgroupBytes)
	}
	if k.abi.WorkgroupBytes = uint64(a.workgroupBytes + copies*a.subgroupBytes); k.abi.WorkgroupBytes > maxArenaBytes {
		k.refuse(spirv.OverLimit, k.f.Pos, "a workgroup needs more than %d bytes of memory", maxArenaBytes)
	}
}

func (k *kernel) subgroupMemory(b *ir.Builder, subgroup *ir.Value) *ir.Value {
	first := b.Offset(b.Func.Params[arenaParam], k.arena.workgroupBytes)
	if !k.isOrdered {
		return first
	}
	return b.GEP(b.Array(ir.I8, int(k.arena.subgroupBytes)), first, b.Resize(subgroup, ir.I64, false))
}

// forWorkgroups counts x, y and z along, so that it divides only once.
func (k *kernel) forWorkgroups(b *ir.Builder, run func(group []*ir.Value)) {
	count := k.f.Params[countParam]
	b.When(b.Compare(ir.NE, count, b.Zero(ir.I64)), func() {
		var sizes, start []*ir.Value
		rest := k.f.Params[firstParam]
		for d := range 3 {
			sizes = append(sizes, dispatchField(b, ir.I32, groupsField, d))
			size := b.Resize(sizes[d], ir.I64, false)
			start = append(start, b.Resize(b.Binary(ir.OpURem, rest, size), ir.I32, false))
			rest = b.Binary(ir.OpUDiv, rest, size)
		}
		b.Loop(append(start, count), func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
			run(state[:3])
			carry := b.Bool(true)
			for d, size := range sizes {
				next := b.Add(state[d], b.Resize(carry, ir.I32, false))
				carry = b.Compare(ir.EQ, next, size)
				state[d] = b.Select(carry, i32(b, 0), next)
			}
			state[3] = b.Sub(state[3], b.Int(ir.I64, 1))
			return state, b.Compare(ir.NE, state[3], b.Zero(ir.I64))
		})
	})
}

func (k *kernel) runWorkgroup(b *ir.Builder, body *ir.Func, group []*ir.Value) {
	params := b.Func.Params
	for _, e := range k.arena.cleared {
		b.IntrinsicOf(ir.Void, ir.MemSet, b.Offset(params[arenaParam], e.offset), b.Zero(ir.I8), b.Int(ir.I64, e.bytes))
	}
	for _, s := range k.arena.shadows {
		b.IntrinsicOf(ir.Void, ir.MemSet, b.Offset(params[arenaParam], s.offset), b.Zero(ir.I8), b.Mul(watchedBytes(b, s.slot), b.Int(ir.I64, shadowBytes)))
	}
	call := func(subgroup *ir.Value) *ir.Value {
		return b.Call(body, params[slotsParam], params[dispatchParam], params[arenaParam], group[0], group[1], group[2], subgroup)
	}
	if !k.isResumable {
		call(i32(b, 0))
		return
	}
	count := k.grid.subgroups(b)
	b.For(count, func(subgroup *ir.Value) {
		b.Store(b.Offset(k.subgroupMemory(b, subgroup), k.arena.state), i32(b, 0), 0)
	})
	b.Loop(nil, func([]*ir.Value) ([]*ir.Value, *ir.Value) {
		round := b.Loop([]*ir.Value{i32(b, 0), b.Bool(false)}, func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
			waiting, next := b.Or(state[1], call(state[0])), b.Add(state[0], i32(b, 1))
			return []*ir.Value{next, waiting}, b.Compare(ir.ULT, next, count)
		})
		return nil, round[1]
	})
}
