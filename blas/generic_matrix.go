package blas

// stride returns the leading dimension. A matrix without elements may have any Stride, zero included.
func (m Matrix[T]) stride() int {
	if m.Rows == 0 || m.Cols == 0 {
		return max(1, m.Cols)
	}
	return m.Stride
}

func (m Matrix[T]) order() int {
	require(m.Rows == m.Cols, badShape)
	return m.Rows
}

func checkLength[T Number](x []T, n int, short string) {
	require(len(x) >= n, short)
	require(len(x) == n, badShape)
}

// Gemv sets y = alpha·op(A)·x + beta·y. If A has no elements, it leaves y alone.
// Like every function of a Matrix, it panics unless the operands' dimensions match exactly.
func Gemv[T Number](t Transpose, alpha T, a Matrix[T], x []T, beta T, y []T) {
	checkTranspose(t)
	rows, cols := stored(t, a.Rows, a.Cols)
	checkLength(x, cols, shortX)
	checkLength(y, rows, shortY)
	gemv(t, a.Rows, a.Cols, alpha, a.Data, a.stride(), x, 1, beta, y, 1)
}

// Ger sets A += alpha·x·yᵀ, without conjugation.
func Ger[T Number](alpha T, x, y []T, a Matrix[T]) {
	checkLength(x, a.Rows, shortX)
	checkLength(y, a.Cols, shortY)
	ger(a.Rows, a.Cols, alpha, x, 1, y, 1, a.Data, a.stride())
}

// Symv sets y = alpha·A·x + beta·y, reading only the triangle ul of a symmetric A.
func Symv[T Float](ul Uplo, alpha T, a Matrix[T], x []T, beta T, y []T) {
	selfAdjoint(ul, alpha, a, x, beta, y)
}

// Hemv sets y = alpha·A·x + beta·y, reading only the triangle ul of a Hermitian A.
func Hemv[T Complex](ul Uplo, alpha T, a Matrix[T], x []T, beta T, y []T) {
	selfAdjoint(ul, alpha, a, x, beta, y)
}

func selfAdjoint[T Number](ul Uplo, alpha T, a Matrix[T], x []T, beta T, y []T) {
	checkLength(x, a.order(), shortX)
	checkLength(y, a.order(), shortY)
	hemv(ul, a.Rows, alpha, a.Data, a.stride(), x, 1, beta, y, 1)
}

// Trsv sets x = op(A)⁻¹·x, reading only the triangle ul of A. It does not test A for singularity.
func Trsv[T Number](ul Uplo, t Transpose, d Diag, a Matrix[T], x []T) {
	checkLength(x, a.order(), shortX)
	trsv(ul, t, d, a.Rows, a.Data, a.stride(), x, 1)
}

// Gemm sets C = alpha·op(A)·op(B) + beta·C.
func Gemm[T Number](tA, tB Transpose, alpha T, a, b Matrix[T], beta T, c Matrix[T]) {
	checkTranspose(tA)
	checkTranspose(tB)
	m, k := stored(tA, a.Rows, a.Cols)
	rowsB, n := stored(tB, b.Rows, b.Cols)
	require(rowsB == k && c.Rows == m && c.Cols == n, badShape)
	if k == 0 { // as 0×m and 0×n, the operands need no data
		tA, tB, a, b = Trans, NoTrans, Matrix[T]{Cols: m}, Matrix[T]{Cols: n}
	}
	gemm(tA, tB, m, n, k, alpha, a.Data, a.stride(), b.Data, b.stride(), beta, c.Data, c.stride())
}

// Syrk sets the triangle ul of C = alpha·op(A)·op(A)ᵀ + beta·C. For a complex A, t must not be ConjTrans.
func Syrk[T Number](ul Uplo, t Transpose, alpha T, a Matrix[T], beta T, c Matrix[T]) {
	checkTranspose(t)
	n, k := stored(t, a.Rows, a.Cols)
	require(c.order() == n, badShape)
	if k == 0 && t == NoTrans { // as 0×n, the operand needs no data
		t, a = Trans, Matrix[T]{Cols: n}
	}
	syrk(ul, t, n, k, alpha, a.Data, a.stride(), beta, c.Data, c.stride())
}

// Trsm sets B = alpha·op(A)⁻¹·B (Left) or alpha·B·op(A)⁻¹ (Right), reading only the triangle ul of A.
// It does not test A for singularity.
func Trsm[T Number](s Side, ul Uplo, t Transpose, d Diag, alpha T, a, b Matrix[T]) {
	checkSide(s)
	require(s == Left && a.order() == b.Rows || s == Right && a.order() == b.Cols, badShape)
	trsm(s, ul, t, d, b.Rows, b.Cols, alpha, a.Data, a.stride(), b.Data, b.stride())
}
