// Package suggest finds what a mistyped name was meant to be.
package suggest

import (
	"fmt"
	"strings"
)

// maxNameBytes keeps the quadratic distance quick. Nobody types a longer name.
const maxNameBytes = 200

// Nearest returns the candidate closest to name, or "" if none is close.
func Nearest(name string, candidates []string) string {
	if len(name) > maxNameBytes {
		return ""
	}
	best, limit := "", max(2, len(name)/3)+1
	for _, candidate := range candidates {
		if candidate == "" || max(len(name)-len(candidate), len(candidate)-len(name)) >= limit {
			continue
		}
		d := distance(strings.ToLower(name), strings.ToLower(candidate))
		if d < limit && d < max(len(name), len(candidate)) {
			best, limit = candidate, d
		}
	}
	return best
}

// Hint returns `; did you mean "x"?` for the end of a message, or "".
func Hint(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// NoneOf returns `"x" is none of a b c`, with a Hint.
func NoneOf(name string, candidates []string) string {
	return fmt.Sprintf("%q is none of %s%s", name, strings.Join(candidates, " "), Hint(name, candidates))
}

// distance is the Levenshtein distance, by bytes.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
