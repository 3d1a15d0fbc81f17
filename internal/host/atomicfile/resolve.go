package atomicfile

import (
	"os"
	"path/filepath"
	"strconv"
)

// maxLinks is where Linux gives up on a chain of links.
const maxLinks = 40

// Resolve follows symbolic links to the file that writing to path would reach, whether or
// not it exists. It stops at the name of an open descriptor.
func Resolve(path string) string {
	for range maxLinks {
		// Not filepath.Dir or Join, whose cleaning would take .. before the link that it follows.
		dir, name := filepath.Split(path)
		if real, err := filepath.EvalSymlinks(dir + "."); err == nil {
			dir = real + string(filepath.Separator)
		}
		path = dir + name
		target, err := os.Readlink(path)
		if err != nil || isDescriptorFolder(dir) {
			break
		}
		if !filepath.IsAbs(target) {
			target = dir + target
		}
		path = target
	}
	return path
}

// Descriptor returns the open descriptor that a path such as /dev/stdout or /dev/fd/3 names.
func Descriptor(path string) (descriptor int, ok bool) {
	dir, name := filepath.Split(Resolve(path))
	descriptor, err := strconv.Atoi(name)
	return descriptor, err == nil && isDescriptorFolder(dir)
}

func isDescriptorFolder(dir string) bool {
	dir = filepath.Clean(dir)
	return dir == "/dev/fd" || dir == "/proc/"+strconv.Itoa(os.Getpid())+"/fd"
}
