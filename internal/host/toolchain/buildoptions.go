package toolchain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var buildOption = regexp.MustCompile(`(?:"[^"]*"|\S)+`)

// SplitBuildOptions splits at spaces that are not between double quotes. Quotes
// round a whole word go, and those inside one stay, for a macro that is a string.
func SplitBuildOptions(text string) []string {
	options := buildOption.FindAllString(text, -1)
	for i, option := range options {
		if strings.HasPrefix(option, `"`) && strings.HasSuffix(option, `"`) {
			options[i] = strings.Trim(option, `"`)
		}
	}
	return options
}

// CheckBuildOptions lets through only the options that OpenCL defines, since
// clang has others that load plugins and write files. It joins -D, -U and -I to
// their values, so that no value can be read as an option or a response file.
func CheckBuildOptions(options []string) ([]string, error) {
	plain := strings.Fields(`-w -Werror -cl-single-precision-constant -cl-denorms-are-zero
		-cl-fp32-correctly-rounded-divide-sqrt -cl-strict-aliasing -cl-mad-enable -cl-no-signed-zeros
		-cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math -cl-uniform-work-group-size
		-cl-kernel-arg-info -cl-std=CL1.0 -cl-std=CL1.1 -cl-std=CL1.2 -cl-std=CL2.0 -cl-std=CL3.0`)
	idle := strings.Fields("-g -cl-opt-disable -cl-no-subgroup-ifp") // clang optimises nothing, and Source says whether to keep lines
	if err := checkLimits(options); err != nil {
		return nil, err
	}
	var checked []string
	for _, option := range joinValues(options) {
		takesValue := len(option) >= 2 && slices.Contains([]string{"-D", "-U", "-I"}, option[:2])
		// The driver hands the value to the compiler as an argument of its own.
		if takesValue && len(option) > 2 && option[2] != '@' && option[2] != '-' || slices.Contains(plain, option) {
			checked = append(checked, option)
			continue
		}
		if slices.Contains(idle, option) {
			continue
		}
		return nil, fmt.Errorf("%q is not an OpenCL build option", option)
	}
	return checked, nil
}

// languageVersion returns the version that checked options ask for, as __OPENCL_C_VERSION__ has it.
func languageVersion(options []string) int {
	version := 120
	for _, option := range options {
		if digits, ok := strings.CutPrefix(option, "-cl-std=CL"); ok {
			version = 100*int(digits[0]-'0') + 10*int(digits[2]-'0')
		}
	}
	return version
}
