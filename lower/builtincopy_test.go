package lower_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/llvm/llvmtest"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
)

// idsAsSYCLReadsThem has f(x) give the id of dimension x plus that of dimension 2, through generic and global pointers.
const idsAsSYCLReadsThem = `
	OpCapability Kernel
	OpCapability Addresses
	OpCapability Linkage
	OpCapability GenericPointer
	OpCapability Int64
	OpMemoryModel Physical64 OpenCL
	OpDecorate %ids BuiltIn GlobalInvocationId
	OpDecorate %f LinkageAttributes "f" Export
	%long = OpTypeInt 64 0
	%long3 = OpTypeVector %long 3
	%globalIDs = OpTypePointer CrossWorkgroup %long3
	%globalID = OpTypePointer CrossWorkgroup %long
	%genericID = OpTypePointer Generic %long
	%unary = OpTypeFunction %long %long
	%two = OpConstant %long 2
	%ids = OpVariable %globalIDs CrossWorkgroup
	%f = OpFunction %long None %unary
	%x = OpFunctionParameter %long
	%start = OpLabel
	%first = OpBitcast %globalID %ids
	%generic = OpPtrCastToGeneric %genericID %first
	%chosen = OpPtrAccessChain %genericID %generic %x
	%last = OpInBoundsPtrAccessChain %globalID %first %two
	%a = OpLoad %long %chosen
	%b = OpLoad %long %last
	%sum = OpIAdd %long %a %b
	OpReturnValue %sum
	OpFunctionEnd`

func TestABuiltInIsNotReadAsGlobalMemory(t *testing.T) {
	text := string(translate(t, irtest.Parse(t, []byte(idsAsSYCLReadsThem)), pipeline.Options{}).AppendLL(nil, 0))
	if strings.Contains(text, "addrspace(1)") {
		t.Errorf("a global pointer is left in\n%s", text)
	}
	text = regexp.MustCompile(`(?m)^(target|declare) .*|spir_func `).ReplaceAllString(text, "") + `
		define i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 %dimension) {
			%id = shl i32 10, %dimension
			%wide = zext i32 %id to i64
			ret i64 %wide
		}`
	code := running{llvmtest.Compile(t, []byte(text), "default<O2>")}
	for x, want := range []int32{50, 60, 80} {
		if got := code.call(int32(x), 0); got != want {
			t.Errorf("f(%d) is %d, want %d", x, got, want)
		}
	}
}

func TestAGlobalPointerToABuiltInMayNotEscape(t *testing.T) {
	text := strings.Replace(idsAsSYCLReadsThem, "OpLoad %long %last", "OpConvertPtrToU %long %last", 1)
	_, err := pipeline.Compile(t.Context(), irtest.Parse(t, []byte(text)), pipeline.Options{})
	if err == nil || !strings.Contains(err.Error(), "pointer to a built-in variable") {
		t.Errorf("got %v", err)
	}
}
