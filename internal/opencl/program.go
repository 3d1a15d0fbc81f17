package opencl

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Program is OpenCL C, SPIR-V or a binary, and what has been built from it.
type Program struct {
	object
	context *Context
	// It comes from one of these, or else from a binary or a link.
	source *string
	il     []byte

	mu sync.Mutex // guards what follows
	// specs is by SpecId, and specBytes has the size of each that the IL has.
	specs     map[uint32]spirv.SpecValue
	specBytes map[uint32]uint64
	status    cl.Status
	options   string
	outcome
	kernels int // that are alive
}

func (*Program) invalid() cl.Status { return cl.INVALID_PROGRAM }

func (p *Program) destroy() {
	p.executable.release()
	drop(p.context)
}

func RetainProgram(p *Program) error  { return retain(p) }
func ReleaseProgram(p *Program) error { return release(p) }

func (p *Program) publish(c *Context) (*Program, error) {
	p.context, p.status = hold(c), cl.BUILD_NONE
	return publish(p)
}

func CreateProgramWithSource(c *Context, texts List[Text], lengths *uint64) (*Program, error) {
	if len(texts.items()) == 0 || slices.Contains(texts.items(), 0) {
		return nil, cl.INVALID_VALUE
	}
	var source strings.Builder
	for i, text := range texts.items() {
		if lengths := arrayAt(lengths, texts.Count); lengths != nil && lengths[i] != 0 {
			source.Write(bytes.TrimRight(cfunc.Bytes(uintptr(text), uintptr(lengths[i])), "\x00")) // programs count the zero in
		} else {
			source.WriteString(text.String())
		}
	}
	return (&Program{source: new(source.String())}).publish(c)
}

func CreateProgramWithIL(c *Context, il uintptr, size uint64) (*Program, error) {
	p := &Program{il: slices.Clone(cfunc.Bytes(il, uintptr(size))), specs: map[uint32]spirv.SpecValue{}, specBytes: map[uint32]uint64{}}
	if len(p.il) == 0 {
		return nil, cl.INVALID_VALUE
	}
	m, err := spirv.Decode(p.il)
	var properties *spirv.Properties
	if err == nil {
		properties, err = m.Reflect(spirv.ReflectOptions{})
	}
	if problem, ok := errors.AsType[*spirv.Error](err); ok && problem.Kind != spirv.Malformed {
		return p.publish(c) // building it will name the cause
	}
	if err != nil {
		return nil, c.report(fmt.Errorf("%w (%w)", err, cl.INVALID_VALUE))
	}
	for _, spec := range properties.SpecConstants {
		if spec.ID != nil {
			bits, _ := strconv.Atoi(strings.TrimLeft(spec.Type, "biuf")) // a bool has none, and takes a byte
			p.specBytes[*spec.ID] = uint64(max(bits/8, 1))
		}
	}
	return p.publish(c)
}

func SetProgramSpecializationConstant(p *Program, id uint32, size uint64, value uintptr) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch declared, exists := p.specBytes[id]; {
	case p.il == nil:
		return cl.INVALID_PROGRAM
	case !exists:
		return cl.INVALID_SPEC_ID
	case size != declared || value == 0:
		return cl.INVALID_VALUE
	}
	var bits [8]byte
	copy(bits[:], cfunc.Bytes(value, uintptr(size)))
	p.specs[id] = spirv.SpecValue{Key: fmt.Sprint(id), Type: spirv.SpecBits, Value: fmt.Sprint(binary.LittleEndian.Uint64(bits[:]))}
	return nil
}

func CreateProgramWithBinary(c *Context, devices List[Handle], sizes *uint64, binaries *uintptr, statuses *cl.Status) (*Program, error) {
	if devices.Count == 0 || sizes == nil || binaries == nil {
		return nil, cl.INVALID_VALUE
	}
	if err := checkDevices(devices); err != nil {
		return nil, err
	}
	p := new(Program)
	var failure error
	for i, address := range arrayAt(binaries, devices.Count) { // each is for our one device
		err := error(cl.INVALID_VALUE)
		if data := cfunc.Bytes(address, uintptr(arrayAt(sizes, devices.Count)[i])); len(data) > 0 {
			p.product, err = decodeProduct(data)
		}
		failure = cmp.Or(failure, err)
		if statuses != nil {
			arrayAt(statuses, devices.Count)[i] = statusOf(err)
		}
	}
	if failure != nil {
		return nil, failure
	}
	return p.publish(c)
}

// CreateProgramWithBuiltInKernels finds none.
func CreateProgramWithBuiltInKernels(_ *Context, devices List[Handle], _ Text) (*Program, error) {
	return nil, cmp.Or(checkDevices(devices), error(cl.INVALID_VALUE))
}

func GetProgramInfo(p *Program, name uint32) (Info, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch name {
	case cl.PROGRAM_SOURCE:
		return *cmp.Or(p.source, new(string)), nil
	case cl.PROGRAM_BINARY_SIZES:
		return uint64(len(p.encode())), nil
	case cl.PROGRAM_BINARIES:
		return scattered{p.encode()}, nil
	case cl.PROGRAM_NUM_KERNELS, cl.PROGRAM_KERNEL_NAMES, cl.PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, cl.PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
		if p.executable == nil {
			return nil, cl.INVALID_PROGRAM_EXECUTABLE
		}
		return answers{
			cl.PROGRAM_NUM_KERNELS:                uint64(len(p.executable.functions)),
			cl.PROGRAM_KERNEL_NAMES:               strings.Join(p.executable.names(), ";"),
			cl.PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT: p.executable.hasInitializers,
			cl.PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: p.executable.hasFinalizers,
		}.to(name)
	}
	return answers{
		cl.PROGRAM_REFERENCE_COUNT: p.references.Load(),
		cl.PROGRAM_CONTEXT:         p.context,
		cl.PROGRAM_NUM_DEVICES:     1,
		cl.PROGRAM_DEVICES:         theDevice(),
		cl.PROGRAM_IL:              p.il,
	}.to(name)
}

func GetProgramBuildInfo(p *Program, _ *Device, name uint32) (Info, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return answers{
		cl.PROGRAM_BUILD_STATUS:                     p.status,
		cl.PROGRAM_BUILD_OPTIONS:                    p.options,
		cl.PROGRAM_BUILD_LOG:                        p.log,
		cl.PROGRAM_BINARY_TYPE:                      p.kind,
		cl.PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: cmp.Or(p.executable, new(executable)).variableBytes,
	}.to(name)
}
