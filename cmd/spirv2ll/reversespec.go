package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// specSizes has the types by which llvm-spirv knows specialization constants, with their bytes.
var specSizes = map[string]int{"i1": 1, "i8": 1, "i16": 2, "i32": 4, "i64": 8, "f16": 2, "f32": 4, "f64": 8}

// sizedSpec is an item of --spec-const. As to an OpenCL driver, it is bytes, which any constant of that size takes.
type sizedSpec struct {
	id            uint32
	scalar, value string
}

func parseSizedSpecs(list string) (specs []sizedSpec, err error) {
	for item := range strings.FieldsSeq(list) {
		parts := strings.SplitN(item, ":", 3)
		id, err := strconv.ParseUint(parts[0], 10, 32)
		if err != nil || len(parts) < 3 {
			return nil, fmt.Errorf("%q is not ID:TYPE:VALUE with a number for ID", item)
		}
		if specSizes[parts[1]] == 0 {
			return nil, fmt.Errorf("in %q, the type is not i1, i8, i16, i32, i64, f16, f32 or f64", item)
		}
		specs = append(specs, sizedSpec{uint32(id), parts[1], parts[2]})
	}
	return specs, nil
}

// numberedSpecs returns the constants that have a SpecId, with llvm-spirv's names for their types.
func numberedSpecs(m *spirv.Module) ([]spirv.SpecConstant, error) {
	properties, err := m.Reflect(spirv.ReflectOptions{})
	if err != nil {
		return nil, err
	}
	constants := slices.DeleteFunc(properties.SpecConstants, func(c spirv.SpecConstant) bool { return c.ID == nil })
	for i, c := range constants {
		constants[i].Type = strings.NewReplacer("bool", "i1", "u", "i").Replace(c.Type)
	}
	return constants, nil
}

func resolveSpecs(m *spirv.Module, specs []sizedSpec) (values []spirv.SpecValue, err error) {
	if len(specs) == 0 {
		return nil, nil
	}
	constants, err := numberedSpecs(m)
	if err != nil {
		return nil, err
	}
	for _, s := range specs {
		i := slices.IndexFunc(constants, func(c spirv.SpecConstant) bool { return *c.ID == s.id })
		if i >= 0 && specSizes[constants[i].Type] != specSizes[s.scalar] {
			return nil, fmt.Errorf("specialization constant %d is of type %s, which has another size than %s", s.id, constants[i].Type, s.scalar)
		}
		value := spirv.SpecValue{Key: strconv.FormatUint(uint64(s.id), 10), Type: spirv.SpecBits, Value: s.value}
		if s.scalar[0] == 'f' && !strings.HasPrefix(s.value, "0x") {
			value.Type = s.scalar
		}
		values = append(values, value)
	}
	return values, nil
}

func appendSpecInfo(text []byte, m *spirv.Module) ([]byte, error) {
	constants, err := numberedSpecs(m)
	text = fmt.Appendf(text, "Number of scalar specialization constants in the module = %d\n", len(constants))
	for _, c := range constants {
		text = fmt.Appendf(text, "Spec const id = %d, size in bytes = %d, type = %s\n", *c.ID, specSizes[c.Type], c.Type)
	}
	return text, err
}
