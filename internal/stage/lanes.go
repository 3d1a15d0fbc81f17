package stage

import (
	"math/bits"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/simd"
)

// Block is the pixels that a set of lanes holds.
type Block struct {
	Lanes int
	// InQuads has each four lanes in a row hold a quad, as subgroup operations expect. Otherwise
	// lanes go along the block's rows, which are then plain accesses.
	InQuads bool
}

// QuadLanes is the fewest lanes that a fragment shader has.
const QuadLanes = 4

func (k Block) width() int { return 1 << (bits.Len(uint(k.Lanes)) / 2) }

func (k Block) height() int { return k.Lanes / k.width() }

// position gives the column and the row of a lane, or of a vector of them.
func (k Block) position(lane value) (column, row value) {
	shift := bits.TrailingZeros(uint(k.width()))
	if !k.InQuads {
		return lane.Mask(uint64(k.width() - 1)), lane.Shr(shift)
	}
	return lane.Shr(1).Mask(uint64(k.width() - 2)).Add(lane.Mask(1)), lane.Shr(shift + 1).Shl(1).Add(lane.Shr(1).Mask(1))
}

// layoutOp is a builtin that gives an i32 which depends on the block.
type layoutOp uint8

const (
	opLanes layoutOp = iota + 1
	opColumn
	opRow
	// opRowStep is how far the lane of the pixel below is.
	opRowStep
	// opIsCovered(i64) tests the lane's bit of a mask.
	opIsCovered
)

func (o layoutOp) SymbolName() string {
	return "stage." + [...]string{"", "lanes", "column", "row", "row.step", "is.covered"}[o]
}

func (layoutOp) Effects() ir.Effects { return 0 }

func (s *Stage) layout(o layoutOp) value { return s.of(s.b.Builtin(o, ir.I32)) }

func (s *Stage) lane() value { return s.of(simd.Lane(s.b)) }

// firstLane is how many lanes the turns before this one had.
func (s *Stage) firstLane() value { return s.of(s.frame.Turn(s.b)).Mul(s.layout(opLanes)) }

// Lay puts the invocations of a stage's function on lanes.
func (k Block) Lay(f *ir.Func) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		o, ok := v.Ref.(layoutOp)
		if !ok {
			return v
		}
		lane := value{B: b, V: simd.Lane(b)}
		column, row := k.position(lane)
		switch {
		case o == opLanes:
			return lane.Num(float64(k.Lanes)).V
		case o == opColumn:
			return column.V
		case o == opRow:
			return row.V
		case o == opRowStep && k.InQuads:
			return lane.Num(2).V
		case o == opRowStep:
			return lane.Num(float64(k.width())).V
		}
		mask := lane.With(v.Args[0])
		word := mask.Resize(ir.I32, false)
		if k.Lanes > 32 {
			word = lane.Below(32).Pick(word, mask.Shr(32).Resize(ir.I32, false))
		}
		return word.And(lane.Num(1).ShlBy(lane.Mask(31))).IsNot(0).V
	})
}
