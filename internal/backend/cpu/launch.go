package cpu

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// The parameters of the C function that follow the arena.
const (
	firstParam = arenaParam + 1 + iota
	countParam
)

// launch builds the function of the C ABI: a loop over workgroups round the work so far.
func (k *kernel) launch() {
	k.finishBody()
	k.Verify("barriers")
	body := k.F
	k.F = k.Module.NewFunc("kernel", ir.Void, ir.Ptr, ir.Ptr, ir.Ptr, ir.I64, ir.I64)
	for i, name := range [...]string{"slots", "dispatch", "arena", "first", "count"} {
		k.F.Params[i].Name = name
	}
	k.Module.Rename(k.F, k.symbol())
	k.abi.Symbol, k.F.Pos = k.F.Name, body.Pos
	k.describeFunc(k.F)
	b := pass.At(k.F.NewBlock("entry"))
	b.Pos = body.Pos
	k.withFloatControl(b, func() {
		k.catchTraps(b, func() {
			if k.stage != nil {
				k.launchStage(b, body)
				return
			}
			k.forWorkgroups(b, func(group []*ir.Value) { k.runWorkgroup(b, body, group) })
		})
	})
	b.Ret()
	if k.stage != nil {
		pass.Promote(k.F)
	} else if !k.abi.Reports && !k.traps && (!k.isResumable || k.Options.Barrier != options.Yield) {
		_ = pass.Inline(k.F) // a body too large for that is called
	}
}

// finishBody puts in what depends on the arena's size.
func (k *kernel) finishBody() {
	k.finishArena()
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		k.avoidMiscompiles(b, v)
		switch v.Ref {
		case opSubgroupMemory:
			return k.subgroupMemory(b, v.Args[0])
		case opSubgroupBytes:
			return b.Int(ir.I64, k.arena.subgroupBytes)
		}
		return v
	})
	k.describeFunc(k.F)
}

func (k *kernel) useWholeRegisters(f *ir.Func) {
	bits := strconv.Itoa(k.Machine.Bits)
	f.Attrs = append(f.Attrs, ir.StringAttr("min-legal-vector-width", bits), ir.StringAttr("prefer-vector-width", bits))
}

// FinishRoutine implements simd.Launcher.
func (k *kernel) FinishRoutine(routine *ir.Func) {
	routine.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		k.avoidMiscompiles(b, v)
		return v
	})
	k.useWholeRegisters(routine)
}

func (k *kernel) describeFunc(f *ir.Func) {
	k.useWholeRegisters(f)
	for i := range arenaParam + 1 {
		f.ParamAttrs[i] = []ir.Attr{ir.Keyword("noalias")}
	}
}

// symbol is a C identifier that no library and no other entry point has.
func (k *kernel) symbol() string {
	name := []byte(cmp.Or(k.Options.SymbolPrefix, "spirv2ll_") + k.entry.Name)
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
		copies = k.Turns
	}
	if copies == 0 {
		k.abi.SubgroupBytes = uint64(a.subgroupBytes)
	}
	k.abi.WorkgroupBytes = uint64(a.workgroupBytes + copies*a.subgroupBytes)
	if k.abi.WorkgroupBytes > maxArenaBytes {
		k.Refuse(spirv.OverLimit, k.F.Pos, "a workgroup needs more than %d bytes of memory", maxArenaBytes)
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
	count, counts := k.F.Params[countParam], groupsField
	if k.variant.Regions {
		counts = countField
	}
	b.When(b.Compare(ir.NE, count, b.Zero(ir.I64)), func() {
		var sizes, start []*ir.Value
		rest := k.F.Params[firstParam]
		for d := range 3 {
			sizes = append(sizes, dispatchField(b, ir.I32, counts, d))
			size := b.Resize(sizes[d], ir.I64, false)
			start = append(start, b.Resize(b.Binary(ir.OpURem, rest, size), ir.I32, false))
			rest = b.Binary(ir.OpUDiv, rest, size)
		}
		b.Loop(append(start, count), func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
			group := slices.Clone(state[:3])
			for d := 0; k.variant.Regions && d < 3; d++ {
				group[d] = b.Add(group[d], dispatchField(b, ir.I32, baseField, d))
			}
			run(group)
			carry := b.Bool(true)
			for d, size := range sizes {
				next := b.Add(state[d], b.Resize(carry, ir.I32, false))
				carry = b.Compare(ir.EQ, next, size)
				state[d] = b.Select(carry, i32(b, 0), next)
			}
			state[3] = b.Sub(state[3], b.Int(ir.I64, 1))
			return state, b.And(b.Compare(ir.NE, state[3], b.Zero(ir.I64)), k.goesOn(b))
		})
	})
}

func (k *kernel) runWorkgroup(b *ir.Builder, body *ir.Func, group []*ir.Value) {
	params := b.Func.Params
	for _, e := range k.arena.cleared {
		bytes := b.Int(ir.I64, e.bytes)
		if e.used != nil {
			bytes = e.used(b)
		}
		b.IntrinsicOf(ir.Void, ir.MemSet, b.Offset(params[arenaParam], e.offset), b.Zero(ir.I8), bytes)
	}
	call := func(subgroup *ir.Value) {
		b.Call(body, params[slotsParam], params[dispatchParam], params[arenaParam], group[0], group[1], group[2], subgroup)
	}
	if !k.isResumable {
		call(i32(b, 0))
		return
	}
	count := k.grid.subgroups(b)
	stateOf := func(subgroup *ir.Value) *ir.Value { return b.Offset(k.subgroupMemory(b, subgroup), k.arena.state) }
	b.For(count, func(subgroup *ir.Value) { b.Store(stateOf(subgroup), i32(b, 0), 0) })
	// While any subgroup has yielded, only those that have get another turn: the others are at a barrier.
	b.Loop([]*ir.Value{i32(b, 0)}, func(due []*ir.Value) ([]*ir.Value, *ir.Value) {
		round := b.Loop([]*ir.Value{i32(b, 0), i32(b, 0)}, func(at []*ir.Value) ([]*ir.Value, *ir.Value) {
			b.When(b.Compare(ir.UGE, b.Load(ir.I32, stateOf(at[0]), 0), due[0]), func() { call(at[0]) })
			unfinished, next := b.Or(at[1], b.Xor(b.Load(ir.I32, stateOf(at[0]), 0), i32(b, stateFinished))), b.Add(at[0], i32(b, 1))
			return []*ir.Value{next, unfinished}, b.Compare(ir.ULT, next, count)
		})
		return []*ir.Value{b.And(round[1], i32(b, stateYielded))}, b.And(b.Compare(ir.NE, round[1], i32(b, 0)), k.goesOn(b))
	})
}
