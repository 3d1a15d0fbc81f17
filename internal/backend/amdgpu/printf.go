package amdgpu

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/backend/gpu"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// A printf appends a record to the buffer that ROCm's OpenCL runtime passes: the
// format's id, then the values. The buffer starts with two i32, the bytes used
// and its size. The formats go into the code object's metadata.
const printfHeaderBytes = 8

// PrintfFormats names the list of metadata that has the formats.
const PrintfFormats = "llvm.printf.fmts"

// printf gives 0, or -1 if the buffer is full or missing.
func (a *vendor) printf(b *ir.Builder, v *ir.Value) (*ir.Value, error) {
	if a.llvm < modernSince {
		return v, fmt.Errorf("printf, before LLVM %d,", modernSince)
	}
	format, _ := builtin.ConstantString(b.Module, v.Args[0])
	fields, sizes, err := printfFields(b, format, v.Args[1:])
	if err != nil {
		return v, err
	}
	a.formats++
	escaped := strings.NewReplacer(":", `\72`, "\a", `\a`, "\b", `\b`, "\f", `\f`, "\n", `\n`, "\r", `\r`, "\v", `\v`).Replace(format)
	gpu.AddMetadata(b.Module, PrintfFormats, ir.StringNode(fmt.Sprintf("%d:%d:%s%s", a.formats, len(v.Args)-1, sizes, escaped)))
	fields = append([]*ir.Value{b.Int(ir.I32, a.formats)}, fields...)

	place := b.Offset(pure(b, implicitArguments, ir.Pointer(constantSpace)), builtin.ImplicitPrintfBuffer)
	buffer, failed := b.Load(ir.Pointer(gpu.GlobalSpace), place, 0), func() []*ir.Value { return []*ir.Value{b.Int(ir.I32, -1)} }
	return b.If(b.Compare(ir.EQ, buffer, b.Zero(buffer.Type)), failed, func() []*ir.Value {
		var bytes int64
		for _, field := range fields {
			bytes += b.SizeOf(field.Type)
		}
		start, fits := reserve(b, buffer, bytes)
		return b.If(b.Not(fits), failed, func() []*ir.Value {
			next := b.GEP(ir.I8, b.Offset(buffer, printfHeaderBytes), start)
			for _, field := range fields {
				b.Store(next, field, 4)
				next = b.Offset(next, b.SizeOf(field.Type))
			}
			return []*ir.Value{b.Zero(ir.I32)}
		})
	})[0], nil
}

// printfFields returns what a record holds of the values, and the list of their
// sizes. A string is there itself, in whole words.
func printfFields(b *ir.Builder, format string, values []*ir.Value) (fields []*ir.Value, sizes string, err error) {
	specifiers := regexp.MustCompile(`%[^a-zA-Z%]*[hl]*[a-zA-Z]`).FindAllString(strings.ReplaceAll(format, "%%", ""), -1)
	for i, x := range values {
		if !strings.HasSuffix(specifiers[i], "s") {
			fields, sizes = append(fields, x), sizes+fmt.Sprintf("%d:", b.SizeOf(x.Type))
			continue
		}
		text, ok := builtin.ConstantString(b.Module, x)
		if !ok {
			return nil, "", errors.New("printf of a string that is not a constant")
		}
		padded := append([]byte(text), make([]byte, 4-len(text)%4)...)
		for at := 0; at < len(padded); at += 4 {
			fields = append(fields, b.Const(ir.I32, uint64(binary.LittleEndian.Uint32(padded[at:]))))
		}
		sizes += fmt.Sprintf("%d:", len(padded))
	}
	return fields, sizes, nil
}

// reserve takes bytes of the buffer if it has them. Exchanges keep the count from passing the size.
func reserve(b *ir.Builder, buffer *ir.Value, bytes int64) (start, fits *ir.Value) {
	room := b.Intrinsic(ir.USubSat, b.Load(ir.I32, b.Offset(buffer, 4), 0), b.Int(ir.I32, printfHeaderBytes+bytes-1))
	last := b.Loop([]*ir.Value{b.Zero(ir.I32)}, func(guess []*ir.Value) ([]*ir.Value, *ir.Value) {
		end := b.Select(b.Compare(ir.ULT, guess[0], room), b.Add(guess[0], b.Int(ir.I32, bytes)), guess[0])
		found := b.Emit(ir.OpCmpXchg, ir.I32, buffer, guess[0], end)
		found.Scope, found.Order, found.Imm, found.Align = ir.ScopeDevice, ir.Monotonic, uint64(ir.Monotonic), 4
		return []*ir.Value{found}, b.Compare(ir.NE, found, guess[0])
	})
	return b.Resize(last[0], ir.I64, false), b.Compare(ir.ULT, last[0], room)
}
