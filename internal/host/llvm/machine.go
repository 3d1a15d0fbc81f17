package llvm

import (
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
)

// Target says what to generate code for. The zero value is this machine,
// unoptimised.
type Target struct {
	Triple string // empty for this machine's
	// CPU is empty for this machine's processor, or for the architecture's
	// baseline when Triple is another architecture.
	CPU      string
	Features string // such as "+ptx80,-avx512f", on top of the CPU's
	OptLevel int    // of the code generator, 0 to 3
}

// Machine is a code generator. It serves one goroutine at a time.
type Machine struct {
	Target // with the defaults filled in

	l   *Library
	ref uintptr
}

// HostCPU returns LLVM's name for this machine's processor, and its features.
func (l *Library) HostCPU() (name, features string) {
	return l.message(l.c.GetHostCPUName.Call()), l.message(l.c.GetHostCPUFeatures.Call())
}

// HostTriple returns this machine's target triple.
func (l *Library) HostTriple() string { return l.message(l.c.GetDefaultTargetTriple.Call()) }

// NewMachine returns a generator of position-independent code for t.
func (l *Library) NewMachine(t Target) (*Machine, error) {
	if t.Triple == "" {
		t.Triple = l.HostTriple()
	}
	t.Triple = l.message(l.c.NormalizeTargetTriple.Call(uintptr(unsafe.Pointer(cfunc.CString(t.Triple)))))
	b, err := backendOf(t.Triple)
	if err != nil {
		return nil, err
	}
	if err := l.initialise(b); err != nil {
		return nil, err
	}
	var features string
	switch {
	case (t.CPU == "" || t.CPU == "native") && b.goarch == runtime.GOARCH:
		t.CPU, features = l.HostCPU()
	case t.CPU == "":
		t.CPU = b.cpus.Baseline
	default:
		if err := l.checkCPU(b, t.CPU); err != nil {
			return nil, err
		}
	}
	t.Features = strings.Join(strings.Fields(features+" "+b.features+" "+t.Features), ",")

	var target, message uintptr
	triple := cfunc.CString(t.Triple)
	if failed(l.c.GetTargetFromTriple.Call(
		uintptr(unsafe.Pointer(triple)), uintptr(unsafe.Pointer(&target)), uintptr(unsafe.Pointer(&message)))) {
		return nil, l.failure("target "+t.Triple, l.message(message))
	}
	const relocPIC, codeModelDefault = 2, 0
	ref := l.c.CreateTargetMachine.Call(target, uintptr(unsafe.Pointer(triple)),
		uintptr(unsafe.Pointer(cfunc.CString(t.CPU))), uintptr(unsafe.Pointer(cfunc.CString(t.Features))),
		uintptr(min(max(t.OptLevel, 0), 3)), relocPIC, codeModelDefault)
	if ref == 0 {
		return nil, l.failure("target "+t.Triple, "it has no code generator for it")
	}
	return &Machine{Target: t, l: l, ref: ref}, nil
}

// Close frees the machine.
func (m *Machine) Close() { m.l.c.DisposeTargetMachine.Call(m.ref) }

// initialise registers one back end with LLVM, the first time that it is needed.
func (l *Library) initialise(b *backend) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.initialised[b.name] {
		return nil
	}
	for _, part := range []string{"TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"} {
		if f := l.lib.Lookup("LLVMInitialize" + b.name + part); f != 0 {
			f.Call()
		} else if part != "AsmParser" { // NVPTX has none, and only inline assembly needs one
			return fmt.Errorf("%s was built without the %s back end", l.Path, b.name)
		}
	}
	l.initialised[b.name] = true
	return nil
}
