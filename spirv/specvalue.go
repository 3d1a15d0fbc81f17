package spirv

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// SpecValue gives a specialization constant a value.
type SpecValue struct {
	// Key is a SpecId in decimal, or a name.
	Key string
	// Type is like "u32", "f32" or "bool", or empty for the constant's own type. An integer type suits an integer
	// constant of the same width, whatever its sign, and a boolean constant. [SpecBits] suits any.
	Type string
	// Value is a number in decimal or hexadecimal, "true" or "false".
	Value string
}

// SpecBits is the Type of a [SpecValue] whose Value is a whole number that gives the constant's bits.
const SpecBits = "bits"

// specLeaf is a specialization constant that a user can set.
type specLeaf struct {
	in     *Instruction
	scalar scalar
	name   string
	// specID is in decimal, or empty.
	specID string
}

func (op Op) isSpecLeaf() bool {
	return op == OpSpecConstant || op == OpSpecConstantTrue || op == OpSpecConstantFalse
}

func (m *Module) specLeaves(notes *annotations) []specLeaf {
	var leaves []specLeaf
	for i := range m.Instructions {
		if in := &m.Instructions[i]; in.Op.isSpecLeaf() {
			leaf := specLeaf{in: in, scalar: scalarOf(m.def(in.Type)), name: notes.name(in.Result)}
			if id, found := notes.value(in.Result, DecorationSpecId); found {
				leaf.specID = strconv.FormatUint(uint64(id), 10)
			}
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

// resolveSpecValues returns the bits that values give to each constant. Of two values for one, the later wins.
func (m *Module) resolveSpecValues(leaves []specLeaf, values []SpecValue) (map[ID]uint64, error) {
	given := map[ID]uint64{}
	signless := m.hasCapability(CapabilityKernel)
	for _, value := range values {
		chosen := matchLeaves(leaves, value.Key)
		if len(chosen) == 0 {
			return nil, unknownSpecKey(leaves, value.Key)
		}
		for _, leaf := range chosen {
			bits, err := value.parse(leaf.scalar, signless)
			if err != nil {
				return nil, fmt.Errorf("specialization constant %s is of type %v: %w", value.Key, leaf.scalar, err)
			}
			given[leaf.in.Result] = bits
		}
	}
	return given, nil
}

// matchLeaves finds the constants that a key sets. Those that share a SpecId are set together, even by name.
func matchLeaves(leaves []specLeaf, key string) []specLeaf {
	specIDs := map[string]bool{}
	if number, err := strconv.ParseUint(key, 10, 32); err == nil {
		specIDs[strconv.FormatUint(number, 10)], key = true, ""
	}
	named := func(leaf specLeaf) bool { return key != "" && leaf.name == key }
	for _, leaf := range leaves {
		if named(leaf) && leaf.specID != "" {
			specIDs[leaf.specID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(leaves), func(leaf specLeaf) bool { return !named(leaf) && !specIDs[leaf.specID] })
}

func unknownSpecKey(leaves []specLeaf, key string) error {
	var names, known []string
	for _, leaf := range leaves {
		names = append(names, leaf.name)
		switch {
		case leaf.specID != "" && leaf.name != "":
			known = append(known, fmt.Sprintf("%s (%q)", leaf.specID, leaf.name))
		case leaf.specID != "":
			known = append(known, leaf.specID)
		case leaf.name != "":
			known = append(known, strconv.Quote(leaf.name))
		}
	}
	return fmt.Errorf("no specialization constant %q: the module has %s%s", key, briefList(known), suggest.Hint(key, names))
}

// briefList joins the first few items for a message.
func briefList(items []string) string {
	const most = 12
	switch {
	case len(items) == 0:
		return "none"
	case len(items) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// parse returns the value's bits as a constant of type s. In a signless module, as Kernel modules are, an
// integer may be given either way.
func (v SpecValue) parse(s scalar, signless bool) (uint64, error) {
	if !s.fitsWord64() {
		return 0, errors.New("a value of that type cannot be given")
	}
	asSigned, asUnsigned := s, s
	asSigned.signed, asUnsigned.signed = true, false
	typedInteger := v.Type == SpecBits || strings.HasPrefix(v.Type, "i") || strings.HasPrefix(v.Type, "u")
	if s.op == OpTypeBool && (v.Type == "" || v.Type == "bool" || typedInteger) {
		return parseBool(v.Value)
	}
	if v.Type == SpecBits {
		return parseInteger(v.Value, scalar{op: OpTypeInt, width: s.width, signed: strings.HasPrefix(v.Value, "-")}, 10)
	}
	if v.Type != "" && v.Type != asSigned.String() && v.Type != asUnsigned.String() {
		return 0, fmt.Errorf("the value is given as %s", v.Type)
	}
	if s.op == OpTypeFloat {
		return parseSpecFloat(v.Value, s)
	}
	switch {
	case v.Type != "":
		s.signed = v.Type == asSigned.String()
	case signless:
		s.signed = strings.HasPrefix(v.Value, "-")
	}
	return parseInteger(v.Value, s, 10)
}

func parseBool(text string) (uint64, error) {
	if number, err := strconv.ParseInt(text, 10, 64); text == "true" || err == nil && number != 0 {
		return 1, nil
	} else if text == "false" || err == nil {
		return 0, nil
	}
	return 0, fmt.Errorf("%q is not true, false or a whole number", text)
}

func parseSpecFloat(text string, s scalar) (uint64, error) {
	value, err := strconv.ParseFloat(text, int(max(s.width, 32)))
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	bits := s.format.encode(value, math.RoundToEven)
	if err != nil || !s.format.isFinite(bits) && !math.IsInf(value, 0) && !math.IsNaN(value) {
		return 0, fmt.Errorf("%s is out of range for %v", text, s)
	}
	return bits, nil
}

// parseInteger reads a number with an optional sign. A leading zero means zeroBase, and 0x gives a pattern of bits.
func parseInteger(text string, s scalar, zeroBase int) (uint64, error) {
	digits, negative := strings.CutPrefix(text, "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	base := 10
	if hasHexPrefix(digits) {
		digits, base = digits[2:], 16
	} else if strings.HasPrefix(digits, "0") {
		base = zeroBase
	}
	magnitude, err := strconv.ParseUint(digits, base, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, fmt.Errorf("%q is not a whole number", text)
	}
	limit := s.mask()
	switch {
	case negative && s.signed:
		limit = limit/2 + 1
	case negative:
		limit = 0
	case s.signed && base != 16:
		limit /= 2
	}
	if err != nil || magnitude > limit {
		return 0, fmt.Errorf("%s is out of range for %v", text, s)
	}
	if negative {
		magnitude = -magnitude
	}
	return magnitude & s.mask(), nil
}

func hasHexPrefix(text string) bool {
	return strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X")
}
