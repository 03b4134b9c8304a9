package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// These kernels work on all of x, and on as much of y.

// Add: y += x, part by part, so that an infinite part does not make the other NaN.
func (s *Set[T]) Add(x, y []T) {
	s.mergeBand(1, len(x), 0, len(x), 1, first(y, len(x)), 0, 1, true, first(x, 0), 0)
}

// ScalReal: x = real(alpha)·x, part by part.
func (s *Set[T]) ScalReal(alpha T, x []T) {
	if scalar.IsComplex[T]() {
		s.scalReal(len(x), alpha, first(x, 0))
	} else {
		s.scal(len(x), alpha, first(x, 0))
	}
}

// Stream: y = x, around the cache. The two must not overlap.
func (s *Set[T]) Stream(x, y []T) {
	const line = 64
	size := len(x) * scalar.Size[T]()
	from, to := unsafe.Slice((*byte)(unsafe.Pointer(first(x, 0))), size), unsafe.Slice((*byte)(unsafe.Pointer(first(y, len(x)))), size)
	head := copy(to[:min(size, int(-uintptr(unsafe.Pointer(unsafe.SliceData(to)))%line))], from)
	lines := (size - head) / line
	s.stream(lines, first(from[head:], 0), first(to[head:], 0))
	copy(to[head+lines*line:], from[head+lines*line:])
}

// Conjugate: x = conj(x).
func (s *Set[T]) Conjugate(x []T) {
	if scalar.IsComplex[T]() {
		s.conjugate(len(x), first(x, 0))
	}
}

// Multiply: y = x ⊙ y, for real types.
func (s *Set[T]) Multiply(x, y []T) { s.multiply(len(x), first(x, 0), first(y, len(x))) }

// AddAbs: y += |x|, for real types. It returns Σ |x|.
func (s *Set[T]) AddAbs(x, y []T) float64 { return s.addAbs(len(x), first(x, 0), first(y, len(x))) }

// DotWide: Σ x·y in float64, for float32.
func (s *Set[T]) DotWide(x, y []T) float64 { return s.dotWide(len(x), first(x, 0), first(y, len(x))) }

// AddWide: y += x in float64, for real types.
func (s *Set[T]) AddWide(x []T, y []float64) {
	if scalar.Size[T]() == 4 {
		s.addWide(len(x), first(x, 0), first(y, len(x)))
	} else {
		s.axpy(len(x), 1, first(x, 0), (*T)(unsafe.Pointer(first(y, len(x)))))
	}
}

// MaxAbs: the greatest |re x| + |im x| that is not NaN, or 0.
func (s *Set[T]) MaxAbs(x []T) float64 { return s.maxAbs(len(x), first(x, 0)) }
