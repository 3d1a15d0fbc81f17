package randprog

import (
	"fmt"
	"math/bits"
)

// form is how the elements of an array are kept. The evaluator sees only the elements.
type form uint8

const (
	plain form = iota
	// inStructs has each between a byte and a 16-bit integer.
	inStructs
	// inColumnMajor and inRowMajor have them as the columns of padded matrices of floats.
	inColumnMajor
	inRowMajor
	// inImage has them as the texels of a storage image, row by row.
	inImage
)

const (
	matrixColumns = 3
	imageWidth    = 7
)

func (t dataType) asFloat() dataType {
	t.isFloat = true
	return t
}

// bytes is the size and the alignment. The components of a vector have no bits between them.
func (t dataType) bytes() int { return 1 << bits.Len(uint(t.bits*t.components-1)/8) }

// keepAs gives a memory a form if that suits it, and the length that this needs.
func (m *memory) keepAs(f form) {
	t, isBuffer := m.element, m.space <= outputBuffer
	switch {
	case f == inStructs:
		m.form = f
	case f == inImage && isBuffer && t.components != 3 && (t.bits == 8 || t.bits == 16 || t.bits == 32):
		m.form, m.length = f, roundUp(m.length, imageWidth)
	case f != inImage && isBuffer && t.components > 1 && (t.bits == 32 || t.bits == 64):
		m.form, m.length = f, roundUp(m.length, matrixColumns)
	}
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func (m *memory) isMatrix() bool { return m.form == inColumnMajor || m.form == inRowMajor }

// matrixStride is a multiple of any column's size or row's.
func (m *memory) matrixStride() int { return m.element.bits / 8 * 4 * (1 + m.id%2) }

// stride is the size of a struct, a matrix or a bare element.
func (m *memory) stride() int {
	switch size := m.element.bytes(); m.form {
	case inStructs:
		return roundUp(2*size+2, max(size, 2))
	case inColumnMajor:
		return m.matrixStride() * matrixColumns
	case inRowMajor:
		return m.matrixStride() * m.element.components
	default:
		return size
	}
}

// bitOffset says where a component of an element lies.
func (m *memory) bitOffset(element, component int) int {
	t, matrix, column := m.element, element/matrixColumns*m.stride(), element%matrixColumns
	switch m.form {
	case inStructs:
		return 8*(element*m.stride()+t.bytes()) + component*t.bits
	case inColumnMajor:
		return 8*(matrix+column*m.matrixStride()) + component*t.bits
	case inRowMajor:
		return 8*(matrix+component*m.matrixStride()) + column*t.bits
	default:
		return 8*element*m.stride() + component*t.bits
	}
}

// encode returns a buffer's bytes. Those that are no element's have a pattern, which must stay.
func (m *memory) encode(componentAt func(i int) uint64) []byte {
	t, size := m.element, m.length*m.stride()
	if m.isMatrix() {
		size /= matrixColumns
	}
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(0xa5 + 7*i)
	}
	for element := range m.length {
		for k := range t.components {
			start, n := m.bitOffset(element, k), componentAt(element*t.stride()+k)
			for at := start; at < start+t.bits; at++ {
				if at%8 == 0 {
					data[at/8] = 0
				}
				data[at/8] |= byte(n>>(at-start)&1) << (at % 8)
			}
		}
	}
	return data
}

// imageFormat returns Vulkan's name and SPIR-V's.
func (m *memory) imageFormat() (vulkan, spirv string) {
	for _, channel := range "RGBA"[:m.element.components] {
		vulkan += fmt.Sprintf("%c%d", channel, m.element.bits)
	}
	return vulkan + "_UINT", fmt.Sprintf("%s%dui", "Rgba"[:m.element.components], m.element.bits)
}
