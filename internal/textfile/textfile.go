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

// Decode returns UTF-8 without a byte-order mark, given UTF-8, or UTF-16 with a mark.
// If lines end in a bare carriage return, they get line feeds.
func Decode(data []byte) []byte {
	text := toUTF8(data)
	if !bytes.ContainsRune(text, '\n') {
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text
}

func toUTF8(data []byte) []byte {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		order = binary.BigEndian
	default:
		return bytes.TrimPrefix(data, []byte("\ufeff"))
	}
	units := make([]uint16, len(data)/2-1)
	for i := range units {
		units[i] = order.Uint16(data[2+2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}
