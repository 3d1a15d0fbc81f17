package mutate

import (
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem/fenced"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// isLogical reports whether m is a shader all of whose pointers have bounds.
func isLogical(m *spirv.Module) bool {
	return !slices.ContainsFunc(m.Instructions, func(in spirv.Instruction) bool {
		switch in.Op {
		case spirv.OpMemoryModel:
			return spirv.AddressingModel(in.Operands[0]) != spirv.AddressingModelLogical || spirv.MemoryModel(in.Operands[1]) == spirv.MemoryModelOpenCL
		case spirv.OpTypePointer, spirv.OpTypeUntypedPointerKHR:
			return spirv.StorageClass(in.Operands[0]) == spirv.StorageClassPhysicalStorageBuffer
		}
		return false
	})
}

// Dispatch runs a shader with logical pointers on random data between pages that
// fault, and reports whether it could. It calls started just before, since the shader may never end.
func Dispatch(ctx context.Context, m *spirv.Module, random *rand.Rand, started func()) (ran bool, err error) {
	if !isLogical(m) {
		return false, nil
	}
	program := compute.NewProgram(m.Encode(), compute.Options{NoCache: true, Lanes: []int{0, 0, 1, 4}[random.IntN(4)]})
	defer program.Close()
	kernel, err := program.Compile(ctx, compute.Entry{})
	if _, isRefused := errors.AsType[*spirv.Error](err); isRefused || errors.Is(err, compute.ErrLaunch) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var held []*fenced.Buffer
	memory := func(bytes int) compute.Resource {
		var data []byte
		for len(data) < bytes {
			data = binary.LittleEndian.AppendUint32(data, random.Uint32()>>[]int{0, 16, 24, 28, 30, 32}[random.IntN(6)])
		}
		b, failure := fenced.Copy(data, fenced.Side(random.IntN(2)), 16)
		err = errors.Join(err, failure)
		if failure != nil {
			return compute.Resource{}
		}
		held = append(held, b)
		return compute.Buffer(b.Data)
	}
	defer func() {
		for _, b := range held {
			b.Free()
		}
	}()
	var bindings []compute.Binding
	for _, p := range kernel.Params() {
		if p.MinBytes > 1<<20 {
			return false, nil
		}
		r := memory(int(p.MinBytes) + 16*random.IntN(4))
		if p.Kind != compute.KindBuffer && p.Kind != compute.KindPushConstants {
			r = compute.Image{Format: "R32_UINT", Width: 2, Height: 2, Texels: memory(16)}.With(compute.Sampler{Mag: compute.Linear})
		}
		if p.Kind == compute.KindPushConstants {
			bindings = append(bindings, compute.Push(r))
		} else if !slices.ContainsFunc(bindings, func(b compute.Binding) bool { return b.Matches(p) }) {
			bindings = append(bindings, compute.At(p.Set, p.Binding, compute.Array(slices.Repeat([]compute.Resource{r}, 16)...)))
		}
	}
	call, unsuited := kernel.Bind(bindings...)
	if err != nil || unsuited != nil {
		return false, err
	}
	started()
	if err := call.Dispatch(ctx, compute.Launch{Groups: []uint32{2}, Threads: 1}); err != nil {
		return true, err
	}
	if slices.ContainsFunc(held, func(b *fenced.Buffer) bool { return !b.IsIntact() }) {
		return true, errors.New("a store went beside a buffer")
	}
	return true, nil
}
