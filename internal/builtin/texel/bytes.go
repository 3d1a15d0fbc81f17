package texel

import (
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// ReadByteAt gives a byte of a row of a 2D image. Outside the image it is that of
// the nearest row, and of the nearest four bytes in it, as on Intel's GPUs.
func (m *Image) ReadByteAt(column, row value) value {
	width, height := m.rowBytes(), m.Size(1, m.constant(0))
	clamp := func(i, size value) value { return i.Min(size.Plus(-1)).Max(i.Num(0)) }
	inWord := column.Mask(3)
	column = column.Below(0).Pick(inWord, column.Lt(width).Pick(column, width.Plus(-4).Add(inWord)))
	address, inside := m.locateByte(clamp(column, width), clamp(row, height))
	return m.access(inside, address.Load(ir.I8))
}

// WriteByteAt stores a byte in a row of a 2D image, unless it is outside.
func (m *Image) WriteByteAt(column, row, x value) {
	address, inside := m.locateByte(column, row)
	m.access(inside, address.Store(x))
}

func (m *Image) rowBytes() value {
	return m.Size(0, m.constant(0)).Mul(m.layoutWord(unsafe.Offsetof(abi.TexelLayout{}.Bytes)))
}

func (m *Image) locateByte(column, row value) (address, inside value) {
	p := m.Origin()
	p.At[1] = row
	first := m.locate(p)
	offset := first.offset(m.layoutWord(unsafe.Offsetof(abi.TexelLayout{}.Bytes))).Add(column)
	return first.base.Index(ir.I8, offset), first.inside.And(column.ULt(m.rowBytes()))
}
