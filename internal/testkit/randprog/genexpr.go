package randprog

func uniform(role int) *expr { return &expr{kind: uniformExpr, typ: word, number: uint64(role)} }

// globalIndex numbers all invocations from 0, by rows of the grid or by workgroups.
func (g *generator) globalIndex() *expr {
	linear := func(b builtin, size func(int) uint32) *expr {
		x := id(b, 0)
		if size(1) > 1 {
			x = apply(add, apply(mul, id(b, 1), number(int(size(0)))), x)
		}
		if size(2) > 1 {
			x = apply(add, apply(mul, id(b, 2), number(int(size(0)*size(1)))), x)
		}
		return x
	}
	if g.local[0]%3 == 0 {
		return apply(add, apply(mul, linear(groupID, func(d int) uint32 { return g.groups[d] }), number(g.invocations())), id(localIndex, 0))
	}
	return linear(globalID, func(d int) uint32 { return g.local[d] * g.groups[d] })
}

// ownIndex differs between all the invocations that share a memory.
func (g *generator) ownIndex(m *memory) *expr {
	x, n := g.globalIndex(), g.total()
	if m.space == workgroupArray {
		x, n = id(localIndex, 0), g.invocations()
	}
	switch g.IntN(12) {
	case 0:
		return apply(sub, number(n-1), x)
	case 1:
		return apply(xor, x, number(pick(g, 1, 3, 8, 21)))
	case 2:
		return apply(pick(g, add, sub), x, pick(g, uniform(smallUniform), uniform(edgeUniform), number(1)))
	case 3:
		return apply(mul, x, pick(g, uniform(smallUniform), number(2), number(3)))
	case 4:
		return apply(umod, apply(add, x, uniform(mediumUniform)), number(n))
	}
	return x
}

func (g *generator) dimension() int {
	if d := g.IntN(3); g.local[d] > 1 {
		return d
	}
	return 0
}

// uniformExpr is a word that is the same for a whole workgroup.
func (g *generator) uniformExpr(sc *scope) *expr {
	switch n := g.IntN(20); {
	case n < 6 && len(sc.uniform) > 0:
		return read(pick(g, sc.uniform...))
	case n < 10:
		return number(pick(g, 0, 1, 1, 2, 2, 3, 4, 4, 5, 7, 8, 15, 16, 31, 32, 64, int(g.local[0]), g.invocations()-1))
	case n < 14:
		return uniform(g.IntN(edgeUniform))
	case n < 16:
		return id(pick(g, groupID, groupID, groupCount), g.dimension())
	case n < 17:
		return pick(g, uniform(edgeUniform), number(int(g.edge())), number(-1), number(-2))
	case n < 18:
		return g.coerce(load(g.inputAt(g.uniformExpr(sc))), word)
	}
	return apply(pick(g, add, sub, mul), g.uniformExpr(sc), g.uniformExpr(sc))
}

func (g *generator) divisor() *expr {
	if g.chance(30) {
		return uniform(g.IntN(edgeUniform))
	}
	return number(pick(g, 2, 3, 4, 4, 5, 8, 8, 16, 16, 24, 32, 64, 128, int(g.local[0])))
}

// index is a word made of ids and uniform values, in the ways that give it a shape or just miss.
func (g *generator) index(sc *scope, depth int) *expr {
	if depth == 0 {
		switch n := g.IntN(10); {
		case n < 4 && len(sc.indices) > 0:
			return read(pick(g, sc.indices...))
		case n == 4 && g.usesSubgroups:
			return id(pick(g, subgroupLane, subgroupLane, subgroupID), 0)
		case n == 5 && len(sc.mutable) > 0:
			if v := pick(g, sc.mutable...); v.typ == word {
				return read(v)
			}
		}
		return pick(g, id(localID, g.dimension()), id(globalID, g.dimension()), id(globalID, 0), id(localIndex, 0), g.globalIndex())
	}
	x := g.index(sc, depth-1)
	switch g.IntN(20) {
	case 0, 1, 2, 3:
		return apply(add, x, g.uniformExpr(sc))
	case 4:
		return pick(g, apply(sub, x, g.uniformExpr(sc)), apply(sub, g.uniformExpr(sc), x))
	case 5:
		return apply(mul, x, g.uniformExpr(sc))
	case 6, 7:
		return apply(add, apply(mul, pick(g, g.index(sc, 0), g.uniformExpr(sc)), g.divisor()), x)
	case 8:
		return apply(shl, x, number(pick(g, 1, 1, 2, 2, 3, 5, 28, 30)))
	case 9:
		return apply(pick(g, lshr, lshr, ashr), x, pick(g, number(1+g.IntN(6)), uniform(smallUniform)))
	case 10:
		return apply(and, x, number(pick(g, 1, 3, 7, 15, 31, 63, 255, 12, ^1, ^3, ^15)))
	case 11:
		return apply(pick(g, or, xor), x, g.uniformExpr(sc))
	case 12, 13:
		return apply(pick(g, udiv, udiv, sdiv), x, g.divisor())
	case 14, 15:
		return apply(pick(g, umod, umod, srem, smod), x, g.divisor())
	case 16:
		return pick(g, apply(pick(g, umin, umax, smin, smax), x, g.uniformExpr(sc)), apply(clamp, x, number(0), uniform(countUniform)))
	case 17:
		return apply(choose, g.condition(sc, g.chance(50)), x, g.index(sc, 0))
	case 18:
		narrow := resize(uconvert, apply(add, x, number(pick(g, 0, 100, 250, 32760, 65530))), pick(g, 8, 16))
		return resize(pick(g, uconvert, sconvert), narrow, 32)
	}
	return apply(pick(g, add, sub, or), x, g.index(sc, depth-1))
}

