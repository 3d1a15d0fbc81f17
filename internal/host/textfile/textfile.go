// Package textfile reads text as editors save it.
package textfile

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// CheckPresent returns an error if data only stands in for a file.
func CheckPresent(data []byte) error {
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return errors.New("it is a Git LFS pointer, not the file itself: run git lfs pull")
	}
	return nil
}

// Decode returns UTF-8 with line feeds and no byte-order mark, given UTF-8 or marked UTF-16 with any line ends. A text
// whose first line ends in a bare line feed keeps its carriage returns, which can only be meant, inside strings.
func Decode(data []byte) []byte {
	// Other bytes pass as they are, since a string in a module need not be UTF-8. Neither decoder fails.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	switch end := bytes.IndexByte(text, '\n'); {
	case end < 0:
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	case end > 0 && text[end-1] == '\r':
		return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	return text
}
