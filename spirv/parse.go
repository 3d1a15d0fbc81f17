package spirv

// Parse reads a module from a binary of either byte order or from assembly text, told apart by content.
func Parse(data []byte) (*Module, error) {
	return Decode(data)
}
