package opencl

import "github.com/spirv2ll/spirv2ll/internal/opencl/cl"

// Any function that is not written at all returns CL_INVALID_OPERATION, as OpenCL 3.0 asks of one that is optional.

// GetPipeInfo cannot have been given a pipe.
func GetPipeInfo(*Memory, uint32) (Info, error) { return nil, cl.INVALID_MEM_OBJECT }
