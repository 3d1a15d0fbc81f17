package main

import (
	"bytes"
	"cmp"
	"os"
	"testing"
)

func TestGeneratedFilesAreFresh(t *testing.T) {
	prefix := cmp.Or(os.Getenv("PREFIX"), "/usr/local") // as in tools/setup
	for api, source := range map[string]string{"opencl": "/usr/include/CL", "vulkan": prefix + "/share/spirv2ll-tools/vk.xml"} {
		files, err := generators[api](source, "../..")
		if err != nil {
			t.Fatal(err)
		}
		for path, want := range files {
			if got, _ := os.ReadFile(path); !bytes.Equal(got, want) {
				t.Errorf("%s is stale: run go generate ./internal/%s", path, api)
			}
		}
	}
}
