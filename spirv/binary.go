package spirv

import (
	"encoding/binary"
	"math/bits"
)

const (
	magic       = 0x07230203
	headerWords = 5
	// newestVersion is the header word of the newest SPIR-V that the grammar describes.
	newestVersion = 0x00010600
	// maxInstructionWords is the most that an instruction's word count can say.
	maxInstructionWords = 0xFFFF
)

func hasMagic(data []byte) bool {
	return len(data) >= 4 && (binary.LittleEndian.Uint32(data) == magic || binary.BigEndian.Uint32(data) == magic)
}

func checkInputSize(data []byte) error {
	if len(data) > MaxModuleBytes {
		return errorf(OverLimit, "the input has %d bytes, and the limit is %d", len(data), MaxModuleBytes)
	}
	return nil
}

// Decode splits a binary module of either byte order into instructions. It keeps no reference to data.
// Operands are not looked at until [Module.Check].
func Decode(data []byte) (*Module, error) {
	if err := checkInputSize(data); err != nil {
		return nil, err
	}
	if !hasMagic(data) {
		return nil, errorf(Malformed, "the input does not start with SPIR-V's magic number")
	}
	if len(data)%4 != 0 {
		return nil, errorf(Malformed, "the input has %d bytes, which is not a whole number of words: is it cut short?", len(data))
	}
	words := make([]uint32, len(data)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	if words[0] != magic {
		for i, word := range words {
			words[i] = bits.ReverseBytes32(word)
		}
	}
	return decodeWords(words, nil)
}

func decodeWords(words []uint32, lines []textLine) (*Module, error) {
	if len(words) < headerWords {
		return nil, errorf(Malformed, "the input ends inside the header")
	}
	m := &Module{Version: words[1], Generator: words[2], Bound: words[3], lines: lines}
	count := 0
	for at := headerWords; at < len(words) && words[at]>>16 != 0; at += int(words[at] >> 16) {
		count++
	}
	if count > maxInstructions {
		return nil, errorf(OverLimit, "the module has %d instructions, and the limit is %d", count, maxInstructions)
	}
	m.Instructions = make([]Instruction, 0, count)
	for at := headerWords; at < len(words); {
		in := Instruction{Op: Op(words[at]), Offset: uint32(at)}
		info, size := in.Op.info(), int(words[at]>>16)
		if !info.known() || size < info.leadingWords() || size > len(words)-at {
			return nil, m.framingError(in, size, len(words)-at)
		}
		next, end := at+1, at+size
		if info.hasType {
			in.Type = ID(words[next])
			next++
		}
		if info.hasResult {
			in.Result = ID(words[next])
			next++
		}
		in.Operands = words[next:end:end]
		m.Instructions = append(m.Instructions, in)
		at = end
	}
	return m, nil
}

// leadingWords counts the words before the operands.
func (info *opInfo) leadingWords() int {
	switch {
	case info.hasType:
		return 3
	case info.hasResult:
		return 2
	}
	return 1
}

func (m *Module) framingError(in Instruction, size, left int) error {
	switch {
	case size > left:
		return m.Errorf(Malformed, &in, "the instruction has %d words, but the input ends after %d: is it cut short?", size, left)
	case size < in.Op.info().leadingWords():
		return m.Errorf(Malformed, &in, "a word count of %d is too small", size)
	}
	return m.Errorf(Unsupported, &in, "unknown opcode %d", uint16(in.Op))
}

// Encode returns the module as a little-endian binary.
func (m *Module) Encode() []byte {
	total := headerWords
	for i := range m.Instructions {
		total += m.Instructions[i].wordCount()
	}
	out := make([]byte, 0, 4*total)
	put := func(words ...uint32) {
		for _, word := range words {
			out = binary.LittleEndian.AppendUint32(out, word)
		}
	}
	put(magic, m.Version, m.Generator, m.Bound, 0)
	for i := range m.Instructions {
		in := &m.Instructions[i]
		put(uint32(in.wordCount())<<16 | uint32(in.Op))
		if in.Op.info().hasType {
			put(uint32(in.Type))
		}
		if in.Op.info().hasResult {
			put(uint32(in.Result))
		}
		put(in.Operands...)
	}
	return out
}

func (in *Instruction) wordCount() int { return in.Op.info().leadingWords() + len(in.Operands) }

// stringWords counts the words of the string at the start of words. It returns zero if the string never ends.
func stringWords(words []uint32) int {
	for i, word := range words {
		if hasZeroByte := (word-0x01010101)&^word&0x80808080 != 0; hasZeroByte {
			return i + 1
		}
	}
	return 0
}

// DecodeString returns the literal string at the start of words, and how many words it takes.
// A string with no terminator takes them all.
func DecodeString(words []uint32) (s string, wordsUsed int) {
	var small [64]byte
	text := small[:0]
	for i, word := range words {
		for range 4 {
			if byte(word) == 0 {
				return string(text), i + 1
			}
			text = append(text, byte(word))
			word >>= 8
		}
	}
	return string(text), len(words)
}

// appendString appends s as a literal string.
func appendString(words []uint32, s string) []uint32 {
	for ; ; s = s[4:] {
		var chunk [4]byte
		copied := copy(chunk[:], s)
		words = append(words, binary.LittleEndian.Uint32(chunk[:]))
		if copied < 4 {
			return words
		}
	}
}
