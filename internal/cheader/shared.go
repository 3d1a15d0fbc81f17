package cheader

// Runtime returns the types and helpers that every header starts with, under their guard.
func Runtime() string { return runtimeText }

// Fields returns a distinct identifier for each name, none of them a keyword.
func Fields(names []string) []string {
	taken, fields := namespace{}, make([]string, len(names))
	for i, name := range names {
		fields[i] = taken.claim(name, "unnamed")
	}
	return fields
}
