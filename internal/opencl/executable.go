package opencl

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/backend/cpu"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/observe"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
	"github.com/spirv2ll/spirv2ll/internal/openclc"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// executable is a linked module. Programs have many kernels and use a few, so each gets its code when it is first enqueued.
type executable struct {
	object                         // with no handle
	program                        *observe.Program
	functions                      []*function
	variableBytes                  uint64
	hasInitializers, hasFinalizers bool
}

func (*executable) invalid() cl.Status { return cl.INVALID_PROGRAM_EXECUTABLE }
func (e *executable) destroy()         { _ = statusOf(e.program.Close()) } // which reports it

func (e *executable) release() {
	if e != nil {
		drop(e)
	}
}

// function is a kernel of an executable, without arguments.
type function struct {
	spirv.EntryPoint
	executable *executable
	// note is empty for a module that we did not make from source.
	note         openclc.Note
	subgroupSize uint64
	// seesWorkgroup reports whether the size of its workgroups can change what it does.
	seesWorkgroup func() bool

	mu       sync.Mutex
	versions map[engine.Entry]*engine.Versions
}

func newExecutable(m *spirv.Module, isUniform bool) (*executable, error) {
	properties, err := m.Reflect(spirv.ReflectOptions{})
	if err != nil {
		return nil, err
	}
	if properties.MemoryModel != spirv.MemoryModelOpenCL.String() || properties.AddressingModel != spirv.AddressingModelPhysical64.String() {
		return nil, fmt.Errorf("the device takes modules for Physical64 OpenCL, not %s %s", properties.AddressingModel, properties.MemoryModel)
	}
	if _, err := llvm.Load(); err != nil {
		return nil, err
	}
	e := new(executable)
	if err := e.survey(m); err != nil {
		return nil, err
	}
	e.program = observe.NewProgram(m.Encode(), engine.Config{Output: os.Stdout, Module: m})
	notes := openclc.ReadNotes(m)
	for _, entry := range properties.EntryPoints {
		if entry.IsDispatchable() {
			f := &function{EntryPoint: entry, executable: e, note: notes[entry.Name], versions: map[engine.Entry]*engine.Versions{}}
			f.note.IsUniform = f.note.IsUniform || isUniform
			f.subgroupSize = cmp.Or(f.requiredSubgroupSize(), cpu.DefaultSubgroupSize)
			f.seesWorkgroup = sync.OnceValue(func() bool { return seesWorkgroup(m, entry.Name) })
			e.functions = append(e.functions, f)
		}
	}
	return hold(e), nil
}

// survey lowers the module, which is quick and finds nearly all that we refuse.
func (e *executable) survey(m *spirv.Module) error {
	lowered, err := pipeline.Lower(m, &options.Options{Target: options.CPU})
	if err != nil {
		return err
	}
	e.hasInitializers, e.hasFinalizers = len(lowered.Initializers) > 0, len(lowered.Finalizers) > 0
	for _, v := range lowered.Variables {
		if v.Class == spirv.StorageClassCrossWorkgroup {
			e.variableBytes += uint64(lowered.Module.SizeOf(v.Global.Type))
		}
	}
	return nil
}

func (e *executable) names() (names []string) {
	for _, f := range e.functions {
		names = append(names, f.Name)
	}
	return names
}

// requiredSubgroupSize is 0 if any will do, which SYCL's compiler says by the greatest number.
func (f *function) requiredSubgroupSize() uint64 {
	i := slices.IndexFunc(f.Modes, func(m spirv.Mode) bool { return m.Name == spirv.ExecutionModeSubgroupSize.String() })
	if i < 0 {
		return 0
	}
	size, _ := strconv.ParseUint(f.Modes[i].Operands[0], 10, 32)
	return size % math.MaxUint32
}

func (f *function) requiredSize() Triple {
	return Triple{uint64(f.WorkgroupSize[0]), uint64(f.WorkgroupSize[1]), uint64(f.WorkgroupSize[2])}
}

func (f *function) versionsFor(entry engine.Entry) *engine.Versions {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.versions[entry] == nil {
		f.versions[entry] = f.executable.program.NewVersions(entry)
	}
	return f.versions[entry]
}

func seesWorkgroup(m *spirv.Module, name string) bool {
	global := []spirv.BuiltIn{
		spirv.BuiltInGlobalInvocationId, spirv.BuiltInGlobalSize, spirv.BuiltInGlobalOffset, spirv.BuiltInGlobalLinearId, spirv.BuiltInWorkDim,
	}
	one, err := m.Extract(name)
	return err != nil || slices.ContainsFunc(one.Instructions, func(in spirv.Instruction) bool {
		switch in.Op {
		case spirv.OpTypePointer, spirv.OpTypeUntypedPointerKHR:
			return spirv.StorageClass(in.Operands[0]) == spirv.StorageClassWorkgroup
		case spirv.OpDecorate:
			decoration, last := spirv.Decoration(in.Operands[1]), in.Operands[len(in.Operands)-1]
			if decoration == spirv.DecorationLinkageAttributes { // built-ins may be calls
				symbol, _ := spirv.DecodeString(in.Operands[2:])
				return strings.HasPrefix(symbol, "_Z") && spirv.LinkageType(last) == spirv.LinkageTypeImport
			}
			return decoration == spirv.DecorationBuiltIn && !slices.Contains(global, spirv.BuiltIn(last))
		}
		return slices.Contains([]string{"Barrier", "Group", "Non-Uniform"}, in.Op.Class())
	})
}
