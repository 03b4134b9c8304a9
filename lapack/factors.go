package lapack

import (
	"cmp"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/registry"
)

// method says what a value of factors holds.
type method int

const (
	none method = iota
	byLU
	byUpperCholesky
	byLowerCholesky
	byQR
	byPivotedQR
)

// factors is the state of any factorisation. It has few methods, because users' packages compile them.
type factors[T blas.Number] struct {
	method     method
	rows, cols int
	data       []T // a square with the given stride, or for QR a factor.Tree's
	stride     int
	pivots     []int // LU's swaps, or the order of a pivoted QR's columns
	rank       int
	singular   error // from LU, whose factors exist even so
}

func (f *factors[T]) mustExist() {
	if f.method == none {
		panic(errNoFactors)
	}
}

func squareOf[T blas.Number](f *factors[T]) factor.Block[T] { return factor.BlockOf(f.data, f.stride) }

func treeOf[T blas.Number](f *factors[T]) factor.Tree[T] {
	tree := factor.Tree[T]{Rows: f.rows, Cols: f.cols, Data: f.data}
	if f.method == byPivotedQR {
		tree.Order = f.pivots
	}
	return tree
}

// solverOf returns the Tree that solves, and whether it is that of Aᴴ. A wide QR has that as a second one, since its own R
// does not show which rows of A are dependent, nor keep a small row accurate.
func solverOf[T blas.Number](f *factors[T]) (tree factor.Tree[T], isAdjoint bool) {
	if f.method == byPivotedQR || f.rows >= f.cols {
		return treeOf(f), false
	}
	return factor.Tree[T]{Rows: f.cols, Cols: f.rows, Data: f.data[kernel.SlabLength[T](factor.TreeLength[T](f.rows, f.cols)):]}, true
}

// reshape gives f room for so many elements and pivots.
func reshape[T blas.Number](f *factors[T], rows, cols, elements, pivots int) {
	f.stride = factor.StrideFor[T](rows, cols)
	switch {
	case elements > cap(f.data):
		f.data = memory.Make[T](elements)
	case rows != f.rows || cols != f.cols:
		factor.ClearPadding(rows, cols, factor.BlockOf(f.data[:elements], f.stride))
	}
	if pivots > cap(f.pivots) {
		f.pivots = make([]int, pivots)
	}
	f.rows, f.cols, f.data, f.pivots = rows, cols, f.data[:elements], f.pivots[:pivots]
}

// startSquare checks A, and makes room for it.
func startSquare[T blas.Number](f *factors[T], a *blas.Matrix[T], pivots int) error {
	f.method, f.singular = none, nil
	if err := checkSquare("A", a); err != nil {
		return err
	}
	reshape(f, a.Rows, a.Rows, a.Rows*factor.StrideFor[T](a.Rows, a.Rows), pivots)
	return nil
}

func factorizeLU[T blas.Number](f *factors[T], a blas.Matrix[T]) error {
	if err := startSquare(f, &a, a.Rows); err != nil {
		return err
	}
	return eliminate(f, &a)
}

// eliminate is factorizeLU once f has room.
func eliminate[T blas.Number](f *factors[T], a *blas.Matrix[T]) error {
	k, n, lu := registry.SparingKernels[T](), a.Rows, squareOf(f)
	factor.Copy(k, blas.NoTrans, n, n, blockOf(a), lu)
	if n > 1 && factor.IsLUSlab[T](n, n) {
		k.Eliminate(n, n, lu.Data, lu.Stride, f.pivots)
	} else {
		factor.LU(k, n, n, lu, f.pivots)
	}
	lost, isFinite := factor.LostPivotOfLU(n, lu)
	if !isFinite {
		return explainFactors(a)
	}
	if f.method = byLU; lost >= 0 {
		f.singular = &PivotError{Index: lost, Err: ErrSingular}
	}
	return f.singular
}

func factorizeCholesky[T blas.Number](f *factors[T], half blas.Uplo, a blas.Matrix[T]) error {
	if err := startSquare(f, &a, 0); err != nil {
		return err
	}
	half, err := checkTriangle(half)
	if err != nil {
		return err
	}
	k, n, u, upper := registry.SparingKernels[T](), a.Rows, squareOf(f), half == blas.Upper
	var done int
	if n > 1 && factor.IsCholeskySlab(n) { // it is quicker to copy the other triangle too, which has no effect
		op := blas.NoTrans
		if !upper {
			op, upper = blas.ConjTrans, true
		}
		factor.Copy(k, op, n, n, blockOf(&a), u)
		done = factor.CholeskyOfSlab(k, n, u)
	} else {
		factor.CopyTriangle(k, upper, n, n, blockOf(&a), u)
		done = factor.Cholesky(k, upper, n, u)
	}
	if lost := factor.LostPivotOfCholesky(done, blockOf(&a), u); lost >= 0 {
		done = lost
	}
	if done < n {
		return cmp.Or[error](findNotFinite("A", &a, half), &PivotError{Index: done, Err: ErrNotPositiveDefinite})
	}
	if f.method = byLowerCholesky; upper {
		f.method = byUpperCholesky
	}
	return nil
}

func factorizeQR[T blas.Number](f *factors[T], a blas.Matrix[T]) error { return reflect(f, byQR, &a) }

func factorizePivotedQR[T blas.Number](f *factors[T], tolerance float64, a blas.Matrix[T]) error {
	if err := checkTolerance(tolerance); err != nil {
		f.method = none
		return err
	}
	if err := reflect(f, byPivotedQR, &a); err != nil {
		return err
	}
	tree := treeOf(f)
	f.rank = tree.Rank(cmp.Or(tolerance, factor.RankTolerance[T](a.Rows, a.Cols)))
	return nil
}

// reflect computes either kind of QR.
func reflect[T blas.Number](f *factors[T], by method, a *blas.Matrix[T]) error {
	f.method = none
	if err := checkMatrix("A", a); err != nil {
		return err
	}
	k, m, n, pivots := registry.SparingKernels[T](), a.Rows, a.Cols, 0
	length := factor.TreeLength[T](m, n)
	if by == byPivotedQR {
		pivots = n
	} else if m < n {
		length = kernel.SlabLength[T](length) + factor.TreeLength[T](n, m)
	}
	reshape(f, m, n, length, pivots)
	f.method, f.rank = by, min(m, n)
	tree := treeOf(f)
	second, hasSecond := solverOf(f)
	if !tree.Factor(k, blas.NoTrans, blockOf(a)) || hasSecond && !second.Factor(k, blas.ConjTrans, blockOf(a)) {
		f.method = none
		return explainFactors(a)
	}
	return nil
}
