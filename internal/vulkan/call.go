// Package vulkan is a Vulkan 1.3 driver for compute over the engine, without its C entry points.
//
// Each exported function is the API's function of that name after "vk". Its parameters are those of C in
// order, and tools/gendrivers writes the code that converts them from their types: an object for a handle,
// a slice for a count and an array, and a [Room] for a query's. As Vulkan allows, calls are taken to be valid.
package vulkan

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/handle"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

//go:generate go run ../../tools/gendrivers vulkan /usr/local/share/spirv2ll-tools/vk.xml ../..

// Call runs an entry point, given its number and its arguments as words. No panic leaves it.
// The number 0 is for vk_icdGetPhysicalDeviceProcAddr, with only the name.
func Call(number int, words *[MaxWords]uintptr) (result uintptr) {
	var err error
	defer func() {
		if cause := recover(); cause != nil {
			err = internalError(cause)
		}
		if err != nil {
			result = uintptr(resultOf(err))
		}
	}()
	if number == 0 {
		return functionOf(vk.Text(words[0]), func(e entry) bool { return e.level == ofPhysicalDevice })
	}
	result, err = dispatch(number, words)
	return result
}

func internalError(cause any) error {
	return fmt.Errorf("an invalid call, which the validation layer would explain, or an internal error: %v\n%s", cause, debug.Stack())
}

// resultOf returns an error's code. An error that is more than a code is shown, since no code can say as much.
func resultOf(err error) vk.Result {
	if result, isPlain := err.(vk.Result); isPlain { //nolint:errorlint // a code that is wrapped has more to say
		return result
	}
	fmt.Fprintln(os.Stderr, "spirv2ll:", err)
	if result, ok := errors.AsType[vk.Result](err); ok {
		return result
	}
	return vk.ERROR_UNKNOWN
}

func unimplemented(number int) error {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if entries[name].number == number {
			return fmt.Errorf("%s is for graphics, or for another feature that the device lacks (%w)", name, vk.ERROR_FEATURE_NOT_PRESENT)
		}
	}
	return vk.ERROR_FEATURE_NOT_PRESENT
}

// entry is a command under one of its names.
type entry struct {
	number int
	level  uint8
	// extension is the one that a device must have enabled, if any.
	extension string
}

// The levels, by a command's first parameter.
const (
	global = iota
	ofInstance
	ofPhysicalDevice
	ofDevice
)

var functions vk.Pointer[uintptr]

// SetFunctions gives the array of the entry points in C, by their numbers. It comes before any call.
func SetFunctions(array uintptr) { functions = vk.Pointer[uintptr](array) }

func functionOf(name vk.Text, isOffered func(entry) bool) uintptr {
	if e, exists := entries[vk.String(name)]; exists && isOffered(e) {
		return functions.Slice(uint32(e.number) + 1)[e.number]
	}
	return 0
}

func GetInstanceProcAddr(instance vk.Handle, name vk.Text) uintptr {
	return functionOf(name, func(e entry) bool {
		return instance != 0 || e.level == global || vk.String(name) == "vkGetInstanceProcAddr"
	})
}

func GetDeviceProcAddr(d *Device, name vk.Text) uintptr {
	return functionOf(name, func(e entry) bool {
		return e.level == ofDevice && (e.extension == "" || slices.Contains(d.extensions, e.extension))
	})
}

// allocator is a program's VkAllocationCallbacks, which a driver need not use.
type allocator = uintptr

// find is nil for a null handle.
func find[T any](h vk.Handle) *T {
	object, _ := handle.Find[*T](h)
	return object
}

// publish gives an object its handle.
func publish(object any, result *vk.Handle) error {
	const loaderMagic = 0x01CDC0DE // which the loader checks before it writes its own word
	*result = handle.New(object, loaderMagic)
	if *result == 0 {
		return vk.ERROR_OUT_OF_HOST_MEMORY
	}
	return nil
}

// Room is a count, and an array of that length or none.
type Room[T any] struct {
	Count *uint32
	First vk.Pointer[T]
}

// fillBy gives the count, or has set write as many items as there is room for.
func (r Room[T]) fillBy(count int, set func(i int, item *T)) error {
	if r.First == 0 {
		*r.Count = uint32(count)
		return nil
	}
	*r.Count = min(*r.Count, uint32(count))
	for i := range r.First.Slice(*r.Count) {
		set(i, &r.First.Slice(*r.Count)[i])
	}
	if int(*r.Count) < count {
		return vk.INCOMPLETE
	}
	return nil
}

func (r Room[T]) fill(items ...T) error {
	return r.fillBy(len(items), func(i int, item *T) { *item = items[i] })
}

func bool32(isTrue bool) uint32 {
	if isTrue {
		return 1
	}
	return 0
}
