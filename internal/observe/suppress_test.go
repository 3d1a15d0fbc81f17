package observe

import (
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
)

func TestSuppressions(t *testing.T) {
	list, err := ParseSuppressions([]byte("\xef\xbb\xbf# known\r\nrace scan_*\r\n\r\n* blur 12 # edges\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		kernel string
		kind   abi.FindingKind
		line   int
		want   bool
	}{{"scan_1", abi.Race, 3, true}, {"scan_1", abi.OutOfRange, 3, false}, {"blur", abi.OutOfRange, 12, true}, {"blur", abi.Race, 13, false}} {
		if got := IsSuppressed(list, c.kernel, engine.Finding{Kind: c.kind, Line: c.line}); got != c.want {
			t.Errorf("%v: got %v", c, got)
		}
	}
	for _, wrong := range []string{"races k", "race", "race [", "race k x"} {
		if _, err := ParseSuppressions([]byte("\n" + wrong)); err == nil || !strings.HasPrefix(err.Error(), "line 2: ") {
			t.Errorf("%s: got %v", wrong, err)
		}
	}
}
