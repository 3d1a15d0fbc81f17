package vulkan

import (
	"cmp"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// Instance has one physical device.
type Instance struct{ physical vk.Handle }

// PhysicalDevice is this machine's processors.
type PhysicalDevice struct{ _ byte }

const apiVersion = 1<<22 | 3<<12

func EnumerateInstanceVersion(version *uint32) error {
	*version = apiVersion
	return nil
}

func listExtensions(names []string, layer vk.Text, room Room[vk.ExtensionProperties]) error {
	if layer != 0 {
		return vk.ERROR_LAYER_NOT_PRESENT
	}
	return room.fillBy(len(names), func(i int, p *vk.ExtensionProperties) {
		*p = vk.ExtensionProperties{SpecVersion: vk.ExtensionVersions[names[i]]}
		copy(p.ExtensionName[:], names[i])
	})
}

func EnumerateInstanceExtensionProperties(layer vk.Text, room Room[vk.ExtensionProperties]) error {
	return listExtensions(instanceExtensions, layer, room)
}

func EnumerateDeviceExtensionProperties(_ *PhysicalDevice, layer vk.Text, room Room[vk.ExtensionProperties]) error {
	return listExtensions(deviceExtensions, layer, room)
}

func EnumerateInstanceLayerProperties(room Room[byte]) error                  { return room.fill() }
func EnumerateDeviceLayerProperties(_ *PhysicalDevice, room Room[byte]) error { return room.fill() }

func enabledExtensions(given []vk.Text, offered []string) (names []string, err error) {
	for _, text := range given {
		if !slices.Contains(offered, vk.String(text)) {
			return nil, vk.ERROR_EXTENSION_NOT_PRESENT
		}
		names = append(names, vk.String(text))
	}
	return names, nil
}

func CreateInstance(info *vk.InstanceCreateInfo, _ allocator, result *vk.Handle) error {
	if _, err := enabledExtensions(info.PpEnabledExtensionNames.Slice(info.EnabledExtensionCount), instanceExtensions); err != nil {
		return err
	}
	instance := new(Instance)
	return cmp.Or(publish(new(PhysicalDevice), &instance.physical), publish(instance, result))
}

func DestroyInstance(h vk.Handle, _ allocator) {
	if instance := find[Instance](h); instance != nil {
		instance.physical.Free()
	}
	h.Free()
}

func EnumeratePhysicalDevices(instance *Instance, room Room[vk.Handle]) error {
	return room.fill(instance.physical)
}

func EnumeratePhysicalDeviceGroups(instance *Instance, room Room[vk.PhysicalDeviceGroupProperties]) error {
	return room.fillBy(1, func(_ int, p *vk.PhysicalDeviceGroupProperties) {
		p.PhysicalDeviceCount, p.PhysicalDevices[0], p.SubsetAllocation = 1, instance.physical, 0
	})
}

func GetPhysicalDeviceToolProperties(_ *PhysicalDevice, room Room[byte]) error { return room.fill() }
