package openclc

import _ "embed" // for Header

// DeviceVersion is the version of OpenCL that programs are told of, as __OPENCL_VERSION__ has it.
const DeviceVersion = 300

// Header declares the builtins of Extensions that clang does not.
//
//go:embed header.h
var Header []byte

// Extensions are those of OpenCL C that we implement. Each is a macro.
var Extensions = []string{
	"cl_khr_fp16", "cl_khr_fp64", "cl_khr_byte_addressable_store",
	"cl_khr_extended_bit_ops", "cl_khr_integer_dot_product", "cl_khr_kernel_clock",

	"cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
	"cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics",
	"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics", "cl_ext_float_atomics",

	"cl_khr_3d_image_writes", "cl_khr_depth_images", "cl_khr_gl_msaa_sharing",
	"cl_khr_mipmap_image", "cl_khr_mipmap_image_writes", "cl_khr_srgb_image_writes",

	"cl_khr_subgroups", "cl_khr_subgroup_extended_types", "cl_khr_subgroup_non_uniform_vote", "cl_khr_subgroup_ballot",
	"cl_khr_subgroup_non_uniform_arithmetic", "cl_khr_subgroup_shuffle", "cl_khr_subgroup_shuffle_relative",
	"cl_khr_subgroup_clustered_reduce", "cl_khr_subgroup_rotate",
	"cl_intel_subgroups", "cl_intel_subgroups_char", "cl_intel_subgroups_short", "cl_intel_subgroups_long",
	"cl_intel_subgroup_local_block_io", "cl_intel_required_subgroup_size",

	"cl_clang_storage_class_specifiers",
}

// Features are the optional parts of OpenCL C 3.0 that we implement. Each is a macro in that version.
var Features = []string{
	"__opencl_c_int64", "__opencl_c_fp64", "__opencl_c_generic_address_space", "__opencl_c_program_scope_global_variables",
	"__opencl_c_images", "__opencl_c_3d_image_writes", "__opencl_c_read_write_images",
	"__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst",
	"__opencl_c_atomic_scope_device", "__opencl_c_atomic_scope_all_devices",
	"__opencl_c_subgroups", "__opencl_c_work_group_collective_functions",
}

// ExtensionFeatures are the optional parts of Extensions that we implement. Each is a macro.
var ExtensionFeatures = []string{
	"__opencl_c_integer_dot_product_input_4x8bit", "__opencl_c_integer_dot_product_input_4x8bit_packed",
	"__opencl_c_kernel_clock_scope_device", "__opencl_c_kernel_clock_scope_work_group", "__opencl_c_kernel_clock_scope_sub_group",
	"__opencl_c_ext_fp16_global_atomic_load_store", "__opencl_c_ext_fp16_local_atomic_load_store",
	"__opencl_c_ext_fp16_global_atomic_add", "__opencl_c_ext_fp16_local_atomic_add",
	"__opencl_c_ext_fp16_global_atomic_min_max", "__opencl_c_ext_fp16_local_atomic_min_max",
	"__opencl_c_ext_fp32_global_atomic_add", "__opencl_c_ext_fp32_local_atomic_add",
	"__opencl_c_ext_fp32_global_atomic_min_max", "__opencl_c_ext_fp32_local_atomic_min_max",
	"__opencl_c_ext_fp64_global_atomic_add", "__opencl_c_ext_fp64_local_atomic_add",
	"__opencl_c_ext_fp64_global_atomic_min_max", "__opencl_c_ext_fp64_local_atomic_min_max",
}
