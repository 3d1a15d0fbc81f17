// Package thisbuild names the running code.
package thisbuild

import "runtime/debug"

// version is set by the linker in a release.
var version string

// Version returns the release's number, or what the go command has recorded.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
