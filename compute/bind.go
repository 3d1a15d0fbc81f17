package compute

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
)

// Call is a kernel with its resources. They stay pinned while it is reachable.
type Call struct{ engine engine.Call }

// Bind checks that every parameter has a resource that suits it. The first
// OpenCL buffer over 2,047 MiB has the kernel compiled again, with wider addresses.
func (k *Kernel) Bind(bindings ...Binding) (*Call, error) {
	isLarge := func(b Binding) bool { return uint64(len(b.resource.data)) > abi.MaxBufferBytes }
	if entry := k.engine.Made; !k.engine.Shader && !entry.LargeBuffers && slices.ContainsFunc(bindings, isLarge) {
		entry.LargeBuffers = true
		wider, err := k.program.compile(context.Background(), entry)
		if err != nil {
			return nil, err
		}
		return wider.Bind(bindings...)
	}
	params := k.Params()
	assigned, err := assign(params, bindings)
	if err != nil {
		return nil, err
	}
	b, call := binder{kernel: &k.engine.Kernel, pins: new(runtime.Pinner)}, new(Call)
	call.engine.Reset(k.engine)
	for i := range params {
		slot, err := b.param(&k.engine.Params[i], &assigned[i].resource)
		if err != nil {
			b.pins.Unpin()
			return nil, &BindingError{params[i].String(), err.Error()}
		}
		call.engine.Set(i, slot)
	}
	for i := range bindings {
		b.keep(&bindings[i].resource)
	}
	runtime.AddCleanup(call, (*runtime.Pinner).Unpin, b.pins)
	return call, nil
}

// binder turns resources into slots.
type binder struct {
	kernel *abi.Kernel
	pins   *runtime.Pinner
}

func pin[T any](pins *runtime.Pinner, p *T) uintptr {
	if p != nil {
		pins.Pin(p)
	}
	return uintptr(unsafe.Pointer(p))
}

// keep pins the memory of a resource, used or not: a kernel may know its address.
func (b *binder) keep(r *Resource) {
	pin(b.pins, unsafe.SliceData(r.data))
	for i := range r.elements {
		b.keep(&r.elements[i])
	}
}

func (b *binder) param(p *abi.Param, r *Resource) (abi.Slot, error) {
	elements := r.elements
	if elements == nil {
		elements = []Resource{*r}
	}
	// Vulkan lets an array be longer than the shader knows, even if that is not as an array.
	if want := max(int(p.Count), 1); len(elements) < want {
		return abi.Slot{}, fmt.Errorf("it takes %d elements, not %d", want, len(elements))
	}
	if !p.IsArray {
		return b.element(p, &elements[0])
	}
	slots := make([]abi.Slot, len(elements))
	for i := range elements {
		var err error
		slots[i], err = b.element(p, &elements[i])
		if err != nil {
			return abi.Slot{}, fmt.Errorf("element %d: %w", i, err)
		}
	}
	return abi.Slot{Address: pin(b.pins, &slots[0]), Size: uint64(len(slots))}, nil
}

func (b *binder) element(p *abi.Param, r *Resource) (abi.Slot, error) {
	isData := r.kind == KindBuffer || r.kind == KindValue
	switch want := Kind(p.Kind); {
	case r.err != nil:
		return abi.Slot{}, r.err
	case r.elements != nil:
		return abi.Slot{}, errors.New("arrays do not nest; list the elements in order")
	case want == KindBuffer && (r.kind == KindBuffer || isData && b.kernel.Shader):
		return b.buffer(p, r.data)
	case (want == KindValue || want == KindPushConstants) && isData:
		return b.value(p, r)
	case want == KindLocal && r.kind == KindLocal && (r.size < 0 || r.size > engine.MaxLocalBytes):
		return abi.Slot{}, fmt.Errorf("local memory can have 0 to %d bytes, not %d", engine.MaxLocalBytes, r.size)
	case want == KindLocal && r.kind == KindLocal:
		return abi.Slot{Size: uint64(r.size)}, nil
	// As in Vulkan, a combined image and sampler may serve as either.
	case want == KindImage && r.image != nil:
		return abi.Slot{Address: pin(b.pins, r.image)}, nil
	case want == KindSampler && (r.kind == KindSampler || r.kind == KindSampledImage):
		return abi.Slot{Address: pin(b.pins, r.sampler)}, nil
	case want == KindSampledImage && r.image != nil && r.sampler != nil:
		return abi.Slot{Address: pin(b.pins, r.image), Size: uint64(pin(b.pins, r.sampler))}, nil
	default:
		return abi.Slot{}, fmt.Errorf("it takes %v, not %v", want, r.kind)
	}
}

func (b *binder) buffer(p *abi.Param, data []byte) (abi.Slot, error) {
	switch size := uint64(len(data)); {
	case size < p.Bytes:
		return abi.Slot{}, fmt.Errorf("it takes at least %d bytes, not %d", p.Bytes, size)
	case size > abi.MaxBufferBytes && b.kernel.Shader:
		return abi.Slot{}, fmt.Errorf("a shader's buffer can have %d bytes, not %d", abi.MaxBufferBytes, size)
	case size > abi.MaxBufferBytes && p.Has32BitAddress:
		return abi.Slot{}, fmt.Errorf("with 32-bit addressing a buffer can have %d bytes, not %d", abi.MaxBufferBytes, size)
	default:
		return abi.Slot{Address: hostmem.Address(data), Size: size}, nil
	}
}

func (b *binder) value(p *abi.Param, r *Resource) (abi.Slot, error) {
	size := uint64(len(r.data))
	fits := size == p.Bytes || p.Kind == abi.PushConstants && size > p.Bytes
	want := fmt.Sprintf("%d bytes", p.Bytes)
	if p.Scalar != "" {
		bits, _ := strconv.ParseUint(p.Scalar[1:], 10, 64)
		want = p.Scalar
		if p.Components > 1 {
			want = fmt.Sprintf("%d × %s", p.Components, p.Scalar)
		}
		// A vector of three may come without its padding.
		fits = fits || size*8 == bits*uint64(p.Components)
		if got := scalarName(r.scalar); got != "" && got != p.Scalar && (got != "i16" || bits != 16) {
			return abi.Slot{}, fmt.Errorf("it takes %s, not %v", want, r.scalar)
		}
	}
	if !fits {
		return abi.Slot{}, fmt.Errorf("it takes %s, not %d bytes", want, size)
	}
	data := hostmem.Aligned(int(max(size, p.Bytes)), abi.ArenaAlign)
	copy(data, r.data)
	return abi.Slot{Address: pin(b.pins, unsafe.SliceData(data)), Size: uint64(len(data))}, nil
}

// scalarName spells a Go number as abi.Param.Scalar does. Halves come as uint16.
func scalarName(kind reflect.Kind) string {
	switch kind {
	case reflect.Int8, reflect.Uint8:
		return "i8"
	case reflect.Int16, reflect.Uint16:
		return "i16"
	case reflect.Int32, reflect.Uint32:
		return "i32"
	case reflect.Int64, reflect.Uint64:
		return "i64"
	case reflect.Float32:
		return "f32"
	case reflect.Float64:
		return "f64"
	}
	return ""
}
