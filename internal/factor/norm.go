package factor

import (
	"math"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
)

// NormKind is one of the four usual norms of a matrix.
type NormKind int

// The kinds of norm.
const (
	LargestElement NormKind = iota
	LargestColumnSum
	LargestRowSum
	Frobenius
)

// Stored says which elements of a real Rows×Cols matrix are in A.
type Stored[T scalar.Float] struct {
	Rows, Cols int
	A          Block[T]
	// A triangle has the given Form. If it IsMirrored, it stands for a whole symmetric matrix.
	IsTriangle, IsMirrored bool
	Form                   Form
}

// offDiagonal returns row i's elements and their first column. A triangle's row leaves out its diagonal.
func (s *Stored[T]) offDiagonal(i int) (row []T, first int) {
	cols := span.Of(0, s.Cols)
	if s.IsTriangle {
		cols = (s.Form | Unit).columnsOf(i, s.Cols)
	}
	return s.A.From(i, cols.From).Data[:cols.Len()], cols.From
}

// diagonal returns the size of what offDiagonal has left out.
func (s *Stored[T]) diagonal(i int) float64 {
	switch {
	case !s.IsTriangle || i >= min(s.Rows, s.Cols):
		return 0
	case s.Form.has(Unit):
		return 1
	}
	return math.Abs(float64(s.A.At(i, i)))
}

// Norm returns the norm, which is NaN if any element is.
func (s *Stored[T]) Norm(k *kernel.Set[T], kind NormKind) (norm float64) {
	if kind == LargestColumnSum || kind == LargestRowSum && s.IsMirrored {
		return s.largestColumnSum(k)
	}
	for i := range s.Rows {
		row, _ := s.offDiagonal(i)
		sum, diagonal := dense.Asum(k, len(row), row, 1), s.diagonal(i)
		switch {
		case math.IsNaN(sum + diagonal):
			return math.NaN()
		case kind == LargestRowSum:
			norm = max(norm, sum+diagonal)
		case sum == 0 && kind == LargestElement:
			norm = max(norm, diagonal)
		case kind == LargestElement:
			norm = max(norm, diagonal, math.Abs(float64(row[dense.Iamax(k, len(row), row, 1)])))
		default:
			length := dense.Nrm2(k, len(row), row, 1)
			if s.IsMirrored {
				length = float64(length * math.Sqrt2)
			}
			norm = scalar.Hypot(norm, scalar.Hypot(length, diagonal))
		}
	}
	return norm
}

func (s *Stored[T]) largestColumnSum(k *kernel.Set[T]) (norm float64) {
	sums := BorrowZeros[T](s.Cols, 1)
	defer sums.Release()
	for i := range s.Rows {
		row, first := s.offDiagonal(i)
		if sum := dense.AddAbs(k, row, sums.Data[first:]); s.IsMirrored {
			sums.Data[i] += T(sum)
		}
	}
	for j, sum := range sums.Data {
		norm = max(norm, float64(sum)+s.diagonal(j))
	}
	return norm
}
