package spirv

// The limits of a module. Past one, an [Error] has the kind [OverLimit].
const (
	// MaxModuleBytes is the size of the largest input, binary or text.
	MaxModuleBytes = 128 << 20
	// MaxInstructions is the most instructions in a module.
	MaxInstructions = 8 << 20
	// MaxBound is the largest id bound, and the specification's own universal limit.
	MaxBound = 0x3FFFFF
)

const (
	// maxIntegerWidth is the most bits in an integer type.
	maxIntegerWidth = 4096
	// maxTypeDepth is how deeply composite types may nest, and the specification's limit for structs.
	maxTypeDepth = 255
	// maxReflectedTypes is how many nodes the trees of types in Properties may have.
	maxReflectedTypes = 1 << 20
	// maxComponents is the length of the longest vector.
	maxComponents = 1 << 16
	// maxFoldedMembers is how many members of composites the folding of one module may make.
	maxFoldedMembers = 4 << 20
)
