package builtin

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func openCLVectorRows() map[spirv.OpenCLOp]row {
	source := vectorOf(anyNumbers, 2, 16)
	shuffled := func(t, first *ir.Type) bool { return t.IsVector() && t.Elem == first.Elem }
	half, aligned := vectorAccess{half: true}, vectorAccess{half: true, padded: true}
	return map[spirv.OpenCLOp]row{
		spirv.OpenCLVloadn:        vectorAccess{}.load(),
		spirv.OpenCLVloadHalf:     half.load(),
		spirv.OpenCLVloadHalfn:    half.load(),
		spirv.OpenCLVloadaHalfn:   aligned.load(),
		spirv.OpenCLVstoren:       vectorAccess{}.store(),
		spirv.OpenCLVstoreHalf:    half.store(),
		spirv.OpenCLVstoreHalfR:   half.store(scalarInt),
		spirv.OpenCLVstoreHalfn:   half.store(),
		spirv.OpenCLVstoreHalfnR:  half.store(scalarInt),
		spirv.OpenCLVstoreaHalfn:  aligned.store(),
		spirv.OpenCLVstoreaHalfnR: aligned.store(scalarInt),
		spirv.OpenCLPrefetch:      of(takes(void, pointer, scalarInt), func(*use) value { return value{} }),

		spirv.OpenCLShuffle:   {signature: takes(shuffled, source, anyInts), build: shuffle},
		spirv.OpenCLShuffle2:  {signature: takes(shuffled, source, same, anyInts), build: shuffle},
		spirv.OpenCLBitselect: of(alike(numbers, 3), bitselect),
		spirv.OpenCLSelect:    of(takes(same, numbers, same, sameBits), selectByInteger),
	}
}

// vectorAccess is a member of the vload and vstore families.
type vectorAccess struct {
	half   bool // memory holds halves
	padded bool // three components take the room of four
}

func (a vectorAccess) data() rule {
	if a.half {
		return anyFloats
	}
	return anyNumbers
}

// place gives the address and the type in memory of element number offset.
func (a vectorAccess) place(t *ir.Type, offset, base value) (value, *ir.Type) {
	stride := t.Count()
	if a.padded && stride == 3 {
		stride = 4
	}
	if a.half {
		t = t.WithScalar(ir.F16)
	}
	return base.Index(t.Scalar(), offset.Times(float64(stride))), t
}

func (a vectorAccess) load() row {
	return of(takes(a.data(), scalarInt, pointer).andMore(), func(u *use) value {
		address, t := a.place(u.result, u.args[0], u.args[1])
		if a.half {
			return address.Load(t).FResize(u.result)
		}
		return address.Load(t)
	})
}

func (a vectorAccess) store(rounding ...rule) row {
	operands := append([]rule{a.data(), scalarInt, pointer}, rounding...)
	return row{signature: takes(void, operands...), build: func(u *use) (value, error) {
		x, mode := u.args[0], spirv.FPRoundingModeRTE
		if len(rounding) > 0 {
			literal := u.args[3].V
			if literal.Op != ir.OpConst || literal.Imm > uint64(spirv.FPRoundingModeRTN) {
				return value{}, errors.New("its last operand is not a rounding mode")
			}
			mode = spirv.FPRoundingMode(literal.Imm)
		}
		address, t := a.place(x.Type(), u.args[1], u.args[2])
		if mode != spirv.FPRoundingModeRTE {
			x = fmath.Narrow(widened(x), t, mode).As(t)
		} else if a.half {
			x = x.FResize(t)
		}
		return address.Store(x), nil
	}}
}

func shuffle(u *use) (value, error) {
	mask := u.args[len(u.args)-1]
	var choices []value
	for _, x := range u.args[:len(u.args)-1] {
		choices = append(choices, x.Members()...)
	}
	if bits.OnesCount(uint(len(choices))) != 1 || mask.Type().Count() != u.result.Len {
		return value{}, fmt.Errorf("a mask of %v cannot pick %v from %v", mask.Type(), u.result, u.args[0].Type())
	}
	return expr.Compose(u.result, expr.Map(mask.Members(), func(index value) value { return choose(choices, index) })...), nil
}

// choose picks among a power of two of values by the low bits of index.
func choose(choices []value, index value) value {
	half := len(choices) / 2
	if half == 0 {
		return choices[0]
	}
	upper := index.Has(uint64(half))
	return upper.Pick(choose(choices[half:], index), choose(choices[:half], index))
}

func bitselect(u *use) value {
	x, y, mask := u.args[0].Bits(), u.args[1].Bits(), u.args[2].Bits()
	return x.Xor(x.Xor(y).And(mask)).As(u.result)
}

// selectByInteger tests the top bit of each component, but all of a scalar.
func selectByInteger(u *use) value {
	if u.result.IsVector() {
		return u.args[2].Below(0).Pick(u.args[1], u.args[0])
	}
	return u.args[2].IsNot(0).Pick(u.args[1], u.args[0])
}
