package spirv

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/suggest"

	"github.com/spirv2ll/spirv2ll/internal/host/textfile"
)

// Assemble reads the assembly text of SPIRV-Tools. An id that is a number keeps it, and the other ids take the free
// numbers in order. The version is that of a leading "; Version: 1.3" comment, or else the newest.
func Assemble(text []byte) (*Module, error) {
	if err := checkInputSize(text); err != nil {
		return nil, err
	}
	source := string(textfile.Decode(text))
	a := assembler{
		words: []uint32{magic, commentedVersion(source), 0, 0, 0},
		ids:   map[string]ID{}, scalars: map[ID]scalar{}, valueTypes: map[ID]ID{}, sets: map[ID]*extendedSet{},
	}
	a.reserveNumericIDs(newScanner(source))
	for a.scanner = newScanner(source); a.next.text != "" && a.err == nil; {
		a.instruction()
	}
	if a.err != nil {
		return nil, a.err
	}
	a.words[3] = uint32(a.highestID) + 1
	return decodeWords(a.words, a.lines)
}

func commentedVersion(text string) uint32 {
	for line := range strings.Lines(text) {
		comment, isComment := strings.CutPrefix(strings.TrimSpace(line), ";")
		if !isComment && comment != "" {
			break
		}
		var major, minor uint8
		if _, err := fmt.Sscanf(strings.TrimSpace(comment), "Version: %d.%d", &major, &minor); err == nil {
			return uint32(major)<<16 | uint32(minor)<<8
		}
	}
	return newestVersion
}

// enumerantName is the key of an enumerant in the assembler's vocabulary.
type enumerantName struct {
	kind OperandKind
	name string
}

// vocabulary is built when the first text is assembled, so that programs that read binaries do not pay for it.
var vocabulary struct {
	once       sync.Once
	ops        map[string]Op
	enumerants map[enumerantName]uint32
}

func buildVocabulary() {
	vocabulary.ops = make(map[string]Op, 2*len(opTable))
	for _, op := range Ops() {
		vocabulary.ops[op.String()] = op
		for _, alias := range op.info().aliases {
			vocabulary.ops[alias] = op
		}
	}
	vocabulary.enumerants = map[enumerantName]uint32{}
	for kind := range OperandKind(len(kindTable)) {
		for _, e := range kind.info().enumerants {
			vocabulary.enumerants[enumerantName{kind, e.name}] = e.value
			for _, alias := range e.aliases {
				vocabulary.enumerants[enumerantName{kind, alias}] = e.value
			}
		}
	}
}

type assembler struct {
	*scanner
	words []uint32
	lines []textLine
	err   *Error

	ids map[string]ID
	// reserved holds the ids that the text writes as numbers.
	reserved               map[ID]bool
	lastNamedID, highestID ID
	// What literals and extended instructions need to know about earlier ids.
	scalars    map[ID]scalar
	valueTypes map[ID]ID
	sets       map[ID]*extendedSet

	// The instruction being read: its opcode, its first word, and where its operands start.
	op                  Op
	start, firstOperand int
	// raw is set by a word written as !N, after which the grammar no longer applies.
	raw bool
}

func numericID(word string) (ID, bool) {
	if len(word) < 2 || word[0] != '%' || word[1] < '1' || word[1] > '9' {
		return 0, false
	}
	number, err := strconv.ParseUint(word[1:], 10, 32)
	return ID(number), err == nil && number < 1<<32-1
}

func (a *assembler) reserveNumericIDs(s *scanner) {
	a.reserved = map[ID]bool{}
	for s.next.text != "" {
		if id, ok := numericID(s.take().text); ok {
			a.reserved[id] = true
		}
	}
}

func (a *assembler) fail(at token, format string, args ...any) {
	if a.err != nil {
		return
	}
	a.err = errorf(Malformed, format, args...)
	a.err.Line = int(at.line)
	if a.start > 0 {
		a.err.Instruction = a.op.String()
	}
}

// shown quotes the start of a word for a message.
func (t token) shown() string { return fmt.Sprintf("%.40q", t.text) }

