package simd

import (
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// Shared is a long function of scalars that many places call, and that is widened once for all of them.
// It has a wide form for each of the first few ways in which its arguments are shaped.
type Shared struct {
	// F has the parameters of its callers, up to their ScratchParam. It reads its arguments by Argument, and ends with Result.
	F *ir.Func
	// IsCold has it compiled in one plain form.
	IsCold  bool
	results []*ir.Type
	effects ir.Effects
	forms   map[string]sharedForm
}

const maxSharedForms = 3

// NewShared returns a function with no body yet.
func (f *Function) NewShared(name string, effects ir.Effects) *Shared {
	body := f.F.Module.NewFunc(name, ir.Void, f.F.ParamTypes()[:f.ScratchParam+1]...)
	body.Linkage, body.Pos = ir.Internal, f.F.Pos
	return &Shared{F: body, effects: effects, forms: map[string]sharedForm{}}
}

// Argument builds the reading of one.
func (*Shared) Argument(b *ir.Builder, index int, t *ir.Type) *ir.Value {
	return b.Builtin(op{kind: opArgument, index: index}, t)
}

// Result builds the giving of the next one.
func (s *Shared) Result(b *ir.Builder, x *ir.Value) {
	b.Builtin(op{kind: opResult, index: len(s.results)}, ir.Void, x)
	s.results = append(s.results, x.Type)
}

// Call builds a call, and returns the results.
func (s *Shared) Call(b *ir.Builder, args []*ir.Value) []*ir.Value {
	call, results := b.Builtin(op{kind: opCall, shared: s}, ir.I32, args...), make([]*ir.Value, len(s.results))
	for i, t := range s.results {
		results[i] = b.Builtin(op{kind: opOutcome, index: i}, t, call)
	}
	return results
}

// Inline builds the body in place of a call. Passes must be able to inline what that calls.
func (s *Shared) Inline(b *ir.Builder, args []*ir.Value) []*ir.Value {
	body := pass.Copy(s.F)
	places := make([]*ir.Value, len(s.results))
	for i, t := range s.results {
		places[i] = b.Alloca(t)
	}
	passed := slices.Concat(args, places)
	first := len(body.Params)
	for _, x := range passed {
		body.AddParam(x.Type)
	}
	body.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch o := opOf(v); o.kind {
		case opArgument:
			return body.Params[first+o.index]
		case opResult:
			b.Store(body.Params[first+len(args)+o.index], v.Args[0], 0)
			return nil
		}
		return v
	})
	b.Call(body, slices.Concat(b.Func.Params[:first], passed)...)
	for i, place := range places {
		places[i] = b.Load(place.Elem, place, 0)
	}
	return places
}

// A wide form takes the callers' parameters, where to put its results, each part of each argument, and last the mask.

func (w *widener) ofVector(x *ir.Value) *wide {
	if w.lanes == 1 {
		return uniformly(x)
	}
	return &wide{vector: x}
}

func (w *widener) resultAt(results *ir.Value, index int) *ir.Value {
	return w.b.GEP(w.vectorType(ir.I64), results, i32(w.b, index))
}

func (w *widener) giveResult(index int, x *ir.Value) {
	w.b.Store(w.resultAt(w.b.Func.Params[w.f.ScratchParam+1], index), w.vector(x), 1)
}

// partsOf builds those that a value of a shape has.
func (w *widener) partsOf(s shape, vector func() *ir.Value, first func(lane int) *ir.Value, holds func() *ir.Value) *wide {
	x := &wide{}
	if !w.isUniform(s) {
		x.vector = vector()
	}
	for run := range w.runs(s) {
		x.firsts = append(x.firsts, first(run*s.run))
	}
	if s.isGuarded() {
		x.holds = holds()
	}
	return x
}

// newParts gives each part of a value that has a type and a shape a variable or a parameter.
func (w *widener) newParts(t *ir.Type, s shape, add func(*ir.Type) *ir.Value) *wide {
	return w.partsOf(s, func() *ir.Value { return add(w.vectorType(t)) }, func(int) *ir.Value { return add(t) }, func() *ir.Value { return add(ir.I1) })
}

// argumentTypes has nil for those that a function does not read.
func argumentTypes(f *ir.Func, n int) []*ir.Type {
	types := make([]*ir.Type, n)
	for _, v := range analysis.Find(f.Blocks, func(v *ir.Value) bool { return opOf(v).kind == opArgument }) {
		types[opOf(v).index] = v.Type
	}
	return types
}

