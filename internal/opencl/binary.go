package opencl

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// A program binary is a header, a SPIR-V module, and the SHA-256 of both. It has no machine code, so
// one from another build or machine cannot bring stale code with it. The cache keeps that, by our build.
type binaryHeader struct {
	Magic   [8]byte
	Version uint32
	Type    uint32 // a cl_program_binary_type
}

const binaryVersion = 1

var binaryMagic = [8]byte([]byte("spirv2ll"))

// product is what compiling or linking leaves. The zero value is none.
type product struct {
	kind   uint32
	module *spirv.Module
}

func (p product) encode() []byte {
	if p.module == nil {
		return nil
	}
	header, _ := binary.Append(nil, binary.LittleEndian, binaryHeader{binaryMagic, binaryVersion, p.kind}) // its size is fixed
	body := slices.Concat(header, p.module.Encode())
	sum := sha256.Sum256(body)
	return append(body, sum[:]...)
}

func decodeProduct(data []byte) (product, error) {
	var header binaryHeader
	body := data[:max(len(data)-sha256.Size, 0)]
	start, err := binary.Decode(body, binary.LittleEndian, &header)
	sum := sha256.Sum256(body)
	kinds := []uint32{cl.PROGRAM_BINARY_TYPE_COMPILED_OBJECT, cl.PROGRAM_BINARY_TYPE_LIBRARY, cl.PROGRAM_BINARY_TYPE_EXECUTABLE}
	if err != nil || header.Magic != binaryMagic || header.Version != binaryVersion || !slices.Contains(kinds, header.Type) ||
		!bytes.Equal(sum[:], data[len(body):]) {
		return product{}, cl.INVALID_BINARY
	}
	m, err := spirv.Decode(slices.Clone(body[start:]))
	if err != nil || m.Check() != nil {
		return product{}, cl.INVALID_BINARY
	}
	return product{header.Type, m}, nil
}
