package vulkan

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// Fence tells the host that a submission has ended.
type Fence struct{ isSignalled atomic.Bool }

func CreateFence(_ *Device, info *vk.FenceCreateInfo, _ allocator, result *vk.Handle) error {
	f := new(Fence)
	f.isSignalled.Store(info.Flags&vk.FENCE_CREATE_SIGNALED_BIT != 0)
	return publish(f, result)
}

func DestroyFence(_ *Device, h vk.Handle, _ allocator) { h.Free() }

func ResetFences(_ *Device, fences []vk.Handle) error {
	for _, h := range fences {
		find[Fence](h).isSignalled.Store(false)
	}
	return nil
}

// GetFenceStatus has a program that polls without a pause sleep, or it would take a core from the work that it waits for.
func GetFenceStatus(d *Device, f *Fence) error {
	const busy, nap = 200 * time.Microsecond, time.Millisecond
	var timeout uint64
	if time.Duration(now()-d.lastPoll.Load()) < busy {
		timeout = uint64(nap)
	}
	err := d.sleepUntil(timeout, f.isSignalled.Load)
	if errors.Is(err, vk.TIMEOUT) {
		d.lastPoll.Store(now())
		return vk.NOT_READY
	}
	return err
}

// allOrAny returns whether a condition holds for each of some items, or for one.
func allOrAny(count int, needsAll bool, holds func(i int) bool) func() bool {
	return func() bool {
		for i := range count {
			if holds(i) != needsAll {
				return !needsAll
			}
		}
		return needsAll
	}
}

func findAll[T any](handles []vk.Handle) []*T {
	objects := make([]*T, len(handles))
	for i, h := range handles {
		objects[i] = find[T](h)
	}
	return objects
}

func WaitForFences(d *Device, handles []vk.Handle, needsAll bool, timeout uint64) error {
	fences := findAll[Fence](handles)
	return d.waitUntil(timeout, allOrAny(len(fences), needsAll, func(i int) bool { return fences[i].isSignalled.Load() }))
}

// Semaphore is a counter. A binary one counts its signals, and its waits as they are submitted.
type Semaphore struct {
	isTimeline     bool
	value, awaited atomic.Uint64
}

// point is a value of a semaphore.
type point struct {
	*Semaphore
	at uint64
}

func (p point) isReached() bool { return p.value.Load() >= p.at }

func (p point) signal() {
	if p.isTimeline {
		p.value.Store(p.at)
	} else {
		p.value.Add(1)
	}
}

func CreateSemaphore(_ *Device, info *vk.SemaphoreCreateInfo, _ allocator, result *vk.Handle) error {
	kind := vk.FindOrZero[vk.SemaphoreTypeCreateInfo](info.PNext)
	s := &Semaphore{isTimeline: kind.SemaphoreType == vk.SEMAPHORE_TYPE_TIMELINE}
	s.value.Store(kind.InitialValue)
	return publish(s, result)
}

func DestroySemaphore(_ *Device, h vk.Handle, _ allocator) { h.Free() }

func GetSemaphoreCounterValue(d *Device, s *Semaphore, value *uint64) error {
	*value = s.value.Load()
	return d.status()
}

func SignalSemaphore(d *Device, info *vk.SemaphoreSignalInfo) error {
	find[Semaphore](info.Semaphore).value.Store(info.Value)
	d.notify()
	return nil
}

// pointsOf takes no values if the semaphores are binary.
func pointsOf(semaphores []vk.Handle, values []uint64) []point {
	points := make([]point, len(semaphores))
	for i, h := range semaphores {
		points[i].Semaphore = find[Semaphore](h)
		if points[i].isTimeline {
			points[i].at = values[i]
		}
	}
	return points
}

func (d *Device) waitForPoints(points []point, needsAll bool, timeout uint64) error {
	return d.waitUntil(timeout, allOrAny(len(points), needsAll, func(i int) bool { return points[i].isReached() }))
}

func WaitSemaphores(d *Device, info *vk.SemaphoreWaitInfo, timeout uint64) error {
	points := pointsOf(info.PSemaphores.Slice(info.SemaphoreCount), info.PValues.Slice(info.SemaphoreCount))
	return d.waitForPoints(points, info.Flags&vk.SEMAPHORE_WAIT_ANY_BIT == 0, timeout)
}

// Event is a flag that the host and commands share.
type Event struct{ isSet atomic.Bool }

func CreateEvent(_ *Device, _ uintptr, _ allocator, result *vk.Handle) error {
	return publish(new(Event), result)
}
func DestroyEvent(_ *Device, h vk.Handle, _ allocator) { h.Free() }

func GetEventStatus(d *Device, e *Event) error {
	if e.isSet.Load() {
		return cmp.Or(d.status(), error(vk.EVENT_SET))
	}
	return cmp.Or(d.status(), error(vk.EVENT_RESET))
}

func SetEvent(d *Device, e *Event) error {
	e.isSet.Store(true)
	d.notify()
	return nil
}

func ResetEvent(_ *Device, e *Event) error {
	e.isSet.Store(false)
	return nil
}

func CmdSetEvent(c *CommandBuffer, e *Event, _ uint32)   { CmdSetEvent2(c, e, 0) }
func CmdResetEvent(c *CommandBuffer, e *Event, _ uint32) { CmdResetEvent2(c, e, 0) }

func CmdSetEvent2(c *CommandBuffer, e *Event, _ uintptr) {
	c.record(func(x *execution) error { return SetEvent(x.device, e) })
}

func CmdResetEvent2(c *CommandBuffer, e *Event, _ uint64) {
	c.record(func(x *execution) error { return ResetEvent(x.device, e) })
}

func CmdWaitEvents(c *CommandBuffer, handles []vk.Handle, _, _ uint32, _, _, _ []byte) {
	CmdWaitEvents2(c, handles, 0)
}

func CmdWaitEvents2(c *CommandBuffer, handles []vk.Handle, _ uintptr) {
	events := findAll[Event](handles)
	c.record(func(x *execution) error {
		x.barrier()
		return x.device.waitUntil(forever, func() bool { return !slices.ContainsFunc(events, func(e *Event) bool { return !e.isSet.Load() }) })
	})
}

// A queue runs one command after another in coherent memory, and images have one layout. So a barrier matters only to checks.

func CmdPipelineBarrier(c *CommandBuffer, _, _, _ uint32, _, _, _ []byte) { CmdPipelineBarrier2(c, 0) }

func CmdPipelineBarrier2(c *CommandBuffer, _ uintptr) {
	c.record(func(x *execution) error {
		x.barrier()
		return nil
	})
}
