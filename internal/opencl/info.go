package opencl

import (
	"encoding/binary"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// Info is the answer to a query: a string, an object, or data of a fixed size. An int, as a constant
// is, stands for a cl_uint, and a bool for a cl_bool. Sizes and bit fields are uint64.
type Info any

// Sized is the room that the caller has for an answer, for a query that depends on it. It takes no argument of its own.
type Sized uint64

// scattered is an answer that goes to the addresses that the caller has put in its place.
type scattered [][]byte

func encodeInfo(info Info) []byte {
	switch value := info.(type) {
	case string:
		return append([]byte(value), 0)
	case int:
		info = uint32(value)
	case bool:
		info = map[bool]uint32{true: 1}[value]
	case Object:
		info = handleOf(value)
	}
	data, err := binary.Append(nil, binary.NativeEndian, info)
	if err != nil {
		panic(err)
	}
	return data
}

// reply gives the caller an answer, by the last three arguments.
func (a *arguments) reply(info Info, err error) {
	room, value, size := a.word(), a.word(), pointerTo[uint64](a.word())
	if err != nil {
		a.fail(err)
		return
	}
	pieces, isScattered := info.(scattered)
	if isScattered {
		info = make([]uint64, len(pieces))
	}
	data := encodeInfo(info)
	switch {
	case value == 0:
	case room < uintptr(len(data)):
		a.fail(cl.INVALID_VALUE)
		return
	case isScattered:
		for i, address := range arrayAt(pointerTo[uintptr](value), uint32(len(pieces))) {
			copy(cfunc.Bytes(address, uintptr(len(pieces[i]))), pieces[i])
		}
	default:
		copy(cfunc.Bytes(value, room), data)
	}
	store(size, uint64(len(data)))
}

// answers has the answers to one kind of query.
type answers map[uint32]Info

func (a answers) to(name uint32) (Info, error) {
	if info, ok := a[name]; ok {
		return info, nil
	}
	return nil, cl.INVALID_VALUE
}

// nameVersion is a cl_name_version.
type nameVersion struct {
	Version uint32
	Name    [64]byte
}

func version(major, minor uint32) uint32 { return major<<22 | minor<<12 }

func versioned(version uint32, names ...string) []nameVersion {
	list := make([]nameVersion, len(names))
	for i, name := range names {
		list[i].Version = version
		copy(list[i].Name[:], name)
	}
	return list
}
