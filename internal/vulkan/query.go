package vulkan

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// QueryPool has timestamps, which are 0 until they are available.
type QueryPool struct{ times []atomic.Int64 }

var epoch = time.Now()

// now is in nanoseconds, and above 0.
func now() int64 { return int64(time.Since(epoch)) + 1 }

func CreateQueryPool(_ *Device, info *vk.QueryPoolCreateInfo, _ allocator, result *vk.Handle) error {
	if info.QueryType != vk.QUERY_TYPE_TIMESTAMP && info.QueryType != vk.QUERY_TYPE_OCCLUSION { // which only a graphics queue can begin
		return fmt.Errorf("the device's only queries are timestamps (%w)", vk.ERROR_FEATURE_NOT_PRESENT)
	}
	return publish(&QueryPool{make([]atomic.Int64, info.QueryCount)}, result)
}

func DestroyQueryPool(_ *Device, h vk.Handle, _ allocator) { h.Free() }

func ResetQueryPool(_ *Device, p *QueryPool, first, count uint32) {
	for i := range count {
		p.times[first+i].Store(0)
	}
}

func CmdResetQueryPool(c *CommandBuffer, p *QueryPool, first, count uint32) {
	c.do(func() { ResetQueryPool(nil, p, first, count) })
}

func CmdWriteTimestamp(c *CommandBuffer, _ uint32, p *QueryPool, query uint32) {
	CmdWriteTimestamp2(c, 0, p, query)
}

func CmdWriteTimestamp2(c *CommandBuffer, _ uint64, p *QueryPool, query uint32) {
	c.record(func(x *execution) error {
		p.times[query].Store(now())
		x.device.notify()
		return nil
	})
}

func GetQueryPoolResults(d *Device, p *QueryPool, first, count uint32, size uint64, data uintptr, stride uint64, flags uint32) error {
	return p.results(d, first, count, cfunc.Bytes(data, uintptr(size)), stride, flags)
}

func CmdCopyQueryPoolResults(c *CommandBuffer, p *QueryPool, first, count uint32, b *Buffer, offset, stride uint64, flags uint32) {
	c.record(func(x *execution) error {
		if err := p.results(x.device, first, count, b.data[offset:], stride, flags); !errors.Is(err, vk.NOT_READY) {
			return err
		}
		return nil
	})
}

func (p *QueryPool) results(d *Device, first, count uint32, data []byte, stride uint64, flags uint32) (err error) {
	size := uint64(4)
	if flags&vk.QUERY_RESULT_64_BIT != 0 {
		size = 8
	}
	put := func(offset, value uint64) { copy(data[offset:], binary.LittleEndian.AppendUint64(nil, value)[:size]) }
	for i := range uint64(count) {
		query := &p.times[uint64(first)+i]
		if flags&vk.QUERY_RESULT_WAIT_BIT != 0 {
			err = d.waitUntil(forever, func() bool { return query.Load() != 0 })
		}
		value := uint64(query.Load())
		if value != 0 {
			put(i*stride, value)
		} else {
			err = vk.NOT_READY
		}
		if flags&vk.QUERY_RESULT_WITH_AVAILABILITY_BIT != 0 {
			put(i*stride+size, min(value, 1))
		}
	}
	return cmp.Or(d.status(), err)
}
