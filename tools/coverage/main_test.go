package main

import (
	"os"
	"strings"
	"testing"
)

func TestPageIsFresh(t *testing.T) {
	want, err := generate("../../grammar")
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../../docs/coverage.md")
	if err != nil {
		t.Fatal(err)
	}
	if string(got) != want {
		t.Error("docs/coverage.md is stale: run go generate ./lower")
	}
	if strings.Contains(strings.TrimPrefix(want, introduction), "| "+refused+" |") {
		t.Error("an instruction of the core, or of a KHR or EXT extension, is refused")
	}
}
