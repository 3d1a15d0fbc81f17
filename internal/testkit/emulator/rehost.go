package emulator

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/backend/gpu"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

const (
	launchSymbol   = "emulator.launch"
	workgroupBytes = 256 << 10
)

// rehost turns a GPU's module into one for this machine, with a function of the CPU target's ABI.
func (k *kernel) rehost(m *ir.Module) (err error) {
	for _, list := range m.Metadata {
		for i := 0; list.Name == "llvm.printf.fmts" && i < len(list.Node.Items); i++ {
			k.formats = append(k.formats, list.Node.Items[i].Items[0].String)
		}
	}
	m.Triple, m.Metadata = "", nil
	clear(m.ScopeNames[:])
	memory := k.gatherWorkgroupMemory(m)
	entry := m.Funcs[slices.IndexFunc(m.Funcs, func(f *ir.Func) bool { return f.Name == k.Symbol })]
	// A callee's places come first, so that a call is finished before its caller goes on.
	place := 0
	for _, f := range append(slices.DeleteFunc(slices.Clone(m.Funcs), func(f *ir.Func) bool { return f == entry || f.IsDeclaration() }), entry) {
		f.CallConv, f.Attrs, f.Metadata, f.Linkage = "", nil, nil, ir.Internal
		places := k.numberPlaces(f, &place)
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if at, meets := places[v]; meets && v.Op.IsTerminator() {
				ask(b, opReconverge, at)
			}
			if v.Type.Scalar() == ir.F16 && (v.Op == ir.OpFPTrunc || v.IsIntrinsic(ir.FMA)) {
				return roundToHalves(b, v)
			}
			if callee := v.Callee(); callee != nil && callee.IsDeclaration() {
				result, known := emulate(b, v, places[v])
				if !known {
					err = fmt.Errorf("the emulator lacks %s", callee.Name)
				}
				return result
			}
			return v
		})
	}
	launch := m.NewFunc(launchSymbol, ir.Void, ir.Ptr, ir.Ptr, ir.Ptr, ir.I64, ir.I64)
	b := pass.At(launch.NewBlock("entry"))
	args := append([]*ir.Value{b.Int(ir.I64, register(k)), k.buildThread(entry).Address, memory}, launch.Params...)
	callAt(b, launchCallback(), slices.Delete(args, 5, 6)...) // all but the arena
	b.Ret()
	pass.DeadSymbols(m, launch)
	return err
}

// gatherWorkgroupMemory puts all of it in one array, with the dynamic part last.
func (k *kernel) gatherWorkgroupMemory(m *ir.Module) *ir.Value {
	shared := slices.DeleteFunc(slices.Clone(m.Globals), func(g *ir.Global) bool { return g.Address.Type.Space != gpu.WorkgroupSpace })
	all := m.NewGlobal("workgroup", m.Array(ir.I8, workgroupBytes), gpu.WorkgroupSpace)
	all.Init, all.Linkage, all.Align = m.Zero(all.Type), ir.Internal, gpu.DynamicAlign
	for _, isDynamic := range [...]bool{false, true} {
		for _, g := range shared {
			if isDynamic == (g.Init == nil) {
				k.staticBytes = (k.staticBytes + g.Align - 1) / g.Align * g.Align
				*g.Address = ir.Value{Op: ir.OpGEP, Type: all.Address.Type, Elem: ir.I8, Args: []*ir.Value{all.Address, m.Int(ir.I64, k.staticBytes)}}
				k.staticBytes += m.SizeOf(g.Type)
			}
		}
	}
	return all.Address
}

// numberPlaces orders the instructions where lanes that run in step may wait:
// the convergent calls, and the ends of the loops round them.
func (k *kernel) numberPlaces(f *ir.Func, next *int) map[*ir.Value]int {
	places := map[*ir.Value]int{}
	if !k.inStep {
		return places
	}
	meets := func(v *ir.Value) bool { return v.Effects()&ir.Convergent != 0 }
	meetings := gpu.FindMeetings(f, meets)
	for _, block := range meetings.Blocks {
		for _, v := range block.Values {
			if meets(v) || v.Op.IsTerminator() && slices.Contains(meetings.Latches, block) {
				places[v] = *next
				*next++
			}
		}
	}
	return places
}

// buildThread returns a function that calls the kernel with a block of parameters.
func (k *kernel) buildThread(entry *ir.Func) *ir.Func {
	f := entry.Module.NewFunc("emulator.thread", ir.Void, ir.Ptr)
	b := pass.At(f.NewBlock("entry"))
	args := make([]*ir.Value, len(k.Parameters))
	for i, p := range k.Parameters {
		t, field := entry.Params[i].Type, b.Offset(f.Params[0], int64(p.Offset))
		if slices.ContainsFunc(entry.ParamAttrs[i], func(a ir.Attr) bool { return a.Type != nil }) { // byval or byref
			args[i] = b.Cast(ir.OpAddrSpaceCast, field, t)
		} else {
			args[i] = b.Load(t, field, 0)
		}
	}
	b.Call(entry, args...)
	ask(b, opExit, 0)
	b.Ret()
	return f
}

func constantAddress(b *ir.Builder, address uintptr) *ir.Value {
	return b.Cast(ir.OpIntToPtr, b.Const(ir.I64, uint64(address)), ir.Ptr)
}

