package llvm

import (
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
)

// Module is parsed IR in a context of its own. It serves one goroutine at a time.
type Module struct {
	l            *Library
	context, ref uintptr
	errors       []string // from the diagnostic handler
}

// modules finds a *Module by its context, for the diagnostic handler.
var modules sync.Map

// diagnosticHandler collects errors. Without one, LLVM prints them and exits.
var diagnosticHandler = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(info, context uintptr) uintptr {
		const severityError = 0
		value, _ := modules.Load(context)
		if m, ok := value.(*Module); ok && uint32(m.l.c.GetDiagInfoSeverity.Call(info)) == severityError {
			m.errors = append(m.errors, m.l.message(m.l.c.GetDiagInfoDescription.Call(info)))
		}
		return 0
	})
})

// Parse reads IR, as text or bitcode, and verifies it.
func (l *Library) Parse(ir []byte) (*Module, error) {
	defer supervise.During(supervise.LLVM)()
	m := &Module{l: l, context: l.c.ContextCreate.Call()}
	modules.Store(m.context, m)
	l.c.ContextSetDiagnosticHandler.Call(m.context, diagnosticHandler(), m.context)
	var ref, message uintptr
	if failed(l.c.ParseIRInContext.Call(m.context, l.newBuffer(ir),
		uintptr(unsafe.Pointer(&ref)), uintptr(unsafe.Pointer(&message)))) {
		m.Close()
		return nil, l.failure("parse the IR", strings.TrimSpace(l.message(message)))
	}
	m.ref = ref
	const returnStatus = 2
	broken := failed(l.c.VerifyModule.Call(ref, returnStatus, uintptr(unsafe.Pointer(&message))))
	if cause := l.message(message); broken {
		m.Close()
		return nil, l.failure("verify the IR", strings.TrimSpace(cause))
	}
	return m, nil
}

// Close frees the module.
func (m *Module) Close() {
	modules.Delete(m.context)
	if m.ref != 0 {
		m.l.c.DisposeModule.Call(m.ref)
	}
	m.l.c.ContextDispose.Call(m.context)
}

// Triple returns the module's target triple, or "".
func (m *Module) Triple() string { return cfunc.String(m.l.c.GetTarget.Call(m.ref)) }

// retarget gives the module the machine's triple and data layout.
func (m *Module) retarget(machine *Machine) {
	c := &m.l.c
	c.SetTarget.Call(m.ref, uintptr(unsafe.Pointer(cfunc.CString(machine.Triple))))
	layout := c.CreateTargetDataLayout.Call(machine.ref)
	c.SetModuleDataLayout.Call(m.ref, layout)
	c.DisposeTargetData.Call(layout)
}

// RunPasses runs a pipeline as `opt -passes` spells it. machine may be nil.
func (m *Module) RunPasses(passes string, machine *Machine) error {
	defer supervise.During(supervise.LLVM)()
	var machineRef uintptr
	if machine != nil {
		m.retarget(machine)
		machineRef = machine.ref
	}
	if passes == "" {
		return nil
	}
	c := &m.l.c
	options := c.CreatePassBuilderOptions.Call()
	defer c.DisposePassBuilderOptions.Call(options)
	const action = "optimise the IR"
	result := c.RunPasses.Call(m.ref, uintptr(unsafe.Pointer(cfunc.CString(passes))), machineRef, options)
	if err := m.l.check(action, result); err != nil {
		return err
	}
	return m.diagnosed(action)
}

func (m *Module) diagnosed(action string) error {
	if len(m.errors) == 0 {
		return nil
	}
	return m.l.failure(action, strings.TrimSpace(m.errors[0]))
}

// Text prints the module as LLVM assembly.
func (m *Module) Text() string { return m.l.message(m.l.c.PrintModuleToString.Call(m.ref)) }

// Bitcode returns the module as bitcode.
func (m *Module) Bitcode() []byte {
	return m.l.takeBuffer(m.l.c.WriteBitcodeToMemoryBuffer.Call(m.ref))
}

// Assembly compiles the module to assembly text. Compiling changes the module.
func (m *Module) Assembly(machine *Machine) ([]byte, error) { return m.emit(machine, 0) }

// Object compiles the module to an object file. Compiling changes the module.
func (m *Module) Object(machine *Machine) ([]byte, error) {
	if strings.HasPrefix(machine.Triple, "nvptx") {
		return nil, m.l.failure("write an object for "+machine.Triple, "PTX is text; emit assembly and give it to ptxas")
	}
	return m.emit(machine, 1)
}

func (m *Module) emit(machine *Machine, fileType uintptr) ([]byte, error) {
	defer supervise.During(supervise.LLVM)()
	const action = "generate code"
	m.retarget(machine)
	var message, buffer uintptr
	bad := failed(m.l.c.TargetMachineEmitToMemoryBuffer.Call(machine.ref, m.ref, fileType,
		uintptr(unsafe.Pointer(&message)), uintptr(unsafe.Pointer(&buffer))))
	code := m.l.takeBuffer(buffer)
	if bad {
		return nil, m.l.failure(action, m.l.message(message))
	}
	if err := m.diagnosed(action); err != nil {
		return nil, err
	}
	return code, nil
}
