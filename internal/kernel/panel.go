package kernel

import (
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/tuning"
)

// Panel is a rectangle of a matrix, with at least one row. Its second row starts Stride elements after its first,
// and each later stride is Growth more than the one before, which is how a packed triangle is stored.
type Panel[T scalar.Number] struct {
	Data                       []T
	Rows, Cols, Stride, Growth int
}

// RowStart returns the distance from a Panel's first row to its row i.
func RowStart(i, stride, growth int) int { return i*stride + growth*int(uint(i)*uint(i-1)/2) }

func (a *Panel[T]) start() *T { return first(a.Data, RowStart(a.Rows-1, a.Stride, a.Growth)+a.Cols) }

// spreadRows returns how many of the first rows to take as four distant streams, which is none of a small panel.
func (s *Set[T]) spreadRows(a *Panel[T]) int {
	if rowBytes := a.Cols * scalar.Size[T](); a.Rows*rowBytes < tuning.SpreadBytes || rowBytes < tuning.SpreadRowBytes ||
		a.Rows < tuning.SpreadRows || a.Growth != 0 || !s.isAssembly {
		return 0
	}
	return a.Rows &^ 3
}

// DotRows: y += alpha·A·x.
func (s *Set[T]) DotRows(alpha T, a *Panel[T], x, y []T) {
	start, xs, ys, spread := a.start(), first(x, a.Cols), first(y, a.Rows), s.spreadRows(a)
	if spread > 0 {
		if s.dotSpreadRows(spread/4, a.Cols, alpha, start, a.Stride, xs, ys); spread == a.Rows {
			return
		}
		start, ys = at(start, spread*a.Stride), at(ys, spread)
	}
	s.dotRows(a.Rows-spread, a.Cols, alpha, start, a.Stride, a.Growth, xs, ys)
}

// AxpyRows: y += alpha·Aᵀ·x, or alpha·Aᴴ·x for complex types.
func (s *Set[T]) AxpyRows(conj bool, alpha T, a *Panel[T], x, y []T) {
	start, xs, ys, spread := a.start(), first(x, a.Rows), first(y, a.Cols), s.spreadRows(a)
	if a.Rows >= tuning.ManyShortRows && a.Cols*scalar.Size[T]() <= tuning.ShortRowBytes && a.Growth == 0 && s.axpyShortRows != nil {
		full := (a.Cols - 1) / s.Lanes()
		s.axpyShortRows[full](a.Rows, alpha, start, a.Stride, xs, ys, a.Cols-full*s.Lanes())
		return
	}
	if a.Cols*scalar.Size[T]() <= tuning.TileRowBytes && a.Growth == 0 && s.isAssembly { // y stays in registers
		s.gemm[0](a.Cols, a.Rows, xs, 0, 1, start, a.Stride, s.TileCols, ys, 0, alpha, 1, true, false, conj)
		return
	}
	if spread > 0 {
		if s.axpySpreadRows[variant(conj)](spread/4, a.Cols, alpha, start, a.Stride, xs, ys); spread == a.Rows {
			return
		}
		start, xs = at(start, spread*a.Stride), at(xs, spread)
	}
	s.axpyRows[variant(conj)](a.Rows-spread, a.Cols, alpha, start, a.Stride, a.Growth, xs, ys)
}

// UpdateRows: A += alpha·x·yᵀ, or alpha·x·yᴴ for complex types.
func (s *Set[T]) UpdateRows(conj bool, alpha T, a *Panel[T], x, y []T) {
	s.updateRows[variant(conj)](a.Rows, a.Cols, alpha, a.start(), a.Stride, a.Growth, first(x, a.Rows), first(y, a.Cols))
}

// UpdateRowsTwice: A += alpha·xRows·yColsᴴ + conj(alpha)·yRows·xColsᴴ.
func (s *Set[T]) UpdateRowsTwice(alpha T, a *Panel[T], xCols, yRows, xRows, yCols []T) {
	s.updateRowsTwice(a.Rows, a.Cols, alpha, a.start(), a.Stride, a.Growth,
		first(xCols, a.Cols), first(yRows, a.Rows), first(xRows, a.Rows), first(yCols, a.Cols))
}

// MirrorRows: yRows += alpha·A·xCols and yCols += alpha·Aᴴ·xRows, in one pass over A.
func (s *Set[T]) MirrorRows(alpha T, a *Panel[T], xCols, yRows, xRows, yCols []T) {
	s.mirrorRows(a.Rows, a.Cols, alpha, a.start(), a.Stride, a.Growth,
		first(xCols, a.Cols), first(yRows, a.Rows), first(xRows, a.Rows), first(yCols, a.Cols))
}
