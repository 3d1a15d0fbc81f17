//go:build !linux

package bundle

import (
	"errors"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
)

// Load fails, since the code is for Linux.
func (*Build) Load() (cfunc.Library, error) { return cfunc.Library{}, errors.ErrUnsupported }
