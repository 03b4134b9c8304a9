package blas

import (
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
)

// Gemm sets C = alpha·op(A)·op(B) + beta·C.
func Gemm[T Number](tA, tB Transpose, alpha T, a, b Matrix[T], beta T, c Matrix[T]) {
	checkTranspose(tA)
	checkTranspose(tB)
	m, k := stored(tA, a.Rows, a.Cols)
	rowsB, n := stored(tB, b.Rows, b.Cols)
	if rowsB != k || c.Rows != m || c.Cols != n {
		mismatch(shape{"op(A)", m, k}, shape{"op(B)", rowsB, n}, shape{"C", c.Rows, c.Cols})
	}
	if memory.Intersect(c.Data, a.Data) && !sideBySide(&c, &a) || memory.Intersect(c.Data, b.Data) && !sideBySide(&c, &b) {
		requireApart(&c, everything, &a, everything, &b, "CAB")
	}
	if k == 0 { // as 0×m and 0×n, the operands need no data
		tA, tB, a, b = Trans, NoTrans, Matrix[T]{Cols: m}, Matrix[T]{Cols: n}
	}
	routinesFor[T]().gemm(tA, tB, m, n, k, alpha, lend(a.Data), strideOf(&a), lend(b.Data), strideOf(&b), beta, lend(c.Data), strideOf(&c))
}

// Symm sets C = alpha·A·B + beta·C (Left) or alpha·B·A + beta·C (Right), reading only the triangle ul of a symmetric A.
func Symm[T Number](s Side, ul Uplo, alpha T, a, b Matrix[T], beta T, c Matrix[T]) {
	checkSelfAdjointProduct(s, ul, &a, &b, &c)
	routinesFor[T]().symm(s, ul, c.Rows, c.Cols, alpha, lend(a.Data), strideOf(&a), lend(b.Data), strideOf(&b), beta, lend(c.Data), strideOf(&c))
}

// Hemm sets C = alpha·A·B + beta·C (Left) or alpha·B·A + beta·C (Right), reading only the triangle ul of a Hermitian A.
func Hemm[T Complex](s Side, ul Uplo, alpha T, a, b Matrix[T], beta T, c Matrix[T]) {
	checkSelfAdjointProduct(s, ul, &a, &b, &c)
	routinesFor[T]().hemm(s, ul, c.Rows, c.Cols, alpha, lend(a.Data), strideOf(&a), lend(b.Data), strideOf(&b), beta, lend(c.Data), strideOf(&c))
}

func checkSelfAdjointProduct[T Number](s Side, ul Uplo, a, b, c *Matrix[T]) {
	checkSide(s)
	if !standsBeside(s, a, b) || c.Rows != b.Rows || c.Cols != b.Cols {
		mismatch(shape{"A", a.Rows, a.Cols}, shape{"B", b.Rows, b.Cols}, shape{"C", c.Rows, c.Cols})
	}
	if memory.Intersect(c.Data, a.Data) || memory.Intersect(c.Data, b.Data) {
		requireApart(c, everything, a, part{ul, NonUnit}, b, "CAB")
	}
}

// standsBeside reports whether A is square, and can multiply B from side s.
func standsBeside[T Number](s Side, a, b *Matrix[T]) bool {
	return a.Rows == a.Cols && (s == Left && a.Rows == b.Rows || s == Right && a.Rows == b.Cols)
}

// Syrk sets the triangle ul of C = alpha·op(A)·op(A)ᵀ + beta·C. For a complex A, t must not be ConjTrans.
func Syrk[T Number](ul Uplo, t Transpose, alpha T, a Matrix[T], beta T, c Matrix[T]) {
	t, k := checkUpdate(ul, t, Trans, &a, nil, &c)
	routinesFor[T]().syrk(ul, t, c.Rows, k, alpha, lend(a.Data), strideOf(&a), beta, lend(c.Data), strideOf(&c))
}

// Herk sets the triangle ul of C = alpha·op(A)·op(A)ᴴ + beta·C, where t is NoTrans or ConjTrans.
// alpha and beta are rounded to T's precision.
func Herk[T Complex](ul Uplo, t Transpose, alpha float64, a Matrix[T], beta float64, c Matrix[T]) {
	t, k := checkUpdate(ul, t, ConjTrans, &a, nil, &c)
	routinesFor[T]().herk(ul, t, c.Rows, k, scalar.Make[T](alpha, 0), lend(a.Data), strideOf(&a), scalar.Make[T](beta, 0), lend(c.Data), strideOf(&c))
}

