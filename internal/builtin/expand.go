package builtin

import "github.com/spirv2ll/spirv2ll/llvmgen"

// Expand builds the shared body of the builtin that v uses, at b, and returns
// the result: nil if v has none, and v itself if the builtin has no shared body.
// An error names a use that is malformed or not supported.
func Expand(b *llvmgen.Builder, v *llvmgen.Value) (*llvmgen.Value, error) {
	return v, nil
}

// IsPlain reports whether the shared body is a few ordinary instructions that
// suit every target, so that nothing is gained by keeping the builtin a call.
func (c *Call) IsPlain() bool { return false }
