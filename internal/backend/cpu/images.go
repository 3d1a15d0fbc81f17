package cpu

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/texel"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/simd"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// The code for any format and sampler is hundreds of instructions. So accesses of texels stay builtins until loops have been
// unrolled, and those of one kind then share a function. The hottest get the code of their format in place, within a budget.

// The instructions of sampling count tapWeight times, for the two ways in which each tap is read.
const texelBudget, tapWeight = 2000, 4

// signatureOf spells all that the code of an access depends on, apart from hints and the values of operands.
func signatureOf(v *ir.Value) string {
	call := builtin.Of(v)
	signature := fmt.Append(nil, call.Code, *call.Image, call.SignedTexel, v.Type)
	for i, arg := range v.Args {
		signature = fmt.Append(signature, " ", arg.Type)
		if mask, _ := call.TexelAccess(); i == mask {
			signature = fmt.Append(signature, arg.Op, arg.Imm)
		}
	}
	return string(signature)
}

// vetTexelAccess refuses now what could not be expanded later.
func (k *kernel) vetTexelAccess(v *ir.Value) {
	if signature := signatureOf(v); !k.vettedAccesses[signature] {
		k.vettedAccesses[signature] = true
		b := pass.At(pass.EmptyLike(k.F).NewBlock(""))
		args := slices.Clone(v.Args)
		for i, arg := range args {
			if !arg.IsConstant() {
				args[i] = b.Func.AddParam(arg.Type)
			}
		}
		if _, err := builtin.Expand(b, b.Like(v, v.Type, args...)); err != nil {
			k.Refuse(spirv.Unsupported, v.Pos, "%v", err)
		}
	}
}

// texelKind is the accesses that can share code.
type texelKind struct {
	first   *ir.Value
	hints   texel.Hints
	likely  *abi.Format
	sampler *abi.Sampler // if it is known
	// operands has the scalars of each access. A constant that they all agree on is built in.
	operands map[*ir.Value][]*ir.Value
	builtIn  []*ir.Value
	isUsed   [4]bool // of the result's components
	weight   float64
	// inPlace is for the likely or certain format, and called for any other. One of them may be nil.
	inPlace, called *simd.Shared
}

func (k *kernel) expandTexelAccesses() {
	switch {
	case !analysis.Contains(k.F.Blocks, isTexelAccess):
		return
	case k.MayWait(): // lanes meet in a shared function, and so could not pass it to release a lock
		k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if !isTexelAccess(v) {
				return v
			}
			body, _ := builtin.Expand(b, v) // it has been vetted
			return body
		})
	default:
		k.shareTexelAccesses()
	}
	pass.Scalarise(k.F)
	pass.Promote(k.F)
	pass.Simplify(k.F)
}

func isTexelAccess(v *ir.Value) bool {
	_, ok := builtin.Of(v).TexelAccess()
	return ok
}

func (k *kernel) shareTexelAccesses() {
	kindOf, kinds := k.findTexelKinds()
	slices.SortStableFunc(kinds, func(a, b *texelKind) int { return cmp.Compare(b.weight, a.weight) })
	budget := pass.Budget(texelBudget)
	for _, kind := range kinds {
		k.planTexelKind(kind, &budget)
	}
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if kind := kindOf[v]; kind != nil {
			return kind.expand(b, v)
		}
		return v
	})
	k.Inline()
}

func (k *kernel) findTexelKinds() (kindOf map[*ir.Value]*texelKind, kinds []*texelKind) {
	kindOf = map[*ir.Value]*texelKind{}
	byKey, loops := map[string]*texelKind{}, pass.FindLoops(k.F)
	for _, v := range analysis.Find(k.F.Blocks, isTexelAccess) {
		var operands []*ir.Value
		pass.Before(v, func(b *ir.Builder) {
			for _, arg := range v.Args {
				operands = appendScalars(b, operands, arg)
			}
		})
		own := k.newTexelKind(v, operands)
		key := fmt.Sprintf("%s %p %t %t %v", signatureOf(v), own.hints.Format, own.hints.IsUnswizzled, own.hints.HasOneLevel, own.sampler)
		if v.Args[0].Type != ir.Ptr { // a sampler may be a constant of the module
			key += fmt.Sprintf(" %p", operands[1].Global())
		}
		if byKey[key] == nil {
			byKey[key], kinds = own, append(kinds, own)
		}
		kind := byKey[key]
		kindOf[v], kind.operands[v], kind.weight = kind, operands, max(kind.weight, pass.Weight(loops.LoopOf(v.Block)))
		for i, x := range operands {
			if x != kind.builtIn[i] || !x.IsConstant() {
				kind.builtIn[i] = nil
			}
		}
	}
	for _, user := range analysis.Find(k.F.Blocks, func(v *ir.Value) bool { return v.Op == ir.OpExtractElement && kindOf[v.Args[0]] != nil }) {
		kindOf[user.Args[0]].isUsed[user.Args[1].Imm] = true
	}
	return kindOf, kinds
}

func appendScalars(b *ir.Builder, scalars []*ir.Value, x *ir.Value) []*ir.Value {
	if !x.Type.IsVector() && !x.Type.IsAggregate() {
		return append(scalars, x)
	}
	for _, member := range b.Members(x) {
		scalars = appendScalars(b, scalars, member)
	}
	return scalars
}

