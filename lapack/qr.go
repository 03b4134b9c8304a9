package lapack

import (
	"slices"

	"github.com/ballast/ballast/blas"
)

// QR is the factorisation A = Q·R of an m×n matrix. Q is m×m and unitary, and R is upper triangular, with a real diagonal
// of either sign. It solves least-squares problems of full rank. For any other, use [PivotedQR] or [LeastSquares].
//
// The solves and Inverse return [ErrSingular] in a [PivotError] if a column depends on those before it, to within rounding.
// In a wide A that is a row. To solve with a wide A, Factorize also factorises Aᴴ, which doubles its time and memory.
type QR[T blas.Number] struct{ unitaryFactors[T] }

// Factorize computes the factors of A, which every finite matrix has. The error is [ErrShape] or [ErrNotFinite].
func (f *QR[T]) Factorize(a blas.Matrix[T]) error {
	return routinesFor[T]().factorizeQR(&f.factors, lend(a))
}

// Inverse sets dst to A⁻¹, for a square A.
func (f *QR[T]) Inverse(dst blas.Matrix[T]) error {
	return routinesFor[T]().invert(&f.factors, lend(dst))
}

// LogDet returns the determinant as [LU.LogDet] does. It panics unless A is square.
func (f *QR[T]) LogDet() (logAbs float64, sign T) { return routinesFor[T]().logDet(&f.factors) }

// PivotedQR is the factorisation A·P = Q·R, where P reorders the columns so that R's diagonal does not grow. That shows the
// rank, and which columns are independent: the first Rank of ColumnOrder. It is slower than [QR], unless A is very tall.
type PivotedQR[T blas.Number] struct {
	// Tolerance sets the rank, in Factorize: an element of R's diagonal counts if it is more than Tolerance times the first.
	// Zero means 2ε·(min(m, n) + min(max(m, n), 1024)), which allows for rounding only. ε is 2⁻²³ or 2⁻⁵².
	Tolerance float64

	unitaryFactors[T]
}

// Factorize computes the factors of A, which every finite matrix has. The error is [ErrShape], [ErrOption] or [ErrNotFinite].
func (f *PivotedQR[T]) Factorize(a blas.Matrix[T]) error {
	return routinesFor[T]().factorizePivotedQR(&f.factors, f.Tolerance, lend(a))
}

// Rank returns how many elements of R's diagonal pass the tolerance. The solves take the rest of R as zero.
func (f *PivotedQR[T]) Rank() int {
	f.factors.mustExist()
	return f.factors.rank
}

// ColumnOrder returns P, in a new slice: column j of Q·R is column order[j] of A.
func (f *PivotedQR[T]) ColumnOrder() (order []int) {
	f.factors.mustExist()
	return slices.Clone(f.factors.pivots)
}

// unitaryFactors has the methods that both kinds of QR share.
type unitaryFactors[T blas.Number] struct{ factors factors[T] }

// Solve sets each column of X to the x that minimises ‖A·x − b‖, for that column of B. If many do, it takes the shortest.
func (f *unitaryFactors[T]) Solve(x, b blas.Matrix[T]) error { return f.SolveTrans(blas.NoTrans, x, b) }

// SolveTrans is Solve for op(A), where t says whether that is A, Aᵀ or Aᴴ.
func (f *unitaryFactors[T]) SolveTrans(t blas.Transpose, x, b blas.Matrix[T]) error {
	return routinesFor[T]().solveWith(&f.factors, t, lend(x), lend(b))
}

// Cond estimates the condition number ‖R‖₁·‖R⁻¹‖₁, as [LU.Cond] does. That is within a factor of min(m, n) of the ratio of
// A's extreme singular values. For a wide A, R is that of Aᴴ.
func (f *unitaryFactors[T]) Cond() float64 { return routinesFor[T]().condition(&f.factors) }

// R returns the first min(m, n) rows of R, in a new matrix. Any others are zeros.
func (f *unitaryFactors[T]) R() blas.Matrix[T] {
	return routinesFor[T]().triangle(&f.factors, blas.Upper)
}

// Q returns the first min(m, n) columns of Q, in a new matrix. This is the thin Q, which multiplies what R returns.
func (f *unitaryFactors[T]) Q() blas.Matrix[T] {
	return routinesFor[T]().formQ(&f.factors, min(f.factors.rows, f.factors.cols))
}

// FullQ returns all m columns of Q, in a new matrix. For a tall A that is large, and ApplyQ does without it.
func (f *unitaryFactors[T]) FullQ() blas.Matrix[T] {
	return routinesFor[T]().formQ(&f.factors, f.factors.rows)
}

// ApplyQ sets C = op(Q)·C (Left) or C·op(Q) (Right), for the full Q. t says whether op(Q) is Q, Qᵀ or Qᴴ.
func (f *unitaryFactors[T]) ApplyQ(s blas.Side, t blas.Transpose, c blas.Matrix[T]) error {
	return routinesFor[T]().applyQ(&f.factors, s, t, lend(c))
}
