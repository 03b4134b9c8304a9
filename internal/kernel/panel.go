package kernel

import "github.com/ballast/ballast/internal/scalar"

// Panel is a rectangle of a matrix, with at least one row. Its second row starts Stride elements after its first,
// and each later stride is Growth more than the one before, which is how a packed triangle is stored.
type Panel[T scalar.Number] struct {
	Data                       []T
	Rows, Cols, Stride, Growth int
}

func (a *Panel[T]) start() *T {
	last := a.Rows - 1
	return first(a.Data, last*a.Stride+a.Growth*(last*(last-1)/2)+a.Cols)
}

// DotRows: y += alpha·A·x.
func (s *Set[T]) DotRows(alpha T, a *Panel[T], x, y []T) {
	s.dotRows(a.Rows, a.Cols, alpha, a.start(), a.Stride, a.Growth, first(x, a.Cols), first(y, a.Rows))
}

// AxpyRows: y += alpha·Aᵀ·x.
func (s *Set[T]) AxpyRows(alpha T, a *Panel[T], x, y []T) {
	s.axpyRows(a.Rows, a.Cols, alpha, a.start(), a.Stride, a.Growth, first(x, a.Rows), first(y, a.Cols))
}

// UpdateRows: A += alpha·x·yᵀ.
func (s *Set[T]) UpdateRows(alpha T, a *Panel[T], x, y []T) {
	s.updateRows(a.Rows, a.Cols, alpha, a.start(), a.Stride, a.Growth, first(x, a.Rows), first(y, a.Cols))
}

// MirrorRows: yRows += alpha·A·xCols and yCols += alpha·Aᴴ·xRows, in one pass over A.
func (s *Set[T]) MirrorRows(alpha T, a *Panel[T], xCols, yRows, xRows, yCols []T) {
	s.mirrorRows(a.Rows, a.Cols, alpha, a.start(), a.Stride, a.Growth,
		first(xCols, a.Cols), first(yRows, a.Rows), first(xRows, a.Rows), first(yCols, a.Cols))
}

// The band kernels take a Panel without Growth, whose row i stands in columns i to i+Cols−1.

// DotBand: y += alpha·A·x.
func (s *Set[T]) DotBand(alpha T, a *Panel[T], x, y []T) {
	s.dotBand(a.Rows, a.Cols, alpha, a.start(), a.Stride, 0, first(x, a.Rows+a.Cols-1), first(y, a.Rows))
}

// AxpyBand: y += alpha·Aᵀ·x.
func (s *Set[T]) AxpyBand(alpha T, a *Panel[T], x, y []T) {
	s.axpyBand(a.Rows, a.Cols, alpha, a.start(), a.Stride, 0, first(x, a.Rows), first(y, a.Rows+a.Cols-1))
}
