package cfunc

import "syscall"

// Open loads a library by path, or by name from the system's search path.
func Open(path string) (Library, error) {
	handle, err := syscall.LoadLibrary(path)
	return Library{uintptr(handle)}, err
}

// Lookup returns the named function, or 0 if the library has none.
func (l Library) Lookup(name string) Func {
	address, _ := syscall.GetProcAddress(syscall.Handle(l.handle), name)
	return Func(address)
}

// RuntimeName names the library through which both libc and libm are found.
func RuntimeName() string { return "ucrtbase.dll" }

// Image is empty here.
func (Func) Image() (path string, head []byte) { return "", nil }
