package stage

import (
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// The rasteriser tests blocks of pixels against edge functions (Pineda, 1988), and queues those that
// have a covered sample. The shader then takes the queue in turns. So neither has the other's
// branches to mispredict, and what all fragments share is computed once for a queue.

// queuedBlock is a block of one primitive.
type queuedBlock struct {
	// The planes have an abi.Corner's floats at Origin, and their steps for a subpixel.
	AtOrigin, StepX, StepY [4]float32
	Origin                 [2]int32
	Primitive              uintptr
	X, Y, Sample           int32
	// Kept has a bit for each lane that has passed the sieve.
	Kept uint32
	// Masks have a bit for each lane, for each sample that an invocation stands for.
	Masks [abi.MaxSamples]uint64
	_     [16]byte
}

// queued is for the offsets of its fields.
var queued queuedBlock

// queueLength is when the queue is shaded. A block may add an entry for each sample.
const queueLength = 96

// QueueBytes is the size of the queue.
const QueueBytes = (queueLength + abi.MaxSamples) * int64(unsafe.Sizeof(queued))

func (s *Stage) entryOfQueue() value {
	return element(s.of(s.frame.Queue(s.b)), unsafe.Sizeof(queued), s.of(s.frame.Turn(s.b)))
}

// Widened is a function that has been put on a block's lanes.
type Widened struct {
	Block
	// Call builds a call for so many turns, which are at least one.
	Call func(turns *ir.Value)
}

// Launch builds the work of a call. The sieve counts only if the stage has one.
func (s *Stage) Launch(b *ir.Builder, shader, sieve Widened) {
	s.b = b
	shadeLanes := func(count value) {
		b.When(count.IsNot(0).V, func() { shader.Call(pass.DivideUp(b, count.V, int64(shader.Lanes))) })
	}
	if s.Kind == abi.VertexStage {
		shadeLanes(field(ir.I32, s.job(), unsafe.Offsetof(batch.Count)))
		return
	}
	r := &rasteriser{Stage: s, Block: shader.Block, shade: shader.Call, length: s.of(b.Alloca(ir.I32))}
	if s.Sieve != nil {
		r.Block, r.shade = sieve.Block, func(turns *ir.Value) {
			sieve.Call(turns)
			shadeLanes(s.shader.pack(sieve.Block, s.of(turns)))
		}
	}
	r.length.Store(s.int(0))
	list := field(ir.Ptr, s.job(), unsafe.Offsetof(tile.Primitives))
	b.For(field(ir.I32, s.job(), unsafe.Offsetof(tile.Count)).V, func(i *ir.Value) {
		r.primitive = element(list, 8, s.of(i)).Load(ir.Ptr)
		r.setUp()
		r.scan()
	})
	rest := r.length.Load(ir.I32)
	b.When(rest.IsNot(0).V, func() { r.shade(rest.V) })
}

type rasteriser struct {
	*Stage
	Block
	shade func(turns *ir.Value)
	// length is the variable that counts the queue's entries.
	length value

	// The rest is of the current primitive.
	primitive value
	edges     []edge
	planes    [3]value
	origin    value    // both coordinates, as an i64
	low, high [2]value // the pixels that may be covered
}

// edge is a function of pixels that is negative outside. Its scalars are i64.
type edge struct {
	stepX, stepY value
	// atZero has its value in the picture's first pixel for each sample, and inBlock what each lane adds.
	atZero  []value
	inBlock value
}

func (r *rasteriser) load(t *ir.Type, offset uintptr) value {
	return member(r.primitive, offset).Load(t)
}

func (r *rasteriser) corner(i int) [2]value {
	at := uintptr(i%r.state.Edges) * unsafe.Sizeof(abi.Corner{})
	return [2]value{r.load(ir.I32, at).Resize(ir.I64, true), r.load(ir.I32, at+4).Resize(ir.I64, true)}
}

// positions gives each lane's column and row.
func (r *rasteriser) positions() (at [2]value) {
	var columns, rows []int64
	for lane := range r.Lanes {
		column, row := r.position(r.int(lane))
		columns, rows = append(columns, column.V.Signed()), append(rows, row.V.Signed())
	}
	return [2]value{r.of(r.b.Ints(ir.I32, columns)), r.of(r.b.Ints(ir.I32, rows))}
}

func (r *rasteriser) everyLane(x value) value {
	return x.Resize(ir.I32, true).Splat(ir.Vector(ir.I32, r.Lanes))
}

func (r *rasteriser) setUp() {
	for axis := range uintptr(2) {
		own, theirs := unsafe.Offsetof(primitive.Bounds)+4*axis, unsafe.Offsetof(tile.Bounds)+4*axis
		r.low[axis] = r.load(ir.I32, own).Max(field(ir.I32, r.job(), theirs))
		r.high[axis] = r.load(ir.I32, own+8).Min(field(ir.I32, r.job(), theirs+8))
	}
	for i := range r.state.Edges {
		r.edges = append(r.edges, r.edgeOf(r.corner(i), r.corner(i+1)))
	}
	r.setUpPlanes()
}

// edgeOf follows the top-left rule. A step of a whole pixel cannot change the low bits, so they are dropped, and a block's values fit 32 bits.
func (r *rasteriser) edgeOf(from, to [2]value) edge {
	e := edge{stepX: from[1].Sub(to[1]), stepY: to[0].Sub(from[0])}
	ownsItsLine := e.stepX.Above(0).Or(e.stepX.Is(0).And(e.stepY.Above(0)))
	base := ownsItsLine.Not().Resize(ir.I64, true).Sub(e.stepX.Mul(from[0])).Sub(e.stepY.Mul(from[1]))
	positions := abi.SamplePositions[:]
	if r.state.Samples == 1 {
		positions = [][2]int32{{abi.Subpixels / 2, abi.Subpixels / 2}}
	}
	for _, p := range positions {
		e.atZero = append(e.atZero, base.Add(e.stepX.Times(float64(p[0]))).Add(e.stepY.Times(float64(p[1]))).Sar(abi.SubpixelBits))
	}
	at := r.positions()
	e.inBlock = r.everyLane(e.stepX).Mul(at[0]).Add(r.everyLane(e.stepY).Mul(at[1]))
	return e
}

// setUpPlanes fits all four at once through the first three corners, in doubles.
func (r *rasteriser) setUpPlanes() {
	singles, doubles := ir.Vector(ir.F32, 4), ir.Vector(ir.F64, 4)
	floatsOf := func(corner uintptr) value {
		return r.load(singles, corner*unsafe.Sizeof(abi.Corner{})+unsafe.Offsetof(abi.Corner{}.Z))
	}
	var dx, dy, rise [2]value
	for i := range 2 {
		dx[i], dy[i] = r.corner(i + 1)[0].Sub(r.corner(0)[0]), r.corner(i + 1)[1].Sub(r.corner(0)[1])
		rise[i] = floatsOf(uintptr(i + 1)).FResize(ir.F64).Sub(floatsOf(0).FResize(ir.F64))
	}
	wide := func(n value) value { return n.ToFloat(ir.F64).Splat(doubles) }
	perArea := dx[0].Mul(dy[1]).Sub(dx[1].Mul(dy[0])).ToFloat(ir.F64).Under(1).Splat(doubles)
	r.planes = [3]value{
		floatsOf(0),
		rise[0].Mul(wide(dy[1])).Sub(rise[1].Mul(wide(dy[0]))).Mul(perArea).FResize(ir.F32),
		rise[1].Mul(wide(dx[0])).Sub(rise[0].Mul(wide(dx[1]))).Mul(perArea).FResize(ir.F32),
	}
	r.origin = r.load(ir.I64, 0)
}

// along builds a loop over the blocks from the quad that holds low up to high.
func (r *rasteriser) along(low, high value, step int, body func(at value)) {
	r.b.When(low.Lt(high).V, func() {
		expr.Loop([]value{low.Mask(^uint64(1))}, func(state []value) ([]value, value) {
			body(state[0])
			next := state[0].Plus(float64(step))
			return []value{next}, next.Lt(high)
		})
	})
}

func (r *rasteriser) scan() {
	const narrow = 6 // blocks, up to which testing all of a row costs less than finding its ends
	r.along(r.low[1], r.high[1], r.height(), func(y value) {
		ends := r.high[0].Sub(r.low[0]).Above(float64(narrow*r.width())).If(
			func() []value { return r.span(y) }, func() []value { return []value{r.low[0], r.high[0]} })
		r.along(ends[0], ends[1], r.width(), func(x value) { r.testBlock([2]value{x, y}) })
	})
}

// span gives columns outside which a row of blocks has nothing covered.
func (r *rasteriser) span(y value) []value {
	low, high := r.low[0].ToFloat(ir.F64), r.high[0].ToFloat(ir.F64)
	for _, e := range r.edges {
		bestRow := y.Resize(ir.I64, true).Add(e.stepY.Num(0).Unless(e.stepY.Above(0), float64(r.height()-1)))
		best := expr.Fold(e.atZero, value.Max).Add(e.stepY.Mul(bestRow))
		crossing := best.Neg().ToFloat(ir.F64).Div(e.stepX.ToFloat(ir.F64))
		low = e.stepX.Above(0).Pick(low.Max(crossing), low)
		high = e.stepX.Below(0).Pick(high.Min(crossing.Plus(2)), high)
	}
	// Blocks keep their places from row to row, which keeps them on whole cache lines where the tile is.
	first := r.low[0].Mask(^uint64(1))
	skipped := low.Min(low.Num(abi.GuardBand)).ToInt(ir.I32).Sub(first).Mask(^uint64(r.width() - 1))
	return []value{first.Add(skipped), high.Max(high.Num(0)).ToInt(ir.I32)}
}

func (r *rasteriser) testBlock(at [2]value) {
	const far = 1 << 30 // from an edge, beyond which no lane's step changes the sign
	outside := r.everyLane(r.int(0))
	for axis, position := range r.positions() {
		outside = outside.Or(r.everyLane(at[axis].Sub(r.low[axis])).Add(position)).Or(r.everyLane(r.high[axis].Plus(-1).Sub(at[axis])).Sub(position))
	}
	masks := make([]value, r.state.Samples)
	for sample := range masks {
		signs := outside
		for _, e := range r.edges {
			first := e.stepX.Mul(at[0].Resize(ir.I64, true)).Add(e.stepY.Mul(at[1].Resize(ir.I64, true))).Add(e.atZero[sample])
			signs = signs.Or(r.everyLane(first.Clamp(-far, far)).Add(e.inBlock))
		}
		masks[sample] = r.of(r.b.Bitcast(signs.Above(-1).V, ir.Int(r.Lanes))).Resize(ir.I64, false)
		if r.state.SampleMask>>sample&1 != 0 {
			masks[sample] = masks[sample].Num(0)
		}
	}
	for sample := 0; sample < len(masks); sample += r.samplesEach() {
		r.enqueue(at, sample, masks[sample:sample+r.samplesEach()])
	}
	length := r.length.Load(ir.I32)
	r.b.When(length.Ge(r.int(queueLength)).V, func() {
		r.shade(length.V)
		r.length.Store(r.int(0))
	})
}

// enqueue writes an entry in any case, and counts it if it has anything, so as to need no branch.
func (r *rasteriser) enqueue(at [2]value, sample int, masks []value) {
	length := r.length.Load(ir.I32)
	entry := element(r.of(r.frame.Queue(r.b)), unsafe.Sizeof(queued), length)
	for i, plane := range r.planes {
		member(entry, uintptr(i)*unsafe.Sizeof(queued.AtOrigin)).Store(plane)
	}
	member(entry, unsafe.Offsetof(queued.Origin)).Store(r.origin)
	member(entry, unsafe.Offsetof(queued.Primitive)).Store(r.primitive)
	member(entry, unsafe.Offsetof(queued.X)).Store(at[0])
	member(entry, unsafe.Offsetof(queued.Y)).Store(at[1])
	member(entry, unsafe.Offsetof(queued.Sample)).Store(r.int(sample))
	for i, mask := range masks {
		member(entry, unsafe.Offsetof(queued.Masks)+8*uintptr(i)).Store(mask)
	}
	r.length.Store(length.Add(expr.Fold(masks, value.Or).IsNot(0).Resize(ir.I32, false)))
}
