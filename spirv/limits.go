package spirv

// MaxModuleBytes is the size of the largest input, binary or text.
const MaxModuleBytes = 128 << 20

// The other limits of a module, which the package's documentation lists. Past one, an [Error] has the kind [OverLimit].
const (
	maxInstructions = 8 << 20
	// maxBound is the specification's own universal limit, as are the two depths.
	maxBound        = 0x3FFFFF
	maxTypeDepth    = 255
	maxNestingDepth = 1023
	maxIntegerWidth = 4096
	// maxComponents is the most components in a vector.
	maxComponents = 1 << 16
	maxTypeBytes  = 1 << 40
	// maxValueScalars is the most scalars in a value that a function computes with.
	maxValueScalars = 1 << 20
	// maxConstantScalars is the most scalars in a constant that is not all zeros.
	maxConstantScalars = 4 << 20
	// maxFoldedMembers is how many members of composites the folding of one module may make.
	maxFoldedMembers = 4 << 20
	// maxReflectedTypes is how many nodes the trees of types in Properties may have.
	maxReflectedTypes = 1 << 20
	// maxGroupDecorations is how many decorations the decoration groups of a module may stand for.
	maxGroupDecorations = 4 << 20
)
