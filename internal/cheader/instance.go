package cheader

import (
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/abi"
)

// lifetime writes the type of the program-scope variables, and the functions that start and end their life.
func (h *header) lifetime(k *abi.Kernel, structors []abi.Kernel) {
	stem := k.InitSymbol[:strings.LastIndex(k.InitSymbol, "_")]
	h.instance = h.globals.claim(stem+"_instance", "")
	h.printf("/* The program-scope variables. Initialise one, give it to the kernels that are to share it, and finalise it. */\n")
	h.printf("typedef struct %s {\n  SPIRV2LL_ALIGNED uint8_t bytes[%d];\n} %[1]s;\n", h.instance, k.InstanceBytes)
	h.printf("void %s(%s *instance);\n", k.InitSymbol, h.instance)
	if len(structors) > 0 {
		h.printf("\n%s\n", onceText)
	}
	for _, s := range structors {
		h.printf("spirv2ll_kernel %s;\nextern const spirv2ll_info %s;\n", s.Symbol, s.InfoSymbol)
	}
	if slices.ContainsFunc(structors, func(s abi.Kernel) bool { return s.Role == abi.Initializer }) {
		h.runInTurn(stem+"_init", k.InitSymbol+"(instance);", structors, abi.Initializer)
	}
	h.runInTurn(stem+"_fini", "(void)instance;", structors, abi.Finalizer)
	h.printf("\n")
}

// runInTurn writes a function that has a first statement, and then runs the structors of one role.
func (h *header) runInTurn(name, first string, structors []abi.Kernel, role abi.Role) {
	h.printf("\nstatic inline spirv2ll_status %s(%s *instance) {\n", h.globals.claim(name, ""), h.instance)
	h.printf("  spirv2ll_status status = SPIRV2LL_OK;\n  %s\n", first)
	for _, s := range structors {
		if s.Role == role {
			h.printf("  if (status == SPIRV2LL_OK) status = spirv2ll_once_(%s, &%s, UINT64_C(%#x), instance);\n", s.Symbol, s.InfoSymbol, s.Fingerprint())
		}
	}
	h.printf("  return status;\n}\n")
}
