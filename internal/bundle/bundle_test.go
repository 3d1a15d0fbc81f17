package bundle

import (
	"bytes"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/abi"
)

// FuzzDecode loads no code.
func FuzzDecode(f *testing.F) {
	var builds []Build
	for _, p := range Processors {
		builds = append(builds, Build{p.Name, []abi.Kernel{{Entry: "main", Params: []abi.Param{{Name: "x"}}}}, []byte(p.Name)})
	}
	file, err := Encode(builds)
	if best, failure := Decode(file); err != nil || failure != nil || string(best.Library) != best.Processor {
		f.Fatal(best, err, failure)
	}
	f.Add(file)
	f.Fuzz(func(t *testing.T, file []byte) {
		build, err := Decode(file)
		if err != nil {
			return
		}
		file, _ = Encode([]Build{*build})
		if again, err := Decode(file); err != nil || !bytes.Equal(again.Library, build.Library) {
			t.Errorf("it reads back as %v, %v", again, err)
		}
	})
}
