package builtin

import (
	"errors"
	"fmt"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// imageOperands are the optional operands of an image instruction, as 32-bit scalars.
type imageOperands struct {
	lod, minLod, sample *value
	offset              []value
	offsets             [][]value
	gradients           [2][]value
}

// as32 makes a float or an i32. An index that is too large stays out of range.
func as32(x value) value {
	if x.Type().IsFloat() {
		return x.FResize(ir.F32)
	}
	return saturate(x, true, ir.I32, true)
}

// coordinates returns the first n components of x.
func coordinates(x value, n int) ([]value, error) {
	if !anyNumbers(x.Type(), nil) || x.Type().Count() < n {
		return nil, fmt.Errorf("%v does not hold the %d coordinates that the image takes", x.Type(), n)
	}
	return expr.Map(x.Members()[:n], as32), nil
}

// operandReader hands out operands in order, and keeps the first error.
type operandReader struct {
	args []value
	err  error
}

func (r *operandReader) next() (x value, ok bool) {
	if r.err == nil && len(r.args) == 0 {
		r.err = errors.New("it has fewer image operands than its mask names")
	}
	if r.err != nil {
		return x, false
	}
	x, r.args = r.args[0], r.args[1:]
	return x, true
}

func (r *operandReader) components(x value, allows rule, n int) (members []value) {
	if r.err == nil && !allows(x.Type(), nil) {
		r.err = fmt.Errorf("an image operand cannot have the type %v", x.Type())
	}
	if r.err == nil {
		members, r.err = coordinates(x, n)
	}
	return members
}

func (r *operandReader) vector(allows rule, n int) []value {
	if x, ok := r.next(); ok {
		return r.components(x, allows, n)
	}
	return nil
}

func (r *operandReader) scalar(allows rule) *value {
	if members := r.vector(allows, 1); members != nil {
		return &members[0]
	}
	return nil
}

func (r *operandReader) fourOffsets() (offsets [][]value) {
	x, ok := r.next()
	if ok && (x.Type().Kind != ir.KindArray || x.Type().Len != 4) {
		r.err = fmt.Errorf("%v is not an array of four offsets", x.Type())
	}
	if r.err != nil {
		return nil
	}
	for _, offset := range x.Members() {
		offsets = append(offsets, r.components(offset, anyInts, 2))
	}
	return offsets
}

// parseImageOperands reads a mask and what follows it. Those about memory are always allowed.
func parseImageOperands(args []value, axes int, allowed spirv.ImageOperands) (o imageOperands, err error) {
	if len(args) == 0 {
		return o, nil
	}
	if args[0].V.Op != ir.OpConst {
		return o, errors.New("the mask of image operands is not a literal")
	}
	// The format alone decides how a channel is extended.
	allowed |= spirv.ImageOperandsMakeTexelAvailable | spirv.ImageOperandsMakeTexelVisible | spirv.ImageOperandsNonPrivateTexel |
		spirv.ImageOperandsVolatileTexel | spirv.ImageOperandsSignExtend | spirv.ImageOperandsZeroExtend | spirv.ImageOperandsNontemporal
	r := &operandReader{args: args[1:]}
	for mask := spirv.ImageOperands(args[0].V.Imm); mask != 0; mask &= mask - 1 {
		switch operand := mask & -mask; operand & allowed {
		case 0:
			return o, fmt.Errorf("the image operand %v is not supported here", operand)
		case spirv.ImageOperandsLod:
			o.lod = r.scalar(anyNumbers)
		case spirv.ImageOperandsGrad:
			o.gradients = [2][]value{r.vector(anyFloats, axes), r.vector(anyFloats, axes)}
		case spirv.ImageOperandsConstOffset, spirv.ImageOperandsOffset:
			o.offset = r.vector(anyInts, axes)
		case spirv.ImageOperandsConstOffsets, spirv.ImageOperandsOffsets:
			o.offsets = r.fourOffsets()
		case spirv.ImageOperandsSample:
			o.sample = r.scalar(scalarInt)
		case spirv.ImageOperandsMinLod:
			o.minLod = r.scalar(scalarFloat)
		case spirv.ImageOperandsMakeTexelAvailable, spirv.ImageOperandsMakeTexelVisible:
			r.next() // the scope: the access is volatile whatever it is
		}
	}
	return o, r.err
}