// callAt calls a function of this process that takes words.
func callAt(b *ir.Builder, function uintptr, args ...*ir.Value) {
	words := []*ir.Value{constantAddress(b, function)}
	for _, arg := range args {
		words = append(words, pass.Reinterpret(b, arg, ir.I64))
	}
	b.Emit(ir.OpCallIndirect, ir.Void, words...)
}

// ask has the scheduler do an operation of the running thread, at a place.
func ask(b *ir.Builder, op operation, place int, args ...*ir.Value) *ir.Value {
	words := []*ir.Value{b.Int(ir.I64, int64(op)), b.Int(ir.I64, int64(place))}
	for _, arg := range args {
		words = append(words, pass.Reinterpret(b, arg, ir.I64))
	}
	for len(words) < 2+len(mailbox.args) {
		words = append(words, b.Zero(ir.I64))
	}
	result := gpu.Call(b, "emulator.ask", gpu.Together, ir.I64, words...)
	if f := result.Callee(); f.IsDeclaration() {
		buildAsk(f)
	}
	return result
}

// buildAsk fills the mailbox and switches to the scheduler.
func buildAsk(f *ir.Func) {
	f.Linkage = ir.Internal
	b := pass.At(f.NewBlock("entry"))
	field := func(word *uintptr) *ir.Value { return constantAddress(b, uintptr(unsafe.Pointer(word))) }
	b.Store(field((*uintptr)(&mailbox.op)), f.Params[0], 0)
	b.Store(field(&mailbox.place), f.Params[1], 0)
	for i, arg := range f.Params[2:] {
		b.Store(field(&mailbox.args[i]), arg, 0)
	}
	callAt(b, uintptr(libc().swap), b.Load(ir.I64, field(&mailbox.own), 0), b.Load(ir.I64, field(&mailbox.scheduler), 0))
	b.Ret(b.Load(ir.I64, field(&mailbox.result), 0))
}

// emulate replaces a call of a declaration.
func emulate(b *ir.Builder, v *ir.Value, place int) (result *ir.Value, known bool) {
	name := v.Callee().Name
	if op, ok := operations[name]; ok {
		return resultOf(b, v, ask(b, op, place, v.Args...)), true
	}
	if d := strings.Index("xyz", name[len(name)-1:]); d >= 0 {
		if op, ok := operations[name[:len(name)-1]]; ok {
			return resultOf(b, v, ask(b, op, place, b.Int(ir.I32, int64(d)))), true
		}
	}
	if rest, ok := strings.CutPrefix(name, "llvm.nvvm.atomic."); ok {
		return scopedAtomic(b, v, strings.Split(rest, ".")[0]), true
	}
	if host, ok := approximations[name]; ok {
		return gpu.Call(b, host, 0, ir.F32, v.Args...), true
	}
	switch name {
	case "llvm.rint.f16", "llvm.rint.f32", "llvm.rint.f64":
		return b.Intrinsic(ir.RoundEven, v.Args...), true
	case "llvm.nvvm.rsqrt.approx.f", "llvm.amdgcn.rsq.f32":
		return b.FDiv(b.Float(ir.F32, 1), b.Intrinsic(ir.Sqrt, v.Args[0])), true
	case "llvm.nvvm.membar.cta", "llvm.nvvm.membar.gl", "llvm.nvvm.membar.sys": // one thread runs at a time
		return nil, true
	}
	return v, false
}

func resultOf(b *ir.Builder, call, word *ir.Value) *ir.Value {
	if call.Type == ir.Void {
		return nil
	}
	return pass.Reinterpret(b, word, call.Type)
}

// approximations are exact here, so tests do not see the hardware's error.
var approximations = map[string]string{
	"llvm.nvvm.ex2.approx.f": "exp2f", "llvm.nvvm.lg2.approx.f": "log2f", "llvm.nvvm.sin.approx.f": "sinf", "llvm.nvvm.cos.approx.f": "cosf",
	"llvm.exp2.f32": "exp2f", "llvm.log2.f32": "log2f", "llvm.sin.f32": "sinf", "llvm.cos.f32": "cosf",
}

func scopedAtomic(b *ir.Builder, call *ir.Value, name string) *ir.Value {
	v := b.Emit(ir.OpAtomicRMW, call.Type, call.Args...)
	v.Order, v.Align = ir.Monotonic, uint32(b.SizeOf(v.Type))
	switch {
	case name == "cas":
		v.Op, v.Imm = ir.OpCmpXchg, uint64(ir.Monotonic)
	case v.Type.IsFloat():
		v.Imm = uint64(ir.RMWFAdd)
	default:
		v.Imm = uint64(map[string]ir.RMW{
			"exch": ir.RMWXchg, "add": ir.RMWAdd, "and": ir.RMWAnd, "or": ir.RMWOr, "xor": ir.RMWXor, "min": ir.RMWSMin, "max": ir.RMWSMax,
		}[name])
	}
	return v
}

// roundToHalves does a truncation or a multiply-add for which this machine may need a run-time library.
func roundToHalves(b *ir.Builder, v *ir.Value) *ir.Value {
	wide := v.Args[0]
	if v.IsIntrinsic(ir.FMA) {
		t := v.Type.WithScalar(ir.F64)
		extend := func(i int) *ir.Value { return b.FResize(b.FResize(v.Args[i], v.Type.WithScalar(ir.F32)), t) }
		wide = b.Intrinsic(ir.FMA, extend(0), extend(1), extend(2))
	}
	return b.Bitcast(builtin.TruncateToSmallFloat(b, wide, ir.F16), v.Type)
}
