package opencl

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// FuzzBinary signs what it is given, or nothing would pass the checksum.
func FuzzBinary(f *testing.F) {
	m := must(spirv.Parse([]byte("OpCapability Kernel\nOpCapability Addresses\nOpCapability Linkage\nOpMemoryModel Physical64 OpenCL\n%int = OpTypeInt 32 0")))
	file := product{cl.PROGRAM_BINARY_TYPE_LIBRARY, m}.encode()
	f.Add(file[:len(file)-sha256.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		sum := sha256.Sum256(body)
		if p, err := decodeProduct(slices.Concat(body, sum[:])); err == nil {
			if _, err := decodeProduct(p.encode()); err != nil {
				t.Errorf("it does not read back: %v", err)
			}
		}
	})
}

// numbers makes sizes of bytes: small ones, and those at which sums and products wrap.
type numbers []byte

func (n *numbers) next() uint64 {
	if len(*n) == 0 {
		return 1
	}
	b := uint64((*n)[0])
	*n = (*n)[1:]
	switch {
	case b < 160:
		return b
	case b < 224:
		return 1 << (b - 160)
	}
	return math.MaxUint64 - (b - 224)
}

func (n *numbers) triple() *Triple { return &Triple{n.next(), n.next(), n.next()} }

// FuzzMemoryCalls has a call with any sizes be refused, or else stay inside the memory of its objects.
func FuzzMemoryCalls(f *testing.F) {
	f.Add([]byte{0, 1, 128, 64})
	f.Add([]byte{1, 0, 4, 8, 0, 2, 0, 0, 0, 0, 8, 0, 0, 2, 2, 2, 4, 8, 4, 8})
	f.Add([]byte{3, 2, 4, 2, 1, 1, 0, 0, 4, 0, 0, 0, 2, 1, 1, 5, 0, 0, 0, 2, 0, 0, 2, 1, 1, 6, 0, 0, 0, 1, 1, 1, 16, 7, 2, 4, 8})
	f.Fuzz(func(t *testing.T, script []byte) {
		const size, margin = 512, 4096
		fix, n := newFixture(t, 0), numbers(script)
		fenced := make([]byte, margin+size+margin)
		buffer := must(CreateBuffer(fix.context, cl.MEM_USE_HOST_PTR, size, at(fix, fenced...)+margin))
		fix.ok(EnqueueFillBuffer(fix.queue, buffer, at[byte](fix, 7), 1, 0, size, Order{}))
		objects, pattern := []*Memory{buffer}, at(fix, bytes.Repeat([]byte{9}, 256)...)
		keep := func(m *Memory, err error) {
			if err == nil {
				objects = append(objects, m)
			}
		}
		for len(n) > 0 && len(objects) < 8 {
			switch last := objects[len(objects)-1]; n.next() % 8 {
			case 0:
				keep(CreateSubBuffer(last, n.next(), cl.BUFFER_CREATE_TYPE_REGION, &Region{n.next(), n.next()}))
			case 1:
				_ = EnqueueCopyBuffer(fix.queue, buffer, last, n.next(), n.next(), n.next(), Order{})
			case 2:
				_ = EnqueueCopyBufferRect(fix.queue, last, buffer, n.triple(), n.triple(), n.triple(), n.next(), n.next(), n.next(), n.next(), Order{})
			case 3:
				d := ImageDescriptor{Kind: cl.MEM_OBJECT_IMAGE2D + uint32(n.next()%6), Width: n.next(), Height: n.next(), Depth: n.next(), Layers: n.next(), RowPitch: n.next(), SlicePitch: n.next()}
				if float64(d.Width)*float64(max(d.Height, 1))*float64(max(d.Depth, d.Layers, 1)) < 1<<16 || d.Width >= 1<<32 {
					keep(CreateImage(fix.context, 0, &Format{cl.RGBA, cl.UNORM_INT8}, &d, 0))
				}
			case 4:
				_ = EnqueueFillImage(fix.queue, last, &new([4]uint32)[0], n.triple(), n.triple(), Order{})
			case 5:
				_ = EnqueueCopyImage(fix.queue, last, last, n.triple(), n.triple(), n.triple(), Order{})
			case 6:
				_ = EnqueueCopyImageToBuffer(fix.queue, last, buffer, n.triple(), n.triple(), n.next(), Order{})
			default:
				_ = EnqueueFillBuffer(fix.queue, last, pattern, n.next(), n.next(), n.next(), Order{})
			}
		}
		fix.ok(Finish(fix.queue))
		if bytes.Count(fenced[:margin], []byte{0})+bytes.Count(fenced[margin+size:], []byte{0}) != 2*margin {
			t.Error("a call wrote outside the buffer")
		}
		for _, m := range objects {
			fix.ok(ReleaseMemObject(m))
		}
		fix.ok(ReleaseCommandQueue(fix.queue))
		fix.ok(ReleaseContext(fix.context))
	})
}