func (a *assembler) opcode(name token) Op {
	vocabulary.once.Do(buildVocabulary)
	op, found := vocabulary.ops[name.text]
	if !found {
		a.fail(name, "expected an instruction, and found %s%s", name.shown(), suggest.Hint(name.text, slices.Sorted(maps.Keys(vocabulary.ops))))
	}
	return op
}

func (a *assembler) instruction() {
	a.start, a.raw = 0, false
	first := a.next
	var result token
	if a.after.text == "=" {
		result = a.take()
		a.take()
	}
	a.op = a.opcode(a.take())
	info := a.op.info()
	a.start = len(a.words)
	a.lines = append(a.lines, textLine{uint32(a.start), first.line})
	a.words = append(a.words, 0)
	switch {
	case info.hasResult && result.text == "":
		a.fail(first, "the instruction needs a result, as in %%name = %v", a.op)
	case !info.hasResult && result.text != "":
		a.fail(first, "the instruction has no result to call %s", result.shown())
	}
	if info.hasType {
		a.operand(operandIDResultType)
	}
	if info.hasResult {
		a.id(result)
	}
	a.firstOperand = len(a.words)
	if a.op.isExtInst() {
		a.list(info.operands[:2])
	} else {
		a.list(info.operands)
	}
	for a.more() && (a.raw || a.next.text[0] == '!') {
		a.untyped(a.take())
	}
	size := len(a.words) - a.start
	switch {
	case a.more() && a.next.line == first.line:
		a.fail(a.next, "one operand too many: %s", a.next.shown())
	case size > maxInstructionWords:
		a.fail(first, "the instruction has %d words, and at most %d fit", size, maxInstructionWords)
	case a.err == nil:
		a.words[a.start] = uint32(size)<<16 | uint32(a.op)
		a.remember()
	}
}

func (a *assembler) remember() {
	if !a.op.info().hasResult {
		return
	}
	in := Instruction{Op: a.op, Result: ID(a.words[a.firstOperand-1]), Operands: a.words[a.firstOperand:]}
	switch {
	case a.op == OpTypeInt || a.op == OpTypeFloat:
		a.scalars[in.Result] = scalarOf(&in)
	case a.op == OpExtInstImport:
		a.sets[in.Result] = findExtendedSet(in.stringAt(0))
	case a.op.info().hasType:
		a.valueTypes[in.Result] = ID(a.words[a.start+1])
	}
}

func (a *assembler) more() bool { return a.err == nil && !a.atInstruction() }

func (a *assembler) list(specs []operandSpec) {
	for _, spec := range specs {
		if spec.quantifier == once || a.more() {
			a.operand(spec.kind)
		}
		for spec.quantifier == repeated && !a.raw && a.more() {
			a.operand(spec.kind)
		}
	}
}

func (a *assembler) operand(kind OperandKind) {
	switch {
	case a.raw || a.err != nil:
		return
	case !a.more():
		a.fail(token{line: a.lines[len(a.lines)-1].line}, "an operand (%v) is missing", kind)
		return
	case a.next.text[0] == '!':
		a.raw = true
		a.untyped(a.take())
		return
	}
	switch kind.info().category {
	case categoryID:
		a.id(a.take())
	case categoryValueEnum, categoryBitEnum:
		a.enumerants(kind, a.take())
	case categoryLiteral:
		a.literal(kind, a.take())
	case categoryComposite:
		parts := kind.pairParts()
		if a.op == OpSwitch {
			parts[0].kind = OperandLiteralContextDependentNumber
		}
		a.list(parts[:])
	}
}

// untyped reads an operand by its look alone.
func (a *assembler) untyped(word token) {
	switch word.text[0] {
	case '%':
		a.id(word)
	case '"':
		a.literal(OperandLiteralString, word)
	default:
		word.text = strings.TrimPrefix(word.text, "!")
		a.number(scalarU32, word)
	}
}