// Syr2k sets the triangle ul of C = alpha·op(A)·op(B)ᵀ + alpha·op(B)·op(A)ᵀ + beta·C.
// For complex types, t must not be ConjTrans.
func Syr2k[T Number](ul Uplo, t Transpose, alpha T, a, b Matrix[T], beta T, c Matrix[T]) {
	t, k := checkUpdate(ul, t, Trans, &a, &b, &c)
	routinesFor[T]().syr2k(ul, t, c.Rows, k, alpha, lend(a.Data), strideOf(&a), lend(b.Data), strideOf(&b), beta, lend(c.Data), strideOf(&c))
}

// checkUpdate checks an update of C by op(A), and by op(B) unless b is nil. It returns the flag to use, and op(A)'s columns.
// If there are none, it makes the operands 0×n and the flag transposed, since a matrix without rows needs no data.
func checkUpdate[T Number](ul Uplo, t, transposed Transpose, a, b, c *Matrix[T]) (_ Transpose, k int) {
	checkTranspose(t)
	n, k := stored(t, a.Rows, a.Cols)
	if c.Rows != n || c.Cols != n {
		mismatch(shape{"op(A)", n, k}, shape{"C", c.Rows, c.Cols})
	}
	if b != nil && (b.Rows != a.Rows || b.Cols != a.Cols) {
		mismatch(shape{"A", a.Rows, a.Cols}, shape{"B", b.Rows, b.Cols})
	}
	if memory.Intersect(c.Data, a.Data) || b != nil && memory.Intersect(c.Data, b.Data) {
		requireApart(c, part{ul, NonUnit}, a, everything, b, "CAB")
	}
	if k == 0 && t == NoTrans {
		if t, a.Rows, a.Cols = transposed, 0, n; b != nil {
			b.Rows, b.Cols = 0, n
		}
	}
	return t, k
}

// Trmm sets B = alpha·op(A)·B (Left) or alpha·B·op(A) (Right), reading only the triangle ul of A.
func Trmm[T Number](s Side, ul Uplo, t Transpose, d Diag, alpha T, a, b Matrix[T]) {
	applyTriangle(false, s, ul, t, d, alpha, &a, &b)
}

// Trsm sets B = alpha·op(A)⁻¹·B (Left) or alpha·B·op(A)⁻¹ (Right), reading only the triangle ul of A.
// It does not test A for singularity.
func Trsm[T Number](s Side, ul Uplo, t Transpose, d Diag, alpha T, a, b Matrix[T]) {
	applyTriangle(true, s, ul, t, d, alpha, &a, &b)
}

func applyTriangle[T Number](solve bool, s Side, ul Uplo, t Transpose, d Diag, alpha T, a, b *Matrix[T]) {
	checkSide(s)
	if !standsBeside(s, a, b) {
		mismatch(shape{"A", a.Rows, a.Cols}, shape{"B", b.Rows, b.Cols})
	}
	if memory.Intersect(b.Data, a.Data) {
		requireApart(b, everything, a, part{ul, d}, nil, "BA")
	}
	routinesFor[T]().triangular(solve, s, ul, t, d, b.Rows, b.Cols, alpha, lend(a.Data), strideOf(a), lend(b.Data), strideOf(b))
}

// CopyMatrix sets B = op(A). With Trans it is a transposing copy.
func CopyMatrix[T Number](t Transpose, a, b Matrix[T]) {
	checkTranspose(t)
	if rows, cols := stored(t, a.Rows, a.Cols); b.Rows != rows || b.Cols != cols {
		mismatch(shape{"op(A)", rows, cols}, shape{"B", b.Rows, b.Cols})
	}
	if memory.Intersect(b.Data, a.Data) {
		requireApart(&b, everything, &a, everything, nil, "BA")
	}
	routinesFor[T]().copyMatrix(t, b.Rows, b.Cols, lend(a.Data), strideOf(&a), lend(b.Data), strideOf(&b))
}
