package llvm_test

import (
	"bytes"
	"strings"
	"testing"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm/llvmtest"
)

const hypotIR = `
declare float @hypotf(float, float)
define i64 @f(ptr %p) {
  %x = load float, ptr %p
  %h = call float @hypotf(float %x, float 4.0)
  store float %h, ptr %p
  ret i64 7
}`

const wideIR = `
define void @f(ptr %p) {
  %x = load <16 x float>, ptr %p
  %y = fmul <16 x float> %x, %x
  store <16 x float> %y, ptr %p
  ret void
}`

func TestOnOldestLLVM(t *testing.T) { llvmtest.RerunOnOldest(t, ".") }

func TestCodeRunsAndCallsLibm(t *testing.T) {
	f := llvmtest.CompileFor(t, llvm.Target{OptLevel: 2}, []byte(hypotIR), "default<O2>").Func("f")
	x := float32(3)
	if got := f.Call(uintptr(unsafe.Pointer(&x))); got != 7 || x != 5 {
		t.Errorf("got %d and %v, want 7 and 5", got, x)
	}
}

func assembly(l *llvm.Library, ir string, target llvm.Target) ([]byte, error) {
	machine, err := l.NewMachine(target)
	if err != nil {
		return nil, err
	}
	defer machine.Close()
	m, err := l.Parse([]byte(ir))
	if err != nil {
		return nil, err
	}
	defer m.Close()
	if err := m.RunPasses("default<O2>", machine); err != nil {
		return nil, err
	}
	return m.Assembly(machine)
}

func TestCrossTargets(t *testing.T) {
	l := llvmtest.Library(t)
	for _, c := range []struct{ triple, cpu, want string }{
		{"x86_64-linux-gnu", "skylake-avx512", "zmm"},
		{"x86_64-linux-gnu", "x86-64-v4", "zmm"},
		{"x86_64-linux-gnu", "x86-64-v3", "ymm"},
		{"aarch64-linux-gnu", "neoverse-n1", ".4s"},
		{"nvptx64-nvidia-cuda", "sm_80", ".target sm_80"},
		{"amdgcn-amd-amdhsa", "gfx90a", "mul_f32"},
	} {
		text, err := assembly(l, wideIR, llvm.Target{Triple: c.triple, CPU: c.cpu, OptLevel: 2})
		if err != nil || !bytes.Contains(text, []byte(c.want)) {
			t.Errorf("%s: error %v; want %q in\n%s", c.cpu, err, c.want, text)
		}
	}
}

func TestFailuresAreErrors(t *testing.T) {
	const x86 = "x86_64-linux-gnu"
	l := llvmtest.Library(t)
	for _, c := range []struct {
		ir, passes string
		target     llvm.Target
		want       string
	}{
		{wideIR, "", llvm.Target{Triple: x86, CPU: "haswel"}, `did you mean "haswell"`},
		{wideIR, "", llvm.Target{Triple: x86, CPU: "sm_80"}, "unknown x86_64 CPU"},
		{wideIR, "", llvm.Target{Triple: "vax-dec-vms"}, "not supported"},
		{wideIR, "", llvm.Target{Triple: "nvptx64-nvidia-cuda"}, "ptxas"},
		{wideIR, "no-such-pass", llvm.Target{}, "no-such-pass"},
		{"define", "", llvm.Target{}, "cannot parse"},
		{"define i8 @f() {\n%a = add i8 %a, 1\nret i8 %a\n}", "", llvm.Target{}, "cannot verify"},
		{"define void @f() {\ncall void asm \"bogus\", \"\"()\nret void\n}", "", llvm.Target{}, "cannot generate code"},
	} {
		if _, err := l.Compile(t.Context(), llvm.Job{IR: []byte(c.ir), Passes: c.passes, Target: &c.target}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got error %v, want %q", err, c.want)
		}
	}
}

func TestAFatalErrorIsReturned(t *testing.T) {
	const foreign = `declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
		define i32 @f() { %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
		ret i32 %x }`
	l := llvmtest.Library(t)
	for range 3 {
		if _, err := l.Compile(t.Context(), llvm.Job{IR: []byte(foreign), Target: &llvm.Target{OptLevel: 2}}); err == nil || !strings.Contains(err.Error(), "Cannot select") {
			t.Errorf("got %v", err)
		}
		llvmtest.Compile(t, []byte(hypotIR), "").Func("f")
	}
}
