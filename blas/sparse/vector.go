package sparse

import "github.com/ballast/ballast/blas"

// Vector holds Values[k] at position Indices[k]. Its indices are zero-based and increasing, without repeats.
// It has no length of its own: that of the operand it meets bounds its indices.
type Vector[T blas.Float] struct {
	Indices []int32
	Values  []T
}
