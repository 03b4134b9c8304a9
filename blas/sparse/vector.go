package sparse

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/stack"
)

// Vector holds Values[k] at position Indices[k]. Its indices are zero-based and increasing, without repeats.
// It has no length of its own: that of the operand it meets bounds its indices.
// A routine panics with the error of [Vector.Validate] if it is given any other.
type Vector[T blas.Float] struct {
	Indices []int32
	Values  []T
}

// Validate returns a [*StructureError] unless x is a vector of length n.
func (x Vector[T]) Validate(n int) error {
	if len(x.Indices) != len(x.Values) {
		return malformed(noRow, "a vector has %d indices and %d values", len(x.Indices), len(x.Values))
	}
	previous := int32(-1)
	for _, index := range x.Indices {
		switch {
		case index < 0 || int(index) >= n:
			return malformed(noRow, "a vector's index %d is outside [0, %d)", index, n)
		case index <= previous:
			return malformed(noRow, "a vector's indices must increase, but %d follows %d", index, previous)
		}
		previous = index
	}
	return nil
}

func (x Vector[T]) check(n int) {
	if err := x.Validate(n); err != nil {
		panic(err)
	}
}

// Dot returns Σ x[i]·y[i], summed in float64.
func Dot[T blas.Float](x Vector[T], y []T) T {
	x.check(len(y))
	return T(x.dot(y))
}

func (x Vector[T]) dot(y []T) (sum float64) {
	values := x.Values[:len(x.Indices)]
	for e, i := range x.Indices {
		sum += float64(float64(values[e]) * float64(y[i]))
	}
	return sum
}

// DotSparse returns Σ x[i]·y[i] over the indices that both have, summed in float64.
func DotSparse[T blas.Float](x, y Vector[T]) T {
	x.check(math.MaxInt)
	y.check(math.MaxInt)
	return T(x.dotSparse(y))
}

// dotSparse looks for each index of the shorter vector in the longer: by stepping, or by bisection if that is cheaper.
func (x Vector[T]) dotSparse(y Vector[T]) (sum float64) {
	if len(x.Indices) > len(y.Indices) {
		x, y = y, x
	}
	bisect, at := len(x.Indices) < len(y.Indices)/(1+bits.Len(uint(len(y.Indices)))), 0
	for e, i := range x.Indices {
		if bisect {
			skipped, _ := slices.BinarySearch(y.Indices[at:], i)
			at += skipped
		}
		for at < len(y.Indices) && y.Indices[at] < i {
			at++
		}
		if at < len(y.Indices) && y.Indices[at] == i {
			sum += float64(float64(x.Values[e]) * float64(y.Values[at]))
		}
	}
	return sum
}

// Axpy sets y += alpha·x.
func Axpy[T blas.Float](alpha T, x Vector[T], y []T) {
	x.check(len(y))
	requireApart(vectorRegion(y), vectorRegion(x.Values))
	if alpha != 0 {
		x.addTo(alpha, y)
	}
}

func (x Vector[T]) addTo(alpha T, y []T) {
	values := x.Values[:len(x.Indices)]
	for e, i := range x.Indices {
		y[i] += T(alpha * values[e])
	}
}

// Scal sets x = alpha·x. Zero writes zeros, even over NaN, and they stay stored.
func Scal[T blas.Float](alpha T, x Vector[T]) {
	routinesFor[T]().scal(alpha, stack.HideSlice(x.Values))
}

// scal is never a native library's, which may keep a NaN that it scales by zero.
func scal[T blas.Float](alpha T, x []T) { dense.Scal(registry.Kernels[T](), len(x), alpha, x, 1) }

// Copy sets y = x, with zeros where x has no entry.
func Copy[T blas.Float](x Vector[T], y []T) {
	x.check(len(y))
	requireApart(vectorRegion(y), vectorRegion(x.Values))
	clear(y)
	for e, i := range x.Indices {
		y[i] = x.Values[e]
	}
}

func (x Vector[T]) slice(from, to int) Vector[T] {
	return Vector[T]{x.Indices[from:to], x.Values[from:to]}
}