// riskyIndex moves an id to where it wraps or changes sign in the middle of a
// subgroup, and then brings it back to where a buffer has values.
func (g *generator) riskyIndex(sc *scope) *expr {
	x := g.index(sc, g.IntN(2))
	shift := pick(g, uniform(edgeUniform), number(int(g.edge())), apply(negate, uniform(mediumUniform)), uniform(mediumUniform), number(-1))
	moved := pick(g, apply(add, x, shift), apply(add, x, shift), apply(sub, apply(not, shift), x))
	switch g.IntN(8) {
	case 0:
		return apply(pick(g, umod, umod, smod, srem), moved, g.divisor())
	case 1:
		return apply(add, apply(pick(g, udiv, sdiv), moved, g.divisor()), pick(g, number(0), uniform(mediumUniform)))
	case 2:
		return apply(and, apply(pick(g, lshr, ashr), moved, number(pick(g, 0, 0, 1, 2, 4, 28))), number(pick(g, 15, 31, 63, 255)))
	case 3:
		return apply(pick(g, umin, umax, smin, smax), moved, uniform(g.IntN(edgeUniform)))
	case 4:
		return apply(clamp, moved, number(0), uniform(pick(g, widthUniform, countUniform)))
	case 5:
		narrow := resize(uconvert, moved, pick(g, 8, 16))
		return apply(add, resize(pick(g, uconvert, sconvert), narrow, 32), pick(g, number(0), number(128), uniform(mediumUniform)))
	case 6:
		return apply(choose, compare(pick(g, comparisons...), moved, g.uniformExpr(sc)), moved.clone(), x.clone())
	}
	return apply(mul, moved, number(pick(g, 1, 1, 2, 4, 16)))
}

func (g *generator) placeAt(sc *scope, m *memory, index *expr) *place {
	if m.space == privateArray && g.chance(70) {
		index = apply(umod, pick(g, index, g.uniformExpr(sc)), number(m.length))
	}
	if m.form != inImage && (g.isKernel && g.chance(50) || g.hasOtherWidths && g.chance(10)) {
		wide := func(x *expr) *expr { return resize(pick(g, uconvert, sconvert), x, 64) }
		index = wide(index)
		if g.chance(30) {
			index = apply(pick(g, add, sub), index, wide(g.uniformExpr(sc)))
		}
	}
	p := &place{memory: m, index: index}
	if m.element.components > 1 && m.element.bits%8 == 0 && m.form != inImage && g.chance(30) {
		p.component = g.component(sc, m.element)
	}
	return p
}

func (g *generator) component(sc *scope, t dataType) *expr {
	if g.chance(70) {
		return number(g.IntN(t.components))
	}
	return apply(umod, pick(g, g.index(sc, 0), g.uniformExpr(sc)), number(t.components))
}

func (g *generator) condition(sc *scope, isUniform bool) *expr {
	op := pick(g, comparisons...)
	switch n := g.IntN(12); {
	case n == 0:
		return apply(logicalNot, g.condition(sc, isUniform))
	case n < 3:
		return apply(pick(g, connectives...), g.condition(sc, isUniform), g.condition(sc, isUniform || g.chance(30)))
	case isUniform:
		return compare(op, g.uniformExpr(sc), g.uniformExpr(sc))
	case n < 5:
		return compare(pick(g, uless, sless, op), g.index(sc, 0), uniform(pick(g, widthUniform, countUniform, mediumUniform)))
	case n < 8:
		return compare(op, g.index(sc, g.IntN(3)), g.uniformExpr(sc))
	case n < 9:
		return compare(op, g.index(sc, 1), g.index(sc, 1))
	}
	return compare(pick(g, equal, notEqual), apply(and, g.expr(sc, word, 1), number(pick(g, 1, 2, 3, 6))), number(0))
}

