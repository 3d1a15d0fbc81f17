package compute

import (
	"context"
	"runtime"

	"github.com/spirv2ll/spirv2ll/internal/engine"
)

// Launch says how many workgroups to run.
type Launch struct {
	// Groups counts workgroups in one, two or three dimensions.
	Groups []uint32
	// Offset is added to the global id. It needs [Entry.GlobalOffset].
	Offset [3]uint64
	// Threads is the most that take part, up to 1,024. Zero is [runtime.GOMAXPROCS],
	// or one for a kernel that was compiled to report.
	Threads int
	// Quiet drops what this dispatch prints.
	Quiet bool
}

// Dispatch runs the workgroups and returns when they are done. If ctx ends
// first, it returns ctx's error once the workgroups in progress are done. What a
// kernel that was compiled to report finds is a [*CheckError].
func (c *Call) Dispatch(ctx context.Context, l Launch) error {
	launch := engine.Launch{Dimensions: len(l.Groups), Groups: [3]uint32{1, 1, 1}, Offset: l.Offset, Threads: l.Threads, Quiet: l.Quiet}
	copy(launch.Groups[:], l.Groups)
	defer runtime.KeepAlive(c)
	return c.engine.Dispatch(ctx, &launch)
}
