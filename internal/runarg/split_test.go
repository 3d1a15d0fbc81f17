package runarg

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAPathHasOnlySoManyPluses(t *testing.T) {
	for pluses, isWhole := range map[int]bool{1: true, maxPlusesInPath: true, maxPlusesInPath + 1: false} {
		path := filepath.Join(t.TempDir(), strings.Repeat("a+", pluses)+"a")
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if pieces := splitPieces(path + "+u8:1"); slices.Equal(pieces, []string{path, "u8:1"}) != isWhole {
			t.Errorf("with %d, the pieces are %q", pluses, pieces)
		}
	}
}