// expr is any integer or vector of them.
func (g *generator) expr(sc *scope, t dataType, depth int) *expr {
	if depth == 0 {
		switch n := g.IntN(10); {
		case n < 3 && len(sc.mutable) > 0:
			return g.coerce(read(pick(g, sc.mutable...)), t)
		case n < 6:
			return g.coerce(load(g.placeAt(sc, pick(g, g.memoriesIn(inputBuffer, privateArray)...), g.index(sc, g.IntN(2)))), t)
		case n < 8:
			return g.coerce(g.index(sc, 1), t)
		}
		return pick(g, constant(t, g.Uint64()>>g.IntN(64)), g.coerce(g.uniformExpr(sc), t))
	}
	operand := func() *expr { return g.expr(sc, t, g.IntN(depth)) }
	if op := g.compoundOperation(t); op != nil {
		return apply(op, operand(), operand())
	}
	switch n := g.IntN(16); {
	case n == 0:
		return apply(pick(g, shl, lshr, ashr), operand(), apply(and, operand(), constant(t, uint64(t.bits-1))))
	case n == 1:
		return apply(pick(g, udiv, umod, sdiv, srem, smod), operand(), apply(or, operand(), constant(t, 1)))
	case n == 2:
		return apply(pick(g, not, negate, abs), operand())
	case n == 3 && t.bits == 32:
		return apply(bitCount, operand())
	case n == 4:
		return apply(choose, compare(pick(g, comparisons...), operand(), operand()), operand(), operand())
	case n == 5 && t.bits >= 32:
		f := t
		f.isFloat, f.bits = true, 8*t.scalar().bytes()
		small := func() *expr { return applyAs(f, toFloat, apply(and, operand(), constant(t, 1023))) }
		return applyAs(t, fromFloat, apply(pick(g, floatOps...), small(), small()))
	case n == 6 && t.components > 1:
		x := &expr{kind: constructExpr, typ: t}
		for range t.components {
			x.args = append(x.args, g.expr(sc, t.scalar(), 0))
		}
		return x
	case n == 7 && t.components == 1 && g.hasVectors:
		vector := t.times(2 + g.IntN(3))
		return extract(g.expr(sc, vector, depth-1), g.component(sc, vector))
	case n == 8 && t.components == 1 && t.bits >= 32 && t.bits%4 == 0 && g.hasOtherWidths:
		parts := pick(g, 2, 4)
		return &expr{kind: bitcastExpr, typ: t, args: []*expr{g.expr(sc, integer(t.bits/parts).times(parts), depth-1)}}
	case n == 9 && t.components%2 == 0 && t.bits*t.components <= 64:
		return &expr{kind: bitcastExpr, typ: t, args: []*expr{g.expr(sc, integer(t.bits*t.components), depth-1)}}
	}
	return apply(pick(g, add, add, sub, mul, xor, xor, and, or, umin, umax, smin, smax), operand(), operand())
}

// compoundOperation sometimes gives one that goes by way of a type that no variable has.
func (g *generator) compoundOperation(t dataType) *operation {
	mode, isFloatWidth := g.floatModes[t.bits]
	switch {
	case isFloatWidth && g.chance(25):
		return mode.operation(pick(g, "OpFAdd", "OpFSub", "OpFMul", "OpFDiv", "OpConvertUToF"))
	case g.hasMatrices && t.bits == 32 && t.components > 1 && g.chance(30):
		return matrixProduct(g.chance(50))
	case g.hasOddWidths && t.components == 1 && g.chance(10):
		bits := pick(g, 65, 96, 128, 128, 130, 320)
		return wideOperation(pick(g, "OpIAdd", "OpISub", "OpIMul", "OpIMul", "OpUDiv", "OpSRem"), bits, uint(g.IntN(bits)), uint(g.IntN(bits)))
	}
	return nil
}

// coerce makes a value of one type out of that of another.
func (g *generator) coerce(x *expr, t dataType) *expr {
	if x.typ.components != t.components && x.typ.components > 1 {
		x = extract(x, number(g.IntN(x.typ.components)))
	}
	x = resize(pick(g, uconvert, sconvert), x, t.bits)
	if x.typ == t {
		return x
	}
	vector := &expr{kind: constructExpr, typ: t, args: []*expr{x}}
	for k := 1; k < t.components; k++ {
		vector.args = append(vector.args, pick(g, constant(x.typ, g.Uint64()), apply(add, x.clone(), constant(x.typ, uint64(k)))))
	}
	return vector
}

// mix folds all the bits of x into a word.
func mix(sum, x *expr) *expr {
	switch {
	case x.typ.components > 1:
		for k := range x.typ.components {
			sum = mix(sum, extract(x.clone(), number(k)))
		}
		return sum
	case x.typ == boolean:
		x = apply(choose, x, number(5), number(2))
	case x.typ.bits > 32:
		return mix(sum, &expr{kind: bitcastExpr, typ: word.times(2), args: []*expr{resize(uconvert, x, 64)}})
	}
	return apply(add, apply(mul, sum, number(31)), resize(uconvert, x, 32))
}
