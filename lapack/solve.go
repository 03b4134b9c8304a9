package lapack

import (
	"cmp"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scratch"
)

func solve[T blas.Number](x, a, b blas.Matrix[T]) error {
	if err := checkSquare("A", &a); err != nil {
		return err
	}
	n, stride := a.Rows, factor.StrideFor[T](a.Rows, a.Rows)
	if err := checkSystem(n, n, &x, &b); err != nil {
		return err
	}
	f := factors[T]{rows: n, cols: n, stride: stride, data: scratch.Get[T](n * stride), pivots: scratch.Get[int](n)}
	defer scratch.Put(f.data)
	defer scratch.Put(f.pivots)
	factor.ClearPadding(n, n, squareOf(&f))
	if err := eliminate(&f, &a); err != nil {
		return err
	}
	solveSquare(&f, blas.NoTrans, &x, &b)
	return checkResult("the solution", &x)
}

func leastSquares[T blas.Number](x, a, b blas.Matrix[T]) (rank int, err error) {
	if err := checkMatrix("A", &a); err != nil {
		return 0, err
	}
	if err := checkSystem(a.Rows, a.Cols, &x, &b); err != nil {
		return 0, err
	}
	if a.Rows == 0 || a.Cols == 0 {
		factor.Zero(x.Rows, x.Cols, blockOf(&x))
		return 0, nil
	}
	if rank = factor.LeastSquares(registry.SparingKernels[T](), a.Rows, a.Cols, b.Cols, blockOf(&a), blockOf(&b), blockOf(&x)); rank < 0 {
		return 0, explainFactors(&a)
	}
	return rank, checkResult("the solution", &x)
}

// checkSolvable returns the error, if any, that keeps the factors from solving.
func checkSolvable[T blas.Number](f *factors[T]) error {
	switch f.method {
	case none:
		return errNoFactors
	case byQR:
		tree, _ := solverOf(f)
		if lost := tree.LostPivot(registry.SparingKernels[T]()); lost >= 0 {
			return &PivotError{Index: lost, Err: ErrSingular}
		}
		return nil
	default:
		return f.singular
	}
}

func solveWith[T blas.Number](f *factors[T], t blas.Transpose, x, b blas.Matrix[T]) error {
	m, n := f.rows, f.cols
	if t != blas.NoTrans {
		m, n = n, m
	}
	err := checkTranspose(t)
	if err == nil {
		err = checkSolvable(f)
	}
	if err == nil {
		err = checkSystem(m, n, &x, &b)
	}
	switch {
	case err != nil || x.Cols == 0:
		return err
	case f.method == byQR || f.method == byPivotedQR:
		solveByQR(f, t, &x, &b)
	default:
		solveSquare(f, t, &x, &b)
	}
	return checkResult("the solution", &x)
}

func solveSquare[T blas.Number](f *factors[T], t blas.Transpose, x, b *blas.Matrix[T]) {
	k, n, solution := registry.SparingKernels[T](), f.rows, blockOf(x)
	factor.Move(k, n, x.Cols, blockOf(b), solution)
	if f.method == byLU {
		factor.SolveLU(k, t, n, x.Cols, squareOf(f), f.pivots, solution)
		return
	}
	conjugateFor(t, x)
	factor.SolveCholesky(k, f.method == byUpperCholesky, n, x.Cols, squareOf(f), solution)
	conjugateFor(t, x)
}

// conjugateFor conjugates C if t is Trans. Done before and after, that turns an operation with Aᴴ into one with Aᵀ.
func conjugateFor[T blas.Number](t blas.Transpose, c *blas.Matrix[T]) {
	if t == blas.Trans {
		factor.Conjugate(registry.SparingKernels[T](), c.Rows, c.Cols, blockOf(c))
	}
}

func solveByQR[T blas.Number](f *factors[T], t blas.Transpose, x, b *blas.Matrix[T]) {
	if f.rank == 0 {
		factor.Zero(x.Rows, x.Cols, blockOf(x))
		return
	}
	tree, isAdjoint := solverOf(f)
	tree.Solve(registry.SparingKernels[T](), isAdjoint == (t == blas.NoTrans), t == blas.Trans, f.rank, x.Cols, blockOf(b), blockOf(x))
}

func invert[T blas.Number](f *factors[T], dst blas.Matrix[T]) error {
	k, n, x := registry.SparingKernels[T](), f.rows, blockOf(&dst)
	if f.method != none && f.cols != n {
		return notSquare("A", n, f.cols)
	}
	if err := cmp.Or(checkSolvable(f), checkMatrix("dst", &dst)); err != nil {
		return err
	}
	switch {
	case dst.Rows != n || dst.Cols != n:
		return failure(ErrShape, "A is %d×%[1]d, and dst is %d×%d", n, dst.Rows, dst.Cols)
	case n == 0:
	case f.method == byLU:
		factor.InvertLU(k, n, squareOf(f), f.pivots, x)
	case f.method == byQR:
		tree := treeOf(f)
		tree.Invert(k, x)
	default:
		factor.WholeInverseOfCholesky(k, f.method == byUpperCholesky, n, squareOf(f), x)
	}
	return checkResult("the inverse", &dst)
}

func applyQ[T blas.Number](f *factors[T], s blas.Side, t blas.Transpose, c blas.Matrix[T]) error {
	if err := cmp.Or(checkTranspose(t), checkMatrix("C", &c)); err != nil {
		return err
	}
	length, breadth := c.Rows, c.Cols
	if s == blas.Right {
		length, breadth = breadth, length
	}
	switch {
	case f.method == none:
		return errNoFactors
	case s != blas.Left && s != blas.Right:
		return failure(ErrOption, "the side is %d, and must be Left or Right", s)
	case length != f.rows:
		return failure(ErrShape, "Q is %d×%[1]d, and C is %d×%d", f.rows, c.Rows, c.Cols)
	case !isFinite(&c):
		return findNotFinite("C", &c, whole)
	}
	tree := treeOf(f)
	conjugateFor(t, &c)
	tree.Apply(registry.SparingKernels[T](), s == blas.Left, t != blas.NoTrans, breadth, blockOf(&c))
	conjugateFor(t, &c)
	return checkResult("the product", &c)
}
