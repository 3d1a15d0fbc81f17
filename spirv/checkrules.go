package spirv

// This file has the vocabulary in which the rules about types are written.

// rule is a demand on the type of a result or an operand.
type rule uint8

const (
	// anything also skips a word that is not an id.
	anything rule = iota
	void
	pointer
	oneBool
	oneInt
	oneFloat
	ballot
	// A scalar or a vector. As an operand, it has as many components as the result.
	bools
	ints
	floats
	// A scalar or a vector of any length.
	someBools
	someInts
	someFloats
	numbers
	scalars
	// The rest relate an operand to the result or to the first operand.
	likeResult
	likeFirst
	resultComponent
	pointerToResult
	pointerToInts
)

var ruleTexts = [...]string{
	void:            "void",
	pointer:         "a pointer",
	oneBool:         "a boolean",
	oneInt:          "an integer",
	oneFloat:        "a float",
	ballot:          "a vector of four 32-bit integers",
	bools:           "boolean, with as many components as the result",
	ints:            "integer, with as many components as the result",
	floats:          "floating-point, with as many components as the result",
	someBools:       "a boolean or a vector of them",
	someInts:        "an integer or a vector of them",
	someFloats:      "a float or a vector of them",
	numbers:         "a number or a vector of them",
	scalars:         "a scalar or a vector",
	likeResult:      "of the result's type",
	likeFirst:       "of the first operand's type",
	resultComponent: "of the type of the result's components",
	pointerToResult: "a pointer to the result's type",
	pointerToInts:   "a pointer to as many integers as the result has components",
}

func (c *checker) satisfies(t *typeInfo, r rule) bool {
	switch r {
	case likeResult:
		return c.same(t, c.result)
	case likeFirst:
		return c.same(t, c.arg(0))
	case void:
		return t.is(OpTypeVoid)
	case pointer:
		return t.isPointer()
	case oneBool, oneInt, oneFloat:
		return t.is(OpTypeBool + Op(r-oneBool))
	case bools, ints, floats:
		return t.of(OpTypeBool+Op(r-bools)) && t.asLongAs(c.result)
	case someBools, someInts, someFloats:
		return t.of(OpTypeBool + Op(r-someBools))
	case ballot:
		return t.isVectorOf(OpTypeInt, 4) && t.width == 32
	case numbers:
		return t.component.isNumber()
	case scalars:
		return t.component.isScalar() || t.component.isPointer() && c.kernel
	case resultComponent:
		return c.same(t, c.result.component)
	case pointerToResult:
		return c.pointsTo(t, c.result)
	case pointerToInts:
		return t.isPointer() && (c.kernel || t.op != OpTypePointer || c.satisfies(t.element, ints))
	default:
		return true
	}
}

// signature checks the result, and then the operand words that are present, in order.
func (c *checker) signature(result rule, operands ...rule) {
	c.wantResult(c.satisfies(c.result, result), ruleTexts[result])
	for i, r := range operands {
		if r != anything && i < len(c.words) {
			c.wantRule(i, r)
		}
	}
}

// uniform checks an operation whose operands all have the result's type.
func (c *checker) uniform(result rule) { c.signature(result, likeResult, likeResult, likeResult) }

func (c *checker) wantRule(i int, r rule) {
	if !c.satisfies(c.arg(i), r) {
		c.want(i, false, ruleTexts[r])
	}
}

func (c *checker) text(t *typeInfo) string { return c.m.typeText(t.in.Result) }

// want fails unless ok, which says whether the value at word i is what it must be.
func (c *checker) want(i int, ok bool, what string) {
	if !ok && c.err == nil {
		c.fail("%%%d is %s, but must be %s", c.words[i], c.text(c.arg(i)), what)
	}
}

// wantType is want for an operand that is itself a type.
func (c *checker) wantType(i int, ok bool, what string) {
	if !ok && c.err == nil {
		c.fail("the type %%%d is %s, but must be %s", c.words[i], c.text(c.arg(i)), what)
	}
}

func (c *checker) wantResult(ok bool, what string) {
	if !ok && c.err == nil {
		c.fail("the result is %s, but must be %s", c.text(c.result), what)
	}
}

func (c *checker) wantSame(i int, t *typeInfo) {
	if !c.same(c.arg(i), t) {
		c.want(i, false, c.otherText(t, c.arg(i)))
	}
}

func (c *checker) wantResultSame(t *typeInfo) {
	if !c.same(c.result, t) {
		c.wantResult(false, c.otherText(t, c.result))
	}
}

// otherText spells t so that it can be told from a type that looks the same.
func (c *checker) otherText(t, lookalike *typeInfo) string {
	if text := c.text(t); text != c.text(lookalike) {
		return text
	}
	return "of the distinct type " + t.in.label()
}
