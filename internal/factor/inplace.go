package factor

import (
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// SolveInPlace overwrites an m×n A with its QR, or its LQ if it is wide, and the first rows of B with the least-squares or the
// shortest solution for A or Aᴴ. B has max(m, n) rows. It reports whether A has full rank or is zero, and all is finite.
func SolveInPlace[T scalar.Number](k *kernel.Set[T], adjoint bool, m, n, cols int, a, b Block[T]) bool {
	given, found := m, n
	if adjoint {
		given, found = n, m
	}
	// Subnormal numbers would lose digits on the way, so a tiny A or B is enlarged first.
	ofA, ofB := enlarge(k, m, n, a), enlarge(k, given, cols, b)
	hasRank := solveInPlace(k, adjoint, m, n, cols, a, b)
	scaleRows(k, found, cols, ofA/ofB, b)
	scaleRows(k, given-found, cols, 1/ofB, b.From(found, 0)) // the residual
	for i := 0; ofA != 1 && i < min(m, n); i++ {
		triangle := triangleOf(m >= n).columnsOf(i, min(m, n))
		scaleRows(k, 1, triangle.Len(), 1/ofA, a.From(i, triangle.From))
	}
	if !hasRank {
		if largestUpTo(m, n, 0, a) != 0 || !IsFinite(k, given, cols, b) {
			return false
		}
		Zero(max(m, n), cols, b)
	}
	return IsFinite(k, max(m, n), cols, b)
}

// enlarge multiplies A by a large power of two if all of it is tiny, and returns the factor.
func enlarge[T scalar.Number](k *kernel.Set[T], m, n int, a Block[T]) (by float64) {
	by = scalar.RootOfLargest[T]()
	if !(largestUpTo(m, n, 1/by, a) <= 1/by) {
		return 1
	}
	scaleRows(k, m, n, by, a)
	return by
}

// largestUpTo returns the size of the largest element, or of the first that is over the limit or NaN.
func largestUpTo[T scalar.Number](m, n int, limit float64, a Block[T]) (largest float64) {
	for i := range m {
		for _, x := range a.Row(i, n) {
			if largest = max(largest, scalar.Abs1(x)); !(largest <= limit) {
				return largest
			}
		}
	}
	return largest
}

func scaleRows[T scalar.Number](k *kernel.Set[T], m, n int, by float64, a Block[T]) {
	for i := 0; by != 1 && i < m; i++ {
		dense.Scal(k, n, scalar.Make[T](by, 0), a.Row(i, n), 1)
	}
}

func solveInPlace[T scalar.Number](k *kernel.Set[T], adjoint bool, m, n, cols int, a, b Block[T]) (hasRank bool) {
	long, short, form := max(m, n), min(m, n), Upper
	q := StoredQ[T]{Order: long, A: a, Tau: scratch.Get[T](short), ByRows: m < n}
	defer scratch.Put(q.Tau)
	isLong := adjoint == q.ByRows
	isApplied := isLong && isTall(m, n)
	switch {
	case q.ByRows: // the long matrix is Aᴴ, and its R is Lᴴ
		form = Lower | Adjoint
		LQ(k, m, n, a, q.Tau)
	case isApplied:
		factorPanelsInTurn(k, m, n, tuning.QRPanel(m, n), a, q.Tau, cols, b)
	default:
		QR(k, m, n, a, q.Tau)
	}
	switch {
	case !IsDiagonalSound(short, a):
		return false
	case isLong:
		if !isApplied {
			q.Apply(k, true, true, cols, b)
		}
		SolveTriangle(k, form, short, cols, a, b)
	default:
		SolveTriangle(k, form^Adjoint, short, cols, a, b)
		Zero(long-short, cols, b.From(short, 0))
		q.Apply(k, true, false, cols, b)
	}
	return true
}
