package ir

import (
	"strings"
	"testing"
)

// diamond is a function that gives x + 1 if x is zero, and else x.
type diamond struct {
	*Builder
	x, sum, phi       *Value
	entry, then, join *Block
}

func newDiamond() diamond {
	f := NewModule().NewFunc("f", I32, I32)
	d := diamond{Builder: NewBuilder(f), x: f.Params[0], entry: f.NewBlock("entry"), then: f.NewBlock("then"), join: f.NewBlock("join")}
	d.Block = d.entry
	d.CondBr(d.Compare(EQ, d.x, d.Zero(I32)), d.then, d.join)
	d.Block = d.then
	d.sum = d.Add(d.x, d.Int(I32, 1))
	d.Br(d.join)
	d.Block = d.join
	d.phi = d.join.NewPhi(I32, d.x, d.sum)
	d.Ret(d.phi)
	return d
}

func TestVerifyNamesEachFault(t *testing.T) {
	if err := newDiamond().Verify(); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		want  string
		spoil func(d diamond)
	}{
		{"no terminator", func(d diamond) { d.join.Values = d.join.Values[:1] }},
		{"a terminator is not last", func(d diamond) { d.Ret(d.x) }},
		{"the entry has a predecessor", func(d diamond) { d.join.Unterminate(); d.Br(d.entry) }},
		{"does not match the predecessors", func(d diamond) { d.phi.Args = d.phi.Args[:1] }},
		{"1 successors, not 2", func(d diamond) { d.entry.Succs = d.entry.Succs[:1] }},
		{"does not list this block", func(d diamond) { d.then.Preds = nil }},
		{"does not lead here", func(d diamond) { d.then.Preds = append(d.then.Preds, d.join) }},
		{"two values for one predecessor", func(d diamond) {
			d.entry.Succs[0], d.join.Preds[1], d.Func.Blocks = d.join, d.entry, []*Block{d.entry, d.join}
		}},
		{"does not dominate", func(d diamond) { d.join.Terminator().Args[0] = d.sum }},
		{"does not dominate", func(d diamond) { d.phi.Args[0] = d.sum }},
		{"does not dominate", func(d diamond) { d.sum.Args[0] = d.sum }},
		{"is not in the function", func(d diamond) { d.then.Values = d.then.Values[1:] }},
		{"another function's parameter", func(d diamond) { d.sum.Args[0] = d.NewFunc("g", Void, I32).Params[0] }},
		{"do not suit the result i32", func(d diamond) { d.sum.Args[1] = d.Int(I64, 1) }},
		{"do not suit the result i32", func(d diamond) { d.sum.Op = OpFAdd }},
		{"do not suit the result void", func(d diamond) { d.join.Terminator().Args = nil }},
		{"not a constant i32", func(d diamond) { d.NewGlobal("g", I32, 0).Init = d.Zero(F32) }},
	} {
		d := newDiamond()
		test.spoil(d)
		if err := d.Verify(); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestVerifyOrdersOneBlock(t *testing.T) {
	f := NewModule().NewFunc("f", I32, I32)
	b := NewBuilder(f)
	b.Block = f.NewBlock("")
	b.Ret(b.Mul(b.Add(f.Params[0], f.Params[0]), f.Params[0]))
	values := b.Block.Values
	values[0], values[1] = values[1], values[0]
	if err := f.Verify(); err == nil {
		t.Error("a use before its definition passed")
	}
}
