package kernel

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// touch is an access whose offset in its buffer is a linear form of the ids.
type touch struct {
	access *ir.Value
	index  linear // without its constant
	cell   span   // the bytes that it touches, from the index on
	who    box
	bytes  span // all that its invocations touch
}

var (
	errIndirect = errors.New("is reached through a pointer that is chosen, compared or passed on")
	errIndex    = errors.New("has an index that is not proved to be a sum of multiples of the ids, from zero up")
	errShared   = errors.New("has elements that one invocation writes and another may touch")
)

// touches describes the accesses to a buffer that some invocation can
// reach. With an error it returns those that it could describe.
func (k *Kernel) touches(b *Buffer) (touches []touch, err error) {
	t, grid := k.trailOf(b), k.Grid
	if t.isIndirect {
		return nil, errIndirect
	}
	r := newReach(k.Func, grid, grid.everyone())
	for _, access := range t.accesses {
		if who := r.blocks[access.Block.ID]; who.isEmpty() {
			continue
		} else if found, ok := describe(access, grid, who); ok {
			touches = append(touches, found)
		} else {
			err = errIndex
		}
	}
	return touches, err
}

// describe needs every index to be at least zero. Robust bounds then depend on the sum alone.
func describe(access *ir.Value, grid Grid, who box) (touch, bool) {
	m := access.Block.Func.Module
	a := analysis.Decompose(m, access.Args[0])
	offset, ok := linear{}.Plus(a.Offset, linear{Constant: 1})
	for _, term := range a.Terms {
		index, known := grid.solver(who).Exact(term.Index, true)
		if !ok || !known || grid.values(index, who).Low < 0 {
			return touch{}, false
		}
		offset, ok = offset.Plus(term.Stride, index)
	}
	cell := between(offset.Constant, offset.Constant+m.SizeOf(access.AccessType())-1)
	offset.Constant = 0
	return touch{access, offset, cell, who, grid.values(offset, who).Plus(cell)}, ok && a.Offset >= 0
}

// regions groups touches so that no byte belongs to two groups.
func regions(touches []touch) (groups [][]touch) {
	slices.SortStableFunc(touches, func(a, b touch) int { return cmp.Compare(a.bytes.Low, b.bytes.Low) })
	var end int64
	for i, t := range touches {
		if i == 0 || t.bytes.Low > end {
			groups = append(groups, nil)
		}
		groups[len(groups)-1], end = append(groups[len(groups)-1], t), max(end, t.bytes.High)
	}
	return groups
}

// tiling says how a region's invocations lie in memory.
type tiling uint8

const (
	mayOverlap tiling = iota
	apart
	dense // apart, with no gaps between them
)

// tile needs one index for all of a region. Each invocation then has one stretch of
// bytes, and these are apart if each id's step clears all that the smaller steps span.
func tile(region []touch, grid Grid) (how tiling, who box, stretch span) {
	who, stretch = nobody, region[0].cell
	for _, t := range region {
		if t.index != region[0].index {
			return mayOverlap, who, stretch
		}
		who, stretch = who.hull(t.who), stretch.Hull(t.cell)
	}
	digits := grid.digits(region[0].index, who)
	size := func(d digit) int64 { return max(d.step, -d.step) }
	slices.SortFunc(digits, func(a, b digit) int { return cmp.Compare(size(a), size(b)) })
	how, spanned := dense, stretch.High-stretch.Low+1
	for _, d := range digits {
		switch {
		case d.Low == d.High:
		case size(d) < spanned:
			return mayOverlap, who, stretch
		case size(d) > spanned, !d.isGlobal && who[d.dimension] != grid.everyone()[d.dimension]:
			how = apart
		}
		spanned += size(d) * (d.High - d.Low)
	}
	return how, who, stretch
}

func isWritten(region []touch) bool {
	return slices.ContainsFunc(region, func(t touch) bool { return writes(t.access) })
}

// checkOwned proves that no byte that an invocation writes is touched by another.
func checkOwned(touches []touch, grid Grid) error {
	for _, region := range regions(touches) {
		if how, _, _ := tile(region, grid); how == mayOverlap && isWritten(region) {
			return errShared
		}
	}
	return nil
}

// Overwrites reports whether the kernel is proved to write all of a buffer, and to read only what it has written.
func (k *Kernel) Overwrites(b *Buffer) bool {
	touches, err := k.touches(b)
	if err != nil || slices.ContainsFunc(touches, func(t touch) bool { return !isPlain(t.access) }) {
		return false
	}
	var done int64
	for _, region := range regions(touches) {
		if done >= b.Bytes { // the rest is out of range
			break
		}
		how, who, stretch := tile(region, k.Grid)
		bytes, size := k.Grid.values(region[0].index, who).Plus(stretch), region[0].cell.High-region[0].cell.Low+1
		// A store across the end of the buffer is dropped whole.
		if how != dense || bytes.Low != done || (b.Bytes-done)%size != 0 {
			break
		}
		if slices.ContainsFunc(region, func(t touch) bool { return t.cell.High-t.cell.Low+1 != size || (t.cell.Low-stretch.Low)%size != 0 }) {
			return false
		}
		for at := stretch.Low; at <= stretch.High; at += size {
			if !k.storesFirst(slices.DeleteFunc(slices.Clone(region), func(t touch) bool { return t.cell.Low != at }), who) {
				return false
			}
		}
		done = bytes.High + 1
	}
	return done >= b.Bytes
}

// storesFirst reports whether each invocation of a box stores to a cell, and does so before it loads from it.
func (k *Kernel) storesFirst(cell []touch, who box) bool {
	var stores []*ir.Block
	first := map[*ir.Block]int{}
	for _, t := range cell {
		if b := t.access.Block; writes(t.access) {
			if at, seen := first[b]; !seen || slices.Index(b.Values, t.access) < at {
				stores, first[b] = append(stores, b), slices.Index(b.Values, t.access)
			}
		}
	}
	r := newReach(k.Func, k.Grid, who, stores...)
	return !r.leaves && !slices.ContainsFunc(cell, func(t touch) bool {
		b := t.access.Block
		at, isStored := first[b]
		return reads(t.access) && !r.blocks[b.ID].isEmpty() && (!isStored || slices.Index(b.Values, t.access) < at)
	})
}
