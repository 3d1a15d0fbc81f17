package ir

const hexDigits = "0123456789ABCDEF"

func appendQuoted(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for i := range len(s) {
		if c := s[i]; c >= ' ' && c <= '~' && c != '"' && c != '\\' {
			dst = append(dst, c)
		} else {
			dst = append(dst, '\\', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	return append(dst, '"')
}

// appendName appends an identifier after its sigil, if any, quoted if need be.
func appendName(dst []byte, sigil byte, name string) []byte {
	if sigil != 0 {
		dst = append(dst, sigil)
	}
	if name != "" && !IsPlainName(name) {
		return appendQuoted(dst, name)
	}
	return append(dst, name...)
}

// IsPlainName reports whether a name needs no quotes, as that of metadata must not.
func IsPlainName(name string) bool {
	for i := range len(name) {
		c := name[i]
		letter := c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '.' || c == '$'
		if !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return name != ""
}

func appendHex(dst []byte, bits uint64, digits int) []byte {
	for i := digits - 1; i >= 0; i-- {
		dst = append(dst, hexDigits[bits>>(4*i)&15])
	}
	return dst
}

func appendStructBody(dst []byte, t *Type, spell func(*Type) string) []byte {
	if t.Packed {
		dst = append(dst, '<')
	}
	dst = append(dst, '{')
	for i, field := range t.Fields {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(append(dst, ' '), spell(field)...)
	}
	dst = append(dst, " }"...)
	if t.Packed {
		dst = append(dst, '>')
	}
	return dst
}
