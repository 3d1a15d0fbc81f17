package ir

// appendIdentifier appends a name with _ for all that MLIR's identifiers cannot hold.
func appendIdentifier(dst []byte, name string) []byte {
	for i := range min(len(name), maxLocalName) {
		c := name[i]
		if (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c != '.' && (c < '0' || c > '9')) {
			c = '_'
		}
		dst = append(dst, c)
	}
	return dst
}

// local prints the name of a value or a block, which its ID makes unique.
func (p *mlirPrinter) local(sigil byte, name string, id int32) {
	p.out = append(p.out, sigil)
	if name != "" {
		p.out = append(appendIdentifier(p.out, name), '.')
	}
	p.int(int(id))
}

func (p *mlirPrinter) operand(v *Value) {
	if v.IsConstant() {
		p.temporary(p.constant(v))
	} else {
		p.local('%', v.Name, v.ID)
	}
}

func (t *text) temporary(number int) {
	t.put("%c")
	t.int(number)
}

func (p *mlirPrinter) operands(values ...*Value) {
	for i, v := range values {
		p.comma(i)
		p.operand(v)
	}
}

func (p *mlirPrinter) typesOf(values ...*Value) {
	for i, v := range values {
		p.comma(i)
		p.put(p.spell(v.Type))
	}
}

// typed prints values, a colon and their types.
func (p *mlirPrinter) typed(values ...*Value) {
	p.operands(values...)
	p.put(" : ")
	p.typesOf(values...)
}

// define starts an operation in the preamble, and returns the number of its result.
func (p *mlirPrinter) define(texts ...string) int {
	p.temporaries++
	p.preamble.put("    ")
	p.preamble.temporary(p.temporaries)
	p.preamble.put(" = ")
	p.preamble.put(texts...)
	return p.temporaries
}

// constant returns the number of the temporary that holds v.
func (p *mlirPrinter) constant(v *Value) int {
	number, ok := p.constants[v]
	if !ok {
		number = p.newConstant(v)
		p.constants[v] = number
	}
	return number
}

func (p *mlirPrinter) newConstant(v *Value) (number int) {
	t := p.spell(v.Type)
	switch {
	case hasAttribute(v):
		number = p.define("llvm.mlir.constant(")
		p.attribute(&p.preamble, v)
		p.preamble.put(") : ", t, "\n")
		return number
	case v.Op == OpWideConst:
		return p.define("llvm.mlir.constant(", v.Ref.SymbolName(), " : ", t, ") : ", t, "\n")
	case v.Op == OpConst && v.Type.hasZero():
		return p.define("llvm.mlir.zero : ", t, "\n")
	case v.Op == OpConst, v.Op == OpUndef:
		return p.define("llvm.mlir.undef : ", t, "\n")
	case v.Op == OpAggregate:
		return p.aggregate(v)
	}
	// The rest print as instructions do, once their operands exist.
	for _, arg := range v.Args {
		p.constant(arg)
	}
	number = p.define()
	p.text, p.preamble = p.preamble, p.text
	if v.Op == OpAddress {
		p.put("llvm.mlir.addressof ")
		p.symbol(v.Ref.SymbolName())
		p.put(" : ", t)
	} else {
		p.operation(v)
	}
	p.put("\n")
	p.text, p.preamble = p.preamble, p.text
	return number
}

// aggregate builds a constant member by member.
func (p *mlirPrinter) aggregate(v *Value) int {
	t, to := v.Type, &p.preamble
	whole := p.define("llvm.mlir.undef : ", p.spell(t), "\n")
	for i, arg := range v.Args {
		if arg.Op == OpUndef {
			continue
		}
		member, before, index := p.constant(arg), whole, 0
		if t.IsVector() {
			index = p.constant(p.m.Int(I32, int64(i)))
			whole = p.define("llvm.insertelement ")
		} else {
			whole = p.define("llvm.insertvalue ")
		}
		to.temporary(member)
		to.put(", ")
		to.temporary(before)
		to.put("[")
		if t.IsVector() {
			to.temporary(index)
			to.put(" : i32")
		} else {
			to.int(i)
		}
		to.put("] : ", p.spell(t), "\n")
	}
	return whole
}
