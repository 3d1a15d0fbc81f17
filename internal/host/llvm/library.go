// Package llvm drives the installed libLLVM through its C API: it parses,
// optimises and compiles IR, and loads the result into this process.
package llvm

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strconv"
	"sync"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
)

// The major versions of LLVM that are supported.
const (
	MinVersion = 15
	MaxVersion = 22
)

// EnvLibrary is the environment variable that picks a libLLVM.
const EnvLibrary = "SPIRV2LL_LLVM"

// ErrNotFound reports that no usable libLLVM is installed.
var ErrNotFound = errors.New("no usable libLLVM")

// Library is a loaded libLLVM. It is safe for concurrent use.
type Library struct {
	Path    string
	Version int // the major version

	lib cfunc.Library
	c   api

	mu          sync.Mutex
	initialised map[string]bool // by back end

	jit jit
}

// api has a field for each C function in use, named without its LLVM prefix.
type api struct {
	ContextCreate, ContextDispose, ContextSetDiagnosticHandler,
	GetDiagInfoDescription, GetDiagInfoSeverity, DisposeMessage, GetErrorMessage, DisposeErrorMessage,
	CreateMemoryBufferWithMemoryRangeCopy, GetBufferStart, GetBufferSize, DisposeMemoryBuffer,
	ParseIRInContext, VerifyModule, DisposeModule, PrintModuleToString, WriteBitcodeToMemoryBuffer,
	GetTarget, SetTarget, SetModuleDataLayout, CreateTargetDataLayout, DisposeTargetData,
	GetDefaultTargetTriple, NormalizeTargetTriple, GetHostCPUName, GetHostCPUFeatures, GetTargetFromTriple,
	CreateTargetMachine, DisposeTargetMachine, TargetMachineEmitToMemoryBuffer,
	CreatePassBuilderOptions, DisposePassBuilderOptions, RunPasses,
	InstallFatalErrorHandler, OrcCreateLLJIT, OrcLLJITGetExecutionSession, OrcLLJITGetGlobalPrefix, OrcLLJITMangleAndIntern,
	OrcLLJITAddObjectFile, OrcExecutionSessionCreateBareJITDylib, OrcExecutionSessionLookup, OrcJITDylibAddGenerator, OrcJITDylibClear,
	OrcCreateDynamicLibrarySearchGeneratorForPath cfunc.Func
}

// Load returns the library that SPIRV2LL_LLVM names, by path or by major
// version, or else the newest one that is installed. The choice is made once.
func Load() (*Library, error) { return load() }

var load = sync.OnceValues(func() (l *Library, err error) {
	choice := os.Getenv(EnvLibrary)
	if choice == "" {
		return openNewest()
	}
	if version, notNumber := strconv.Atoi(choice); notNumber == nil {
		l, err = openVersion(version)
	} else {
		l, err = open(choice)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", EnvLibrary, err)
	}
	return l, nil
})

// LoadVersion is Load for a caller that wants one major version, unless SPIRV2LL_LLVM chooses.
func LoadVersion(version int) (*Library, error) {
	if os.Getenv(EnvLibrary) != "" {
		return Load()
	}
	return openVersion(version)
}

// LoadExactly returns the installed library of one major version, whatever SPIRV2LL_LLVM says.
func LoadExactly(version int) (*Library, error) {
	if !ExitGate.Enter() {
		return nil, errExiting
	}
	defer ExitGate.Leave()
	return openVersion(version)
}

func openNewest() (*Library, error) {
	for version := MaxVersion; version >= MinVersion; version-- {
		if l, err := openVersion(version); err == nil {
			return l, nil
		}
	}
	// An unversioned name is how macOS, Windows and rolling distributions ship it.
	for _, name := range []string{
		"libLLVM.so", "/opt/homebrew/opt/llvm/lib/libLLVM.dylib", "/usr/local/opt/llvm/lib/libLLVM.dylib", "LLVM-C.dll",
	} {
		if l, err := open(name); err == nil {
			return l, nil
		}
	}
	return nil, fmt.Errorf("%w: install one of versions %d to %d (Debian and Ubuntu: apt install libllvm19; "+
		"Fedora: dnf install llvm-libs; macOS: brew install llvm), or set %s to its path",
		ErrNotFound, MinVersion, MaxVersion, EnvLibrary)
}

