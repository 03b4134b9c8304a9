package kernel

import "github.com/ballast/ballast/internal/scalar"

// Level1 is a Table with only the methods that a short level 1 call needs. The typed API calls those from its user's
// package, since a step through compiled code would cost as much as their work, and a Set would bring all its methods there.
// They work on all of x, and on as much of y.
type Level1[T scalar.Number] Table[T]

// Level1Of returns f's kernels for T.
func Level1Of[T scalar.Number](f *Family) *Level1[T] { return (*Level1[T])(tableAt[T](f)) }

// Axpy: y += alpha·x.
func (s *Level1[T]) Axpy(alpha T, x, y []T) { s.axpy(len(x), alpha, first(x, 0), first(y, len(x))) }

// Scal: x = alpha·x.
func (s *Level1[T]) Scal(alpha T, x []T) { s.scal(len(x), alpha, first(x, 0)) }

// Swap: x, y = y, x.
func (s *Level1[T]) Swap(x, y []T) { s.swap(len(x), first(x, 0), first(y, len(x))) }

// Rotate: x, y = h11·x + h12·y, h21·x + h22·y, for real types. Each product is rounded, never fused.
func (s *Level1[T]) Rotate(x, y []T, h11, h12, h21, h22 T) {
	s.rotate(len(x), first(x, 0), first(y, len(x)), h11, h12, h21, h22)
}

// Dot: Σ x·y.
func (s *Level1[T]) Dot(x, y []T) T { return s.dot(len(x), first(x, 0), first(y, len(x))) }

// DotConj: Σ conj(x)·y, for complex types.
func (s *Level1[T]) DotConj(x, y []T) T { return s.dotConj(len(x), first(x, 0), first(y, len(x))) }

// SumSquares: Σ |x|², unscaled.
func (s *Level1[T]) SumSquares(x []T) float64 { return s.sumSquares(len(x), first(x, 0)) }

// SumAbs: Σ |re x| + |im x|.
func (s *Level1[T]) SumAbs(x []T) float64 { return s.sumAbs(len(x), first(x, 0)) }

// IndexOfMax: the first index of MaxAbs, for an x that has it.
func (s *Level1[T]) IndexOfMax(x []T) int { return s.indexOfMax(len(x), first(x, 0)) }
