package opencl

import (
	"cmp"
	"math/bits"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/engine/transfer"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// Memory is a buffer or an image. The host and kernels share its bytes, so mapping copies nothing.
type Memory struct {
	object
	context    *Context
	flags      uint64
	properties []Property
	data       []byte
	// own is what was allocated for it, unless the bytes are the program's or those of its parent, from offset.
	own    allocation
	parent *Memory
	offset uint64
	image  *image // nil for a buffer

	mu       sync.Mutex
	mappings map[uintptr]int // how often each address is mapped
}

type allocation = hostmem.Block

func (*Memory) invalid() cl.Status { return cl.INVALID_MEM_OBJECT }

func (m *Memory) destroy() {
	m.own.Free()
	if m.parent != nil {
		drop(m.parent)
	}
	drop(m.context)
}

func RetainMemObject(m *Memory) error  { return retain(m) }
func ReleaseMemObject(m *Memory) error { return release(m) }

func SetMemObjectDestructorCallback(m *Memory, destructor Callback) error {
	return m.addDestructor(destructor)
}

// The groups of flags.
const (
	kernelAccess = cl.MEM_READ_WRITE | cl.MEM_READ_ONLY | cl.MEM_WRITE_ONLY
	hostAccess   = cl.MEM_HOST_READ_ONLY | cl.MEM_HOST_WRITE_ONLY | cl.MEM_HOST_NO_ACCESS
	hostPointer  = cl.MEM_USE_HOST_PTR | cl.MEM_COPY_HOST_PTR | cl.MEM_ALLOC_HOST_PTR
)

func checkFlags(flags uint64) error {
	if flags&^(kernelAccess|hostAccess|hostPointer) != 0 || bits.OnesCount64(flags&kernelAccess) > 1 || bits.OnesCount64(flags&hostAccess) > 1 ||
		flags&cl.MEM_USE_HOST_PTR != 0 && flags&hostPointer != cl.MEM_USE_HOST_PTR {
		return cl.INVALID_VALUE
	}
	return nil
}

func checkHostPointer(flags uint64, host uintptr) error {
	if (host != 0) != (flags&(cl.MEM_USE_HOST_PTR|cl.MEM_COPY_HOST_PTR) != 0) {
		return cl.INVALID_HOST_PTR
	}
	return nil
}

// newMemory allocates, unless the flags say to use the host's bytes.
func newMemory(c *Context, flags, size uint64, host uintptr) (m *Memory, err error) {
	m = &Memory{context: c, flags: flags}
	if flags == 0 {
		m.flags = cl.MEM_READ_WRITE
	}
	if flags&cl.MEM_USE_HOST_PTR != 0 {
		m.data = cfunc.Bytes(host, uintptr(size))
		return m, nil
	}
	m.own, err = hostmem.Allocate(size, baseAlign)
	if err != nil {
		return nil, cl.MEM_OBJECT_ALLOCATION_FAILURE
	}
	m.data = m.own.Data
	return m, nil
}

// part returns an object over some of m's bytes, which has the flags that it does not narrow.
func (m *Memory) part(flags, offset, size uint64) (*Memory, error) {
	widensKernels := m.flags&(cl.MEM_READ_ONLY|cl.MEM_WRITE_ONLY) != 0 && flags&kernelAccess&^m.flags != 0
	widensHost := m.flags&hostAccess != 0 && flags&hostAccess&^m.flags&^cl.MEM_HOST_NO_ACCESS != 0
	if checkFlags(flags) != nil || flags&hostPointer != 0 || widensKernels || widensHost || !fits(offset, size, m.size()) {
		return nil, cl.INVALID_VALUE
	}
	for _, group := range []uint64{kernelAccess, hostAccess, hostPointer} {
		if flags&group == 0 {
			flags |= m.flags & group
		}
	}
	return &Memory{context: m.context, flags: flags, data: m.data[offset:][:size], parent: m, offset: offset}, nil
}

func (m *Memory) publish() (*Memory, error) {
	hold(m.context)
	if m.parent != nil {
		hold(m.parent)
	}
	return publish(m)
}

func fits(offset, size, whole uint64) bool { return size <= whole && offset <= whole-size }

func (m *Memory) size() uint64     { return uint64(len(m.data)) }
func (m *Memory) address() uintptr { return hostmem.Address(m.data) }

func CreateBuffer(c *Context, flags, size uint64, host uintptr) (*Memory, error) {
	return CreateBufferWithProperties(c, nil, flags, size, host)
}

func CreateBufferWithProperties(c *Context, properties *Property, flags, size uint64, host uintptr) (*Memory, error) {
	_, whole, err := readProperties(properties, cl.INVALID_PROPERTY)
	if err := cmp.Or(err, checkFlags(flags)); err != nil {
		return nil, err
	}
	shared, isShared := c.sharedFrom(host)
	if size == 0 || size > maxAllocation() || flags&cl.MEM_USE_HOST_PTR != 0 && isShared && size > shared {
		return nil, cl.INVALID_BUFFER_SIZE
	}
	if err := checkHostPointer(flags, host); err != nil {
		return nil, err
	}
	m, err := newMemory(c, flags, size, host)
	if err != nil {
		return nil, err
	}
	m.properties = whole
	if flags&cl.MEM_COPY_HOST_PTR != 0 {
		transfer.Move(m.data, cfunc.Bytes(host, uintptr(size)))
	}
	return m.publish()
}

// Region is a cl_buffer_region.
type Region struct{ Origin, Size uint64 }

func CreateSubBuffer(whole *Memory, flags uint64, kind uint32, region *Region) (*Memory, error) {
	switch {
	case whole.image != nil || whole.parent != nil:
		return nil, cl.INVALID_MEM_OBJECT
	case kind != cl.BUFFER_CREATE_TYPE_REGION || region == nil:
		return nil, cl.INVALID_VALUE
	}
	m, err := whole.part(flags, region.Origin, region.Size)
	switch {
	case err != nil:
		return nil, err
	case region.Size == 0:
		return nil, cl.INVALID_BUFFER_SIZE
	case region.Origin%baseAlign != 0:
		return nil, cl.MISALIGNED_SUB_BUFFER_OFFSET
	}
	return m.publish()
}

func GetMemObjectInfo(m *Memory, name uint32) (Info, error) {
	kind, host, mapped := uint32(cl.MEM_OBJECT_BUFFER), uintptr(0), 0
	if m.image != nil {
		kind = m.image.kind
	}
	if m.flags&cl.MEM_USE_HOST_PTR != 0 {
		host = m.address()
	}
	m.mu.Lock()
	for _, times := range m.mappings {
		mapped += times
	}
	m.mu.Unlock()
	_, isShared := m.context.sharedFrom(host)
	return answers{
		cl.MEM_TYPE:                 kind,
		cl.MEM_FLAGS:                m.flags,
		cl.MEM_SIZE:                 m.size(),
		cl.MEM_HOST_PTR:             uint64(host),
		cl.MEM_MAP_COUNT:            mapped,
		cl.MEM_REFERENCE_COUNT:      m.references.Load(),
		cl.MEM_CONTEXT:              m.context,
		cl.MEM_ASSOCIATED_MEMOBJECT: m.parent,
		cl.MEM_OFFSET:               m.offset,
		cl.MEM_USES_SVM_POINTER:     isShared,
		cl.MEM_PROPERTIES:           m.properties,
	}.to(name)
}

// checkHost reports whether the flags let the host read or write.
func (m *Memory) checkHost(reads, writes bool) error {
	if reads && m.flags&(cl.MEM_HOST_WRITE_ONLY|cl.MEM_HOST_NO_ACCESS) != 0 || writes && m.flags&(cl.MEM_HOST_READ_ONLY|cl.MEM_HOST_NO_ACCESS) != 0 {
		return cl.INVALID_OPERATION
	}
	return nil
}

func checkMapFlags(flags uint64) error {
	if flags&^(cl.MAP_READ|cl.MAP_WRITE) != 0 && flags != cl.MAP_WRITE_INVALIDATE_REGION {
		return cl.INVALID_VALUE
	}
	return nil
}

// enqueueMap returns the address of one of the bytes.
func (m *Memory) enqueueMap(q *Queue, kind uint32, isBlocking bool, flags uint64, address uintptr, o Order) (uintptr, error) {
	if err := cmp.Or(checkMapFlags(flags), m.checkHost(flags&cl.MAP_READ != 0, flags&^cl.MAP_READ != 0)); err != nil {
		return 0, err
	}
	if err := q.enqueue(kind, isBlocking, o, nil, m); err != nil {
		return 0, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.mappings == nil {
		m.mappings = map[uintptr]int{}
	}
	m.mappings[address]++
	return address, nil
}

func EnqueueUnmapMemObject(q *Queue, m *Memory, address uintptr, o Order) error {
	if err := q.checkContexts(o, m); err != nil {
		return err
	}
	if !m.unmap(address) {
		return cl.INVALID_VALUE
	}
	return q.enqueue(cl.COMMAND_UNMAP_MEM_OBJECT, false, o, nil, m)
}

func (m *Memory) unmap(address uintptr) (wasMapped bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	times := m.mappings[address]
	if times > 1 {
		m.mappings[address]--
	} else {
		delete(m.mappings, address)
	}
	return times > 0
}

const migrationFlags = cl.MIGRATE_MEM_OBJECT_HOST | cl.MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED

func EnqueueMigrateMemObjects(q *Queue, list List[Handle], flags uint64, o Order) error {
	objects, err := findAll[*Memory](list.items())
	if err != nil {
		return err
	}
	if len(objects) == 0 || flags&^migrationFlags != 0 {
		return cl.INVALID_VALUE
	}
	return q.enqueue(cl.COMMAND_MIGRATE_MEM_OBJECTS, false, o, nil, objects...)
}
