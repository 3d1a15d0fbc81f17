package bundle

import (
	"crypto/sha256"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
)

// loaded has each library by its hash. Its file stays open, since the loader knows a library by its path.
var (
	loading sync.Mutex
	loaded  = map[[sha256.Size]byte]library{}
)

type library struct {
	cfunc.Library
	file *os.File
}

// Load maps a build's code for the life of the process, and writes to no disk.
func (b *Build) Load() (cfunc.Library, error) {
	loading.Lock()
	defer loading.Unlock()
	sum := sha256.Sum256(b.Library)
	if known, ok := loaded[sum]; ok {
		return known.Library, nil
	}
	descriptor, err := unix.MemfdCreate("spirv2ll-kernels", unix.MFD_CLOEXEC)
	if err != nil {
		return cfunc.Library{}, fmt.Errorf("cannot load the bundle: %w", err)
	}
	l := library{file: os.NewFile(uintptr(descriptor), "kernels")}
	_, err = l.file.Write(b.Library)
	if err == nil {
		l.Library, err = cfunc.Open(fmt.Sprintf("/proc/self/fd/%d", descriptor))
	}
	if err != nil {
		l.file.Close()
		return cfunc.Library{}, fmt.Errorf("cannot load the bundle: %w", err)
	}
	loaded[sum] = l
	return l.Library, nil
}