// pick returns one of some values.
func pick[T any](n *numbers, values ...T) T { return values[n.next()%uint64(len(values))] }

// word is a number, or one of the API's constants, which come in runs from 0x1000 on.
func (n *numbers) word() uint64 {
	if run := n.next(); run >= 64 && run < 128 {
		return 0x1000 + (run-64)<<4 + n.next()%16
	}
	return n.next()
}

func (n *numbers) properties() *Property {
	var list []Property
	for range n.next() % 4 {
		list = append(list, n.word(), n.word())
	}
	return &append(list, 0)[0]
}

// FuzzObjects makes objects with any flags and properties, and asks them anything. A refusal is a plain code, and no object is left held.
func FuzzObjects(f *testing.F) {
	f.Add([]byte{0, 1, 72, 5, 0, 1, 1, 1, 73, 3, 0, 2, 2, 2, 85, 3, 83, 2, 85, 4, 84, 1, 7, 85, 3})
	f.Add([]byte{3, 0, 1, 64, 4, 0, 1, 75, 5, 77, 2, 79, 1, 4, 4, 5, 1, 64, 8, 6, 3, 0, 16, 7, 80, 2, 7, 81, 4, 7, 64, 0})
	f.Fuzz(func(t *testing.T, script []byte) {
		fix, n := newFixture(t, 0), numbers(script)
		c, sampler := fix.context, must(CreateSampler(fix.context, false, cl.ADDRESS_NONE, cl.FILTER_NEAREST))
		context, queue, memory := c, fix.queue, fix.buffer(make([]int32, 64)...)
		made := []Object{queue, sampler, memory}
		isDone := func(err error) bool {
			if _, isPlain := err.(cl.Status); err != nil && !isPlain { //nolint:errorlint // one that is wrapped is shown as our fault
				t.Errorf("a refusal without a code: %v", err)
			}
			return err == nil
		}
		ask := func(info Info, err error) {
			if isDone(err) {
				encodeInfo(info)
			}
		}
		for len(n) > 0 && len(made) < 16 {
			switch n.next() % 8 {
			case 0:
				if o, err := CreateContextFromType(n.properties(), n.next()|cl.DEVICE_TYPE_CPU, Callback{}); isDone(err) {
					context, made = o, append(made, o)
				}
			case 1:
				if o, err := CreateCommandQueueWithProperties(context, theDevice(), n.properties()); isDone(err) {
					queue, made = o, append(made, o)
				}
			case 2:
				if o, err := CreateSamplerWithProperties(context, n.properties()); isDone(err) {
					sampler, made = o, append(made, o)
				}
			case 3:
				if o, err := CreateBufferWithProperties(context, n.properties(), n.next(), n.next()%4096, 0); isDone(err) {
					memory, made = o, append(made, o)
				}
			case 4:
				properties, flags, format := n.properties(), n.next(), Format{uint32(n.word()), uint32(n.word())}
				d := ImageDescriptor{Kind: uint32(n.word()), Width: n.next() % 16, Height: n.next() % 16, Depth: 2, Layers: 2}
				if o, err := CreateImageWithProperties(context, properties, flags, &format, &d, 0); isDone(err) {
					memory, made = o, append(made, o)
				}
			case 5:
				flags, size, align := n.next(), n.next()%4096, uint32(n.next()%(1<<16))
				address := SVMAlloc(context, flags, size, align)
				fix.equal(address%uintptr(max(align, 1)), uintptr(0))
				SVMFree(context, address)
			case 6:
				flags, offset, size := n.next(), n.next(), n.next()
				if address, err := EnqueueMapBuffer(queue, memory, true, flags, offset, size, Order{}); isDone(err) {
					fix.equal(offset <= memory.size() && size <= memory.size()-offset, true)
					fix.ok(EnqueueUnmapMemObject(queue, memory, address, Order{}))
					fix.ok(Finish(queue))
				}
			default:
				name := uint32(n.word())
				ask(GetDeviceInfo(theDevice(), name))
				ask(GetContextInfo(context, name))
				ask(GetCommandQueueInfo(queue, name))
				ask(GetSamplerInfo(sampler, name))
				ask(GetMemObjectInfo(memory, name))
				ask(GetImageInfo(memory, name))
			}
		}
		for _, o := range made {
			fix.ok(release(o))
		}
		fix.ok(ReleaseContext(c))
		fix.equal(c.holds.Load(), int32(0))
	})
}

