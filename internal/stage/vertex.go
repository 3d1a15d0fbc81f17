package stage

import (
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/texel"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// The records, for the offsets of their fields.
var (
	batch       abi.VertexBatch
	vertexBlock abi.VertexBlock
)

func (s *Stage) vertexIndices() (indices [2]value) {
	for i, list := range [...]uintptr{unsafe.Offsetof(batch.Vertices), unsafe.Offsetof(batch.Instances)} {
		indices[i] = field(ir.I32, element(element(field(ir.Ptr, s.job(), list), 4, s.firstLane()), 4, s.lane()), 0)
	}
	return indices
}

func (s *Stage) wrapVertex(shader, end *ir.Block) {
	// The lanes beyond the batch repeat its last vertex, which needs no mask unless the shader could tell.
	couldTell := analysis.Contains(s.unit.F.Blocks, func(v *ir.Value) bool { return s.hasEffect(v) || v.Effects()&ir.Convergent != 0 })
	s.rewriteBuiltins(func(call *builtin.Call, v *ir.Value) *ir.Value {
		if call.Set == builtin.Query {
			return s.answer(call, v, s.vertexBuiltIn)
		}
		return v
	})
	s.reopen(s.unit.F.Blocks[0])
	if couldTell {
		s.enter(s.firstLane().Add(s.lane()).ULt(field(ir.I32, s.job(), unsafe.Offsetof(batch.Count))))
	}
	if s.state.Kind == abi.NoStage {
		s.state.Attributes = abi.PlainAttributes(s.Inputs)
	}
	for _, v := range s.inputs {
		for _, p := range v.Ports {
			s.fetch(v, p)
		}
	}
	s.startOutputs()
	s.b.Br(shader)
	s.reopen(end)
	s.keepVertex()
	s.b.Ret()
}

func (s *Stage) vertexBuiltIn(which spirv.BuiltIn, _ int) (value, bool) {
	switch which {
	case spirv.BuiltInVertexIndex, spirv.BuiltInVertexId:
		return s.vertexIndices()[0], true
	case spirv.BuiltInInstanceIndex:
		return s.vertexIndices()[1], true
	case spirv.BuiltInInstanceId:
		return s.vertexIndices()[1].Sub(field(ir.I32, s.job(), unsafe.Offsetof(batch.BaseInstance))), true
	case spirv.BuiltInBaseVertex:
		return field(ir.I32, s.job(), unsafe.Offsetof(batch.BaseVertex)), true
	case spirv.BuiltInBaseInstance:
		return field(ir.I32, s.job(), unsafe.Offsetof(batch.BaseInstance)), true
	}
	return s.int(0), which == spirv.BuiltInDrawIndex || which == spirv.BuiltInViewIndex
}

// fetch fills a port from its attribute. Without one it is zero, which only vetting meets.
func (s *Stage) fetch(v variable, p lower.Port) {
	if p.IsBuiltIn {
		x, ok := s.vertexBuiltIn(p.BuiltIn, 0)
		if !ok || p.Scalar != ir.I32 || p.Count != 1 {
			s.unit.Refuse(spirv.Unsupported, v.Pos, "the built-in %v in a block of a vertex shader's inputs", p.BuiltIn)
			return
		}
		s.component(v.local, p, 0).Store(x)
		return
	}
	n := slices.IndexFunc(s.state.Attributes, func(a abi.Attribute) bool { return a.Location == p.Location })
	if s.unit.Err != nil || n < 0 {
		return
	}
	if n >= abi.MaxAttributes {
		s.unit.Refuse(spirv.OverLimit, v.Pos, "more than %d vertex attributes", abi.MaxAttributes)
		return
	}
	words := s.attribute(n, p.Scalar.IsFloat())
	for i := range p.Count {
		s.component(v.local, p, i).Store(fromWords(p.Scalar, i, func(word int) value {
			if word += int(p.Component); word < len(words) {
				return words[word]
			}
			return s.int(0)
		}))
	}
}

func (s *Stage) attribute(n int, asFloats bool) []value {
	a, stream := s.state.Attributes[n], member(s.job(), unsafe.Offsetof(batch.Streams)+uintptr(n)*unsafe.Sizeof(abi.Stream{}))
	index := s.vertexIndices()[0]
	if a.PerInstance {
		index = s.vertexIndices()[1]
	}
	offset := index.Mul(field(ir.I32, stream, unsafe.Offsetof(abi.Stream{}.Stride)))
	words := texelMemory{
		address: field(ir.Ptr, stream, unsafe.Offsetof(abi.Stream{}.Address)).Index(ir.I8, offset), bytes: a.Bytes(),
		guard: index.ULt(field(ir.I32, stream, unsafe.Offsetof(abi.Stream{}.Count))), isUnaligned: true,
	}.load()
	if a.Doubles > 0 {
		return words
	}
	scalar := ir.I32
	if asFloats && !a.IsScaled {
		scalar = ir.F32
	}
	colour := texel.Decode(a.Layout, scalar, words)
	return expr.Map(colour[:], func(x value) value {
		if a.IsScaled {
			x = x.ToFloat(ir.F32) // no such channel has 32 bits
		}
		return x.Bits()
	})
}

// vertexOutputs is what a vertex shader has left.
type vertexOutputs struct {
	position  [4]value
	pointSize value
	words     map[abi.Varying]value
	order     []abi.Varying
}

func (o *vertexOutputs) add(which abi.Varying, word value) {
	o.words[which], o.order = word, append(o.order, which)
}

func (s *Stage) readVertexOutputs() *vertexOutputs {
	zero := s.float(0)
	o := &vertexOutputs{position: [4]value{zero, zero, zero, zero}, pointSize: s.float(1), words: map[abi.Varying]value{}}
	for _, v := range s.outputs {
		for _, p := range v.Ports {
			if s.unit.Err != nil || !isPlain(p.Scalar) {
				continue
			}
			if p.IsBuiltIn {
				s.readBuiltInOutput(o, v, p)
				continue
			}
			next := abi.Varying(4*p.Location + p.Component)
			for i := range p.Count {
				for _, word := range wordsOf(s.component(v.local, p, i).Load(p.Scalar), p.Signed) {
					o.add(next, word)
					next++
				}
			}
		}
	}
	return o
}

// isWritten reports whether the shader may set a port. Producers declare all of a block of built-ins.
func (s *Stage) isWritten(v variable, p lower.Port) bool {
	isArray := p.BuiltIn == spirv.BuiltInClipDistance || p.BuiltIn == spirv.BuiltInCullDistance
	return v.IsInitialised || analysis.Contains(s.unit.F.Blocks, func(x *ir.Value) bool {
		if x.Op != ir.OpStore && !x.IsIntrinsic(ir.MemCopy) || x.Pos == s.unit.F.Pos && x.Args[0] == v.local {
			return false
		}
		a := analysis.Decompose(s.b.Module, x.Args[0])
		if a.Root != v.local || a.Offset > p.Offset {
			return false
		}
		return x.Op != ir.OpStore || isArray && len(a.Terms) > 0 || a.Offset+pass.StoredBytes(s.b.Module, x.AccessType()) > p.Offset
	})
}

func (s *Stage) readBuiltInOutput(o *vertexOutputs, v variable, p lower.Port) {
	word := func(i int) value { return wordsOf(s.component(v.local, p, i).Load(p.Scalar), false)[0] }
	switch which := p.BuiltIn; {
	case which == spirv.BuiltInPosition:
		for i := range min(p.Count, len(o.position)) {
			o.position[i] = word(i).As(ir.F32)
		}
	case !s.isWritten(v, p), which == spirv.BuiltInPrimitiveShadingRateKHR: // a rate is only a wish
	case which == spirv.BuiltInPointSize:
		o.pointSize = word(0).As(ir.F32)
	case (which == spirv.BuiltInClipDistance || which == spirv.BuiltInCullDistance) && p.Element >= abi.MaxDistances:
		s.unit.Refuse(spirv.OverLimit, v.Pos, "more than %d of %v", abi.MaxDistances, which)
	case which == spirv.BuiltInClipDistance:
		o.add(abi.FirstClipDistance+abi.Varying(p.Element), word(0))
		s.ClipDistances = max(s.ClipDistances, p.Element+1)
	case which == spirv.BuiltInCullDistance:
		o.add(abi.FirstCullDistance+abi.Varying(p.Element), word(0))
	case which == spirv.BuiltInLayer:
		o.add(abi.LayerVarying, word(0))
	case which == spirv.BuiltInViewportIndex:
		o.add(abi.ViewportVarying, word(0))
	default:
		s.unit.Refuse(spirv.Unsupported, v.Pos, "the output BuiltIn %v of a vertex shader on the cpu target", which)
	}
}

// keepVertex projects the vertex, and writes its words to the rows of its block.
func (s *Stage) keepVertex() {
	o := s.readVertexOutputs()
	s.Varyings = s.state.Varyings
	if s.state.Kind == abi.NoStage {
		s.Varyings = o.order
	}
	first := s.firstLane()
	block := element(field(ir.Ptr, s.job(), unsafe.Offsetof(batch.Output)), abi.BlockBytes(len(s.Varyings)), first.Div(s.int(abi.BlockVertices)))
	own := element(element(block, 4, first.Mask(abi.BlockVertices-1)), 4, s.lane())
	window, q, isProjected := s.project(o.position)
	keep := func(offset uintptr, x value) { member(own, offset).Store(x) }
	for axis, offset := range [...]uintptr{unsafe.Offsetof(vertexBlock.X), unsafe.Offsetof(vertexBlock.Y)} {
		keep(offset, isProjected.Pick(window[axis], s.float(0)).Call(ir.RoundEven).ToInt(ir.I32))
	}
	keep(unsafe.Offsetof(vertexBlock.Z), window[2])
	keep(unsafe.Offsetof(vertexBlock.Q), q)
	keep(unsafe.Offsetof(vertexBlock.Outcode), s.outcode(o, isProjected))
	keep(unsafe.Offsetof(vertexBlock.PointSize), o.pointSize)
	for i, x := range o.position {
		keep(unsafe.Offsetof(vertexBlock.Position)+uintptr(i)*abi.RowBytes, x)
	}
	for row, which := range s.Varyings {
		word, ok := o.words[which]
		if !ok {
			word = s.int(0)
		}
		keep(abi.BlockBytes(row), word)
	}
}

func (s *Stage) project(position [4]value) (window [3]value, q, isProjected value) {
	q = position[3].Under(1)
	isProjected = q.Above(0)
	for axis := range window {
		scale := field(ir.F32, s.job(), unsafe.Offsetof(batch.Scale)+4*uintptr(axis))
		window[axis] = position[axis].Mul(q).Mul(scale).Add(field(ir.F32, s.job(), unsafe.Offsetof(batch.Centre)+4*uintptr(axis)))
	}
	const reach = abi.GuardBand * abi.Subpixels
	return window, q, isProjected.And(window[0].Abs().Below(reach)).And(window[1].Abs().Below(reach)).And(window[2].IsFinite())
}

func (s *Stage) outcode(o *vertexOutputs, isProjected value) value {
	x, y, z, w := o.position[0], o.position[1], o.position[2], o.position[3]
	code := s.int(0)
	add := func(bit abi.Outcode, holds value) { code = holds.Pick(code.Or(s.int(int(bit))), code) }
	for i, isOutside := range [...]value{x.Lt(w.Neg()), x.Gt(w), y.Lt(w.Neg()), y.Gt(w), z.Below(0), z.Gt(w), isProjected.Not()} {
		add(abi.OutLeft<<i, isOutside)
	}
	for i := range abi.Varying(2 * abi.MaxDistances) {
		if distance, ok := o.words[abi.FirstClipDistance+i]; ok {
			add(abi.OutDistance<<i, distance.As(ir.F32).Below(0))
		}
	}
	return code
}