// byVersion has a function for each version that has been asked for, since a library is set up only once.
var byVersion sync.Map

// openVersion loads the installed library of one major version.
func openVersion(version int) (*Library, error) {
	once, _ := byVersion.LoadOrStore(version, sync.OnceValues(func() (*Library, error) { return findVersion(version) }))
	return once.(func() (*Library, error))()
}

func findVersion(version int) (*Library, error) {
	names := []string{"libLLVM.so.%d.1", "libLLVM-%d.so.1", "libLLVM-%d.so", "/usr/lib/llvm-%d/lib/libLLVM.so"}
	if runtime.GOOS == "darwin" {
		names = []string{"/opt/homebrew/opt/llvm@%d/lib/libLLVM.dylib", "/usr/local/opt/llvm@%d/lib/libLLVM.dylib"}
	}
	for _, name := range names {
		name = fmt.Sprintf(name, version)
		if l, err := open(name); err == nil {
			return l, nil
		}
		if prefix := os.Getenv("CONDA_PREFIX"); prefix != "" && !filepath.IsAbs(name) {
			if l, err := open(filepath.Join(prefix, "lib", name)); err == nil {
				return l, nil
			}
		}
	}
	return nil, fmt.Errorf("%w of version %d", ErrNotFound, version)
}

// open loads a libLLVM by path, or by name from the system's search path.
func open(path string) (*Library, error) {
	lib, err := cfunc.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotFound, err)
	}
	l := &Library{Path: path, Version: majorVersion(lib), lib: lib, initialised: map[string]bool{}}
	if l.Version < MinVersion {
		return nil, fmt.Errorf("%w: %s is not LLVM %d or later", ErrNotFound, path, MinVersion)
	}
	for field, value := range reflect.ValueOf(&l.c).Elem().Fields() {
		f := lib.Lookup("LLVM" + field.Name)
		if f == 0 {
			return nil, fmt.Errorf("%w: %s lacks LLVM%s", ErrNotFound, path, field.Name)
		}
		value.SetUint(uint64(f))
	}
	l.c.InstallFatalErrorHandler.Call(fatalErrorHandler())
	if file, _ := l.c.ContextCreate.Image(); file != "" {
		l.Path = file
	}
	return l, nil
}

func majorVersion(lib cfunc.Library) int {
	if get := lib.Lookup("LLVMGetVersion"); get != 0 {
		var major uint32
		get.Call(uintptr(unsafe.Pointer(&major)), 0, 0)
		return int(major)
	}
	// LLVMGetVersion came with 16, and this function with 15.
	if lib.Lookup("LLVMContextSetOpaquePointers") != 0 {
		return 15
	}
	return 0
}

// message copies and frees a string that LLVM allocated.
func (l *Library) message(address uintptr) string {
	if address == 0 {
		return ""
	}
	defer l.c.DisposeMessage.Call(address)
	return cfunc.String(address)
}

// check consumes an LLVMErrorRef.
func (l *Library) check(action string, ref uintptr) error {
	if ref == 0 {
		return nil
	}
	text := l.c.GetErrorMessage.Call(ref)
	defer l.c.DisposeErrorMessage.Call(text)
	return l.failure(action, cfunc.String(text))
}

func (l *Library) failure(action, cause string) error {
	return fmt.Errorf("LLVM %d cannot %s: %s", l.Version, action, cause)
}

// newBuffer copies data into an LLVMMemoryBufferRef.
func (l *Library) newBuffer(data []byte) uintptr {
	return l.c.CreateMemoryBufferWithMemoryRangeCopy.Call(
		uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)), uintptr(unsafe.Pointer(cfunc.CString("module"))))
}

// takeBuffer copies and frees an LLVMMemoryBufferRef.
func (l *Library) takeBuffer(buffer uintptr) []byte {
	defer l.c.DisposeMemoryBuffer.Call(buffer)
	return append([]byte(nil), cfunc.Bytes(l.c.GetBufferStart.Call(buffer), l.c.GetBufferSize.Call(buffer))...)
}

// failed reads an LLVMBool, of which only the low 32 bits are defined.
func failed(result uintptr) bool { return uint32(result) != 0 }
