package vulkan

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/observe"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// PipelineLayout matters only to push descriptors, since kernels find their resources by set and binding.
type PipelineLayout struct{ sets []*DescriptorSetLayout }

func CreatePipelineLayout(_ *Device, info *vk.PipelineLayoutCreateInfo, _ allocator, result *vk.Handle) error {
	return publish(&PipelineLayout{findAll[DescriptorSetLayout](info.PSetLayouts.Slice(info.SetLayoutCount))}, result)
}

func DestroyPipelineLayout(_ *Device, h vk.Handle, _ allocator) { h.Free() }

// Pipeline is vetted when it is created. Programs create many and use a few, so its code is generated once it is bound.
type Pipeline struct {
	program *observe.Program
	entry   engine.Entry
	// A dispatch with a base workgroup has code of its own.
	plain, based *engine.Versions
	prepared     sync.Once
}

func CreateComputePipelines(_ *Device, _ *PipelineCache, infos []vk.ComputePipelineCreateInfo, _ allocator, first vk.Pointer[vk.Handle]) (failure error) {
	results := first.Slice(uint32(len(infos)))
	clear(results)
	for i := range infos {
		p, err := newPipeline(&infos[i].Stage)
		if err != nil {
			err = resultOf(fmt.Errorf("cannot create a pipeline of %q: %w", vk.String(infos[i].Stage.PName), err))
		} else {
			err = publish(p, &results[i])
		}
		failure = cmp.Or(failure, err)
		if err != nil && infos[i].Flags&vk.PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT != 0 {
			break
		}
		if feedback := vk.Find[vk.PipelineCreationFeedbackCreateInfo](infos[i].PNext); feedback != nil { // there is none
			*feedback.PPipelineCreationFeedback.Get() = vk.PipelineCreationFeedback{}
			clear(feedback.PPipelineStageCreationFeedbacks.Slice(feedback.PipelineStageCreationFeedbackCount))
		}
	}
	return failure
}

func newPipeline(stage *vk.PipelineShaderStageCreateInfo) (*Pipeline, error) {
	s, err := find[ShaderModule](stage.Module).read()
	if err != nil {
		return nil, err
	}
	if _, err := llvm.Load(); err != nil {
		return nil, err
	}
	config := engine.Config{Output: os.Stdout, Module: s.module}
	config.Specs = s.specsOf(stage.PSpecializationInfo.Get())
	if s.seesSubgroup { // any other runs at the width that suits it best
		config.Lanes = int(vk.FindOrZero[vk.PipelineShaderStageRequiredSubgroupSizeCreateInfo](stage.PNext).RequiredSubgroupSize)
	}
	entry := engine.Entry{Name: vk.String(stage.PName) + ":GLCompute", Views: true}
	p := &Pipeline{program: observe.NewProgram(s.code, config), entry: entry}
	if !s.isVetted(config, entry) {
		if _, err := p.program.Vet(context.Background(), entry); err != nil {
			return nil, err
		}
	}
	based := entry
	based.Regions = true
	p.plain, p.based = p.program.NewVersions(entry), p.program.NewVersions(based)
	return p, nil
}

func DestroyPipeline(_ *Device, h vk.Handle, _ allocator) {
	if p := find[Pipeline](h); p != nil {
		_ = p.program.Close() // a shader has no finalizers, which alone can fail
	}
	h.Free()
}

// PipelineCache holds nothing, so no data that it is given can be stale or damaged. Code is kept in the
// cache on disk, by our build, whether or not a program saves one of these.
type PipelineCache struct{ _ byte }

func CreatePipelineCache(_ *Device, _ uintptr, _ allocator, result *vk.Handle) error {
	return publish(new(PipelineCache), result)
}

func DestroyPipelineCache(_ *Device, h vk.Handle, _ allocator)       { h.Free() }
func MergePipelineCaches(*Device, *PipelineCache, []vk.Handle) error { return nil }

func GetPipelineCacheData(_ *Device, _ *PipelineCache, size *uint64, data vk.Pointer[byte]) error {
	header := vk.PipelineCacheHeaderVersionOne{HeaderVersion: vk.PIPELINE_CACHE_HEADER_VERSION_ONE, PipelineCacheUUID: cacheUUID()}
	header.HeaderSize = uint32(binary.Size(header))
	if data != 0 && *size < uint64(header.HeaderSize) {
		*size = 0
		return vk.INCOMPLETE
	}
	*size = uint64(header.HeaderSize)
	if data == 0 {
		return nil
	}
	_, err := binary.Encode(data.Slice(header.HeaderSize), binary.LittleEndian, header)
	return err
}
