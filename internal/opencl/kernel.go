package opencl

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// Kernel is a function with its arguments.
type Kernel struct {
	object
	*function
	program *Program

	mu        sync.Mutex // guards what follows
	arguments []argument
	// isLent says that a command or a clone has the arguments, so that they must be copied before they change.
	isLent bool
}

func (*Kernel) invalid() cl.Status { return cl.INVALID_KERNEL }

func (k *Kernel) destroy() {
	k.program.mu.Lock()
	k.program.kernels--
	k.program.mu.Unlock()
	drop(k.program)
}

func RetainKernel(k *Kernel) error  { return retain(k) }
func ReleaseKernel(k *Kernel) error { return release(k) }

// newKernel needs the program's lock.
func (p *Program) newKernel(f *function) (*Kernel, error) {
	p.kernels++
	return publish(&Kernel{function: f, program: hold(p), arguments: make([]argument, len(f.Arguments))})
}

func CreateKernel(p *Program, name Text) (*Kernel, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.executable == nil:
		return nil, cl.INVALID_PROGRAM_EXECUTABLE
	case name == 0:
		return nil, cl.INVALID_VALUE
	}
	i := slices.Index(p.executable.names(), name.String())
	if i < 0 {
		return nil, cl.INVALID_KERNEL_NAME
	}
	return p.newKernel(p.executable.functions[i])
}

func CreateKernelsInProgram(p *Program, room Room[Handle]) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.executable == nil {
		return cl.INVALID_PROGRAM_EXECUTABLE
	}
	functions := p.executable.functions
	if room.First != nil && int(room.Count) < len(functions) {
		return cl.INVALID_VALUE
	}
	for i := range min(len(room.items()), len(functions)) {
		k, err := p.newKernel(functions[i])
		if err != nil {
			return err
		}
		room.items()[i] = k.handle
	}
	store(room.Total, uint32(len(functions)))
	return nil
}

func CloneKernel(source *Kernel) (*Kernel, error) {
	source.program.mu.Lock()
	defer source.program.mu.Unlock()
	k, err := source.program.newKernel(source.function)
	if err == nil {
		copy(k.arguments, source.lendArguments())
	}
	return k, err
}

func (k *Kernel) lendArguments() []argument {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.isLent = true
	return k.arguments
}

// SetKernelExecInfo has nothing to keep, since kernels reach all memory.
func SetKernelExecInfo(_ *Kernel, name uint32, size uint64, value uintptr) error {
	if name == cl.KERNEL_EXEC_INFO_SVM_PTRS && size%8 == 0 && (value != 0 || size == 0) ||
		name == cl.KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && size == 4 && value != 0 {
		return nil
	}
	return cl.INVALID_VALUE
}

func GetKernelInfo(k *Kernel, name uint32) (Info, error) {
	return answers{
		cl.KERNEL_FUNCTION_NAME:   k.Name,
		cl.KERNEL_NUM_ARGS:        len(k.Arguments),
		cl.KERNEL_REFERENCE_COUNT: k.references.Load(),
		cl.KERNEL_CONTEXT:         k.program.context,
		cl.KERNEL_PROGRAM:         k.program,
		cl.KERNEL_ATTRIBUTES:      k.attributes(),
	}.to(name)
}

func (k *Kernel) attributes() string {
	if k.program.source == nil {
		return ""
	}
	return strings.Join(k.note.Attributes, " ")
}

// checkDevice takes no handle for the only device.
func checkDevice(h Handle) (err error) {
	if h != 0 {
		_, err = find[*Device](h)
	}
	return err
}

func GetKernelWorkGroupInfo(k *Kernel, device Handle, name uint32) (Info, error) {
	if err := checkDevice(device); err != nil {
		return nil, err
	}
	return answers{
		cl.KERNEL_WORK_GROUP_SIZE:                    uint64(abi.MaxInvocations),
		cl.KERNEL_COMPILE_WORK_GROUP_SIZE:            k.requiredSize(),
		cl.KERNEL_LOCAL_MEM_SIZE:                     k.localBytes(k.lendArguments()),
		cl.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: k.subgroupSize,
		cl.KERNEL_PRIVATE_MEM_SIZE:                   uint64(0),
		cl.KERNEL_SPILL_MEM_SIZE_INTEL:               uint64(0),
	}.to(name)
}

func GetKernelSubGroupInfo(k *Kernel, device Handle, name uint32, inputBytes uint64, input *uint64, room Sized) (Info, error) {
	if err := checkDevice(device); err != nil {
		return nil, err
	}
	var given []uint64
	if inputBytes%8 == 0 && inputBytes <= 24 {
		given = arrayAt(input, uint32(inputBytes/8))
	}
	a := answers{
		cl.KERNEL_MAX_NUM_SUB_GROUPS:           abi.MaxInvocations / k.subgroupSize,
		cl.KERNEL_COMPILE_NUM_SUB_GROUPS:       uint64(0),
		cl.KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: k.requiredSubgroupSize(),
	}
	if len(given) > 0 {
		a[cl.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE] = k.subgroupSize
		a[cl.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE] = k.subgroupsIn(tripleOf(given, 1))
	}
	if len(given) == 1 {
		a[cl.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT] = k.sizeFor(given[0], min(max(uint64(room)/8, 1), 3))
	}
	return a.to(name)
}

func (f *function) subgroupsIn(local Triple) uint64 { return divideUp(volume(local), f.subgroupSize) }

// sizeFor returns a workgroup size with so many subgroups, or zeros.
func (f *function) sizeFor(subgroups, dimensions uint64) []uint64 {
	size := cmp.Or(f.requiredSize(), Triple{subgroups * f.subgroupSize, 1, 1})
	if subgroups == 0 || subgroups > abi.MaxInvocations/f.subgroupSize || f.subgroupsIn(size) != subgroups {
		size = Triple{}
	}
	return size[:dimensions]
}