// FuzzLaunches sets any arguments and gives any NDRange. One that is accepted runs each of its invocations once.
func FuzzLaunches(f *testing.F) {
	f.Add([]byte{1, 2, 0, 0, 0, 6, 5, 1, 1, 3, 2, 1, 1, 1, 7, 0, 0, 100, 1, 1, 0, 1, 1, 1})
	f.Add([]byte{0, 1, 64, 0, 0, 2, 4, 1, 0, 3, 8, 2, 0, 4, 8, 3, 2, 1, 89, 6, 8, 64, 1, 1, 8, 1, 3, 255, 0, 0, 191, 191, 191, 1, 1, 1, 1})
	var shared fixture
	var original *Kernel
	var count, image *Memory
	var sampler *Sampler
	f.Fuzz(func(t *testing.T, script []byte) {
		if original == nil { // compiled once for all inputs
			shared = newFixture(t, 0)
			count, sampler = shared.buffer(0), must(CreateSampler(shared.context, false, cl.ADDRESS_CLAMP, cl.FILTER_NEAREST))
			image = must(CreateImage2D(shared.context, 0, &Format{cl.R, cl.SIGNED_INT32}, 2, 2, 0, 0))
			original = shared.kernel(`kernel void k(global int *count, local int *scratch, int value, read_only image2d_t image, sampler_t s) {
				if (count) atomic_inc(count);
			}`, "-cl-std=CL3.0", count)
			shared.ok(errors.Join(SetKernelArg(original, 1, 4, 0), shared.set(original, 2, 0), shared.set(original, 3, image), shared.set(original, 4, sampler)))
		}
		fix, n, k := fixture{t, shared.context, shared.queue}, numbers(script), must(CloneKernel(original))
		for steps := 0; len(n) > 0 && steps < 16; steps++ {
			switch n.next() % 3 {
			case 0:
				index, size := uint32(n.next()), n.next()
				value := pick(&n, 0, at(fix, count.handle), at(fix, image.handle), at(fix, sampler.handle), at(fix, k.handle), at(fix, count.handle+1), at(fix, Handle(0)))
				_ = SetKernelArg(k, index, size, value)
			case 1:
				dimensions, offset, global := uint32(n.next()), n.triple(), n.triple()
				fuzzLaunch(fix, k, count, dimensions, offset, global, pick(&n, nil, n.triple()))
			default:
				index, name := uint32(n.next()), uint32(n.word())
				encode := func(info Info, err error) {
					if err == nil {
						encodeInfo(info)
					}
				}
				encode(GetKernelInfo(k, name))
				encode(GetKernelArgInfo(k, index, name))
				encode(GetKernelWorkGroupInfo(k, 0, name))
				encode(GetKernelSubGroupInfo(k, 0, pick[uint32](&n, name, cl.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, cl.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT),
					n.next(), &n.triple()[0], Sized(n.next())))
			}
		}
		fix.ok(ReleaseKernel(k))
	})
}

// fuzzLaunch only plans a grid that would take long to run.
func fuzzLaunch(f fixture, k *Kernel, count *Memory, dimensions uint32, offset, global, local *Triple) {
	sizes := func(t *Triple) []uint64 { return arrayAt((*uint64)(unsafe.Pointer(t)), min(dimensions, 3)) }
	whole := tripleOf(sizes(global), 1)
	if volume(whole) > 1<<16 {
		l, err := k.plan(sizes(offset), sizes(global), sizes(local))
		for i := range whole {
			if err == nil && divideUp(whole[i], uint64(l.Local[i])) != uint64(l.Groups[i]) {
				f.Errorf("%v workgroups of %v for %v", l.Groups, l.Local, whole)
			}
		}
		return
	}
	want := f.read(count)
	err := EnqueueNDRangeKernel(f.queue, k, dimensions, &offset[0], &global[0], (*uint64)(unsafe.Pointer(local)), Order{})
	if err == nil && k.arguments[0].memory == count {
		want[0] += int32(volume(whole))
	}
	f.ok(Finish(f.queue))
	f.equal(f.read(count), want)
}
