package observe

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/cheader"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// dumper writes a folder with a kernel, its inputs, and a script that runs it.
type dumper struct {
	dir   string
	flags []string
	// gaps says what the script does not repeat.
	gaps    []string
	buffers []abi.Slot
	err     error
}

func (p *Program) dump(name string, call *engine.Call, l *engine.Launch) {
	d := new(dumper)
	for n := 1; n == 1 || errors.Is(d.err, fs.ErrExist); n++ { // no other kernel's or run's folder is touched
		d.dir = filepath.Join(p.observer.Dump, fmt.Sprint(cheader.Identifier(name), "-", n))
		d.err = os.Mkdir(d.dir, 0o777)
	}
	d.launch(call.Kernel, l, &p.config)
	for i := range call.Kernel.Params {
		d.param(&call.Kernel.Params[i], call.Slot(i))
	}
	script := []byte("#!/bin/sh\n")
	for _, gap := range slices.Compact(d.gaps) {
		script = fmt.Appendf(script, "echo %s >&2\n", quote("this differs from the program's dispatch: "+gap))
	}
	words := append([]string{d.save("module.spv", p.input)}, d.flags...)
	script = fmt.Appendf(script, `cd "$(dirname "$0")" && exec spirv2ll run %s "$@"`+"\n", strings.Join(words, " \\\n  "))
	if err := cmp.Or(d.err, os.WriteFile(filepath.Join(d.dir, "run"), script, 0o777)); err != nil {
		p.observer.write(Record{Kind: Failed, Kernel: name, Text: "cannot dump it: " + err.Error()})
	}
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (d *dumper) flag(name, format string, args ...any) {
	d.flags = append(d.flags, "--"+name+" "+quote(fmt.Sprintf(format, args...)))
}

func (d *dumper) save(name string, data []byte) string {
	d.err = cmp.Or(d.err, os.WriteFile(filepath.Join(d.dir, name), data, 0o666))
	return name
}

func (d *dumper) gapIf(isThere bool, text string) {
	if isThere {
		d.gaps = append(d.gaps, text)
	}
}

func commas[T any](items []T) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(items), "[]"), " ", ",")
}

func (d *dumper) launch(k *engine.Kernel, l *engine.Launch, config *engine.Config) {
	d.flag("entry", "%s", k.Made.Name)
	d.flag("groups", "%s", commas(l.Groups[:l.Dimensions]))
	if !k.Shader {
		d.flag("local", "%s", commas(l.Local[:l.Dimensions]))
		d.flag("offset", "%s", commas(l.Offset[:l.Dimensions]))
	}
	if config.CPU != "" {
		d.flag("cpu", "%s", config.CPU)
	}
	if config.Lanes != 0 {
		d.flag("lanes", "%d", config.Lanes)
	}
	for _, spec := range config.Specs {
		d.flag("spec", "%s=%s:%s", spec.Key, spec.Type, spec.Value)
	}
	d.gapIf(k.Made.Regions, "that had a base workgroup or uneven ones")
	d.gapIf(k.InstanceBytes > 0, "program-scope variables have their first values")
	d.gapIf(k.Made.LargeBuffers || slices.ContainsFunc(config.Module.Instructions, func(in spirv.Instruction) bool {
		return in.Op == spirv.OpTypePointer && spirv.StorageClass(in.Operands[0]) == spirv.StorageClassPhysicalStorageBuffer
	}), "memory that is reached by its address was not saved")
}

func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

func (d *dumper) param(p *abi.Param, slot abi.Slot) {
	place := fmt.Sprintf("%d:%d", p.Set, p.Binding)
	switch {
	case p.Kind == abi.PushConstants:
		d.flag("push", "%s", d.source(p.Kind, slot, "push"))
	case p.Arg >= 0:
		d.flag("arg", "%s", d.source(p.Kind, slot, fmt.Sprint("arg", p.Arg)))
	case p.IsArray:
		for i, element := range unsafe.Slice(at[abi.Slot](slot.Address), min(slot.Size, cmp.Or(uint64(p.Count), slot.Size))) {
			d.flag("bind", "%s[%d]=%s", place, i, d.source(p.Kind, element, fmt.Sprintf("%d-%d-%d", p.Set, p.Binding, i)))
		}
	default:
		d.flag("bind", "%s=%s", place, d.source(p.Kind, slot, fmt.Sprintf("%d-%d", p.Set, p.Binding)))
	}
}

// source saves what is behind a slot, and returns how run spells that.
func (d *dumper) source(kind abi.ParamKind, slot abi.Slot, name string) string {
	switch kind {
	case abi.Local:
		return fmt.Sprint("local:", slot.Size)
	case abi.SamplerHandle:
		return d.sampler(at[abi.Sampler](slot.Address))
	case abi.ImageHandle:
		return d.image(at[abi.ImageView](slot.Address), name)
	case abi.SampledImageHandle:
		return d.image(at[abi.ImageView](slot.Address), name) + "+" + d.sampler(at[abi.Sampler](uintptr(slot.Size)))
	}
	d.gapIf(slices.ContainsFunc(d.buffers, func(other abi.Slot) bool {
		return uint64(slot.Address-other.Address) < other.Size || uint64(other.Address-slot.Address) < slot.Size
	}), "buffers that overlapped are apart")
	d.buffers = append(d.buffers, slot)
	return "raw:" + d.save(name+".bin", cfunc.Bytes(slot.Address, uintptr(slot.Size)))
}

func (d *dumper) image(v *abi.ImageView, name string) string {
	i := slices.IndexFunc(abi.Formats(), func(f *abi.Format) bool { return f.TexelLayout == v.Layout })
	if i < 0 { // a null descriptor
		return "image:rgba8,1x1"
	}
	d.gapIf(v.Swizzle != abi.Identity, "an image had a swizzle")
	var texels []byte
	for level := range v.Levels {
		for slice := range max(v.Size[2]>>level, 1) * v.Layers {
			for row := range max(v.Size[1]>>level, 1) {
				start := v.LevelOffset[level] + slice*v.SlicePitch[level] + row*v.RowPitch[level]
				texels = append(texels, cfunc.Bytes(v.Data+uintptr(start), uintptr(max(v.Size[0]>>level, 1)*v.Samples*v.Layout.Bytes))...)
			}
		}
	}
	return fmt.Sprintf("image:%s,%dx%dx%d,layers=%d,levels=%d,samples=%d+raw:%s",
		abi.Formats()[i].Name, v.Size[0], v.Size[1], v.Size[2], v.Layers, v.Levels, v.Samples, d.save(name+".bin", texels))
}

func (d *dumper) sampler(s *abi.Sampler) string {
	words := []string{[]string{"nearest", "linear"}[s.Mag], []string{"repeat", "mirror", "edge", "border", "mirror-edge"}[s.Address[0]]}
	if s.Mip == abi.Linear {
		words = append(words, "mip-linear")
	}
	if s.Unnormalized != 0 {
		words = append(words, "unnormalized")
	}
	d.gapIf(s.Min != s.Mag || s.Address[1] != s.Address[0] || s.Border != [4]float32{} || s.Compare != 0 || s.LodBias != 0 || s.MinLod != 0,
		"a sampler had settings that run cannot give")
	return "sampler:" + strings.Join(words, ",")
}
