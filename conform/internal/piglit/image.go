package piglit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// settings reads pairs of a key and a value, with exactly these keys in this order.
func settings(words []string, keys ...string) ([]string, error) {
	values := make([]string, len(keys))
	for i, key := range keys {
		if len(words) != 2*len(keys) || words[2*i] != key {
			return nil, fmt.Errorf("expected a value after each of %s", strings.Join(keys, ", "))
		}
		values[i] = strings.ToUpper(words[2*i+1])
	}
	return values, nil
}

func parseImage(words []string) (image compute.Image, err error) {
	values, err := settings(words, "image_type", "image_width", "image_height", "image_channel_order", "image_channel_data_type")
	if err != nil {
		return image, err
	}
	width, widthErr := strconv.ParseUint(values[1], 10, 16)
	height, heightErr := strconv.ParseUint(values[2], 10, 16)
	if widthErr != nil || heightErr != nil || width == 0 || height == 0 {
		return image, fmt.Errorf("%s by %s is not the size of an image", values[1], values[2])
	}
	// The grammar's names are OpenCL's, but for case and underscores.
	for _, format := range abi.Formats() {
		if values[0] == "2D" && strings.EqualFold(spirv.ImageChannelOrder(format.Order).String(), values[3]) &&
			strings.EqualFold(spirv.ImageChannelDataType(format.DataType).String(), strings.ReplaceAll(values[4], "_", "")) {
			return compute.Image{Format: format.Name, Width: uint32(width), Height: uint32(height)}, nil
		}
	}
	return image, harness.Needs("a %s image of %s %s", values[0], values[3], values[4])
}

func parseSampler(words []string) (s compute.Sampler, err error) {
	values, err := settings(words, "normalized_coords", "addressing_mode", "filter_mode")
	if err != nil {
		return s, err
	}
	normalized, err := strconv.ParseBool(values[0])
	if err != nil {
		return s, err
	}
	raw, err := abi.OpenCLSampler(
		uint32(slices.Index([]string{"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"}, values[1])),
		normalized, abi.Filter(slices.Index([]string{"NEAREST", "LINEAR"}, values[2])))
	return compute.Sampler{Mag: raw.Mag, Min: raw.Min, Address: raw.Address, Unnormalized: !normalized, MaxLod: raw.MaxLod}, err
}
