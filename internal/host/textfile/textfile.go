// Package textfile reads text as editors save it.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode/utf16"
)

// CheckPresent returns an error if data only stands in for a file.
func CheckPresent(data []byte) error {
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return errors.New("it is a Git LFS pointer, not the file itself: run git lfs pull")
	}
	return nil
}

// Decode returns UTF-8 with line feeds and no byte-order mark, given UTF-8 or UTF-16 with any line ends. A text whose
// first line ends in a bare line feed keeps its carriage returns, which can only be meant, inside strings.
func Decode(data []byte) []byte {
	switch {
	case bytes.HasPrefix(data, []byte("\xFF\xFE")) || len(data) >= 2 && data[0] != 0 && data[1] == 0:
		data = fromUTF16(data, binary.LittleEndian)
	case bytes.HasPrefix(data, []byte("\xFE\xFF")) || len(data) >= 2 && data[0] == 0 && data[1] != 0:
		data = fromUTF16(data, binary.BigEndian)
	}
	text := bytes.TrimPrefix(data, []byte("\uFEFF"))
	switch end := bytes.IndexByte(text, '\n'); {
	case end < 0:
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	case end > 0 && text[end-1] == '\r':
		return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	return text
}

func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}
