package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"io"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
)

// OwnStamp identifies the file that holds this code, which in a shared library is not the running program.
func OwnStamp() (stamp string, ok bool) { return ownStamp() }

var ownStamp = sync.OnceValues(func() (string, bool) {
	path, head := cfunc.Func(reflect.ValueOf(Stamp).Pointer()).Image()
	info, _ := debug.ReadBuildInfo()
	if info == nil || !slices.Contains(info.Settings, debug.BuildSetting{Key: "-buildmode", Value: "c-shared"}) {
		path, _ = supervise.Executable() // an empty path has no stamp
	}
	stamp, ok := Stamp(path)
	return stamp + string(head), ok // the file may have been replaced since it was loaded
})

// Stamp identifies the build of a program or library without reading all of
// it: its size, its time, and its head, where linkers put the build id.
func Stamp(path string) (stamp string, ok bool) {
	f, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return "", false
	}
	head := make([]byte, min(info.Size(), 8<<10))
	if _, err := io.ReadFull(f, head); err != nil {
		return "", false
	}
	head = binary.AppendVarint(binary.AppendVarint(head, info.Size()), info.ModTime().UnixNano())
	sum := sha256.Sum256(head)
	return string(sum[:]), true
}
