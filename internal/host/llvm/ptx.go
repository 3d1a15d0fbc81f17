package llvm

import (
	"strconv"
	"strings"
)

// PTXVersion raises LLVM's default version of PTX, which for older processors
// lacks the warp and atomic instructions. Newer ones imply a version that has them.
func PTXVersion(llvmVersion int, cpu string) string {
	if sm, _ := strconv.Atoi(strings.Trim(cpu, "sm_af")); sm > 86 {
		return ""
	}
	if llvmVersion == 15 {
		return "+ptx75"
	}
	return "+ptx78"
}
