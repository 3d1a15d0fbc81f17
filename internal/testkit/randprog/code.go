package randprog

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/spirv"
)

type digest = [sha256.Size]byte

// Runner runs trials in this process. Most optional passes leave most programs as
// they are, so it gives LLVM no code that has passed already on the same data.
type Runner struct {
	passed map[digest]bool
}

var errRepeated = errors.New("this code has passed")

// Run checks a trial, and reports whether its code was new.
func (r *Runner) Run(ctx context.Context, t *Trial) (isNew bool, err error) {
	var code digest
	err = t.run(ctx, func(ctx context.Context, m *spirv.Module, o pipeline.Options, variant abi.Variant) (*pipeline.Result, error) {
		result, err := t.translate(ctx, m, o, variant)
		if err != nil {
			return nil, err
		}
		code = t.digest(result)
		if r.passed[code] {
			return nil, errRepeated
		}
		return result, nil
	})
	if errors.Is(err, errRepeated) {
		return false, nil
	}
	if err == nil {
		if r.passed == nil {
			r.passed = map[digest]bool{}
		}
		r.passed[code] = true
	}
	return true, err
}

// digest covers the IR and all of the trial but the list of passes, which only shapes the IR.
func (t *Trial) digest(result *pipeline.Result) digest {
	rest := *t
	rest.Without = nil
	return sha256.Sum256(fmt.Appendf(result.Module.AppendLL(nil, 0), "%#v %#v %#v", rest, result.Kernels, result.Optimiser))
}

// translate is the CPU target. It specialises at once, where the engine would wait for many launches.
func (t *Trial) translate(ctx context.Context, m *spirv.Module, o pipeline.Options, variant abi.Variant) (*pipeline.Result, error) {
	general, err := pipeline.CompileVariant(ctx, m, o, variant)
	if err != nil || !t.Specialised {
		return general, err
	}
	for slot, p := range general.Kernels[0].Params {
		var words []uint32
		switch p.Kind {
		case abi.PushConstants:
			words = t.Uniforms
		case abi.Value:
			words = t.Uniforms[p.Arg-len(t.Before):][:1]
		}
		for i, word := range words {
			variant.Known = append(variant.Known, abi.Known{Word: 2 * slot, Offset: int64(4 * i), Bytes: binary.LittleEndian.AppendUint32(nil, word)})
		}
	}
	return pipeline.CompileVariant(ctx, m, o, variant)
}
