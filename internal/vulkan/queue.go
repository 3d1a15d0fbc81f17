package vulkan

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// Queue runs its submissions in order.
type Queue struct {
	device *Device
	runner *engine.Queue
	// state is the runner's alone.
	state execution
}

// batch is a VkSubmitInfo of either generation.
type batch struct {
	waits, signals []point
	buffers        []*CommandBuffer
}

func QueueSubmit(q *Queue, infos []vk.SubmitInfo, f *Fence) error {
	batches := make([]batch, len(infos))
	for i, info := range infos {
		values := vk.FindOrZero[vk.TimelineSemaphoreSubmitInfo](info.PNext)
		batches[i] = batch{
			waits:   pointsOf(info.PWaitSemaphores.Slice(info.WaitSemaphoreCount), values.PWaitSemaphoreValues.Slice(values.WaitSemaphoreValueCount)),
			signals: pointsOf(info.PSignalSemaphores.Slice(info.SignalSemaphoreCount), values.PSignalSemaphoreValues.Slice(values.SignalSemaphoreValueCount)),
			buffers: findAll[CommandBuffer](info.PCommandBuffers.Slice(info.CommandBufferCount)),
		}
	}
	return q.submit(batches, f)
}

func QueueSubmit2(q *Queue, infos []vk.SubmitInfo2, f *Fence) error {
	points := func(infos []vk.SemaphoreSubmitInfo) (points []point) {
		for _, info := range infos {
			points = append(points, point{find[Semaphore](info.Semaphore), info.Value})
		}
		return points
	}
	batches := make([]batch, len(infos))
	for i, info := range infos {
		batches[i].waits = points(info.PWaitSemaphoreInfos.Slice(info.WaitSemaphoreInfoCount))
		batches[i].signals = points(info.PSignalSemaphoreInfos.Slice(info.SignalSemaphoreInfoCount))
		for _, buffer := range info.PCommandBufferInfos.Slice(info.CommandBufferInfoCount) {
			batches[i].buffers = append(batches[i].buffers, find[CommandBuffer](buffer.CommandBuffer))
		}
	}
	return q.submit(batches, f)
}

func (q *Queue) submit(batches []batch, f *Fence) error {
	for _, b := range batches {
		for i, wait := range b.waits {
			if !wait.isTimeline {
				b.waits[i].at = wait.awaited.Add(1)
			}
		}
	}
	// A queue of one runner takes commands that wait for nothing in the order in which they came.
	q.runner.Submit(func() error {
		if err := q.run(batches); err != nil && q.device.status() == nil {
			fmt.Fprintln(os.Stderr, "spirv2ll: the device is lost:", err)
			q.device.lose()
		}
		if f != nil {
			f.isSignalled.Store(true)
		}
		q.device.notify()
		return nil
	})
	q.runner.Flush()
	return q.device.status()
}

func (q *Queue) run(batches []batch) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = internalError(cause)
		}
	}()
	x := &q.state
	x.device = q.device
	for _, b := range batches {
		if err := q.device.waitForPoints(b.waits, true, forever); err != nil {
			return err
		}
		x.barrier() // the host may have waited for what came before
		for _, c := range b.buffers {
			if err := c.execute(x); err != nil {
				return err
			}
		}
		for _, signal := range b.signals {
			signal.signal()
		}
		if len(b.signals) > 0 {
			q.device.notify()
		}
	}
	return nil
}

func QueueWaitIdle(q *Queue) error { return cmp.Or(q.runner.Finish(), q.device.status()) }
