package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// These are the vector kernels for n ≥ 1 elements, inc apart, which start at the far end of the slice when inc is
// negative. They take the elements in order.

// start returns the address of a vector's first element.
func start[T any](n int, x []T, inc int) *T {
	last := address(x, (n-1)*max(inc, -inc))
	if inc < 0 {
		return last
	}
	return first(x, 0)
}

// AxpyStrided is Axpy.
func (s *Set[T]) AxpyStrided(n int, alpha T, x []T, incX int, y []T, incY int) {
	s.axpyStrided(n, alpha, start(n, x, incX), start(n, y, incY), incX, incY)
}

// ScalStrided is Scal, or ScalReal if isReal is set.
func (s *Set[T]) ScalStrided(n int, alpha T, isReal bool, x []T, inc int) {
	if scalar.IsComplex[T]() && isReal {
		s.scalRealStrided(n, alpha, start(n, x, inc), inc)
	} else {
		s.scalStrided(n, alpha, start(n, x, inc), inc)
	}
}

// CopyStrided: y = x.
func (s *Set[T]) CopyStrided(n int, x []T, incX int, y []T, incY int) {
	s.moveStrided(n, start(n, x, incX), start(n, y, incY), incX, incY)
}

// SwapStrided is Swap.
func (s *Set[T]) SwapStrided(n int, x []T, incX int, y []T, incY int) {
	s.swapStrided(n, start(n, x, incX), start(n, y, incY), incX, incY)
}

// RotateStrided is Rotate.
func (s *Set[T]) RotateStrided(n int, x []T, incX int, y []T, incY int, h11, h12, h21, h22 T) {
	s.rotateStrided(n, start(n, x, incX), start(n, y, incY), h11, h12, h21, h22, incX, incY)
}

// DotStrided is Dot.
func (s *Set[T]) DotStrided(n int, x []T, incX int, y []T, incY int) T {
	return s.dotStrided(n, start(n, x, incX), start(n, y, incY), incX, incY)
}

// DotConjStrided is DotConj.
func (s *Set[T]) DotConjStrided(n int, x []T, incX int, y []T, incY int) T {
	return s.dotConjStrided(n, start(n, x, incX), start(n, y, incY), incX, incY)
}

// SumSquaresStrided is SumSquares.
func (s *Set[T]) SumSquaresStrided(n int, x []T, inc int) float64 {
	return s.sumSquaresStrided(n, start(n, x, inc), inc)
}

// SumAbsStrided is SumAbs.
func (s *Set[T]) SumAbsStrided(n int, x []T, inc int) float64 {
	return s.sumAbsStrided(n, start(n, x, inc), inc)
}

// MaxAbsStrided is MaxAbs.
func (s *Set[T]) MaxAbsStrided(n int, x []T, inc int) float64 {
	return s.maxAbsStrided(n, start(n, x, inc), inc)
}

// Largest returns IndexOfMax and MaxAbs, for a positive inc, in one pass of Go.
func Largest[T scalar.Number](n int, x []T, inc int) (index int, size float64) {
	p := unsafe.Pointer(start(n, x, inc))
	switch {
	case scalar.IsComplex[T]() && scalar.IsSingle[T]():
		return largestPair(n, (*float32)(p), inc)
	case scalar.IsComplex[T]():
		return largestPair(n, (*float64)(p), inc)
	case scalar.IsSingle[T]():
		return largest(n, (*float32)(p), inc)
	}
	return largest(n, (*float64)(p), inc)
}
