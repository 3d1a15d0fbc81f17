package spirv

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Between them, the files of testdata/version1 have every field of the format.
// They stand for what users have stored: never change them.
func TestVersion1PropertiesOpenWhole(t *testing.T) {
	for _, name := range []string{"version1/shader", "version1/kernel"} {
		text, err := os.ReadFile("testdata/" + name + ".properties.json")
		if err != nil {
			t.Fatal(err)
		}
		var opened Properties
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&opened); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		reflected, err := checked(t, fixture(t, name)).Reflect(ReflectOptions{})
		if err != nil {
			t.Fatal(err)
		}
		stored := jsonTree(t, json.RawMessage(text))
		for how, p := range map[string]*Properties{"opened": &opened, "reflected": reflected} {
			if diff := cmp.Diff(stored, jsonTree(t, p), ignoreNewFields); diff != "" {
				t.Errorf("%s (-stored +%s):\n%s", name, how, diff)
			}
		}
	}
}

// ignoreNewFields passes over a member that only the second tree has, since a version may gain fields.
var ignoreNewFields = cmp.FilterPath(func(path cmp.Path) bool {
	member, isMember := path.Last().(cmp.MapIndex)
	if !isMember {
		return false
	}
	stored, _ := member.Values()
	return !stored.IsValid()
}, cmp.Ignore())

func jsonTree(t *testing.T, value any) (tree map[string]any) {
	t.Helper()
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, &tree)
	}
	if err != nil {
		t.Fatal(err)
	}
	return tree
}
