package datafile

// Array is numbers in memory, with the last dimension varying fastest.
type Array struct {
	Type    Type
	Shape   []int
	Data    []byte
	Meaning Meaning
}

// Meaning says what an array's values stand for, and so how they convert to another type.
type Meaning uint8

// The meanings.
const (
	Numbers  Meaning = iota
	Booleans         // 0 and 1, in any type
	Colours          // red, green, blue and alpha, from none to the type's largest value
	Bits             // never converted
)

// RawPrefix stands before a source whose bits are passed as they are.
const RawPrefix = "raw:"

// MaxBytes is the size of the largest array.
const MaxBytes = 1 << 40

// ShapeBytes returns the size of an array, unless it is negative or too large.
func ShapeBytes(t Type, shape []int) (n int, ok bool) { return shapeSize(t.Size(), shape) }

func shapeSize(elementBytes int, shape []int) (n int, ok bool) {
	n = elementBytes
	for _, extent := range shape {
		if extent < 0 || extent > MaxBytes || extent > 0 && n > MaxBytes/extent {
			return 0, false
		}
		n *= extent
	}
	return n, true
}
