package datafile

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxNesting limits the brackets in a .npy header. A level of records takes two.
const maxNesting = 64

// literal reads the part of Python that .npy headers are written in. A dictionary
// becomes a map[string]any, a list or a tuple an []any, and the rest a string, an int or a bool.
type literal struct{ rest string }

func (p *literal) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " \t\r\n"), token)
	return found
}

func (p *literal) unexpected() error {
	return fmt.Errorf("the .npy header cannot be read at %.20q", p.rest)
}

func (p *literal) value(depth int) (any, error) {
	switch {
	case depth > maxNesting:
		return nil, errors.New("the .npy header is nested too deeply")
	case p.accept("{"):
		return p.dictionary(depth)
	case p.accept("["):
		return p.sequence("]", depth)
	case p.accept("("):
		return p.sequence(")", depth)
	case p.accept("'"):
		return p.text('\'')
	case p.accept(`"`):
		return p.text('"')
	case p.accept("True"):
		return true, nil
	case p.accept("False"):
		return false, nil
	}
	after := strings.TrimLeft(p.rest, "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(p.rest, after))
	if err != nil {
		return nil, p.unexpected()
	}
	p.rest = strings.TrimPrefix(after, "L")
	return n, nil
}

func (p *literal) text(quote byte) (string, error) {
	var text strings.Builder
	for p.rest == "" || p.rest[0] != quote {
		c, _, rest, err := strconv.UnquoteChar(p.rest, quote)
		if err != nil {
			return "", p.unexpected()
		}
		text.WriteRune(c)
		p.rest = rest
	}
	p.rest = p.rest[1:]
	return text.String(), nil
}

// items calls read for each item up to a closing bracket.
func (p *literal) items(closing string, read func() error) error {
	for !p.accept(closing) {
		if err := read(); err != nil {
			return err
		}
		if !p.accept(",") && !strings.HasPrefix(p.rest, closing) {
			return p.unexpected()
		}
	}
	return nil
}

func (p *literal) sequence(closing string, depth int) ([]any, error) {
	list := []any{}
	err := p.items(closing, func() error {
		item, err := p.value(depth + 1)
		list = append(list, item)
		return err
	})
	return list, err
}

func (p *literal) dictionary(depth int) (map[string]any, error) {
	members := map[string]any{}
	return members, p.items("}", func() error {
		key, err := p.value(depth + 1)
		name, isText := key.(string)
		if err != nil || !isText || !p.accept(":") {
			return p.unexpected()
		}
		members[name], err = p.value(depth + 1)
		return err
	})
}
