package spirv

// ExtInstName returns the name of the extended instruction that an OpExtInst
// of a checked module uses, or "" if its set's grammar is not known.
func (m *Module) ExtInstName(in *Instruction) string {
	if !in.Op.isExtInst() || len(in.Operands) < 2 {
		return ""
	}
	if info := m.setOf(in).grammar.instruction(in.Operands[1]); info != nil {
		return info.name
	}
	return ""
}
