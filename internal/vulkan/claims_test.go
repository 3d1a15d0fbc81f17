package vulkan

import (
	"errors"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

func TestEveryClaimIsOfAMemberOrAnExtension(t *testing.T) {
	exists := map[string]bool{}
	for _, s := range append([]vk.Chained{(*vk.PhysicalDeviceFeatures2)(nil), (*vk.PhysicalDeviceProperties2)(nil)}, vk.Queried...) {
		filled := reflect.New(reflect.TypeOf(s).Elem())
		properties().fill(filled.Interface()) // which panics if a value does not suit its member
		for name := range leaves(filled.Elem()) {
			exists[name] = true
		}
	}
	for _, name := range slices.AppendSeq(slices.Clone(features), maps.Keys(properties())) {
		if !exists[name] {
			t.Errorf("no struct has %s", name)
		}
	}
	for _, name := range slices.Concat(instanceExtensions, deviceExtensions) {
		if vk.ExtensionVersions[name] == 0 {
			t.Errorf("there is no extension %s", name)
		}
	}
}

func TestAFeatureThatIsLackingIsNamed(t *testing.T) {
	wanted := &vk.PhysicalDeviceFeatures{ShaderInt64: 1, GeometryShader: 1}
	t.Cleanup(func() { runtime.KeepAlive(wanted) })
	err := checkFeatures(&vk.DeviceCreateInfo{PEnabledFeatures: vk.Pointer[vk.PhysicalDeviceFeatures](unsafe.Pointer(wanted))})
	if !errors.Is(err, vk.ERROR_FEATURE_NOT_PRESENT) || !strings.Contains(err.Error(), "lacks geometryShader (") {
		t.Error(err)
	}
}

func TestDescriptorsRunOnIntoLaterBindings(t *testing.T) {
	layout := DescriptorSetLayout{[]binding{{number: 0, count: 1}, {number: 2, count: 2}, {number: 5, count: 1}, {number: 6, count: 3}}}
	var got [][2]uint32
	for b, element := range layout.places(2, 1, 4) {
		got = append(got, [2]uint32{b.number, element})
	}
	if want := [][2]uint32{{2, 1}, {5, 0}, {6, 0}, {6, 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
