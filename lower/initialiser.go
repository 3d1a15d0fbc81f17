package lower

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// initialiseAll gives the globals their initialisers, once all that those may name exists.
func (l *lowerer) initialiseAll(variables []*spirv.Instruction) {
	for _, in := range variables {
		l.at(in)
		l.initialise(in)
	}
	if len(l.programInits) > 0 {
		l.forwardInitialisers()
	}
}

func (l *lowerer) initialise(in *spirv.Instruction) {
	v := l.ids[in.Result].variable
	t, initialiser := l.variableParts(in)
	if initialiser == 0 || v.Global == nil {
		return
	}
	first := l.value(initialiser)
	if first.Type != t.value {
		l.fail(spirv.Malformed, "the initialiser has another type than the variable")
	}
	if constant := l.relocatable(first); constant != nil {
		if stored := l.storedConstant(t, constant); stored != nil {
			v.Global.Init, v.IsInitialised = stored, true
			return
		}
	}
	switch {
	case v.Class == spirv.StorageClassPrivate || v.Class == spirv.StorageClassOutput:
		l.invocationInits = append(l.invocationInits, in)
	case !l.Shader && v.Class != spirv.StorageClassWorkgroup && v.Global.Init != nil:
		v.Global.Constant = false
		l.programInits = append(l.programInits, in)
	default:
		l.fail(spirv.Unsupported, "an initialiser that must be computed, in the storage class %v", v.Class)
	}
}

// relocatable returns v in a form that an object file can hold, which is numbers
// and whole addresses with constant offsets. It returns nil if v has no such form.
func (l *lowerer) relocatable(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.OpConst, ir.OpWideConst, ir.OpUndef, ir.OpAddress:
		return v
	case ir.OpAdd, ir.OpSub:
		return l.relocatableSum(v)
	case ir.OpAggregate, ir.OpAddrSpaceCast, ir.OpIntToPtr:
	case ir.OpPtrToInt:
		if l.Module.SizeOf(v.Type) != l.Module.PointerBytes {
			return nil
		}
	case ir.OpGEP:
		if slices.ContainsFunc(v.Args[1:], func(index *ir.Value) bool { return index.Op != ir.OpConst }) {
			return nil
		}
	default:
		return nil
	}
	var changed []*ir.Value
	for i, arg := range v.Args {
		form := l.relocatable(arg)
		if form == nil {
			return nil
		}
		if form != arg && changed == nil {
			changed = slices.Clone(v.Args)
		}
		if changed != nil {
			changed[i] = form
		}
	}
	switch {
	case changed == nil:
		return v
	case v.Op == ir.OpAggregate:
		return l.b.Aggregate(v.Type, changed)
	}
	return l.b.Like(v, v.Type, changed...)
}

// relocatableSum moves a constant that is added to an address, as an integer, into a GEP.
func (l *lowerer) relocatableSum(sum *ir.Value) *ir.Value {
	base, offset := sum.Args[0], sum.Args[1]
	if sum.Op == ir.OpAdd && base.Op == ir.OpConst {
		base, offset = offset, base
	}
	if offset.Op != ir.OpConst || sum.Type.IsVector() {
		return nil
	}
	address := l.relocatable(base)
	if address == nil || address.Op != ir.OpPtrToInt {
		return nil
	}
	if sum.Op == ir.OpSub {
		offset = l.b.Const(offset.Type, -offset.Imm)
	}
	return l.b.Cast(ir.OpPtrToInt, l.b.GEP(ir.I8, address.Args[0], offset), sum.Type)
}

// forwardInitialisers removes the variables with computed initialisers that are only ever
// loaded. Each load computes the value instead, so no code need run before the kernels.
func (l *lowerer) forwardInitialisers() {
	escapes := l.usedBeyondLoads()
	removed := map[ir.Symbol]bool{}
	var kept []*spirv.Instruction
	for _, in := range l.programInits {
		info := &l.ids[in.Result]
		if escapes[in.Result] || in.Op != spirv.OpVariable || info.variable.Global.Linkage != ir.Internal {
			kept = append(kept, in)
			continue
		}
		_, info.forwarded = l.variableParts(in)
		removed[info.variable.Global] = true
		info.variable.Global, info.value = nil, nil
	}
	l.programInits = kept
	l.Variables = slices.DeleteFunc(l.Variables, func(v *Variable) bool { return v.Global == nil })
	l.Module.Retain(func(s ir.Symbol) bool { return !removed[s] })
}

// usedBeyondLoads returns the ids that code or constants use other than as the pointer of an OpLoad.
func (l *lowerer) usedBeyondLoads() map[spirv.ID]bool {
	used, inFunctions := map[spirv.ID]bool{}, false
	for i := range l.Source.Instructions {
		in := &l.Source.Instructions[i]
		inFunctions = inFunctions || in.Op == spirv.OpFunction
		describes := in.Type == 0 || in.Op == spirv.OpExtInst || in.Op == spirv.OpExtInstWithForwardRefsKHR
		if in.Op == spirv.OpLoad || describes && !inFunctions {
			continue
		}
		for _, operand := range l.Source.Operands(in) {
			if operand.Kind.IsID() {
				used[spirv.ID(operand.Words[0])] = true
			}
		}
	}
	return used
}

// storeInitialisers computes the first values of variables, and stores them.
func (l *lowerer) storeInitialisers(variables []*spirv.Instruction) {
	for _, in := range variables {
		t, initialiser := l.variableParts(in)
		l.store(t, l.value(uint32(in.Result)), l.value(initialiser), access{})
	}
}

// separateStructors takes the entry points that start and end the program out of
// Entries, and puts before them one for the initialisers that must be computed.
func (l *lowerer) separateStructors() {
	if len(l.programInits) > 0 {
		l.Initializers = []*Entry{l.computingInitializer()}
	}
	var launched []*Entry
	for _, e := range l.Entries {
		_, isInitializer := e.Mode(spirv.ExecutionModeInitializer)
		_, isFinalizer := e.Mode(spirv.ExecutionModeFinalizer)
		switch {
		case !isInitializer && !isFinalizer:
			launched = append(launched, e)
		case isInitializer && isFinalizer, len(e.Args) > 0, e.Model != spirv.ExecutionModelKernel:
			panic(refusal{l.Errorf(spirv.Unsupported, e.Func.Pos, "an Initializer or Finalizer that is both, has arguments or is no Kernel")})
		case isInitializer:
			l.Initializers = append(l.Initializers, e)
		default:
			l.Finalizers = append(l.Finalizers, e)
		}
	}
	l.Entries = launched
	slices.Reverse(l.Finalizers)
}

func (l *lowerer) computingInitializer() *Entry {
	l.at(l.programInits[0])
	f := l.Module.NewFunc("computed_initialisers", ir.Void)
	f.Pos, f.Linkage = l.in.Offset, ir.Internal
	l.beginBody(f)
	body := f.NewBlock("")
	l.b.Block = body
	l.storeInitialisers(l.programInits)
	l.b.Ret()
	l.endBody(body)
	return &Entry{Name: f.Name, Model: spirv.ExecutionModelKernel, Func: f, IsImplicit: true}
}
