package abi

// Variant says how a kernel that the engine launches differs from one of the C ABI. The zero value is that one.
type Variant struct {
	// Managed has the kernel take a ManagedDispatch, and an arena with UnwindBytes before it. It can be stopped, and a trap only stops it.
	Managed bool
	// Regions has a managed kernel run a Region. An OpenCL kernel then takes any workgroup size, whatever it requires.
	Regions bool
	// Views has it take each image as an ImageView.
	Views bool
	// OnlyVets stops after the passes that refuse nearly all that is refused. It leaves no code.
	OnlyVets bool
	// Known is what the kernel takes for granted of the memory behind its slots.
	Known []Known
	// Stage, if it has a Kind, asks for that stage in place of a compute entry point.
	Stage Stage
}

// UnwindBytes has room for any C library's jmp_buf.
const UnwindBytes = 512

// The reasons to stop, as bits.
const (
	Cancelled = 1 << iota
	Trapped
)

// Known is bytes that are the same in every launch of a kernel.
type Known struct {
	// Word picks the pointer: 2n is the Address of slot n, and 2n+1 the sampler in its Size.
	Word   int
	Offset int64
	Bytes  []byte
}

// ManagedDispatch is what the engine gives a kernel. With a Region, its Groups are those of the whole grid, and its Local that of the part.
type ManagedDispatch struct {
	Dispatch
	// Stop is the address of a word. Once that is not zero, no workgroup starts and no wait goes on.
	Stop    uintptr
	Region  Region
	Shadows Shadows
}

// Shadows is for the checks of buffers. Workgroups have serial numbers, which rise through all the process's dispatches.
type Shadows struct {
	// Base is 0, or has ShadowBytes: a half for writes and a half for reads. A word's place in each is its address modulo ShadowSpan.
	Base uintptr
	// First is the number of the dispatch's first workgroup, and Unordered that of the first that no barrier has followed.
	Unordered, First uint32
}

// The sizes of Shadows. A buffer may reach past the span.
const (
	ShadowSpan  = 1 << 44
	ShadowBytes = 2 * (ShadowSpan + 1<<32)
	MaxSerial   = 1 << 27
)

// Region is a box of workgroups that have one size.
type Region struct {
	// Base is the id of the first, and Count how many there are.
	Base, Count [3]uint32
	// Enqueued is the size of the grid's full workgroups, and Invocations the size of the grid.
	Enqueued    [3]uint32
	Invocations [3]uint64
}
