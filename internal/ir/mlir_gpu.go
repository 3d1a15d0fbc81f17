package ir

import "strings"

// gpuOperation is what the NVVM or the ROCDL dialect has for a vendor's intrinsic.
type gpuOperation struct{ name, properties string }

// gpuOperations holds those whose names follow no rule. The ones that lanes run together have
// effects in MLIR too, so its passes neither merge nor move them.
var gpuOperations = map[string]gpuOperation{
	"llvm.nvvm.barrier0":                     {name: "nvvm.barrier0"},
	"llvm.nvvm.barrier.cta.sync.aligned.all": {name: "nvvm.barrier0"},
	"llvm.nvvm.bar.warp.sync":                {name: "nvvm.bar.warp.sync"},
	"llvm.nvvm.vote.ballot.sync":             {"nvvm.vote.sync", "kind = #nvvm<vote_sync_kind ballot>"},
	"llvm.nvvm.shfl.sync.idx.i32":            {"nvvm.shfl.sync", "kind = #nvvm<shfl_kind idx>"},
	"llvm.nvvm.membar.cta":                   {"nvvm.memory.barrier", "scope = #nvvm.mem_scope<cta>"},
	"llvm.nvvm.membar.gl":                    {"nvvm.memory.barrier", "scope = #nvvm.mem_scope<gpu>"},
	"llvm.nvvm.membar.sys":                   {"nvvm.memory.barrier", "scope = #nvvm.mem_scope<sys>"},
	"llvm.amdgcn.s.barrier":                  {name: "rocdl.s.barrier"},
	"llvm.amdgcn.ballot.i32":                 {name: "rocdl.ballot"},
	"llvm.amdgcn.ballot.i64":                 {name: "rocdl.ballot"},
	"llvm.amdgcn.ds.bpermute":                {name: "rocdl.ds_bpermute"},
	"llvm.amdgcn.mbcnt.lo":                   {name: "rocdl.mbcnt.lo"},
	"llvm.amdgcn.mbcnt.hi":                   {name: "rocdl.mbcnt.hi"},
}

// gpuOperationOf returns the operation that stands for calls of f. A module for another
// target has none, whatever it imports.
func (m *Module) gpuOperationOf(f *Func) (op gpuOperation, ok bool) {
	if f == nil || !f.IsDeclaration() || !strings.HasPrefix(m.Triple, "nvptx") && !strings.HasPrefix(m.Triple, "amdgcn") {
		return op, false
	}
	switch name := f.Name; {
	case strings.HasPrefix(name, "llvm.nvvm.read.ptx.sreg."):
		return gpuOperation{name: strings.TrimPrefix(name, "llvm.")}, true
	case strings.HasPrefix(name, "llvm.amdgcn.workitem.id."), strings.HasPrefix(name, "llvm.amdgcn.workgroup.id."):
		return gpuOperation{name: "rocdl." + strings.TrimPrefix(name, "llvm.amdgcn.")}, true
	}
	op, ok = gpuOperations[f.Name]
	return op, ok
}

// gpuOperation uses MLIR's generic form.
func (p *mlirPrinter) gpuOperation(v *Value, op gpuOperation) {
	args := v.Args
	if op.name == "nvvm.barrier0" { // the only one that the targets use
		args = nil
	}
	p.put(`"`, op.name, `"(`)
	p.operands(args...)
	p.put(")")
	if op.properties != "" {
		p.put(" <{", op.properties, "}>")
	}
	p.put(" : ")
	p.signature(v.Type, args, nil)
}

// kernelMarks are the attributes by which MLIR's passes know a kernel, by its calling convention.
var kernelMarks = map[string]string{"ptx_kernel": "nvvm.kernel", "amdgpu_kernel": "rocdl.kernel"}

// gpuAttr returns a dialect's own spelling of a kernel's launch bounds, or "".
func gpuAttr(attr Attr) string {
	switch attr.Key {
	case "nvvm.reqntid", "nvvm.maxntid":
		return attr.Key + " = array<i32: " + attr.Value + ">"
	case "amdgpu-flat-work-group-size":
		return `rocdl.flat_work_group_size = "` + attr.Value + `"`
	}
	return ""
}
