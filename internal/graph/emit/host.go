package emit

import (
	"cmp"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// host builds the function that the header declares.
type host struct {
	*Split
	b              *ir.Builder
	ports, scratch *ir.Value
	// The launches follow each other, so what one has made serves all later ones.
	images    map[*kernel.Buffer]*ir.Value
	constants map[string]*ir.Value
}

// addHost adds a function that returns the first status that is not zero.
func (s *Split) addHost(m *ir.Module) {
	f := m.NewFunc("host", ir.I32, ir.Ptr, ir.Ptr, ir.Ptr, ir.Ptr)
	m.Rename(f, s.name+"_host")
	b, launcher, context := pass.At(f.NewBlock("entry")), f.Params[2], f.Params[3]
	h := &host{s, b, f.Params[0], f.Params[1], map[*kernel.Buffer]*ir.Value{}, map[string]*ir.Value{}}
	row := int64(0)
	for i, l := range s.launches {
		if l == nil {
			clearBuffer(b, s.Steps[i], h.addressOf)
			continue
		}
		slots, function := h.slots(l.slots), b.Zero(ir.Ptr)
		if n := slices.IndexFunc(m.Funcs, func(f *ir.Func) bool { return f.Name == l.symbol }); n >= 0 {
			function = m.Funcs[n].Address
		}
		status := b.Emit(ir.OpCallIndirect, ir.I32, launcher, context, b.Int(ir.I32, row), function, slots)
		failed, next := f.NewBlock("failed"), f.NewBlock("next")
		b.CondBr(b.Compare(ir.NE, status, b.Zero(ir.I32)), failed, next)
		pass.At(failed).Ret(status)
		b.Block, row = next, row+1
	}
	b.Ret(b.Zero(ir.I32))
}

func (h *host) addressOf(buffer *kernel.Buffer) *ir.Value {
	if i := slices.Index(h.Ports, buffer); i >= 0 {
		return h.b.Load(ir.Ptr, h.b.Offset(h.ports, int64(i)*h.b.PointerBytes), 0)
	}
	return h.b.Offset(h.scratch, h.Offsets[buffer])
}

// slots returns the address of an abi.Slot for each.
func (h *host) slots(list []slot) *ir.Value {
	const slotBytes, sizeField = int64(unsafe.Sizeof(abi.Slot{})), int64(unsafe.Offsetof(abi.Slot{}.Size))
	b := h.b
	memory := b.Alloca(b.Array(b.Struct(false, ir.Ptr, ir.I64), len(list)))
	for n, s := range list {
		address, size := h.words(s)
		b.Store(b.Offset(memory, int64(n)*slotBytes), address, 0)
		b.Store(b.Offset(memory, int64(n)*slotBytes+sizeField), size, 0)
	}
	return memory
}

// words returns the two of a slot, as abi.ParamKind describes them.
func (h *host) words(s slot) (address, size *ir.Value) {
	b, r := h.b, s.elements[0]
	switch {
	case s.isArray:
		elements := make([]slot, len(s.elements))
		for i := range elements {
			elements[i] = slot{kind: s.kind, elements: s.elements[i:][:1]}
		}
		return h.slots(elements), b.Int(ir.I64, int64(len(elements)))
	case s.kind == abi.ImageHandle:
		return h.image(r), b.Zero(ir.I64)
	case s.kind == abi.SamplerHandle:
		return h.sampler(r), b.Zero(ir.I64)
	case s.kind == abi.SampledImageHandle:
		return h.image(r), h.sampler(r)
	case s.kind == abi.Local:
		return b.Int(ir.I64, int64(s.arenaOffset)), b.Int(ir.I64, r.LocalBytes)
	case r.Buffer != nil:
		return h.addressOf(r.Buffer), b.Int(ir.I64, r.Buffer.Bytes)
	}
	return h.constant(r.Data), b.Int(ir.I64, int64(len(r.Data)))
}

func (h *host) constant(data []byte) *ir.Value {
	if h.constants[string(data)] == nil {
		contents := h.b.Bytes(data)
		g := h.b.NewGlobal("argument", contents.Type, 0)
		g.Init, g.Constant, g.Linkage, g.Align = contents, true, ir.Internal, abi.ArenaAlign
		h.constants[string(data)] = g.Address
	}
	return h.constants[string(data)]
}

// image returns the address of an abi.Image, which is on the stack since the caller chooses where the texels are.
func (h *host) image(r plan.Resource) *ir.Value {
	if h.images[r.Buffer] != nil {
		return h.images[r.Buffer]
	}
	b, described := h.b, describeImage(r.Image, r.Buffer.Bytes)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&described)), unsafe.Sizeof(described))
	descriptor := b.Alloca(b.Array(ir.I64, len(bytes)/8))
	b.IntrinsicOf(ir.Void, ir.MemCopy, descriptor, h.constant(bytes), b.Int(ir.I64, int64(len(bytes))))
	b.Store(b.Offset(descriptor, int64(unsafe.Offsetof(described.Data))), h.addressOf(r.Buffer), 0)
	h.images[r.Buffer] = descriptor
	return descriptor
}

// describeImage leaves out the address. The format and the shape were checked when the graph was read.
func describeImage(m *compute.Image, bytes int64) abi.Image {
	format, _ := abi.FormatNamed(m.Format)
	shape := abi.Shape{Width: m.Width, Height: m.Height, Depth: m.Depth, Layers: m.Layers, Levels: m.Levels, Samples: m.Samples}
	if m.Width == 0 { // a texel buffer
		shape = abi.Shape{Width: uint32(bytes) / format.Bytes}
	}
	image := abi.Image{
		Size:   [3]uint32{shape.Width, max(shape.Height, 1), max(shape.Depth, 1)},
		Layers: max(shape.Layers, 1), Levels: max(shape.Levels, 1), Samples: max(shape.Samples, 1), Layout: format.TexelLayout,
	}
	offsets, _ := shape.LevelOffsets(format)
	for level, offset := range offsets[:image.Levels] {
		image.LevelOffset[level] = uint32(offset)
	}
	return image
}

// sampler returns the address of an abi.Sampler. A texel buffer is given none, and its kernel may take one.
func (h *host) sampler(r plan.Resource) *ir.Value {
	s := cmp.Or(r.Sampler, new(compute.Sampler))
	described := abi.Sampler{
		Mag: s.Mag, Min: s.Min, Mip: s.Mip, Address: s.Address, Compare: s.Compare, LodBias: s.LodBias, MinLod: s.MinLod, MaxLod: s.MaxLod, Border: s.Border,
	}
	if s.Unnormalized {
		described.Unnormalized = 1
	}
	bytes, _ := binary.Append(nil, binary.LittleEndian, &described) // its size is fixed
	return h.constant(bytes)
}
