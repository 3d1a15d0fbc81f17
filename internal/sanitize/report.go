// Package sanitize adds the code that finds faults in a kernel as it runs: accesses out of
// range, divergent barriers, workgroup memory that is raced on or read unwritten, and races on buffers.
package sanitize

import (
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/lower"
)

// Target is what the checks need of the kernel that they watch.
type Target interface {
	simt.Grid
	// Subgroup gives the subgroup's number, without making the kernel depend on its size.
	Subgroup(b *ir.Builder) *ir.Value
	// Findings gives the address of the dispatch's abi.Findings, or null.
	Findings(b *ir.Builder) *ir.Value
	// WorkgroupMemory lists all that the kernel's invocations share.
	WorkgroupMemory(b *ir.Builder) []Region
	// Cleared reserves workgroup memory that starts as zeros, as far as a function of the launch says if that is not nil.
	Cleared(b *ir.Builder, bytes int64, used func(*ir.Builder) *ir.Value) *ir.Value
	// BufferShadows gives the state of the checks on buffers, if the launcher has any.
	BufferShadows(b *ir.Builder) (s Shadows, ok bool)
	// IsInitialised reports whether the workgroup variable that a root starts may have a first value.
	IsInitialised(root *ir.Value) bool
}

// Sanitizer holds what the kernels of a module share to record findings. All of it is made on demand.
type Sanitizer struct {
	program *lower.Program
	sites   map[site]*ir.Value
	texts   map[string]*ir.Value
	record  *ir.Func // notes a finding
}

// New returns the Sanitizer of a module.
func New(p *lower.Program) *Sanitizer {
	return &Sanitizer{program: p, sites: map[site]*ir.Value{}, texts: map[string]*ir.Value{}}
}

// site is one kind of fault on one line, or without lines, at one instruction.
type site struct {
	format string
	line   lower.Line
}

func (s *Sanitizer) text(text string) *ir.Value {
	if s.texts[text] == nil {
		s.texts[text] = pass.NewConstant(s.program.Module, "text", s.program.Module.Bytes(append([]byte(text), 0)), 0)
	}
	return s.texts[text]
}

// siteAt returns the address of an abi.Site.
func (s *Sanitizer) siteAt(pos uint32, kind abi.FindingKind, format string) *ir.Value {
	m := s.program.Module
	at, word := s.program.LineAt(pos), m.Origin(pos)
	key := site{format, lower.Line{File: at.File, Line: at.Line}}
	if at.Line == 0 {
		key.line = lower.Line{Offset: word}
	}
	if s.sites[key] == nil {
		number := func(n uint32) *ir.Value { return m.Const(ir.I32, uint64(n)) }
		s.sites[key] = pass.NewConstant(m, "site", m.Aggregate(m.Struct(false, ir.Ptr, ir.Ptr, ir.I32, ir.I32, ir.I32),
			[]*ir.Value{s.text(format), s.text(key.line.File), number(uint32(kind)), number(at.Line), number(word)}), 0)
	}
	return s.sites[key]
}

// report records a finding, unless its site has one. The details are i64.
func (s *Sanitizer) report(t Target, b *ir.Builder, site, first, second *ir.Value) {
	b.Call(s.recordFunc(), t.Findings(b), site, first, second, t.GroupID(b, 0), t.GroupID(b, 1), t.GroupID(b, 2), t.LocalID(b, simt.LinearIndex))
}

func (s *Sanitizer) recordFunc() *ir.Func {
	if s.record != nil {
		return s.record
	}
	f := s.program.Module.NewFunc("record", ir.Void, ir.Ptr, ir.Ptr, ir.I64, ir.I64, ir.I32, ir.I32, ir.I32, ir.I32)
	f.Linkage, f.Attrs = ir.Internal, append(f.Attrs, ir.Keyword("noinline"))
	b := pass.At(f.NewBlock("entry"))
	findings, site, none := f.Params[0], b.Cast(ir.OpPtrToInt, f.Params[1], ir.I64), b.Zero(ir.I64)
	end := b.Offset(findings, int64(unsafe.Sizeof(abi.Findings{})))
	b.When(b.Compare(ir.NE, findings, b.Zero(ir.Ptr)), func() {
		b.Loop([]*ir.Value{findings}, func(at []*ir.Value) ([]*ir.Value, *ir.Value) {
			owner := b.Emit(ir.OpCmpXchg, ir.I64, at[0], none, site)
			owner.Order, owner.Imm, owner.Align = ir.Monotonic, uint64(ir.Monotonic), 8
			b.When(b.Compare(ir.EQ, owner, none), func() {
				offset := int64(unsafe.Offsetof(abi.Finding{}.Details))
				for _, field := range f.Params[2:] {
					b.Store(b.Offset(at[0], offset), field, 0)
					offset += b.SizeOf(field.Type)
				}
			})
			next := b.Offset(at[0], int64(unsafe.Sizeof(abi.Finding{})))
			return []*ir.Value{next}, b.And(b.And(b.Compare(ir.NE, owner, none), b.Compare(ir.NE, owner, site)), b.Compare(ir.NE, next, end))
		})
	})
	b.Ret()
	s.record = f
	return f
}

func describeAccess(v *ir.Value) string {
	switch {
	case v.Order != ir.NotAtomic:
		return "an atomic operation"
	case v.Op == ir.OpLoad:
		return "a read"
	}
	return "a write"
}

// OutOfRange returns the Report of pass.Bounds for a kernel.
func (s *Sanitizer) OutOfRange(t Target) func(b *ir.Builder, access, offset, bytes *ir.Value) {
	return func(b *ir.Builder, access, offset, bytes *ir.Value) {
		format := "out of range: " + describeAccess(access) + " at byte %lld of an object of %lld bytes"
		s.report(t, b, s.siteAt(access.Pos, abi.OutOfRange, format), offset, bytes)
	}
}

func i32(b *ir.Builder, n int) *ir.Value { return b.Int(ir.I32, int64(n)) }
