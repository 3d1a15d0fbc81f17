package spirv

// functionFacts is what is known about the function being checked.
type functionFacts struct {
	// first and end delimit its blocks.
	first, end int32
	// signature has the return type and then the parameters' types, of which so many have been seen.
	signature  []uint32
	parameters int
}

func (c *checker) checkFlow() {
	switch c.op {
	case OpFunction:
		c.checkFunction()
	case OpFunctionParameter:
		c.function.parameters++
		if c.function.parameters < len(c.function.signature) {
			c.wantResultSame(c.typeOf(c.function.signature[c.function.parameters]))
		}
	case OpFunctionEnd:
		if want := len(c.function.signature) - 1; c.function.parameters != want {
			c.fail("the function has %d parameters, and its type has %d", c.function.parameters, want)
		}
	case OpFunctionCall:
		c.checkCall()
	case OpReturn:
		if t := c.typeOf(c.function.signature[0]); !t.is(OpTypeVoid) {
			c.fail("the function must return %s", c.text(t))
		}
	case OpReturnValue:
		c.wantSame(0, c.typeOf(c.function.signature[0]))
	case OpBranchConditional:
		c.wantRule(0, oneBool)
		if len(c.words) != 3 && len(c.words) != 5 {
			c.fail("a branch has two weights or none")
		}
	case OpSwitch:
		c.checkSwitch()
	case OpPhi:
		c.checkPhi()
	case OpLoopMerge, OpSelectionMerge:
		c.checkMergePlace()
	case OpLifetimeStart, OpLifetimeStop:
		c.wantRule(0, pointer)
	}
}

// signatureOf returns the operands of a function's type. A call may come before the function has been checked.
func (c *checker) signatureOf(function *Instruction) []uint32 {
	if t := c.m.def(function.id(1)); t != nil && t.Op == OpTypeFunction {
		return t.Operands
	}
	c.fail("the type of function %%%d is not a function type", function.Result)
	return nil
}

func (c *checker) checkFunction() {
	f := functionFacts{first: max(c.function.end, 1), signature: c.signatureOf(c.in)}
	for f.end = f.first; int(f.end) < len(c.blocks) && c.blocks[f.end].function == c.at; {
		f.end++
	}
	c.function = f
	if c.err != nil {
		return
	}
	c.wantResultSame(c.typeOf(f.signature[0]))
	if c.blocks[f.first].label != 0 {
		c.analyzeBlocks()
	}
}

func (c *checker) checkCall() {
	signature := c.signatureOf(c.m.def(c.in.id(0)))
	if c.err != nil {
		return
	}
	if len(signature) != len(c.words) {
		c.fail("the call has %d arguments, and the function takes %d", len(c.words)-1, len(signature)-1)
		return
	}
	c.wantResultSame(c.typeOf(signature[0]))
	for i := 1; i < len(signature); i++ {
		c.wantSame(i, c.typeOf(signature[i]))
	}
}

func (c *checker) checkSwitch() {
	c.want(0, c.arg(0).is(OpTypeInt), ruleTexts[oneInt])
	if c.err != nil {
		return
	}
	selector := scalarOf(c.arg(0).in)
	size := literalWords(selector.width)
	seen := make(map[string]bool, len(c.words)/2)
	for i := 2; i < len(c.words); i += size + 1 {
		value := selector.literalText(c.words[i : i+size])
		if seen[value] {
			c.fail("there are two cases for %s", value)
		}
		seen[value] = true
	}
}

// neighbour returns the nearest instruction that is not debug information, going by step.
func (c *checker) neighbour(step int) *Instruction {
	at := c.at + step
	for c.m.isTransparent(&c.m.Instructions[at]) {
		at += step
	}
	return &c.m.Instructions[at]
}

func (c *checker) checkMergePlace() {
	next := c.neighbour(1).Op
	other := pick(c.op == OpLoopMerge, OpBranch, OpSwitch)
	if next != OpBranchConditional && next != other && !c.kernel {
		c.fail("the next instruction must be OpBranchConditional or %v", other)
	}
}

// checkPhi lets a predecessor be listed again with the same value, as LLVM does for each edge from a switch.
func (c *checker) checkPhi() {
	if previous := c.neighbour(-1).Op; previous != OpLabel && previous != OpPhi {
		c.fail("a phi must be at the start of its block")
	}
	here := c.facts[c.at].block
	if here == c.function.first {
		c.fail("a phi cannot be in the first block")
	}
	for _, predecessor := range c.blocks[here].predecessors {
		c.blocks[predecessor].phi, c.blocks[predecessor].incoming = c.at, 0
	}
	for i := 0; i < len(c.words) && c.err == nil; i += 2 {
		value, from := ID(c.words[i]), c.blockOf(c.words[i+1])
		b := &c.blocks[from]
		switch def := c.blockOf(c.words[i]); {
		case b.phi != c.at:
			c.fail("%%%d is not a predecessor of the block", b.label)
		case b.incoming != 0 && b.incoming != value:
			c.fail("there are two values from %%%d", b.label)
		case def != 0 && !c.dominates(def, from):
			c.fail("%%%d is not defined on every path to %%%d", value, b.label)
		}
		b.incoming = value
		// The value may not have been checked yet.
		if t := c.m.def(c.m.def(value).Type); t == nil || !t.Op.isType() || !c.same(c.typeOf(uint32(t.Result)), c.result) {
			c.fail("%%%d is %s, but must be %s", value, c.m.typeText(c.m.def(value).Type), c.text(c.result))
		}
	}
	for _, predecessor := range c.blocks[here].predecessors {
		if b := &c.blocks[predecessor]; b.incoming == 0 {
			c.fail("there is no value from the predecessor %%%d", b.label)
		}
	}
}
