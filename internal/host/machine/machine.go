// Package machine describes the host, for the drivers to report.
package machine

import (
	"cmp"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"sync"
)

// Facts are zero where the system does not tell.
type Facts struct {
	Processor               string
	Megahertz               uint32
	CacheBytes, MemoryBytes uint64
}

// Describe reads them from Linux, once. The memory is what this process may have.
func Describe() Facts { return describe() }

var describe = sync.OnceValue(func() Facts {
	processors, memory := read("/proc/cpuinfo"), read("/proc/meminfo")
	facts := Facts{
		Processor: cmp.Or(field(processors, `model name\s*: (.*\S)`), runtime.GOARCH),
		Megahertz: uint32(number(processors, `cpu MHz\s*: (\d+)`)),
		// The defaults are modest ones.
		CacheBytes:  cmp.Or(number(processors, `cache size\s*: (\d+) KB`), 512) << 10,
		MemoryBytes: cmp.Or(number(memory, `MemTotal:\s*(\d+) kB`), 1<<20) << 10,
	}
	if limit := number(read("/sys/fs/cgroup/memory.max"), `(\d+)`); limit > 0 {
		facts.MemoryBytes = min(facts.MemoryBytes, limit)
	}
	return facts
})

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func field(text, pattern string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func number(text, pattern string) uint64 {
	n, _ := strconv.ParseUint(field(text, pattern), 10, 64)
	return n
}
