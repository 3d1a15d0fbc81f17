package spirv

import "strings"

// token is a word of assembly text. Its text is empty at the end.
type token struct {
	text string
	line int32
}

// scanner splits assembly text into words, two ahead. A quoted string, spaces and all, is part of a word.
type scanner struct {
	rest        string
	line        int32
	next, after token
}

func newScanner(text string) *scanner {
	s := &scanner{rest: text, line: 1}
	s.take()
	s.take()
	return s
}

func (s *scanner) take() token {
	taken := s.next
	s.next, s.after = s.after, s.scan()
	return taken
}

// atInstruction reports whether the next word cannot be an operand of the current instruction.
func (s *scanner) atInstruction() bool {
	text := s.next.text
	return text == "" || s.after.text == "=" || len(text) > 2 && text[:2] == "Op" && 'A' <= text[2] && text[2] <= 'Z'
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func (s *scanner) skipSpace() {
	inComment := false
	for i := range len(s.rest) {
		switch c := s.rest[i]; {
		case c == '\n':
			s.line++
			inComment = false
		case c == ';':
			inComment = true
		case !inComment && !isSpace(c):
			s.rest = s.rest[i:]
			return
		}
	}
	s.rest = ""
}

func (s *scanner) scan() token {
	s.skipSpace()
	end, quoted := 0, false
	for ; end < len(s.rest); end++ {
		c := s.rest[end]
		if c == '"' {
			quoted = !quoted
		} else if quoted && c == '\\' && end+1 < len(s.rest) {
			end++
		} else if !quoted && (c == ';' || isSpace(c)) {
			break
		}
	}
	word := token{s.rest[:end], s.line}
	s.line += int32(strings.Count(word.text, "\n"))
	s.rest = s.rest[end:]
	return word
}

// unquote returns the contents of a quoted string, in which a backslash keeps the byte after it.
func unquote(word string) (s string, ok bool) {
	if !strings.HasPrefix(word, `"`) {
		return "", false
	}
	var text []byte
	for i := 1; i < len(word); i++ {
		if word[i] == '"' {
			return string(text), i == len(word)-1
		}
		if word[i] == '\\' && i+1 < len(word) {
			i++
		}
		text = append(text, word[i])
	}
	return "", false
}

func appendQuoted(text []byte, s string) []byte {
	text = append(text, '"')
	for _, c := range []byte(s) {
		if c == '"' || c == '\\' {
			text = append(text, '\\')
		}
		text = append(text, c)
	}
	return append(text, '"')
}
