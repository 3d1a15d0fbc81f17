package vulkan

import (
	"cmp"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/engine/transfer"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/picture"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

func (c *CommandBuffer) move(to, from []byte) { c.do(func() { transfer.Move(to, from) }) }

func (c *CommandBuffer) copy(to, from transfer.Box) { c.do(func() { to.CopyFrom(from) }) }

func CmdCopyBuffer(c *CommandBuffer, source, target *Buffer, regions []vk.BufferCopy) {
	for _, r := range regions {
		c.move(target.part(r.DstOffset, r.Size), source.part(r.SrcOffset, r.Size))
	}
}

func CmdUpdateBuffer(c *CommandBuffer, target *Buffer, offset, size uint64, data uintptr) {
	c.move(target.part(offset, size), slices.Clone(cfunc.Bytes(data, uintptr(size))))
}

func CmdFillBuffer(c *CommandBuffer, target *Buffer, offset, size uint64, word uint32) {
	data := target.part(offset, size)
	c.do(func() { transfer.Repeat(data[:len(data)&^3], binary.NativeEndian.AppendUint32(nil, word)) })
}

func CmdCopyImage(c *CommandBuffer, source *Image, _ uint32, target *Image, _ uint32, regions []vk.ImageCopy) {
	for _, r := range regions {
		c.copy(target.box(r.DstSubresource, r.DstOffset, r.Extent), source.box(r.SrcSubresource, r.SrcOffset, r.Extent))
	}
}

func boxesOf(b *Buffer, im *Image, r vk.BufferImageCopy) (inBuffer, inImage transfer.Box) {
	inImage = im.box(r.ImageSubresource, r.ImageOffset, r.ImageExtent)
	row := uint64(cmp.Or(r.BufferRowLength, r.ImageExtent.Width)) * im.texelBytes()
	return boxOf(b.data[r.BufferOffset:], inImage.Extent, row, row*uint64(cmp.Or(r.BufferImageHeight, r.ImageExtent.Height))), inImage
}

func CmdCopyBufferToImage(c *CommandBuffer, source *Buffer, target *Image, _ uint32, regions []vk.BufferImageCopy) {
	for _, r := range regions {
		from, to := boxesOf(source, target, r)
		c.copy(to, from)
	}
}

func CmdCopyImageToBuffer(c *CommandBuffer, source *Image, _ uint32, target *Buffer, regions []vk.BufferImageCopy) {
	for _, r := range regions {
		c.copy(boxesOf(target, source, r))
	}
}

func CmdClearColorImage(c *CommandBuffer, im *Image, _ uint32, colour *[4]uint32, ranges []vk.ImageSubresourceRange) {
	texel := picture.EncodeWords(im.format, colour[:])
	for _, r := range ranges {
		levels, layers := im.ranges(r)
		for i := range levels.Count {
			which := vk.ImageSubresourceLayers{MipLevel: levels.First + i, BaseArrayLayer: layers.First, LayerCount: layers.Count}
			box := im.box(which, vk.Offset3D{}, im.extentOf(which.MipLevel))
			c.do(func() { box.Fill(texel) })
		}
	}
}

// firstGeneration returns regions of the second generation without their types and chains, which is all that they add.
func firstGeneration[Old, New any](regions vk.Pointer[New], count uint32) []Old {
	const header = 16
	old := make([]Old, count)
	for i := range old {
		old[i] = *(*Old)(unsafe.Add(unsafe.Pointer(&regions.Slice(count)[i]), header))
	}
	return old
}

func CmdCopyBuffer2(c *CommandBuffer, info *vk.CopyBufferInfo2) {
	CmdCopyBuffer(c, find[Buffer](info.SrcBuffer), find[Buffer](info.DstBuffer), firstGeneration[vk.BufferCopy](info.PRegions, info.RegionCount))
}

func CmdCopyImage2(c *CommandBuffer, info *vk.CopyImageInfo2) {
	CmdCopyImage(c, find[Image](info.SrcImage), 0, find[Image](info.DstImage), 0, firstGeneration[vk.ImageCopy](info.PRegions, info.RegionCount))
}

func CmdCopyBufferToImage2(c *CommandBuffer, info *vk.CopyBufferToImageInfo2) {
	regions := firstGeneration[vk.BufferImageCopy](info.PRegions, info.RegionCount)
	CmdCopyBufferToImage(c, find[Buffer](info.SrcBuffer), find[Image](info.DstImage), 0, regions)
}

func CmdCopyImageToBuffer2(c *CommandBuffer, info *vk.CopyImageToBufferInfo2) {
	regions := firstGeneration[vk.BufferImageCopy](info.PRegions, info.RegionCount)
	CmdCopyImageToBuffer(c, find[Image](info.SrcImage), 0, find[Buffer](info.DstBuffer), regions)
}