// composeScalars undoes appendScalars.
func composeScalars(b *ir.Builder, t *ir.Type, next func(*ir.Type) *ir.Value) *ir.Value {
	if !t.IsVector() && !t.IsAggregate() {
		return next(t)
	}
	members := make([]*ir.Value, t.Count())
	for i := range members {
		members[i] = composeScalars(b, t.Member(i), next)
	}
	return b.Compose(t, members...)
}

// knownAs reads what the variant knows at an offset from a pointer, or returns nil.
func knownAs[T any](k *kernel, pointer *ir.Value, offset uintptr) *T {
	known := new(T)
	if _, err := binary.Decode(k.knownAt(pointer, offset, unsafe.Sizeof(*known)), binary.NativeEndian, known); err != nil || !k.isSpecialised {
		return nil
	}
	return known
}

func (k *kernel) newTexelKind(v *ir.Value, operands []*ir.Value) *texelKind {
	kind := &texelKind{first: v, operands: map[*ir.Value][]*ir.Value{}, builtIn: slices.Clone(operands)}
	kind.hints = texel.Hints{HasHalves: k.machine.convertsHalves, Lanes: simd.Primitives{}}
	kind.isUsed[0] = !v.Type.IsVector() && v.Type != ir.Void
	seen := v.Type
	if seen == ir.Void {
		seen = v.Args[2].Type
	}
	kind.likely = builtin.Of(v).LikelyFormat(seen)
	layout := knownAs[abi.TexelLayout](k, operands[0], unsafe.Offsetof(abi.Image{}.Layout))
	if i := slices.IndexFunc(abi.Formats(), func(f *abi.Format) bool { return layout != nil && f.TexelLayout == *layout }); i >= 0 {
		kind.hints.Format = abi.Formats()[i]
	}
	swizzle := knownAs[[4]abi.Component](k, operands[0], unsafe.Offsetof(abi.ImageView{}.Swizzle))
	kind.hints.IsUnswizzled = swizzle != nil && *swizzle == abi.Identity
	levels := knownAs[uint32](k, operands[0], unsafe.Offsetof(abi.Image{}.Levels))
	kind.hints.HasOneLevel = levels != nil && *levels == 1
	if v.Args[0].Type != ir.Ptr {
		kind.sampler = knownAs[abi.Sampler](k, operands[1], 0)
	}
	return kind
}

func (k *kernel) planTexelKind(kind *texelKind, budget *pass.Budget) {
	hints, isSampled := kind.hints, kind.first.Args[0].Type != ir.Ptr
	hints.Format = cmp.Or(hints.Format, kind.likely)
	isFixed := !isSampled || kind.hints.Format != nil && (kind.sampler != nil || kind.builtIn[1] != nil)
	if hints.Format != nil && isFixed {
		copies := len(kind.operands)
		if isSampled {
			copies *= tapWeight
		}
		if body := k.texelFunction(kind, hints); budget.Spend(body.F.Blocks, copies) {
			k.Applied(kind.first.Pos, "%d accesses have the code for %s in place", len(kind.operands), hints.Format.Name)
			kind.inPlace = body
		}
	}
	if kind.inPlace != nil && kind.hints.Format != nil {
		return
	}
	k.Applied(kind.first.Pos, "%d accesses share a function", len(kind.operands))
	hints = kind.hints
	hints.IsUnlikely = kind.inPlace != nil
	kind.called = k.texelFunction(kind, hints)
	kind.called.IsCold = hints.IsUnlikely && builtin.Of(kind.first).Image.Format != spirv.ImageFormatUnknown
	inner := *k
	inner.F = kind.called.F
	inner.legalise()
}

func (k *kernel) texelFunction(kind *texelKind, hints texel.Hints) *simd.Shared {
	v, call := kind.first, *builtin.Of(kind.first)
	call.Hints = hints
	shared := k.NewShared("texels", call.Effects())
	b, read := pass.At(shared.F.NewBlock("entry")), 0
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = composeScalars(b, arg.Type, func(t *ir.Type) *ir.Value {
			read++
			if read == 2 && kind.sampler != nil {
				return texel.ConstantSampler(b, *kind.sampler).Descriptor.V
			}
			return cmp.Or(kind.builtIn[read-1], shared.Argument(b, read-1, t))
		})
	}
	result, _ := builtin.Expand(b, b.Builtin(&call, v.Type, args...)) // it has been vetted
	for i := range kind.isUsed {
		if kind.isUsed[i] {
			shared.Result(b, b.Extract(result, i))
		}
	}
	b.Ret()
	for _, block := range shared.F.Blocks {
		block.Values = slices.DeleteFunc(block.Values, func(x *ir.Value) bool { return builtin.Of(x) == &call })
	}
	pass.Settle(shared.F)
	return shared
}

func (kind *texelKind) expand(b *ir.Builder, v *ir.Value) *ir.Value {
	operands := kind.operands[v]
	for i, x := range operands {
		operands[i] = x.Resolved()
	}
	inPlace := func() []*ir.Value { return kind.inPlace.Inline(b, operands) }
	called := func() []*ir.Value { return kind.called.Call(b, operands) }
	var results []*ir.Value
	switch {
	case kind.called == nil:
		results = inPlace()
	case kind.inPlace == nil:
		results = called()
	default:
		results = b.If(texel.HasFormat(expr.Of(b, operands[0]), kind.likely).V, inPlace, called)
	}
	if v.Type == ir.Void {
		return nil
	}
	components := make([]*ir.Value, v.Type.Count())
	for i := range components {
		components[i] = b.Zero(v.Type.Scalar())
		if kind.isUsed[i] {
			components[i], results = results[0], results[1:]
		}
	}
	return b.Compose(v.Type, components...)
}
