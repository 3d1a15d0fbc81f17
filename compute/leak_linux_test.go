//go:build !race

package compute_test

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/cache"
)

var rounds = flag.Int("rounds", 100, "how often to compile and close; ten times as many rounds load from the cache")

// footprint returns the resident bytes and the number of mappings of this process.
func footprint(t *testing.T) (resident, mappings int) {
	runtime.GC() // queues the cleanups that unpin calls
	debug.FreeOSMemory()
	statm, _ := os.ReadFile("/proc/self/statm")
	maps, _ := os.ReadFile("/proc/self/maps")
	if _, err := fmt.Sscan(string(statm), new(int), &resident); err != nil {
		t.Fatal(err)
	}
	return resident * os.Getpagesize(), strings.Count(string(maps), "\n")
}

func TestCloseGivesEverythingBack(t *testing.T) {
	// A new thread brings a stack and a heap of libc's. One unclosed program costs far more than this allows for.
	const mostBytes, mostMappings = 8 << 20, 50
	t.Setenv(cache.EnvDir, t.TempDir())
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for _, c := range []struct {
		opts   compute.Options
		rounds int
	}{{compute.Options{NoCache: true}, *rounds}, {compute.Options{}, 10 * *rounds}} {
		for range 20 {
			scaled(t, c.opts, 8)
		}
		resident, mappings := footprint(t)
		for range c.rounds {
			scaled(t, c.opts, 8)
		}
		residentAfter, mappingsAfter := footprint(t)
		t.Logf("%d rounds: from %d to %d KiB, and from %d to %d mappings", c.rounds, resident>>10, residentAfter>>10, mappings, mappingsAfter)
		if residentAfter > resident+mostBytes || mappingsAfter > mappings+mostMappings {
			t.Error("the process has grown")
		}
	}
}
