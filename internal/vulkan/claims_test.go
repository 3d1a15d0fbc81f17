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
	for _, name := range slices.AppendSeq(slices.Concat(features, graphicsFeatures), maps.Keys(properties())) {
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

func TestFormatsAgreeWithTheirImages(t *testing.T) {
	for number, f := range formats() {
		features, _ := formatFeatures(number)
		var p vk.ImageFormatProperties
		err := GetPhysicalDeviceImageFormatProperties(nil, number, vk.IMAGE_TYPE_2D, vk.IMAGE_TILING_OPTIMAL, usagesOf(features), 0, &p)
		if err != nil || p.MaxResourceSize < 1<<31 || (p.SampleCounts > 1) != (features&attachmentFeatures != 0) {
			t.Errorf("%s: %+v, %v", f.Name, p, err)
		}
		if f.Name == "B8G8R8A8_UNORM" && features&vk.FORMAT_FEATURE_COLOR_ATTACHMENT_BIT == 0 {
			t.Error("Amber would refuse every script")
		}
	}
}

func TestTheMostOfAVariableBinding(t *testing.T) {
	for kind, most := range map[uint32]uint32{vk.DESCRIPTOR_TYPE_SAMPLED_IMAGE: maxDescriptors - 3, vk.DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK: maxInlineBytes} {
		for _, count := range []uint32{0, 4, most, most + 4} {
			bindings := []vk.DescriptorSetLayoutBinding{{DescriptorCount: 3}, {Binding: 1, DescriptorType: kind, DescriptorCount: count}}
			flags := &vk.DescriptorSetLayoutBindingFlagsCreateInfo{BindingCount: 2}
			flags.SType, flags.PBindingFlags = flags.StructureType(), at(t, &[]uint32{0, vk.DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT}[0])
			variable := new(vk.DescriptorSetVariableDescriptorCountLayoutSupport)
			variable.SType = variable.StructureType()
			support := vk.DescriptorSetLayoutSupport{PNext: vk.Pointer[byte](at(t, variable))}
			GetDescriptorSetLayoutSupport(nil, &vk.DescriptorSetLayoutCreateInfo{PNext: vk.Pointer[byte](at(t, flags)), BindingCount: 2, PBindings: at(t, &bindings[0])}, &support)
			if support.Supported != bool32(count <= most) || variable.MaxVariableDescriptorCount != most {
				t.Errorf("%d of type %d: supported is %d, and the most %d", count, kind, support.Supported, variable.MaxVariableDescriptorCount)
			}
		}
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
