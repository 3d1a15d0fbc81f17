package engine

import (
	"fmt"
	"strconv"
	"strings"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
)

// Finding is the first time that a fault of some kind happened on a line.
type Finding struct {
	Kind    abi.FindingKind
	Message string
	// File and Line are empty and 0 if the module has no lines.
	File string
	Line int
	// Offset is the instruction's place in the module, in words.
	Offset            uint32
	Group, Invocation [3]uint32
	// Stage is "vertex", with the vertex and the instance in Group, or "fragment", with the pixel there. Otherwise it is empty.
	Stage string
}

// String returns the finding as a compiler would print it.
func (f Finding) String() string {
	place := fmt.Sprintf("word %d", f.Offset)
	if quoted := strconv.Quote(f.File); f.Line != 0 {
		place = fmt.Sprintf("%s:%d", quoted[1:len(quoted)-1], f.Line)
	}
	switch f.Stage {
	case abi.VertexStage.String():
		return fmt.Sprintf("%s: %s (vertex %d, instance %d)", place, f.Message, f.Group[0], f.Group[1])
	case abi.FragmentStage.String():
		return fmt.Sprintf("%s: %s (pixel %d,%d)", place, f.Message, f.Group[0], f.Group[1])
	}
	return fmt.Sprintf("%s: %s (workgroup %d,%d,%d, invocation %d,%d,%d)", place, f.Message,
		f.Group[0], f.Group[1], f.Group[2], f.Invocation[0], f.Invocation[1], f.Invocation[2])
}

// CheckError is the first few findings of a dispatch, which ran to its end.
type CheckError struct {
	Findings []Finding
}

// Error returns the findings, a line each.
func (e *CheckError) Error() string {
	lines := make([]string, len(e.Findings))
	for i, f := range e.Findings {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}

func checkError(findings *abi.Findings, whole *abi.ManagedDispatch) error {
	if findings[0].Site == 0 {
		return nil
	}
	e := new(CheckError)
	for _, f := range findings {
		if f.Site == 0 {
			break
		}
		local := whole.Local
		for i, size := range local { // the last workgroup may be smaller
			local[i] = max(1, uint32(min(uint64(size), whole.Region.Invocations[i]-uint64(f.Group[i]-whole.Region.Base[i])*uint64(size))))
		}
		site := (*abi.Site)(unsafe.Pointer(&cfunc.Bytes(f.Site, unsafe.Sizeof(abi.Site{}))[0]))
		message := cfunc.String(site.Format)
		for _, detail := range f.Details {
			message = strings.Replace(message, "%lld", strconv.FormatInt(detail, 10), 1)
		}
		e.Findings = append(e.Findings, Finding{
			Kind: site.Kind, Message: message, File: cfunc.String(site.File), Line: int(site.Line), Offset: site.Word, Group: f.Group,
			Invocation: [3]uint32{f.Invocation % local[0], f.Invocation / local[0] % local[1], f.Invocation / local[0] / local[1]},
		})
	}
	return e
}
