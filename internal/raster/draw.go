package raster

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/engine/pool"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// A draw goes in rounds, which bounds its memory. In each, threads take chunks of primitives as far as their
// bins, and then take tiles. A tile visits the chunks in order, so no result depends on the threads.
const (
	chunkPrimitives = 1024
	roundChunks     = 32
	// A tile is wide, since the processor prefetches along rows.
	tileWidthBits, tileHeightBits = 8, 5
	// largeArea is the pixels of the picture for each primitive, from which on they are taken to be large.
	largeArea = 4096
)

// Viewport is as in Vulkan.
type Viewport struct{ X, Y, Width, Height, MinDepth, MaxDepth float32 }

// Draw is one draw, whose every part has been checked. The caller keeps its memory alive.
type Draw struct {
	// Bound has a slot for each of the pipeline's Params.
	Bound   *engine.Call
	Target  *Target
	Clear   *Clear
	Streams []abi.Stream
	// Indices, if IndexBytes is not 0, has at least First+Count of them.
	Indices                  []byte
	IndexBytes               int
	First, Count             uint32
	VertexOffset             int32
	FirstInstance, Instances uint32
	Viewport                 Viewport
	Scissor                  abi.Rect
	Threads                  int
	Quiet                    bool
}

// drawing is the state of a draw in progress. It is reused.
type drawing struct {
	*Pipeline
	Draw
	view
	ctx      context.Context //nolint:containedctx // pool.Runner takes none
	fragment *shader
	batch    abi.VertexBatch
	// perInstance counts primitives. positions, if there are restarts, has the places of their vertices among the indices.
	perInstance, total uint64
	positions          []uint32
	columns, rows      int

	job     pool.Job
	threads []*thread
	// chunks are those of this round, of which the first has the number firstChunk.
	chunks      []*chunk
	firstChunk  uint64
	isLastRound bool
	isCleared   []bool // by tile

	mu       sync.Mutex // guards what follows
	err      error
	findings []engine.Finding
}

// thread is what one has to itself.
type thread struct {
	call    engine.Call
	batch   abi.VertexBatch
	tile    abi.Tile
	list    []uintptr
	indexer indexer
}

var drawings = sync.Pool{New: func() any { return new(drawing) }}

func reports(c *engine.Config) bool { return options.Reports(c.Bounds) }

// Draw returns when the target is done. What shaders that report find is an [*engine.CheckError].
func (p *Pipeline) Draw(ctx context.Context, draw *Draw) error {
	d, _ := drawings.Get().(*drawing)
	defer func() {
		d.Pipeline, d.Draw, d.ctx, d.fragment, d.positions = nil, Draw{}, nil, nil, nil
		drawings.Put(d)
	}()
	d.start(ctx, p, draw)
	if err := d.compile(); err != nil {
		return err
	}
	chunks, most := (d.total+chunkPrimitives-1)/chunkPrimitives, uint64(max(roundChunks, 4*d.Threads))
	for d.firstChunk, d.isLastRound = 0, false; !d.isLastRound && d.err == nil; d.firstChunk += most {
		count := min(most, chunks-d.firstChunk)
		d.chunks, d.isLastRound = extended(d.chunks, int(count)), d.firstChunk+count == chunks
		d.job.Do((*geometry)(d), count, d.Threads)
		if d.err == nil {
			d.job.Do((*tiles)(d), uint64(d.columns*d.rows), d.Threads)
		}
	}
	if d.err == nil && len(d.findings) > 0 {
		return &engine.CheckError{Findings: d.findings}
	}
	return d.err
}

// extended returns n objects, of which it keeps as many as it can.
func extended[T any](list []*T, n int) []*T {
	list = slices.Grow(list[:0:cap(list)], n)[:n]
	for i, old := range list {
		if old == nil {
			list[i] = new(T)
		}
	}
	return list
}

func (d *drawing) start(ctx context.Context, p *Pipeline, draw *Draw) {
	d.Pipeline, d.Draw, d.ctx, d.err, d.findings = p, *draw, ctx, nil, nil
	switch {
	case d.Threads != 0:
	case p.vertex.reports || p.small.reports: // so that the same findings come first every time
		d.Threads = 1
	default:
		d.Threads = runtime.GOMAXPROCS(0)
	}
	d.threads = extended(d.threads, d.Threads)
	d.countPrimitives()
	d.setView()
	d.batch = abi.VertexBatch{BaseVertex: d.First, BaseInstance: d.FirstInstance, Scale: d.scale, Centre: d.centre}
	if d.IndexBytes != 0 {
		d.batch.BaseVertex = uint32(d.VertexOffset)
	}
	copy(d.batch.Streams[:], d.Streams)
	d.columns, d.rows = (d.Target.Width-1)>>tileWidthBits+1, (d.Target.Height-1)>>tileHeightBits+1
	d.isCleared = slices.Grow(d.isCleared[:0], d.columns*d.rows)[:d.columns*d.rows]
	clear(d.isCleared)
	d.fragment = p.small
	if d.total <= 2 || d.total*largeArea <= uint64(d.Target.Width*d.Target.Height) {
		d.fragment = p.large
	}
}

