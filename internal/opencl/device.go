package opencl

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/backend/cpu"
	"github.com/spirv2ll/spirv2ll/internal/host/machine"
	"github.com/spirv2ll/spirv2ll/internal/host/thisbuild"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// Device is this machine's processors.
type Device struct{ object }

func (*Device) invalid() cl.Status { return cl.INVALID_DEVICE }
func (*Device) destroy()           {}

var theDevice = sync.OnceValue(func() *Device {
	d, _ := publish(new(Device))
	return d
})

// The limits that calls are checked against.
const (
	baseAlign      = 128 // of a buffer, in bytes
	maxLocalBytes  = 1 << 20
	maxImage2D     = 16384
	maxImage3D     = 2048
	maxImageLayers = 2048
	maxImageBuffer = 1 << 26 // so that the widest texels stay within an image's bytes
	newestSPIRV    = 6       // after "1."

	queueProperties = cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | cl.QUEUE_PROFILING_ENABLE
)

func maxAllocation() uint64 { return machine.Describe().MemoryBytes / 4 &^ (1<<20 - 1) }

// checkDeviceType reports whether our device is among the types.
func checkDeviceType(types uint64) error {
	const ours = cl.DEVICE_TYPE_DEFAULT | cl.DEVICE_TYPE_CPU
	const known = ours | cl.DEVICE_TYPE_GPU | cl.DEVICE_TYPE_ACCELERATOR | cl.DEVICE_TYPE_CUSTOM
	switch {
	case types == 0, types&^known != 0 && uint32(types) != cl.DEVICE_TYPE_ALL:
		return cl.INVALID_DEVICE_TYPE
	case types&ours == 0:
		return cl.DEVICE_NOT_FOUND
	}
	return nil
}

// checkDevices takes a list that is left out for all of a context's.
func checkDevices(devices List[Handle]) error {
	if !devices.isConsistent() {
		return cl.INVALID_VALUE
	}
	_, err := findAll[*Device](devices.items())
	return err
}

func GetDeviceIDs(platform Handle, types uint64, room Room[Handle]) error {
	if err := checkPlatform(platform); err != nil {
		return err
	}
	if room.First == nil && room.Total == nil || room.First != nil && room.Count == 0 {
		return cl.INVALID_VALUE
	}
	if err := checkDeviceType(types); err != nil {
		store(room.Total, 0)
		return err
	}
	return room.fill(theDevice().handle)
}

// RetainDevice and ReleaseDevice do nothing to a root device, and there is no way to partition it.
func RetainDevice(*Device) error                                    { return nil }
func ReleaseDevice(*Device) error                                   { return nil }
func CreateSubDevices(_ *Device, _ *Property, _ Room[Handle]) error { return cl.INVALID_VALUE }

var epoch = time.Now()

// now is the clock of both the host and the device, in nanoseconds.
func now() uint64 { return uint64(time.Since(epoch)) }

func GetHostTimer(d *Device, host *uint64) error { return GetDeviceAndHostTimer(d, new(uint64), host) }

func GetDeviceAndHostTimer(_ *Device, device, host *uint64) error {
	if device == nil || host == nil {
		return cl.INVALID_VALUE
	}
	*device = now()
	*host = *device
	return nil
}

func GetDeviceInfo(_ *Device, name uint32) (Info, error) { return deviceAnswers().to(name) }

