package lapack

import (
	"cmp"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scalar"
)

func solveBySVD[T blas.Number](s *spectrum[T], x, b blas.Matrix[T]) error {
	u, vh := &s.left.matrix, &s.right.matrix
	if err := checkVectors(s, &s.left); err != nil {
		return err
	}
	if err := checkSystem(u.Rows, vh.Cols, &x, &b); err != nil {
		return err
	}
	k, y := registry.SparingKernels[T](), factor.Borrow[T](s.rank, b.Cols)
	factor.Multiply(k, blas.ConjTrans, blas.NoTrans, s.rank, b.Cols, u.Rows, 1, blockOf(u), blockOf(&b), 0, y)
	multiplyByV(s, y, &x)
	y.Release()
	return checkResult("the solution", &x)
}

func pseudoInverse[T blas.Number](s *spectrum[T], dst blas.Matrix[T]) error {
	u, vh := &s.left.matrix, &s.right.matrix
	if err := cmp.Or(checkVectors(s, &s.left), checkMatrix("dst", &dst)); err != nil {
		return err
	}
	if dst.Rows != vh.Cols || dst.Cols != u.Rows {
		return failure(ErrShape, "A is %d×%d, and dst is %d×%d", u.Rows, vh.Cols, dst.Rows, dst.Cols)
	}
	y := factor.Borrow[T](s.rank, u.Rows)
	factor.Copy(registry.SparingKernels[T](), blas.ConjTrans, s.rank, u.Rows, blockOf(u), y)
	multiplyByV(s, y, &dst)
	y.Release()
	return checkResult("the pseudo-inverse", &dst)
}

// multiplyByV sets X = V·Σ⁻¹·Y, for the values within the rank, and spoils Y.
func multiplyByV[T blas.Number](s *spectrum[T], y factor.Block[T], x *blas.Matrix[T]) {
	if s.rank == 0 {
		factor.Zero(x.Rows, x.Cols, blockOf(x))
		return
	}
	for i, value := range s.reals[:s.rank] {
		row := y.Row(i, x.Cols)
		for j := range row { // the reciprocal of a tiny value could overflow
			re, im := scalar.Parts(row[j])
			row[j] = scalar.Make[T](re/value, im/value)
		}
	}
	factor.Multiply(registry.SparingKernels[T](), blas.ConjTrans, blas.NoTrans, x.Rows, x.Cols, s.rank, 1, blockOf(&s.right.matrix), y, 0, blockOf(x))
}
