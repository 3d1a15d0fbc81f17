package openclname

import (
	"slices"
	"strconv"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Pipes, device-side enqueue and generic pointers. Clang turns most of their functions into calls of plain symbols.

func (r rules) addPipes() {
	for op, symbol := range map[spirv.Op]string{
		spirv.OpReadPipe: "__read_pipe_2", spirv.OpWritePipe: "__write_pipe_2",
		spirv.OpReservedReadPipe: "__read_pipe_4", spirv.OpReservedWritePipe: "__write_pipe_4",
		spirv.OpReadPipeBlockingINTEL: "__read_pipe_2_bl", spirv.OpWritePipeBlockingINTEL: "__write_pipe_2_bl",
	} {
		r[op] = func(u *use) *ir.Value {
			packet := len(u.args) - 3 // before its size and alignment
			u.args[packet] = u.generic(u.args[packet])
			return u.callSymbol(symbol, u.result, u.args...)
		}
	}
	for name, ops := range map[string][2]spirv.Op{
		"reserve_read_pipe":  {spirv.OpReserveReadPipePackets, spirv.OpGroupReserveReadPipePackets},
		"reserve_write_pipe": {spirv.OpReserveWritePipePackets, spirv.OpGroupReserveWritePipePackets},
		"commit_read_pipe":   {spirv.OpCommitReadPipe, spirv.OpGroupCommitReadPipe},
		"commit_write_pipe":  {spirv.OpCommitWritePipe, spirv.OpGroupCommitWritePipe},
	} {
		r[ops[0]] = func(u *use) *ir.Value { return u.callSymbol("__"+name, u.result, u.args...) }
		r[ops[1]] = func(u *use) *ir.Value {
			if prefix := u.groupPrefix(); prefix != "" {
				return u.callSymbol("__"+prefix+name, u.result, u.args[1:]...)
			}
			return nil
		}
	}
	for op, symbol := range map[spirv.Op]string{
		spirv.OpGetNumPipePackets: "__get_pipe_num_packets", spirv.OpGetMaxPipePackets: "__get_pipe_max_packets",
	} {
		r[op] = func(u *use) *ir.Value {
			return u.callSymbol(symbol+accessSuffix(u.args[0].Type), u.result, u.args...)
		}
	}
	r[spirv.OpIsValidReserveId] = named("is_valid_reserve_id")

	r[spirv.OpGenericCastToPtrExplicit] = func(u *use) *ir.Value {
		symbol := map[spirv.StorageClass]string{
			spirv.StorageClassCrossWorkgroup: "__to_global", spirv.StorageClassWorkgroup: "__to_local", spirv.StorageClassFunction: "__to_private",
		}[spirv.StorageClass(u.args[1].value.Imm)]
		if symbol == "" {
			return nil
		}
		return u.callSymbol(symbol, u.result, u.args[0])
	}
	r[spirv.OpGenericPtrMemSemantics] = func(u *use) *ir.Value {
		const shift = 8 // from the flags of a fence to WorkgroupMemory and CrossWorkgroupMemory
		flags := u.call("get_fence", ir.I32, pointerTo(ir.Void, u.args[0].value).constant())
		return u.Binary(ir.OpShl, flags, u.word(shift))
	}
}

// KernelQueryPrefix starts the symbols of the queries about a block, which have C's calling convention.
const KernelQueryPrefix = "__get_kernel_"

func (r rules) addEnqueues() {
	r[spirv.OpRetainEvent], r[spirv.OpReleaseEvent] = named("retain_event"), named("release_event")
	r[spirv.OpCreateUserEvent], r[spirv.OpIsValidEvent] = named("create_user_event"), named("is_valid_event")
	r[spirv.OpSetUserEventStatus], r[spirv.OpGetDefaultQueue] = named("set_user_event_status"), named("get_default_queue")
	r[spirv.OpCaptureEventProfilingInfo] = func(u *use) *ir.Value {
		return u.call("capture_event_profiling_info", u.result, u.args[0], u.args[1], pointerTo(ir.Void, u.args[2].value))
	}
	r[spirv.OpEnqueueMarker] = func(u *use) *ir.Value {
		return u.call("enqueue_marker", u.result, u.args[0], u.args[1].unsigned(), u.args[2].constant(), u.args[3])
	}
	r[spirv.OpBuildNDRange], r[spirv.OpEnqueueKernel] = (*use).buildRange, (*use).enqueueKernel
	for op, name := range map[spirv.Op]string{
		spirv.OpGetKernelWorkGroupSize: "work_group_size", spirv.OpGetKernelPreferredWorkGroupSizeMultiple: "preferred_work_group_size_multiple",
	} {
		r[op] = func(u *use) *ir.Value {
			return u.callSymbol(KernelQueryPrefix+name+"_impl", u.result, u.generic(u.args[0]), u.generic(u.args[1]))
		}
	}
	for op, name := range map[spirv.Op]string{
		spirv.OpGetKernelNDrangeSubGroupCount: "sub_group_count", spirv.OpGetKernelNDrangeMaxSubGroupSize: "max_sub_group_size",
	} {
		r[op] = func(u *use) *ir.Value {
			return u.callSymbol(KernelQueryPrefix+name+"_for_ndrange_impl", u.result, u.byAddress(u.args[0]), u.generic(u.args[1]), u.generic(u.args[2]))
		}
	}
}

// byAddress passes a struct or an array as C does on this target.
func (u *use) byAddress(x operand) operand {
	switch x.Type.Kind {
	case ir.KindStruct:
		return pointerTo(x.Type, u.inMemory(x.value))
	case ir.KindArray:
		return pointerTo(x.Type.Elem, u.inMemory(x.value)).constant()
	}
	return x
}

func (u *use) buildRange() *ir.Value {
	global, local, offset := u.byAddress(u.args[0]), u.byAddress(u.args[1]), u.byAddress(u.args[2])
	args := allUnsigned([]operand{offset, global, local})
	symbol := symbolOf("ndrange_"+strconv.Itoa(u.args[0].Type.Count())+"D", args)
	place := u.temporary(u.result)
	args = slices.Insert(args, 0, plain(place))
	f := u.declare(symbol, ir.Reads|ir.Writes, ir.Void, args)
	if f != nil {
		f.ParamAttrs[0] = []ir.Attr{{Key: "sret", Type: u.result}}
	}
	u.callDeclared(f, ir.Void, args)
	return u.Load(u.result, place, 0)
}

func (u *use) enqueueKernel() *ir.Value {
	events, block, localSizes := u.args[3:6], u.args[6:8], u.args[10:]
	args := []operand{u.args[0], u.args[1], u.byAddress(u.args[2])}
	hasEvents := !events[0].value.Is(0) || !events[2].value.Is(0)
	if hasEvents {
		args = append(args, events[0], u.generic(events[1]), u.generic(events[2]))
	}
	args = append(args, u.generic(block[0]), u.generic(block[1]))
	symbol := "__enqueue_kernel_basic"
	switch {
	case hasEvents && len(localSizes) > 0:
		symbol = "__enqueue_kernel_events_varargs"
	case len(localSizes) > 0:
		symbol = "__enqueue_kernel_varargs"
	case hasEvents:
		symbol = "__enqueue_kernel_basic_events"
	}
	if len(localSizes) > 0 {
		args = append(args, plain(u.word(int64(len(localSizes)))), plain(u.sizeArray(localSizes)))
	}
	return u.callSymbol(symbol, u.result, args...)
}

// sizeArray returns the address of the sizes. llvm-spirv writes pointers into such an array in their place.
func (u *use) sizeArray(sizes []operand) *ir.Value {
	if sizes[0].Type.IsPointer() {
		return sizes[0].value
	}
	values := make([]*ir.Value, len(sizes))
	for i, size := range sizes {
		values[i] = u.Resize(size.value, u.sizeType(), false)
	}
	return u.inMemory(u.Compose(u.Array(u.sizeType(), len(values)), values...))
}
