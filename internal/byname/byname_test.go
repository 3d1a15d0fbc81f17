package byname

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/spirv"
)

func TestFind(t *testing.T) {
	block := func(variable, name, member string) Names {
		return Of(spirv.Binding{Name: variable, Type: &spirv.DataType{Name: name, Members: []spirv.Member{{Name: member}}}})
	}
	params := []Names{block("a", "A", "data"), block("B", "B", "data"), block("c", "C", "only"), block("d", "D", "twice"), block("e", "E", "twice"), {Own: []string{""}}}
	for name, want := range map[string]string{
		"a": "0 <nil>", "A": "0 <nil>", "data": "1 <nil>", "only": "2 <nil>",
		"twice": "several parameters", "onlx": `did you mean "only"`, "": "nothing of this name",
	} {
		if got := fmt.Sprint(Find(name, params)); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, not %s", name, got, want)
		}
	}
}
