package amber

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// reader hands out a script a statement at a time, and a statement a word at a
// time. After the first error it has nothing more to give.
type reader struct {
	lines []string
	next  int      // the index of the first unread line
	line  int      // the number of the line on which the statement starts
	words []string // what is left of the statement
	err   error

	structs map[string]*structure
}

func newReader(text string) *reader {
	return &reader{structs: map[string]*structure{}, lines: strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")}
}

func (r *reader) stop(err error) {
	if r.err == nil {
		r.err = harness.AtLine(r.line, err)
	}
	r.words, r.next = nil, len(r.lines)
}

func (r *reader) failf(format string, args ...any) { r.stop(fmt.Errorf(format, args...)) }

// statement moves on to the next statement, if there is one. All of the last must have been read.
func (r *reader) statement() bool {
	if r.more() {
		r.failf("%q is not expected here", r.words[0])
	}
	for continued := false; r.next < len(r.lines) && (continued || !r.more()); r.next++ {
		if !continued {
			r.line = r.next + 1
		}
		text, _, _ := strings.Cut(r.lines[r.next], "#")
		text, continued = strings.CutSuffix(strings.TrimSpace(text), `\`)
		r.words = append(r.words, strings.Fields(text)...)
	}
	return r.more()
}

// inBlock moves on to the next statement of a block, and reports false at its END.
func (r *reader) inBlock() bool {
	if !r.statement() {
		r.failf("an END is missing")
		return false
	}
	return !r.accept("END")
}

// wordsToEnd returns the words up to END, over any number of lines.
func (r *reader) wordsToEnd() (words []string) {
	for r.more() || r.statement() {
		if r.accept("END") {
			return words
		}
		words = append(words, r.word())
	}
	r.failf("an END is missing")
	return nil
}

// verbatim returns the lines before the first one that ends it, or the rest.
func (r *reader) verbatim(ends func(trimmed string) bool) string {
	start := r.next
	for r.next < len(r.lines) && !ends(strings.TrimSpace(r.lines[r.next])) {
		r.next++
	}
	return strings.Join(r.lines[start:r.next], "\n") + "\n"
}

func (r *reader) more() bool { return len(r.words) > 0 }

func (r *reader) peek() string {
	if !r.more() {
		return ""
	}
	return r.words[0]
}

func (r *reader) word() string {
	if !r.more() {
		r.stop(errors.New("the command ends too soon"))
		return ""
	}
	word := r.words[0]
	r.words = r.words[1:]
	return word
}

func (r *reader) rest() []string {
	words := r.words
	r.words = nil
	return words
}

func (r *reader) accept(keyword string) bool {
	if r.peek() != keyword {
		return false
	}
	r.word()
	return true
}

func (r *reader) expect(keyword string) {
	if word := r.word(); word != keyword {
		r.failf("expected %s, not %q", keyword, word)
	}
}

// atNumber reports whether the next word starts as a number does.
func (r *reader) atNumber() bool {
	return r.more() && strings.ContainsAny(r.peek()[:1], "0123456789.-")
}

// count reads a whole number that is not negative.
func (r *reader) count() int { return r.countOf(r.word()) }

func (r *reader) countOf(word string) int {
	n, err := datafile.U32.Parse(word)
	if err != nil || n > math.MaxInt32 {
		r.failf("%q is not a count", word)
		return 0
	}
	return int(n)
}

func (r *reader) float() float64 { return datafile.F64.Float(r.value(datafile.F64, r.word())) }

func (r *reader) value(t datafile.Type, word string) uint64 {
	bits, err := harness.ParseNumber(t, word)
	if err != nil {
		r.stop(err)
	}
	return bits
}

// datum reads a value to be stored in a buffer.
func (r *reader) datum(t datafile.Type, word string) uint64 {
	if t == datafile.F16 {
		return storedFloat(t, datafile.F64.Float(r.value(datafile.F64, word)))
	}
	return r.value(t, word)
}

func (r *reader) data(t dataType, first int, words []string) []uint64 {
	values := make([]uint64, len(words))
	for i, word := range words {
		values[i] = r.datum(t.scalarOf(first+i), word)
	}
	return values
}

// storedFloat converts as Amber does, which cuts a float short to make a half.
// Scripts' expected results were worked out from such inputs.
func storedFloat(t datafile.Type, x float64) uint64 {
	bits := t.Round(x)
	if t == datafile.F16 && math.Abs(t.Float(bits)) > math.Abs(float64(float32(x))) {
		bits--
	}
	return bits
}

// tolerances reads one to four numbers, each perhaps a percentage.
func (r *reader) tolerances() (list []harness.Tolerance) {
	for r.atNumber() {
		text, percent := strings.CutSuffix(strings.TrimSuffix(r.word(), ","), "%")
		amount, err := strconv.ParseFloat(text, 64)
		if err != nil || amount < 0 {
			r.failf("%q is not a tolerance", text)
		}
		tolerance := harness.Tolerance{Amount: amount}
		if percent || r.accept("%") {
			tolerance.Unit = harness.Percent
		}
		list = append(list, tolerance)
	}
	if len(list) < 1 || len(list) > 4 {
		r.failf("expected one to four tolerances")
	}
	return list
}

// choose reads one of a list of words, and returns its index.
func (r *reader) choose(choices ...string) int {
	word := r.word()
	for i, choice := range choices {
		if strings.EqualFold(word, choice) {
			return i
		}
	}
	r.failf("%q is none of %s", word, strings.Join(choices, ", "))
	return 0
}

// lookUp reads a name that was declared earlier. After an error it returns a zero T.
func lookUp[T any](r *reader, kind string, declared map[string]*T) *T {
	name := r.word()
	if declared[name] == nil {
		r.failf("no %s is called %q", kind, name)
		return new(T)
	}
	return declared[name]
}

func declare[T any](r *reader, declared map[string]*T, name string, value *T) {
	if declared[name] != nil {
		r.failf("%q is declared twice", name)
	}
	declared[name] = value
}
