package vulkan

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/host/machine"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// members has values by the names that C gives them.
type members map[string]any

func (m members) all(names string, value any) {
	for name := range strings.FieldsSeq(names) {
		m[name] = value
	}
}

// leaves yields the members of a struct and of those in it, but not its type or pNext.
func leaves(s reflect.Value) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for field, value := range s.Fields() {
			if field.Type.Kind() == reflect.Struct {
				leaves(value)(yield)
			} else if field.Name != "SType" && field.Name != "PNext" && !yield(strings.ToLower(field.Name[:1])+field.Name[1:], value) {
				return
			}
		}
	}
}

// fill sets every member of the struct that p points to.
func (m members) fill(p any) {
	for name, member := range leaves(reflect.ValueOf(p).Elem()) {
		member.SetZero()
		switch value := m[name].(type) {
		case nil:
		case string:
			reflect.Copy(member.Slice(0, member.Len()-1), reflect.ValueOf(value))
		default:
			member.Set(reflect.ValueOf(value).Convert(member.Type()))
		}
	}
}

// queried returns pointers to the structs of features or properties in a chain.
func queried(chain vk.Pointer[byte]) (found []any) {
	for structureType, at := range vk.Chain(chain) {
		if i := slices.IndexFunc(vk.Queried, func(s vk.Chained) bool { return s.StructureType() == structureType }); i >= 0 {
			found = append(found, reflect.NewAt(reflect.TypeOf(vk.Queried[i]).Elem(), unsafe.Pointer(at.Get())).Interface())
		}
	}
	return found
}

var featureMembers = sync.OnceValue(func() members {
	m := members{}
	m.all(strings.Join(slices.Concat(features, graphicsFeatures), " "), 1)
	return m
})

// checkFeatures reports whether a new device asks for one that we lack.
func checkFeatures(info *vk.DeviceCreateInfo) error {
	wanted := append(queried(info.PNext), vk.FindOrZero[vk.PhysicalDeviceFeatures2](info.PNext), cmp.Or(info.PEnabledFeatures.Get(), new(vk.PhysicalDeviceFeatures)))
	var missing []string
	for _, p := range wanted {
		for name, member := range leaves(reflect.ValueOf(p).Elem()) {
			if !member.IsZero() && featureMembers()[name] == nil {
				missing = append(missing, name)
			}
		}
	}
	if missing != nil {
		return fmt.Errorf("the device lacks %s (%w)", strings.Join(missing, ", "), vk.ERROR_FEATURE_NOT_PRESENT)
	}
	return nil
}

func GetPhysicalDeviceFeatures(_ *PhysicalDevice, f *vk.PhysicalDeviceFeatures) {
	featureMembers().fill(f)
}

func GetPhysicalDeviceFeatures2(_ *PhysicalDevice, f *vk.PhysicalDeviceFeatures2) {
	for _, p := range append(queried(f.PNext), f) {
		featureMembers().fill(p)
	}
}

func GetPhysicalDeviceProperties(_ *PhysicalDevice, p *vk.PhysicalDeviceProperties) {
	properties().fill(p)
}

func GetPhysicalDeviceProperties2(_ *PhysicalDevice, first *vk.PhysicalDeviceProperties2) {
	for _, p := range append(queried(first.PNext), first) {
		properties().fill(p)
	}
}

func GetPhysicalDeviceQueueFamilyProperties(_ *PhysicalDevice, room Room[vk.QueueFamilyProperties]) {
	_ = room.fill(queueFamilies...) // the count says if some were left out
}

func GetPhysicalDeviceQueueFamilyProperties2(_ *PhysicalDevice, room Room[vk.QueueFamilyProperties2]) {
	_ = room.fillBy(len(queueFamilies), func(i int, p *vk.QueueFamilyProperties2) { p.QueueFamilyProperties = queueFamilies[i] })
}

func GetPhysicalDeviceMemoryProperties(_ *PhysicalDevice, p *vk.PhysicalDeviceMemoryProperties) {
	*p = vk.PhysicalDeviceMemoryProperties{MemoryTypeCount: 1, MemoryHeapCount: 1}
	p.MemoryTypes[0].PropertyFlags = vk.MEMORY_PROPERTY_DEVICE_LOCAL_BIT | vk.MEMORY_PROPERTY_HOST_VISIBLE_BIT |
		vk.MEMORY_PROPERTY_HOST_COHERENT_BIT | vk.MEMORY_PROPERTY_HOST_CACHED_BIT
	p.MemoryHeaps[0] = vk.MemoryHeap{Size: machine.Describe().MemoryBytes, Flags: vk.MEMORY_HEAP_DEVICE_LOCAL_BIT}
}

func GetPhysicalDeviceMemoryProperties2(device *PhysicalDevice, p *vk.PhysicalDeviceMemoryProperties2) {
	GetPhysicalDeviceMemoryProperties(device, &p.MemoryProperties)
}

func GetPhysicalDeviceCooperativeMatrixPropertiesKHR(_ *PhysicalDevice, room Room[vk.CooperativeMatrixPropertiesKHR]) error {
	return room.fillBy(len(matrixShapes), func(i int, p *vk.CooperativeMatrixPropertiesKHR) {
		shape := members{"scope": vk.SCOPE_SUBGROUP_KHR}
		shape.all("mSize nSize kSize", 16)
		shape.all("aType bType", matrixShapes[i][0])
		shape.all("cType resultType", matrixShapes[i][1])
		shape.fill(p)
	})
}

// externalMemory says that the host's can be imported, and that nothing else can.
func externalMemory(handleType uint32) vk.ExternalMemoryProperties {
	p := vk.ExternalMemoryProperties{CompatibleHandleTypes: handleType}
	if handleType == vk.EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT {
		p.ExternalMemoryFeatures = vk.EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT
	}
	return p
}

func GetPhysicalDeviceExternalBufferProperties(_ *PhysicalDevice, info *vk.PhysicalDeviceExternalBufferInfo, p *vk.ExternalBufferProperties) {
	p.ExternalMemoryProperties = externalMemory(info.HandleType)
}

func GetPhysicalDeviceExternalFenceProperties(_ *PhysicalDevice, _ uintptr, p *vk.ExternalFenceProperties) {
	members{}.fill(p)
}

func GetPhysicalDeviceExternalSemaphoreProperties(_ *PhysicalDevice, _ uintptr, p *vk.ExternalSemaphoreProperties) {
	members{}.fill(p)
}
