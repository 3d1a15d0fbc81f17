package datafile

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// foreignExtensions are those of formats that hold numbers or pictures, and that we neither read nor write.
const foreignExtensions = `.npz .csv .tsv .json .xlsx .parquet .h5 .hdf5 .mat .pt .pth .pkl .safetensors .gguf .wav .gz .zip
	.jpg .jpeg .gif .bmp .tga .tif .tiff .webp .avif .heic .exr .hdr .pbm .pgm .ppm .pfm .ktx .ktx2 .dds`

func extensionOf(name string) string { return strings.ToLower(filepath.Ext(name)) }

// IsJSON reports whether a file's name is that of values by name, which only a layout can give bytes.
func IsJSON(name string) bool { return extensionOf(name) == ".json" }

// CheckName refuses a file whose name promises a format that raw bytes are not.
func CheckName(name string) error {
	if extension := extensionOf(name); slices.Contains(strings.Fields(foreignExtensions), extension) {
		return fmt.Errorf("%s files are not supported; use .npy, .png or raw bytes", extension)
	}
	return nil
}

// Decode reads a NumPy array or a picture, known by its name or by its first bytes. Any other file is bytes without a type.
func Decode(name string, data []byte) (Array, error) {
	switch extension := extensionOf(name); {
	case extension == ".npy" || bytes.HasPrefix(data, []byte(npyMagic)):
		return DecodeNPY(data)
	case extension == ".png" || bytes.HasPrefix(data, []byte(pngMagic)):
		return DecodePNG(data)
	case extension == ".txt" && len(bytes.Trim(data, "0123456789+-.eE,; \t\r\n")) == 0:
		return Array{}, fmt.Errorf("numbers in a text file are not supported; use .npy, or for its own bytes write %s before its name", RawPrefix)
	}
	if err := CheckName(name); err != nil {
		return Array{}, fmt.Errorf("%w, or for its own bytes write %s before its name", err, RawPrefix)
	}
	return Array{Shape: []int{len(data)}, Data: data}, nil
}

// DecodeRaw returns the bits of a .npy array or of a .png picture's samples, or all the bytes of any other file.
func DecodeRaw(name string, data []byte) (a Array, err error) {
	a = Array{Shape: []int{len(data)}, Data: data}
	if HasRecords(data) {
		_, a.Data, err = splitNPY(data)
		a.Shape = []int{len(a.Data)}
	} else if extension := extensionOf(name); extension == ".npy" || extension == ".png" {
		a, err = Decode(name, data)
	}
	a.Meaning = Bits
	return a, err
}
