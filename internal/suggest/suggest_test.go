package suggest

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	long := strings.Repeat("x", 250000) // as a module's symbol may be
	for name, want := range map[string]string{"rnu": "run", "REFLECT": "reflect", "reflec": "reflect", "other": "", long + "y": ""} {
		if got := Nearest(name, []string{"", long, "run", "reflect"}); got != want {
			t.Errorf("for %.20q, got %.20q, want %q", name, got, want)
		}
	}
}