var deviceAnswers = sync.OnceValue(func() answers {
	const (
		floats = cl.FP_DENORM | cl.FP_INF_NAN | cl.FP_ROUND_TO_NEAREST | cl.FP_ROUND_TO_ZERO | cl.FP_ROUND_TO_INF | cl.FP_FMA
		orders = cl.DEVICE_ATOMIC_ORDER_RELAXED | cl.DEVICE_ATOMIC_ORDER_ACQ_REL | cl.DEVICE_ATOMIC_ORDER_SEQ_CST
		scopes = cl.DEVICE_ATOMIC_SCOPE_WORK_GROUP | cl.DEVICE_ATOMIC_SCOPE_DEVICE | cl.DEVICE_ATOMIC_SCOPE_ALL_DEVICES
		svm    = cl.DEVICE_SVM_COARSE_GRAIN_BUFFER | cl.DEVICE_SVM_FINE_GRAIN_BUFFER | cl.DEVICE_SVM_FINE_GRAIN_SYSTEM | cl.DEVICE_SVM_ATOMICS

		// These are newer than the headers that the constants come from.
		kernelClockCapabilities, allClocks       = 0x1076, 7
		floatAtomics, doubleAtomics, halfAtomics = 0x4231, 0x4232, 0x4233
		allFloatAtomics                          = 0x70007
	)
	host := machine.Describe()
	var ilNames []string
	var ils, languages []nameVersion
	for minor := range uint32(newestSPIRV + 1) {
		ilNames, ils = append(ilNames, fmt.Sprint("SPIR-V_1.", minor)), append(ils, versioned(version(1, minor), "SPIR-V")...)
	}
	for _, v := range []uint32{version(1, 0), version(1, 1), version(1, 2), version(3, 0)} {
		languages = append(languages, versioned(v, "OpenCL C")...)
	}
	a := answers{
		cl.DEVICE_TYPE:            uint64(cl.DEVICE_TYPE_CPU),
		cl.DEVICE_NAME:            "spirv2ll on " + host.Processor,
		cl.DEVICE_VENDOR:          vendor,
		cl.DEVICE_VENDOR_ID:       0,
		cl.DEVICE_PLATFORM:        thePlatform(),
		cl.DEVICE_PROFILE:         profile,
		cl.DRIVER_VERSION:         thisbuild.Version(),
		cl.DEVICE_VERSION:         versionText(),
		cl.DEVICE_NUMERIC_VERSION: version(3, 0),
		cl.DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: "v0000-01-01-00", // none, officially
		cl.DEVICE_OPENCL_C_VERSION:                  "OpenCL C 1.2 spirv2ll",
		cl.DEVICE_OPENCL_C_NUMERIC_VERSION_KHR:      version(1, 2),
		cl.DEVICE_OPENCL_C_ALL_VERSIONS:             languages,
		cl.DEVICE_OPENCL_C_FEATURES:                 versioned(version(3, 0), Features()...),
		cl.DEVICE_EXTENSIONS:                        strings.Join(Extensions(), " "),
		cl.DEVICE_EXTENSIONS_WITH_VERSION:           versionedExtensions(),
		cl.DEVICE_IL_VERSION:                        strings.Join(ilNames, " "),
		cl.DEVICE_ILS_WITH_VERSION:                  ils,
		cl.DEVICE_BUILT_IN_KERNELS:                  "",
		cl.DEVICE_BUILT_IN_KERNELS_WITH_VERSION:     []nameVersion{},
		cl.DEVICE_REFERENCE_COUNT:                   1,
		cl.DEVICE_PARENT_DEVICE:                     Handle(0),
		cl.DEVICE_PARTITION_PROPERTIES:              []Property{0},
		cl.DEVICE_PARTITION_TYPE:                    []Property{},

		cl.DEVICE_MAX_COMPUTE_UNITS:                  runtime.GOMAXPROCS(0),
		cl.DEVICE_MAX_CLOCK_FREQUENCY:                host.Megahertz,
		cl.DEVICE_MAX_WORK_ITEM_DIMENSIONS:           3,
		cl.DEVICE_MAX_WORK_ITEM_SIZES:                slices.Repeat([]uint64{abi.MaxInvocations}, 3),
		cl.DEVICE_MAX_WORK_GROUP_SIZE:                uint64(abi.MaxInvocations),
		cl.DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: uint64(cpu.DefaultSubgroupSize),
		cl.DEVICE_MAX_NUM_SUB_GROUPS:                 abi.MaxInvocations / cpu.DefaultSubgroupSize,
		cl.DEVICE_SUB_GROUP_SIZES_INTEL:              []uint64{4, 8, 16, 32, 64},
		cl.DEVICE_EXECUTION_CAPABILITIES:             uint64(cl.EXEC_KERNEL | cl.EXEC_NATIVE_KERNEL),
		cl.DEVICE_QUEUE_ON_HOST_PROPERTIES:           uint64(queueProperties),
		cl.DEVICE_PROFILING_TIMER_RESOLUTION:         uint64(1),
		cl.DEVICE_PRINTF_BUFFER_SIZE:                 uint64(16 << 20), // there is none to fill
		cl.DEVICE_MAX_PARAMETER_SIZE:                 uint64(4096),

		cl.DEVICE_ADDRESS_BITS:                         64,
		cl.DEVICE_GLOBAL_MEM_SIZE:                      host.MemoryBytes,
		cl.DEVICE_MAX_MEM_ALLOC_SIZE:                   maxAllocation(),
		cl.DEVICE_MAX_CONSTANT_BUFFER_SIZE:             uint64(1 << 20),
		cl.DEVICE_MAX_CONSTANT_ARGS:                    64,
		cl.DEVICE_MAX_GLOBAL_VARIABLE_SIZE:             uint64(1 << 20),
		cl.DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: uint64(1 << 20),
		cl.DEVICE_GLOBAL_MEM_CACHE_TYPE:                cl.READ_WRITE_CACHE,
		cl.DEVICE_GLOBAL_MEM_CACHELINE_SIZE:            64,
		cl.DEVICE_GLOBAL_MEM_CACHE_SIZE:                host.CacheBytes,
		cl.DEVICE_LOCAL_MEM_TYPE:                       cl.GLOBAL,
		cl.DEVICE_LOCAL_MEM_SIZE:                       uint64(maxLocalBytes),
		cl.DEVICE_MEM_BASE_ADDR_ALIGN:                  8 * baseAlign,
		cl.DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:             baseAlign,
		cl.DEVICE_SVM_CAPABILITIES:                     uint64(svm),

		cl.DEVICE_IMAGE2D_MAX_WIDTH:            uint64(maxImage2D),
		cl.DEVICE_IMAGE2D_MAX_HEIGHT:           uint64(maxImage2D),
		cl.DEVICE_IMAGE3D_MAX_WIDTH:            uint64(maxImage3D),
		cl.DEVICE_IMAGE3D_MAX_HEIGHT:           uint64(maxImage3D),
		cl.DEVICE_IMAGE3D_MAX_DEPTH:            uint64(maxImage3D),
		cl.DEVICE_IMAGE_MAX_ARRAY_SIZE:         uint64(maxImageLayers),
		cl.DEVICE_IMAGE_MAX_BUFFER_SIZE:        uint64(maxImageBuffer),
		cl.DEVICE_IMAGE_PITCH_ALIGNMENT:        1,
		cl.DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: 1,
		cl.DEVICE_MAX_READ_IMAGE_ARGS:          128,
		cl.DEVICE_MAX_WRITE_IMAGE_ARGS:         64,
		cl.DEVICE_MAX_READ_WRITE_IMAGE_ARGS:    64,
		cl.DEVICE_MAX_SAMPLERS:                 16,

		cl.DEVICE_HALF_FP_CONFIG:             uint64(floats),
		cl.DEVICE_SINGLE_FP_CONFIG:           uint64(floats | cl.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
		cl.DEVICE_DOUBLE_FP_CONFIG:           uint64(floats),
		cl.DEVICE_ATOMIC_MEMORY_CAPABILITIES: uint64(orders | scopes),
		cl.DEVICE_ATOMIC_FENCE_CAPABILITIES:  uint64(orders | scopes | cl.DEVICE_ATOMIC_SCOPE_WORK_ITEM),
		kernelClockCapabilities:              uint64(allClocks),

		cl.DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR: uint64(
			cl.DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR | cl.DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR),
		cl.DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:          [6]uint32{},
		cl.DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR: [6]uint32{},
	}
	a.all(uint64(allFloatAtomics), halfAtomics, floatAtomics, doubleAtomics)
	a.all(true, cl.DEVICE_AVAILABLE, cl.DEVICE_COMPILER_AVAILABLE, cl.DEVICE_LINKER_AVAILABLE, cl.DEVICE_ENDIAN_LITTLE,
		cl.DEVICE_HOST_UNIFIED_MEMORY, cl.DEVICE_IMAGE_SUPPORT, cl.DEVICE_PREFERRED_INTEROP_USER_SYNC, cl.DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT,
		cl.DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, cl.DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, cl.DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS)
	// Invocations fill the lanes, so a kernel gains nothing by vectors of its own.
	a.all(1, cl.DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, cl.DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, cl.DEVICE_PREFERRED_VECTOR_WIDTH_INT,
		cl.DEVICE_PREFERRED_VECTOR_WIDTH_LONG, cl.DEVICE_PREFERRED_VECTOR_WIDTH_HALF, cl.DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
		cl.DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, cl.DEVICE_NATIVE_VECTOR_WIDTH_CHAR, cl.DEVICE_NATIVE_VECTOR_WIDTH_SHORT,
		cl.DEVICE_NATIVE_VECTOR_WIDTH_INT, cl.DEVICE_NATIVE_VECTOR_WIDTH_LONG, cl.DEVICE_NATIVE_VECTOR_WIDTH_HALF,
		cl.DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, cl.DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE)
	a.all(0, cl.DEVICE_ERROR_CORRECTION_SUPPORT, cl.DEVICE_PARTITION_MAX_SUB_DEVICES, cl.DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT,
		cl.DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, cl.DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT,
		cl.DEVICE_PIPE_SUPPORT, cl.DEVICE_MAX_PIPE_ARGS, cl.DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, cl.DEVICE_PIPE_MAX_PACKET_SIZE,
		cl.DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, cl.DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, cl.DEVICE_MAX_ON_DEVICE_QUEUES, cl.DEVICE_MAX_ON_DEVICE_EVENTS)
	a.all(uint64(0), cl.DEVICE_PARTITION_AFFINITY_DOMAIN, cl.DEVICE_QUEUE_ON_DEVICE_PROPERTIES, cl.DEVICE_DEVICE_ENQUEUE_CAPABILITIES)
	return a
})

func (a answers) all(info Info, names ...uint32) {
	for _, name := range names {
		a[name] = info
	}
}
