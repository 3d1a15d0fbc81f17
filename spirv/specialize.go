package spirv

// SpecValue gives a specialization constant a value.
type SpecValue struct {
	// Key is a SpecId in decimal, or a name.
	Key string
	// Type is like "u32", "f32" or "bool", or empty for the constant's own type.
	Type  string
	Value string
}

// Specialize turns specialization constants into plain constants.
func (m *Module) Specialize(values []SpecValue, keepOpen bool) (*Module, error) {
	for i := range m.Instructions {
		if in := &m.Instructions[i]; in.Op >= OpSpecConstantTrue && in.Op <= OpSpecConstantOp {
			return nil, m.Errorf(Unsupported, in, "specialization constants")
		}
	}
	return m, nil
}
