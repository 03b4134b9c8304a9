package kernel

import (
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/tuning"
)

// Band is part of a Rows×Cols matrix: row i has the columns in [From+i, To+i) that exist. It has at least one element.
// Element (i, j) is Data[i·Stride + j].
type Band[T scalar.Number] struct {
	Data                         []T
	Rows, Cols, From, To, Stride int
}

// reach returns the length that a matrix with the band's elements and the given stride needs.
func (a *Band[T]) reach(stride int) int {
	last := min(a.Rows, a.Cols-a.From) - 1
	return last*stride + min(a.Cols, a.To+last)
}

// DotBand: y += alpha·A·x.
func (s *Set[T]) DotBand(alpha T, a *Band[T], x, y []T) {
	s.dotBand(a.Rows, a.Cols, a.From, a.To, 1, first(a.Data, a.reach(a.Stride)), a.Stride, alpha, first(x, a.Cols), first(y, a.Rows))
}

// AxpyBand: y += alpha·Aᵀ·x, or alpha·Aᴴ·x for complex types.
func (s *Set[T]) AxpyBand(conj bool, alpha T, a *Band[T], x, y []T) {
	s.axpyBand[variant(conj)](a.Rows, a.Cols, a.From, a.To, a.Rows/tuning.BandTurns+1, first(a.Data, a.reach(a.Stride)), a.Stride,
		alpha, first(x, a.Rows), first(y, a.Cols))
}

// MirrorBand is MirrorRows for a band.
func (s *Set[T]) MirrorBand(alpha T, a *Band[T], xCols, yRows, xRows, yCols []T) {
	s.mirrorBand(a.Rows, a.Cols, a.From, a.To, a.Rows/tuning.BandTurns+1, first(a.Data, a.reach(a.Stride)), a.Stride,
		alpha, first(xCols, a.Cols), first(yRows, a.Rows), first(xRows, a.Rows), first(yCols, a.Cols))
}

// AddDiagonal: y[i] += alpha·real(a[i·stride])·x[i], for n ≥ 1 elements.
func (s *Set[T]) AddDiagonal(n int, alpha T, a []T, stride int, x, y []T) {
	s.addDiagonal(n, alpha, start(n, a, stride), stride, first(x, n), first(y, n))
}

// MergeBand: A = src + real(beta)·A, rounded as Gemm rounds it. Beta = 0 does not read A.
func (s *Set[T]) MergeBand(beta T, a *Band[T], src []T, srcStride int) {
	s.mergeBand(a.Rows, a.Cols, a.From, a.To, 1, first(a.Data, a.reach(a.Stride)), a.Stride,
		beta, beta != 0, first(src, a.reach(srcStride)), srcStride)
}

// Substitute: x = A⁻¹·x or A⁻ᵀ·x, for a triangular band with k diagonals beside the main one. Element (i, j) of A is
// a[i·stride + j]. It suits a narrow band.
func (s *Set[T]) Substitute(upper, transposed, unit bool, k int, a []T, stride int, x []T) {
	n, termStride := len(x), 1
	if transposed {
		termStride = stride
	}
	last := (n - 1) * (stride + 1)
	if upper == transposed {
		s.substitute(n, k, first(a, last+1), stride+1, termStride, first(x, n), 1, unit)
	} else {
		s.substitute(n, k, address(a, last), -stride-1, -termStride, address(x, n-1), -1, unit)
	}
}
