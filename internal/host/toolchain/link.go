package toolchain

import (
	"context"
)

// SharedLibrary links one object. For this machine the C compiler does it, and
// knows where libm is. For another, lld leaves libc's symbols to the loader.
func SharedLibrary(ctx context.Context, object []byte, foreign bool) ([]byte, error) {
	if foreign {
		return LLD.convert(ctx, object, "in.o", "out.so", "-shared")
	}
	return Linker.convert(ctx, object, "in.o", "out.so", "-shared", "-lm")
}
