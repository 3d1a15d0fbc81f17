package abi

// Variant says how a kernel that the engine launches differs from one of the C ABI. The zero value is that one.
type Variant struct {
	// Regions has the kernel take a RegionDispatch.
	Regions bool
	// Views has it take each image as an ImageView.
	Views bool
	// Known is what the kernel takes for granted of the memory behind its slots.
	Known []Known
}

// Known is bytes that are the same in every launch of a kernel.
type Known struct {
	// Word picks the pointer: 2n is the Address of slot n, and 2n+1 the sampler in its Size.
	Word   int
	Offset int64
	Bytes  []byte
}

// RegionDispatch is a Dispatch of part of a grid. Its Groups are those of the whole, and its Local is that of the part.
type RegionDispatch struct {
	Dispatch
	Region Region
}

// Region is a box of workgroups that have one size.
type Region struct {
	// Base is the id of the first, and Count how many there are.
	Base, Count [3]uint32
	// Enqueued is the size of the grid's full workgroups, and Invocations the size of the grid.
	Enqueued    [3]uint32
	Invocations [3]uint64
}