func (a *assembler) id(word token) {
	id, known := numericID(word.text)
	if !known {
		id, known = a.ids[word.text]
	}
	if !known {
		if len(word.text) < 2 || word.text[0] != '%' || strings.ContainsAny(word.text, `"=`) {
			a.fail(word, "expected an id such as %%name, and found %s", word.shown())
		}
		for a.lastNamedID++; a.reserved[a.lastNamedID]; {
			a.lastNamedID++
		}
		id = a.lastNamedID
		a.ids[word.text] = id
	}
	a.highestID = max(a.highestID, id)
	a.words = append(a.words, uint32(id))
}

func (a *assembler) enumerants(kind OperandKind, word token) {
	if kind.info().category == categoryValueEnum {
		value := a.enumerant(kind, word)
		a.words = append(a.words, value)
		a.parameters(kind, value)
		return
	}
	var mask uint32
	for name := range strings.SplitSeq(word.text, "|") {
		mask |= a.enumerant(kind, token{name, word.line})
	}
	a.words = append(a.words, mask)
	for ; mask != 0; mask &= mask - 1 {
		a.parameters(kind, mask&-mask)
	}
}

func (a *assembler) parameters(kind OperandKind, value uint32) {
	if e := kind.enumerant(value); e != nil {
		a.list(e.operands)
	}
}

func (a *assembler) enumerant(kind OperandKind, word token) uint32 {
	if value, found := vocabulary.enumerants[enumerantName{kind, word.text}]; found || a.err != nil {
		return value
	}
	if value, err := strconv.ParseUint(word.text, 0, 32); err == nil {
		return uint32(value)
	}
	var names []string
	for _, e := range kind.info().enumerants {
		names = append(names, e.name)
	}
	a.fail(word, "%s is not a value of %v%s", word.shown(), kind, suggest.Hint(word.text, names))
	return 0
}

func (a *assembler) literal(kind OperandKind, word token) {
	switch kind {
	case OperandLiteralString:
		s, ok := unquote(word.text)
		if !ok || strings.Contains(s, "\x00") {
			a.fail(word, "expected a string in quotes, and found %s", word.shown())
		}
		a.words = appendString(a.words, s)
	case OperandLiteralFloat:
		a.number(scalarF32, word)
	case OperandLiteralContextDependentNumber:
		typ := ID(a.words[a.start+1])
		if a.op == OpSwitch {
			typ = a.valueTypes[typ]
		}
		if !a.scalars[typ].hasLiterals() {
			a.fail(word, "the type of %s is not an integer or floating-point type defined above", word.shown())
			return
		}
		a.number(a.scalars[typ], word)
	case OperandLiteralExtInstInteger:
		a.extendedInstruction(word)
	case OperandLiteralSpecConstantOpInteger:
		op := a.opcode(token{"Op" + word.text, word.line})
		if !op.canBeSpecConstantOp() {
			a.fail(word, "%v cannot be the operation of a constant", op)
		}
		a.words = append(a.words, uint32(op))
		a.list(op.info().operands)
	default:
		a.number(scalarU32, word)
	}
}

func (a *assembler) number(s scalar, word token) {
	words, err := s.appendLiteral(a.words, word.text)
	if err != nil {
		a.fail(word, "%.200v", err)
		return
	}
	a.words = words
}

func (a *assembler) extendedInstruction(word token) {
	set := a.sets[ID(a.words[a.firstOperand])]
	var names []string
	if set != nil {
		if i := slices.IndexFunc(set.instructions, func(e extendedInfo) bool { return e.name == word.text }); i >= 0 {
			a.words = append(a.words, set.instructions[i].number)
			a.list(set.instructions[i].operands)
			// A newer version of a non-semantic set may have more operands.
			a.raw = a.raw || isNonSemanticSet(set.name)
			return
		}
		for _, e := range set.instructions {
			names = append(names, e.name)
		}
	}
	number, err := strconv.ParseUint(word.text, 0, 32)
	if err != nil {
		a.fail(word, "%s is not an instruction of the imported set%s", word.shown(), suggest.Hint(word.text, names))
	}
	a.words = append(a.words, uint32(number))
	a.raw = true
}
