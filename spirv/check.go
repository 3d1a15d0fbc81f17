package spirv

// Check reports the first fault in the module.
func (m *Module) Check() error {
	if m.Bound > MaxBound {
		return errorf(OverLimit, "the id bound is %d, and the limit is %d", m.Bound, MaxBound)
	}
	index, reader := m.indexed(), operandReader{m: m}
	inFunction, inBlock := false, false
	for i := range m.Instructions {
		in := &m.Instructions[i]
		operands, err := reader.read(in)
		if err != nil {
			return err
		}
		if in.Op.info().hasResult && index.position(in.Result) != i {
			return m.Errorf(Malformed, in, "the result id is out of range or defined twice")
		}
		if in.Op.info().hasType && index.position(in.Type) < 0 {
			return m.Errorf(Malformed, in, "%%%d is not defined", in.Type)
		}
		for _, operand := range operands {
			if operand.Kind.IsID() && index.position(ID(operand.Words[0])) < 0 {
				return m.Errorf(Malformed, in, "%%%d is not defined", operand.Words[0])
			}
		}
		ok := true
		switch {
		case in.Op == OpFunction:
			ok, inFunction = !inFunction, true
		case in.Op == OpFunctionEnd:
			ok, inFunction = inFunction && !inBlock, false
		case in.Op == OpLabel:
			ok, inBlock = inFunction && !inBlock, true
		case in.Op.isTerminator():
			ok, inBlock = inBlock, false
		}
		if !ok {
			return m.Errorf(Malformed, in, "the instruction is out of place")
		}
	}
	if inFunction {
		return errorf(Malformed, "the module ends inside a function")
	}
	return nil
}
