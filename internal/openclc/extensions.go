package openclc

import (
	"embed"
	"slices"
)

// DeviceVersion is the version of OpenCL that programs are told of. All versions here are as __OPENCL_VERSION__ has them.
const DeviceVersion = 300

// Header is the file of Headers that declares the builtins of Extensions that clang does not.
const Header = "spirv2ll-opencl.h"

// Headers holds Header.
//
//go:embed spirv2ll-opencl.h
var Headers embed.FS

// Extension is an extension of OpenCL C that we implement.
type Extension struct {
	Name string
	// Since is the oldest version of the language in which clang has it.
	Since int
	// Features are the macros of its optional parts.
	Features []string
}

// Extensions lists them all.
var Extensions = []Extension{
	{Name: "cl_khr_fp16"},
	{Name: "cl_khr_fp64"},
	{Name: "cl_khr_byte_addressable_store"},
	{Name: "cl_clang_storage_class_specifiers"},
	{Name: "cl_khr_extended_bit_ops", Since: 200},
	{Name: "cl_khr_integer_dot_product", Since: 200, Features: []string{
		"__opencl_c_integer_dot_product_input_4x8bit", "__opencl_c_integer_dot_product_input_4x8bit_packed",
	}},
	{Name: "cl_khr_kernel_clock", Since: 200, Features: []string{
		"__opencl_c_kernel_clock_scope_device", "__opencl_c_kernel_clock_scope_work_group",
		"__opencl_c_kernel_clock_scope_sub_group",
	}},

	{Name: "cl_khr_global_int32_base_atomics"},
	{Name: "cl_khr_global_int32_extended_atomics"},
	{Name: "cl_khr_local_int32_base_atomics"},
	{Name: "cl_khr_local_int32_extended_atomics"},
	{Name: "cl_khr_int64_base_atomics"},
	{Name: "cl_khr_int64_extended_atomics"},
	{Name: "cl_ext_float_atomics", Since: 200, Features: []string{
		"__opencl_c_ext_fp16_global_atomic_load_store", "__opencl_c_ext_fp16_local_atomic_load_store",
		"__opencl_c_ext_fp16_global_atomic_add", "__opencl_c_ext_fp16_local_atomic_add",
		"__opencl_c_ext_fp16_global_atomic_min_max", "__opencl_c_ext_fp16_local_atomic_min_max",
		"__opencl_c_ext_fp32_global_atomic_add", "__opencl_c_ext_fp32_local_atomic_add",
		"__opencl_c_ext_fp32_global_atomic_min_max", "__opencl_c_ext_fp32_local_atomic_min_max",
		"__opencl_c_ext_fp64_global_atomic_add", "__opencl_c_ext_fp64_local_atomic_add",
		"__opencl_c_ext_fp64_global_atomic_min_max", "__opencl_c_ext_fp64_local_atomic_min_max",
	}},

	{Name: "cl_khr_3d_image_writes"},
	{Name: "cl_khr_depth_images", Since: 120},
	{Name: "cl_khr_gl_msaa_sharing", Since: 120},
	{Name: "cl_khr_mipmap_image", Since: 200},
	{Name: "cl_khr_mipmap_image_writes", Since: 200},
	{Name: "cl_khr_srgb_image_writes", Since: 200},

	{Name: "cl_khr_subgroups", Since: 200},
	{Name: "cl_khr_subgroup_extended_types", Since: 200},
	{Name: "cl_khr_subgroup_non_uniform_vote", Since: 200},
	{Name: "cl_khr_subgroup_ballot", Since: 200},
	{Name: "cl_khr_subgroup_non_uniform_arithmetic", Since: 200},
	{Name: "cl_khr_subgroup_shuffle", Since: 200},
	{Name: "cl_khr_subgroup_shuffle_relative", Since: 200},
	{Name: "cl_khr_subgroup_clustered_reduce", Since: 200},
	{Name: "cl_khr_subgroup_rotate", Since: 200},
	{Name: "cl_intel_subgroups", Since: 120},
	{Name: "cl_intel_subgroups_char", Since: 120},
	{Name: "cl_intel_subgroups_short", Since: 120},
	{Name: "cl_intel_subgroups_long", Since: 120},
	{Name: "cl_intel_subgroup_local_block_io", Since: 120},
	{Name: "cl_intel_required_subgroup_size", Since: 120},
}

// Features are the optional parts of OpenCL C 3.0 that we implement.
var Features = []string{
	"__opencl_c_int64", "__opencl_c_fp64", "__opencl_c_generic_address_space", "__opencl_c_program_scope_global_variables",
	"__opencl_c_images", "__opencl_c_3d_image_writes", "__opencl_c_read_write_images",
	"__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst",
	"__opencl_c_atomic_scope_device", "__opencl_c_atomic_scope_all_devices",
	"__opencl_c_subgroups", "__opencl_c_work_group_collective_functions",
}

// Implements reports whether an extension is one of ours.
func Implements(name string) bool {
	return slices.ContainsFunc(Extensions, func(e Extension) bool { return e.Name == name })
}

// Macros returns those of our extensions and features that a version of the language has.
func Macros(version int) (macros []string) {
	for _, e := range Extensions {
		if version >= e.Since {
			macros = append(append(macros, e.Name), e.Features...)
		}
	}
	if version >= 300 {
		macros = append(macros, Features...)
	}
	return macros
}
