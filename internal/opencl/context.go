package opencl

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// Context has our one device.
type Context struct {
	object
	properties []Property
	onError    Callback
	// userEvents counts those that the program has yet to set.
	userEvents atomic.Int32

	mu     sync.Mutex
	shared map[uintptr]allocation // from SVMAlloc, by address
}

func (*Context) invalid() cl.Status { return cl.INVALID_CONTEXT }
func (*Context) destroy()           {}

func CreateContext(properties *Property, devices List[Handle], onError Callback) (*Context, error) {
	if devices.Count == 0 {
		return nil, cl.INVALID_VALUE
	}
	return newContext(properties, onError, checkDevices(devices))
}

func CreateContextFromType(properties *Property, types uint64, onError Callback) (*Context, error) {
	return newContext(properties, onError, checkDeviceType(types))
}

func newContext(properties *Property, onError Callback, ofDevices error) (*Context, error) {
	values, whole, err := readProperties(properties, cl.INVALID_PROPERTY, cl.CONTEXT_PLATFORM, cl.CONTEXT_INTEROP_USER_SYNC)
	switch platform, isGiven := values[cl.CONTEXT_PLATFORM]; {
	case err != nil:
		return nil, err
	case isGiven && Handle(platform) != thePlatform().handle:
		return nil, cl.INVALID_PLATFORM
	case values[cl.CONTEXT_INTEROP_USER_SYNC] > 1:
		return nil, cl.INVALID_PROPERTY
	case !onError.isConsistent():
		return nil, cl.INVALID_VALUE
	case ofDevices != nil:
		return nil, ofDevices
	}
	warmUp()
	return publish(&Context{properties: whole, onError: onError, shared: map[uintptr]allocation{}})
}

// warmUp uses the time in which a program prepares its data.
var warmUp = sync.OnceFunc(func() {
	engine.WarmUp()
	go toolchain.WarmUp()
})

func RetainContext(c *Context) error  { return retain(c) }
func ReleaseContext(c *Context) error { return release(c) }

func SetContextDestructorCallback(c *Context, destructor Callback) error {
	return c.addDestructor(destructor)
}

func GetContextInfo(c *Context, name uint32) (Info, error) {
	return answers{
		cl.CONTEXT_REFERENCE_COUNT: c.references.Load(),
		cl.CONTEXT_NUM_DEVICES:     1,
		cl.CONTEXT_DEVICES:         theDevice(),
		cl.CONTEXT_PROPERTIES:      c.properties,
	}.to(name)
}

// report tells the program of an error that no code can describe, and returns the code that stands for it.
func (c *Context) report(err error) cl.Status {
	if _, isPlain := err.(cl.Status); !isPlain && err != nil { //nolint:errorlint // as in statusOf
		text := cfunc.CString(err.Error())
		c.onError.call(addressOf(text), 0, 0)
		runtime.KeepAlive(text)
	}
	return statusOf(err)
}
