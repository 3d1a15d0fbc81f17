package lower

import (
	"math"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// whole is the Member of a decoration that is on the id itself.
const whole = -1

type decorations []Decoration

func (ds decorations) find(kind spirv.Decoration, member int) *Decoration {
	for i := range ds {
		if ds[i].Kind == kind && ds[i].Member == member {
			return &ds[i]
		}
	}
	return nil
}

func (ds decorations) has(kind spirv.Decoration) bool { return ds.find(kind, whole) != nil }

func (ds decorations) literal(kind spirv.Decoration, member int) (uint32, bool) {
	if d := ds.find(kind, member); d != nil && len(d.Operands) > 0 {
		return d.Operands[0], true
	}
	return 0, false
}

// byMember sorts a struct's decorations, so that large structs take linear time.
func (ds decorations) byMember(members int) []decorations {
	sorted := make([]decorations, members)
	for _, d := range ds {
		if d.Member >= 0 && d.Member < members {
			sorted[d.Member] = append(sorted[d.Member], Decoration{d.Kind, whole, d.Operands})
		}
	}
	return sorted
}

// annotate records the decorations that an instruction applies, if it does.
func (l *lowerer) annotate(in *spirv.Instruction) {
	words := in.Operands
	add := func(target uint32, d Decoration) {
		l.ids[target].decorations = append(l.ids[target].decorations, d)
		if d.Kind == spirv.DecorationCoherent || d.Kind == spirv.DecorationVolatile {
			l.volatile.add(target, d.Member)
		}
	}
	switch in.Op {
	case spirv.OpDecorate, spirv.OpDecorateId, spirv.OpDecorateString:
		add(words[0], Decoration{spirv.Decoration(words[1]), whole, words[2:]})
	case spirv.OpMemberDecorate, spirv.OpMemberDecorateString, spirv.OpMemberDecorateIdEXT:
		add(words[0], Decoration{spirv.Decoration(words[2]), int(words[1]), words[3:]})
	case spirv.OpGroupDecorate:
		for _, target := range words[1:] {
			for _, d := range l.ids[words[0]].decorations {
				add(target, d)
			}
		}
	case spirv.OpGroupMemberDecorate:
		for i := 1; i+1 < len(words); i += 2 {
			for _, d := range l.ids[words[0]].decorations {
				add(words[i], Decoration{d.Kind, int(words[i+1]), d.Operands})
			}
		}
	}
}

// amount returns the number that a decoration gives an id, as a literal or by a constant, or 0.
func (l *lowerer) amount(id spirv.ID, asLiteral, byID spirv.Decoration) uint32 {
	ds := l.ids[id].decorations
	if constant, found := ds.literal(byID, whole); found {
		if v := l.ids[constant].value; v != nil && v.Op == ir.OpConst && v.Imm <= math.MaxUint32 {
			return uint32(v.Imm)
		}
	}
	n, _ := ds.literal(asLiteral, whole)
	return n
}

// fastMath returns the freedoms of the current floating-point instruction.
// Vulkan lets any operation be fused. OpenCL's producers fuse what C allows themselves.
func (l *lowerer) fastMath() ir.Flags {
	ds := l.ids[l.in.Result].decorations
	if mode, ok := ds.literal(spirv.DecorationFPFastMathMode, whole); ok {
		return fastMathFlags(spirv.FPFastMathMode(mode))
	}
	if ds.has(spirv.DecorationNoContraction) {
		return 0
	}
	if l.floatFlags != nil {
		t := l.resultType().value
		for t.Elem != nil {
			t = t.Elem
		}
		return l.floatFlags[t]
	}
	if l.Shader {
		return ir.Contract
	}
	return 0
}

// keepsSignedZeros reports whether a shader has asked that the current instruction tell -0 from +0, which by default it need not.
func (l *lowerer) keepsSignedZeros() bool {
	if l.floatFlags != nil || l.ids[l.in.Result].decorations.has(spirv.DecorationFPFastMathMode) {
		return l.fastMath()&ir.NoSignedZero == 0
	}
	return l.floats.signedZeros.has(l.resultType().value)
}

var fastMathBits = [...]struct {
	bit   spirv.FPFastMathMode
	flags ir.Flags
}{
	{spirv.FPFastMathModeNotNaN, ir.NoNaN},
	{spirv.FPFastMathModeNotInf, ir.NoInf},
	{spirv.FPFastMathModeNSZ, ir.NoSignedZero},
	{spirv.FPFastMathModeAllowRecip, ir.AllowReciprocal},
	{spirv.FPFastMathModeFast, ir.FastMath},
	{spirv.FPFastMathModeAllowContract, ir.Contract},
	{spirv.FPFastMathModeAllowReassoc, ir.Reassoc},
}

func fastMathFlags(mode spirv.FPFastMathMode) ir.Flags {
	var flags ir.Flags
	for _, row := range fastMathBits {
		if mode&row.bit != 0 {
			flags |= row.flags
		}
	}
	return flags
}

// readFloatDefaults applies FPFastMathDefault and SignedZeroInfNanPreserve. Entry points share functions,
// so a type keeps only the freedoms that all of them grant.
func (l *lowerer) readFloatDefaults() {
	granting := map[*ir.Type]int{}
	var defaults []*spirv.Instruction
	for _, entry := range l.entryOps {
		for _, in := range l.modeOps[entry.Operands[1]] {
			switch spirv.ExecutionMode(in.Operands[1]) {
			case spirv.ExecutionModeFPFastMathDefault:
				defaults = append(defaults, in)
			case spirv.ExecutionModeSignedZeroInfNanPreserve:
				l.floats.signedZeros |= widths(in.Operands[2])
			}
		}
	}
	for _, in := range defaults {
		l.at(in)
		if l.floatFlags == nil {
			l.floatFlags = map[*ir.Type]ir.Flags{}
		}
		t := l.typeOf(spirv.ID(in.Operands[2])).value
		flags := fastMathFlags(spirv.FPFastMathMode(l.number(in.Operands[3])))
		granting[t]++
		if granting[t] > 1 {
			flags &= l.floatFlags[t]
		}
		l.floatFlags[t] = flags
	}
	for t, count := range granting {
		if count < len(l.entryOps) {
			l.floatFlags[t] = 0
		}
	}
}
