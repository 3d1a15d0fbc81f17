package toolchain

import (
	"context"
	"os"
	"path/filepath"
)

// SharedLibrary links one object. For this machine the C compiler does it, and
// knows where libm is. For another, lld leaves libc's symbols to the loader.
func SharedLibrary(ctx context.Context, object []byte, foreign bool) ([]byte, error) {
	tool, args := &Linker, []string{"-shared", "-o", "out.so", "in.o", "-lm"}
	if foreign {
		tool, args = &LLD, args[:len(args)-1]
	}
	path, err := tool.Find()
	if err != nil {
		return nil, err
	}
	return inScratch("out.so", func(dir string) error {
		if err := os.WriteFile(filepath.Join(dir, "in.o"), object, 0o600); err != nil {
			return err
		}
		return run(ctx, dir, path, args...)
	})
}
