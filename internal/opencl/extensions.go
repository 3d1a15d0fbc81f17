package opencl

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/openclc"
)

// apiExtensions are those that OpenCL C has no macro for.
var apiExtensions = []string{
	"cl_khr_icd", "cl_khr_il_program", "cl_khr_create_command_queue", "cl_khr_extended_versioning", "cl_khr_image2d_from_buffer",
	"cl_khr_suggested_local_work_size", "cl_khr_spirv_no_integer_wrap_decoration", "cl_khr_spirv_linkonce_odr", "cl_khr_expect_assume",
}

// unclaimed are the compiler's extensions that the device lacks. Programs do not see their macros.
var unclaimed = []string{
	// The driver makes no such images.
	"cl_khr_gl_msaa_sharing", "cl_khr_mipmap_image", "cl_khr_mipmap_image_writes", "cl_khr_srgb_image_writes",
	// Programs take these to mean Intel's GPU. OpenCV's matrix product then assumes subgroups of 8, and is wrong with any other.
	"cl_intel_subgroups", "cl_intel_subgroups_char", "cl_intel_subgroups_short", "cl_intel_subgroups_long", "cl_intel_subgroup_local_block_io",
}

// Extensions lists what the device claims.
func Extensions() []string {
	names := slices.Clone(apiExtensions)
	for _, e := range openclc.Extensions {
		if !slices.Contains(unclaimed, e.Name) && e.Name != "cl_clang_storage_class_specifiers" { // that is clang's own
			names = append(names, e.Name)
		}
	}
	return names
}

func versionedExtensions() (list []nameVersion) {
	for _, name := range Extensions() {
		major := max(1, map[string]uint32{"cl_khr_integer_dot_product": 2}[name])
		list = append(list, versioned(version(major, 0), name)...)
	}
	return list
}

// Features lists the optional parts of OpenCL C that the device has.
func Features() []string {
	features := slices.Clone(openclc.Features)
	for _, e := range openclc.Extensions {
		features = append(features, e.Features...)
	}
	return features
}
