package lapack

import (
	"cmp"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/strided"
)

func blockOf[T blas.Number](a *blas.Matrix[T]) factor.Block[T] {
	if a.Rows == 0 || a.Cols == 0 { // such a matrix may have any stride
		return factor.Block[T]{}
	}
	return factor.BlockOf(a.Data, a.Stride)
}

func checkMatrix[T blas.Number](name string, a *blas.Matrix[T]) error {
	if fault := strided.Check(a.Rows, a.Cols, a.Stride, len(a.Data)); fault != strided.Sound {
		return malformed(name, fault, a.Rows, a.Cols, a.Stride, len(a.Data))
	}
	return nil
}

func malformed(name string, fault strided.Fault, rows, cols, stride, length int) error {
	switch fault {
	case strided.NarrowStride:
		return failure(ErrShape, "%s has %d columns, but a stride of %d", name, cols, stride)
	case strided.ShortData:
		return failure(ErrShape, "%s is %d×%d with a stride of %d, but has only %d elements", name, rows, cols, stride, length)
	default:
		return failure(ErrShape, "%s is %d×%d", name, rows, cols)
	}
}

func checkSquare[T blas.Number](name string, a *blas.Matrix[T]) error {
	if a.Rows != a.Cols {
		return notSquare(name, a.Rows, a.Cols)
	}
	return checkMatrix(name, a)
}

func notSquare(name string, rows, cols int) error {
	return failure(ErrShape, "%s is %d×%d, and must be square", name, rows, cols)
}

func checkTranspose(t blas.Transpose) error {
	if t != blas.NoTrans && t != blas.Trans && t != blas.ConjTrans {
		return failure(ErrOption, "the flag is %d, and must be NoTrans, Trans or ConjTrans", t)
	}
	return nil
}

// checkTriangle returns the half that a Triangle field stands for.
func checkTriangle(half blas.Uplo) (blas.Uplo, error) {
	if half = cmp.Or(half, blas.Upper); half != blas.Upper && half != blas.Lower {
		return half, failure(ErrOption, "Triangle is %d, and must be Upper or Lower", half)
	}
	return half, nil
}

func checkTolerance(tolerance float64) error {
	if !(0 <= tolerance && tolerance < 1) {
		return failure(ErrOption, "Tolerance is %v, and must be at least 0 and less than 1", tolerance)
	}
	return nil
}

// checkSystem checks the X and B of a system whose matrix is m×n. B must be finite.
func checkSystem[T blas.Number](m, n int, x, b *blas.Matrix[T]) error {
	if err := checkMatrix("X", x); err != nil {
		return err
	}
	if err := checkMatrix("B", b); err != nil {
		return err
	}
	if b.Rows != m || x.Rows != n || x.Cols != b.Cols {
		return failure(ErrShape, "the matrix is %d×%d, X is %d×%d and B is %d×%d", m, n, x.Rows, x.Cols, b.Rows, b.Cols)
	}
	if !isFinite(b) {
		return findNotFinite("B", b, whole)
	}
	return nil
}

func isFinite[T blas.Number](a *blas.Matrix[T]) bool {
	return factor.IsFinite(registry.SparingKernels[T](), a.Rows, a.Cols, blockOf(a))
}

// checkResult checks what was computed from finite inputs.
func checkResult[T blas.Number](name string, result *blas.Matrix[T]) error {
	if !isFinite(result) {
		return failure(ErrNotFinite, "%s overflows", name)
	}
	return nil
}

// whole stands for both triangles.
const whole blas.Uplo = 0

// findNotFinite returns an error that places the first NaN or infinity in part of A, or nil.
func findNotFinite[T blas.Number](name string, a *blas.Matrix[T], part blas.Uplo) error {
	for i := range a.Rows {
		cols := span.Of(0, a.Cols)
		switch part {
		case blas.Upper:
			cols.From = i
		case blas.Lower:
			cols.To = i + 1
		}
		for j := cols.From; j < cols.To; j++ {
			if x := a.Data[i*a.Stride+j]; !scalar.IsFinite(x) {
				return failure(ErrNotFinite, "%s has %v in row %d, column %d", name, x, i, j)
			}
		}
	}
	return nil
}

// explainFactors returns the error for factors of A that are not finite.
func explainFactors[T blas.Number](a *blas.Matrix[T]) error {
	return cmp.Or(findNotFinite("A", a, whole), failure(ErrNotFinite, "A is so large that its factors overflow"))
}
