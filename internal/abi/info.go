package abi

import (
	"fmt"
	"hash/fnv"
	"slices"
)

// Info is what an object says of a kernel, in a constant beside its function.
// A header reads from it all that depends on the processor or the lane width.
type Info struct {
	Version, Lanes uint32
	Local          [3]uint32
	Flags          uint32
	// Interface is Kernel.Fingerprint, by which a header knows its object.
	Interface                     uint64
	WorkgroupBytes, SubgroupBytes uint64
}

// The bits of Info.Flags.
const (
	FlagShader         = 1 << iota // ids have 32 bits
	FlagNoGlobalOffset             // the code ignores Dispatch.Offset
)

// Fingerprint hashes what a caller takes for granted when it fills the slots.
func (k *Kernel) Fingerprint() uint64 {
	h := fnv.New64a()
	for _, p := range k.Params {
		fmt.Fprintln(h, p.Kind, p.Arg, p.Set, p.Binding, p.IsArray, p.Count, p.Bytes, p.Default, p.Scalar, p.Components, p.ReadOnly)
	}
	fmt.Fprintln(h, k.InstanceBytes)
	if s := k.Stage; s != nil {
		fmt.Fprintln(h, s.Kind, s.Varyings, len(s.Inputs))
		for _, p := range slices.Concat(s.Inputs, s.Outputs) {
			fmt.Fprintln(h, p.Location, p.Component, p.Index, p.Scalar, p.Count, p.IsFlat)
		}
	}
	return h.Sum64()
}
