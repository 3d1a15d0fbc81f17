package ir

// This file prints a large module's functions side by side. Attribute groups, metadata and intrinsics are numbered in the
// order of their first use, so a printer that runs ahead leaves a gap for each, and the first printer fills those in turn.

// gap is what belongs at an offset of the text, once all before it has been printed.
type gap struct {
	offset int
	fill   func(first *printer)
}

func (p *printer) leaveGap(fill func(first *printer)) { p.gaps = append(p.gaps, gap{len(p.out), fill}) }

func (p *printer) functions() {
	shares := [][]*Func{p.m.Funcs}
	if p.debug == nil { // or nearly every line would have a gap
		shares = p.m.shares()
	}
	ahead := make([]*printer, len(shares))
	sideBySide(len(shares), func(i int) {
		own := p
		if i > 0 {
			room := make([]byte, 0, countValues(shares[i])*llBytesPerValue)
			own = &printer{m: p.m, text: text{room}, version: p.version, isDump: p.isDump, isAhead: true, locals: nameSet{}}
			ahead[i] = own
		}
		for _, f := range shares[i] {
			own.function(f)
		}
	})
	for _, other := range ahead[1:] {
		copied := 0
		for _, g := range other.gaps {
			p.out = append(p.out, other.out[copied:g.offset]...)
			copied = g.offset
			g.fill(p)
		}
		p.out = append(p.out, other.out[copied:]...)
	}
}
