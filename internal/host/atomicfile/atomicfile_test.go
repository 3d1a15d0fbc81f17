package atomicfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOneFailureLeavesEveryFileAlone(t *testing.T) {
	dir := t.TempDir()
	kept := filepath.Join(dir, "kept")
	if err := Write(File{Path: kept, Data: []byte("old")}); err != nil {
		t.Fatal(err)
	}
	if Write(File{Path: kept, Data: []byte("new")}, File{Path: filepath.Join(dir, "absent", "x")}) == nil {
		t.Fatal("wrote into a folder that does not exist")
	}
	data, _ := os.ReadFile(kept)
	entries, _ := os.ReadDir(dir)
	if string(data) != "old" || len(entries) != 1 {
		t.Errorf("the file holds %q and the folder %v", data, entries)
	}
}

func TestSymbolicLinkSurvives(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	if err := Write(File{Path: target}); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	if err := Write(File{Path: link, Data: []byte("new")}); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(target); string(data) != "new" {
		t.Errorf("the target holds %q", data)
	}
}

func TestSweepTakesOnlyTheDeadProcessesFiles(t *testing.T) {
	dir := t.TempDir()
	for _, output := range []string{dir, filepath.Join(dir, "out")} {
		if err := Write(File{Path: filepath.Join(dir, prefix(12)+"1")}, File{Path: filepath.Join(dir, prefix(123)+"1")}); err != nil {
			t.Fatal(err)
		}
		Sweep(output, 12)
		if entries, _ := os.ReadDir(dir); len(entries) != 1 || entries[0].Name() != prefix(123)+"1" {
			t.Errorf("for %s, it leaves %v", output, entries)
		}
	}
}