var oneCall = engine.Launch{Dimensions: 1, Groups: [3]uint32{1, 1, 1}, Threads: 1}

// compile has both shaders compiled side by side, unless they have been.
func (d *drawing) compile() error {
	if d.total == 0 {
		return d.ctx.Err()
	}
	if d.vertex.versions.IsReady(&oneCall) && d.fragment.versions.IsReady(&oneCall) {
		return nil
	}
	var vertexErr error
	var vertex sync.WaitGroup
	vertex.Go(func() { vertexErr = d.vertex.versions.Prepare(d.ctx, &oneCall) })
	err := d.fragment.versions.Prepare(d.ctx, &oneCall)
	vertex.Wait()
	return cmp.Or(blame(abi.VertexStage, vertexErr), blame(abi.FragmentStage, err))
}

// launch runs a shader on a job in the thread's memory, and reports whether the draw goes on.
func (d *drawing) launch(t *thread, s *shader, job unsafe.Pointer) bool {
	launch := oneCall
	launch.Quiet = d.Quiet
	err := s.versions.Dispatch(d.ctx, &t.call, func(call *engine.Call) {
		call.Set(0, abi.Slot{Address: uintptr(job)})
		for i, shared := range s.params {
			call.Set(i+1, d.Bound.Slot(shared))
		}
	}, &launch)
	if err == nil {
		return true
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	found, ok := errors.AsType[*engine.CheckError](err)
	if !ok {
		d.err = cmp.Or(d.err, err)
		return false
	}
	for _, f := range found.Findings {
		f.Stage = s.kind.String()
		isSame := func(old engine.Finding) bool { return old.Stage == f.Stage && old.Offset == f.Offset }
		if len(d.findings) < len(abi.Findings{}) && !slices.ContainsFunc(d.findings, isSame) {
			d.findings = append(d.findings, f)
		}
	}
	return true
}

// tiles is a drawing as the pool.Runner of its tiles.
type tiles drawing

func (r *tiles) Run(seat int, first, count uint64) bool {
	d := (*drawing)(r)
	t := d.threads[seat]
	t.tile = abi.Tile{
		Height: uint32(d.Target.Height), Colours: d.Target.surfaces(), Depth: d.Target.Depth.surface(),
		DepthRange: [2]float32{min(d.Viewport.MinDepth, d.Viewport.MaxDepth), max(d.Viewport.MinDepth, d.Viewport.MaxDepth)},
	}
	for n := int(first); n < int(first+count); n++ {
		if !d.drawTile(t, n) {
			return false
		}
	}
	return true
}

// drawTile clears a tile as late as it can, so that it is in the cache when it is drawn.
func (d *drawing) drawTile(t *thread, n int) bool {
	t.list = t.list[:0]
	for _, c := range d.chunks {
		for _, i := range c.bins[n] {
			t.list = append(t.list, uintptr(unsafe.Pointer(&c.primitives[i])))
		}
	}
	x, y := int32(n%d.columns)<<tileWidthBits, int32(n/d.columns)<<tileHeightBits
	bounds := intersection(abi.Rect{X0: x, Y0: y, X1: x + 1<<tileWidthBits, Y1: y + 1<<tileHeightBits}, d.Target.bounds())
	if d.Clear != nil && !d.isCleared[n] && (len(t.list) > 0 || d.isLastRound) {
		d.Target.clear(d.Clear, bounds)
		d.isCleared[n] = true
	}
	if len(t.list) == 0 {
		return true
	}
	t.tile.Primitives, t.tile.Count, t.tile.Bounds = uintptr(unsafe.Pointer(&t.list[0])), uint32(len(t.list)), bounds
	return d.launch(t, d.fragment, unsafe.Pointer(&t.tile))
}

func intersection(a, b abi.Rect) abi.Rect {
	return abi.Rect{X0: max(a.X0, b.X0), Y0: max(a.Y0, b.Y0), X1: min(a.X1, b.X1), Y1: min(a.Y1, b.Y1)}
}
