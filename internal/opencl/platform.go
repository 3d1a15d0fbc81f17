package opencl

import (
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/host/thisbuild"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// Platform is the only one.
type Platform struct{ object }

func (*Platform) invalid() cl.Status { return cl.INVALID_PLATFORM }
func (*Platform) destroy()           {}

// The first handles cannot run out.
var thePlatform = sync.OnceValue(func() *Platform {
	p, _ := publish(new(Platform))
	return p
})

// checkPlatform takes no handle for ours, as programs expect.
func checkPlatform(h Handle) (err error) {
	if h != 0 {
		_, err = find[*Platform](h)
	}
	return err
}

const (
	vendor  = "spirv2ll"
	profile = "FULL_PROFILE"
)

func versionText() string { return "OpenCL 3.0 spirv2ll " + thisbuild.Version() }

// GetPlatformIDs is also clIcdGetPlatformIDsKHR.
func GetPlatformIDs(room Room[Handle]) error {
	if room.First == nil && room.Total == nil {
		return cl.INVALID_VALUE
	}
	return room.fill(thePlatform().handle)
}

func GetPlatformInfo(platform Handle, name uint32) (Info, error) {
	if err := checkPlatform(platform); err != nil {
		return nil, err
	}
	return answers{
		cl.PLATFORM_PROFILE:                 profile,
		cl.PLATFORM_VERSION:                 versionText(),
		cl.PLATFORM_NUMERIC_VERSION:         version(3, 0),
		cl.PLATFORM_NAME:                    "spirv2ll",
		cl.PLATFORM_VENDOR:                  vendor,
		cl.PLATFORM_EXTENSIONS:              strings.Join(Extensions(), " "),
		cl.PLATFORM_EXTENSIONS_WITH_VERSION: versionedExtensions(),
		cl.PLATFORM_HOST_TIMER_RESOLUTION:   uint64(1),
		cl.PLATFORM_ICD_SUFFIX_KHR:          "SPIRV2LL",
	}.to(name)
}

// UnloadPlatformCompiler and UnloadCompiler are hints, and clang is another process.
func UnloadPlatformCompiler(*Platform) error { return nil }
func UnloadCompiler() error                  { return nil }