func (w *widener) addArguments() {
	if w.f.arguments == nil {
		return
	}
	w.b.Func.AddParam(ir.Ptr)
	w.passed = make([]*wide, len(w.f.arguments))
	for i, t := range argumentTypes(w.f.F, len(w.passed)) {
		if t != nil {
			w.passed[i] = w.newParts(t, w.f.arguments[i], w.b.Func.AddParam)
		}
	}
}

// sharedForm is a wide function, and the types of the arguments that it reads.
type sharedForm struct {
	*ir.Func
	takes []*ir.Type
}

func (w *widener) call(s *Shared, args []*ir.Value) []*ir.Value {
	b, shapes, isMasked := w.b, make([]shape, len(args)), !w.mask.Is(-1)
	for i, arg := range args {
		of := w.of(arg)
		shapes[i] = shape{run: of.run, offsets: of.offsets, risk: of.risk}
	}
	// Only accesses with strides gain much from having no mask.
	isMasked = isMasked || !slices.ContainsFunc(shapes, shape.looksLikeIndex)
	key := func() string { return fmt.Sprint(w.lanes, isMasked, shapes) }
	if _, exists := s.forms[key()]; !exists && (s.IsCold || len(s.forms) >= maxSharedForms) {
		isMasked = true
		for i, arg := range args {
			if arg.Type != ir.Ptr || !w.IsUniform(arg) {
				shapes[i] = varying
			}
		}
	}
	if _, exists := s.forms[key()]; !exists {
		s.forms[key()] = w.f.widenShared(s, shapes, isMasked, b.Pos)
	}
	form, room := s.forms[key()], temporary{b.Array(w.vectorType(ir.I64), len(s.results)), 0}
	if w.temps[room] == nil {
		w.temps[room] = b.Alloca(room.t)
		w.temps[room].Align = CacheLine
	}
	parts := append(slices.Clone(b.Func.Params[:w.f.ScratchParam+1]), w.temps[room])
	for i, arg := range args {
		if form.takes[i] == nil {
			continue
		}
		x := w.partsOf(shapes[i], func() *ir.Value { return w.vector(arg) }, func(lane int) *ir.Value { return w.scalar(arg, lane) }, func() *ir.Value { return w.holds(arg) })
		x.each(func(part *ir.Value) *ir.Value {
			parts = append(parts, part)
			return part
		})
	}
	if isMasked {
		parts = append(parts, b.Cast(ir.OpSExt, w.mask, w.vectorType(ir.I32)))
	}
	b.Call(form.Func, parts...)
	results := make([]*ir.Value, len(s.results))
	for i, v := range s.resultTypes() {
		results[i] = b.Load(w.vectorType(v), w.resultAt(w.temps[room], i), 1)
	}
	return results
}

// resultTypes returns them as they are now, after passes.
func (s *Shared) resultTypes() []*ir.Type {
	types := make([]*ir.Type, len(s.results))
	for _, v := range analysis.Find(s.F.Blocks, func(v *ir.Value) bool { return opOf(v).kind == opResult }) {
		types[opOf(v).index] = v.Args[0].Type
	}
	return types
}

func (f *Function) widenShared(s *Shared, shapes []shape, isMasked bool, pos uint32) sharedForm {
	inner := Function{
		Unit: f.Unit, Machine: f.Machine, Launcher: f.Launcher, Width: f.Width, PermuteBits: f.PermuteBits,
		TurnParam: f.ScratchParam, ScratchParam: f.ScratchParam, uses: f.uses, arguments: append([]shape{}, shapes...),
	}
	inner.F = pass.Copy(s.F)
	inner.F.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
		v.Pos = pos // for remarks
		return v
	})
	inner.uses.records = inner.uses.records && !s.IsCold
	if isMasked {
		inner.arguments = append(inner.arguments, varying)
		pass.Before(inner.F.Blocks[0].Values[0], func(b *ir.Builder) {
			Start(b, b.Compare(ir.SLT, s.Argument(b, len(shapes), ir.I32), i32(b, 0)))
		})
	}
	inner.placeAddresses()
	inner.simplify()
	form := sharedForm{takes: argumentTypes(inner.F, len(inner.arguments))}
	inner.widen()
	pass.Sink(inner.F)
	inner.SpreadMasks()
	form.Func = inner.F
	form.IsRoutine = true
	f.Launcher.FinishRoutine(form.Func)
	return form
}
