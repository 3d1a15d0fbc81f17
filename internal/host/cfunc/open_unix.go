//go:build unix

package cfunc

import (
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Open loads a library by path, or by name from the system's search path.
func Open(path string) (Library, error) {
	runtime.LockOSThread() // the cause of a failure is kept for each thread
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	return Library{handle}, err
}

// Lookup returns the named function, or 0 if the library has none.
func (l Library) Lookup(name string) Func {
	address, _ := purego.Dlsym(l.handle, name)
	return Func(address)
}

// RuntimeName names the library through which both libc and libm are found.
func RuntimeName() string {
	if runtime.GOOS == "darwin" {
		return "/usr/lib/libSystem.B.dylib"
	}
	return "libm.so.6"
}

// Image returns the path of the library that holds f, and its first page as it
// is loaded, where linkers put the build id. They are empty if that is unknown.
func (f Func) Image() (path string, head []byte) {
	dladdr := Library{purego.RTLD_DEFAULT}.Lookup("dladdr")
	var info struct{ file, base, _, _ uintptr }
	if dladdr == 0 || uint32(dladdr.Call(uintptr(f), uintptr(unsafe.Pointer(&info)))) == 0 {
		return "", nil
	}
	return String(info.file), Bytes(info.base, 4096)
}
