package vulkan

import (
	"cmp"
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/engine/pool"
	"github.com/spirv2ll/spirv2ll/internal/handle"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// Device is the queues, and the one place where anything waits for anything else.
type Device struct {
	extensions []string
	queues     []vk.Handle
	// alive ends when the device is lost or destroyed.
	alive context.Context
	lose  context.CancelFunc
	// allocated is the bytes of all its memory.
	allocated atomic.Uint64
	// lastPoll is when the host last asked after a fence in vain.
	lastPoll atomic.Int64

	mu sync.Mutex
	// changed is closed when a fence, a semaphore, an event or a query changes. It is nil if nothing waits.
	changed chan struct{}
}

func CreateDevice(_ *PhysicalDevice, info *vk.DeviceCreateInfo, _ allocator, result *vk.Handle) error {
	extensions, err := enabledExtensions(info.PpEnabledExtensionNames.Slice(info.EnabledExtensionCount), deviceExtensions)
	if err := cmp.Or(err, checkFeatures(info)); err != nil {
		return err
	}
	engine.WarmUp()
	d := &Device{extensions: extensions, queues: make([]vk.Handle, queuesPerFamily)}
	d.alive, d.lose = context.WithCancel(context.Background())
	for i := range d.queues {
		err = cmp.Or(err, publish(&Queue{device: d, runner: engine.NewQueue(1)}, &d.queues[i]))
	}
	return cmp.Or(err, publish(d, result))
}

func DestroyDevice(h vk.Handle, _ allocator) {
	if d := find[Device](h); d != nil {
		d.lose()
		for _, queue := range d.queues {
			queue.Free()
		}
	}
	h.Free()
}

func GetDeviceQueue(d *Device, _, index uint32, result *vk.Handle) { *result = d.queues[index] }

func GetDeviceQueue2(d *Device, info *vk.DeviceQueueInfo2, result *vk.Handle) {
	*result = d.queues[info.QueueIndex]
	if info.Flags != 0 {
		*result = 0
	}
}

func DeviceWaitIdle(d *Device) (err error) {
	for _, h := range d.queues {
		err = cmp.Or(QueueWaitIdle(find[Queue](h)), err)
	}
	return err
}

func (d *Device) status() error {
	if d.alive.Err() != nil {
		return vk.ERROR_DEVICE_LOST
	}
	return nil
}

// notify follows a change to anything that can be waited for.
func (d *Device) notify() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.changed != nil {
		close(d.changed)
		d.changed = nil
	}
}

func (d *Device) nextChange() <-chan struct{} {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.changed == nil {
		d.changed = make(chan struct{})
	}
	return d.changed
}

const forever = math.MaxUint64

// waitUntil takes a timeout in nanoseconds, and a condition that reads only atomics.
func (d *Device) waitUntil(timeout uint64, holds func() bool) error {
	if timeout > 0 && !holds() {
		pool.SpinUntil(holds) // much work is over sooner than a thread wakes
	}
	return d.sleepUntil(timeout, holds)
}

func (d *Device) sleepUntil(timeout uint64, holds func() bool) error {
	var expired <-chan time.Time
	for !holds() {
		if timeout == 0 {
			return cmp.Or(d.status(), error(vk.TIMEOUT))
		}
		if expired == nil && timeout < math.MaxInt64 {
			expired = time.After(time.Duration(timeout))
		}
		changed := d.nextChange()
		if holds() {
			break
		}
		select {
		case <-changed:
		case <-d.alive.Done():
			return vk.ERROR_DEVICE_LOST
		case <-expired:
			timeout = 0
		}
	}
	return d.status()
}

// PrivateDataSlot has a number for each object.
type PrivateDataSlot struct{ values sync.Map }

func CreatePrivateDataSlot(_ *Device, _ uintptr, _ allocator, result *vk.Handle) error {
	return publish(new(PrivateDataSlot), result)
}

func DestroyPrivateDataSlot(_ *Device, h vk.Handle, _ allocator) { h.Free() }

// The key is the object, since its handle will be used again.

func SetPrivateData(_ *Device, _ uint32, h vk.Handle, slot *PrivateDataSlot, value uint64) error {
	object, _ := handle.Find[any](h)
	slot.values.Store(object, value)
	return nil
}

func GetPrivateData(_ *Device, _ uint32, h vk.Handle, slot *PrivateDataSlot, result *uint64) {
	object, _ := handle.Find[any](h)
	value, _ := slot.values.Load(object)
	*result, _ = value.(uint64)
}
