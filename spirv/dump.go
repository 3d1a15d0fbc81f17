package spirv

// This file reads a binary that was written out as numbers: by glslang -x or --vn, glslc -mfmt, or xxd.

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"
)

// parseDump returns the binary that text lists. isDump is false if the list does not start with the magic number.
func parseDump(text string) (data []byte, isDump bool, err error) {
	if strings.HasPrefix(text, "00000000: ") {
		text = xxdColumns(text)
	}
	text = withoutComments(text)
	if _, initializer, found := strings.Cut(text, "{"); found {
		text, _, _ = strings.Cut(initializer, "}")
	}
	var appendItem func(data []byte, item string) ([]byte, error)
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r < 0x80 && isSpace(byte(r)) }) {
		if appendItem == nil {
			appendItem = itemReader(item)
		}
		next, itemErr := appendItem(data, item)
		if itemErr != nil {
			err = errorf(Malformed, "the dump has %s where a number should be, after %d bytes", token{text: item}.shown(), len(data))
			break
		}
		data = next
	}
	if !hasMagic(data) {
		return nil, false, nil
	}
	return data, true, err
}

// itemReader chooses by a dump's first item between words in C syntax, bytes in C syntax and bare hex digits.
func itemReader(first string) func(data []byte, item string) ([]byte, error) {
	number := func(item string, width int) (uint64, error) {
		return strconv.ParseUint(strings.TrimRight(item, "uUlL"), 0, width)
	}
	value, err := number(first, 32)
	switch {
	case err != nil || first[0] == '0' && !hasHexPrefix(first):
		return func(data []byte, item string) ([]byte, error) { return hex.AppendDecode(data, []byte(item)) }
	case value <= 0xFF:
		return func(data []byte, item string) ([]byte, error) {
			value, err := number(item, 8)
			return append(data, byte(value)), err
		}
	}
	return func(data []byte, item string) ([]byte, error) {
		value, err := number(item, 32)
		return binary.LittleEndian.AppendUint32(data, uint32(value)), err
	}
}

// xxdColumns drops the offsets and the characters from xxd's listing.
func xxdColumns(text string) string {
	var digits strings.Builder
	for line := range strings.Lines(text) {
		_, line, _ = strings.Cut(line, ": ")
		line, _, _ = strings.Cut(line, "  ")
		digits.WriteString(line + "\n")
	}
	return digits.String()
}

// withoutComments drops C's comments and preprocessor lines.
func withoutComments(text string) string {
	var kept strings.Builder
	for {
		start := strings.IndexAny(text, "#/")
		if start < 0 {
			return kept.String() + text
		}
		kept.WriteString(text[:start] + " ")
		end := "\n"
		if strings.HasPrefix(text[start:], "/*") {
			end = "*/"
		}
		_, text, _ = strings.Cut(text[start:], end)
	}
}
