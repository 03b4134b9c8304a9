package blas

import "github.com/ballast/ballast/internal/memory"

// Gemv sets y = alpha·op(A)·x + beta·y. If A has no elements, it leaves y alone.
// Like every function of a Matrix, it panics unless the operands' dimensions match exactly, and if the output shares an
// element with an input.
func Gemv[T Number](t Transpose, alpha T, a Matrix[T], x []T, beta T, y []T) {
	checkTranspose(t)
	if rows, cols := stored(t, a.Rows, a.Cols); len(x) != cols || len(y) != rows {
		wrongLength("op(A)", rows, cols, len(x), cols, len(y), rows)
	}
	if memory.Intersect(y, a.Data) || memory.Intersect(y, x) {
		requireApart(asRow(y, &a), everything, &a, everything, asRow(x, &a), "yAx")
	}
	routinesFor[T]().gemv(t, a.Rows, a.Cols, alpha, lend(a.Data), strideOf(&a), lend(x), 1, beta, lend(y), 1)
}

// Ger sets A += alpha·x·yᵀ, without conjugation.
func Ger[T Number](alpha T, x, y []T, a Matrix[T]) {
	if len(x) != a.Rows || len(y) != a.Cols {
		wrongLength("A", a.Rows, a.Cols, len(x), a.Rows, len(y), a.Cols)
	}
	if memory.Intersect(a.Data, x) || memory.Intersect(a.Data, y) {
		requireApart(&a, everything, asRow(x, &a), everything, asRow(y, &a), "Axy")
	}
	routinesFor[T]().rankOne(false, a.Rows, a.Cols, alpha, lend(x), 1, lend(y), 1, lend(a.Data), strideOf(&a))
}

// Symv sets y = alpha·A·x + beta·y, reading only the triangle ul of a symmetric A.
func Symv[T Float](ul Uplo, alpha T, a Matrix[T], x []T, beta T, y []T) {
	selfAdjointTimesVector(ul, alpha, &a, x, beta, y)
}

// Hemv sets y = alpha·A·x + beta·y, reading only the triangle ul of a Hermitian A.
func Hemv[T Complex](ul Uplo, alpha T, a Matrix[T], x []T, beta T, y []T) {
	selfAdjointTimesVector(ul, alpha, &a, x, beta, y)
}

func selfAdjointTimesVector[T Number](ul Uplo, alpha T, a *Matrix[T], x []T, beta T, y []T) {
	checkSquare(a.Rows, a.Cols, len(x), len(y))
	if memory.Intersect(y, a.Data) || memory.Intersect(y, x) {
		requireApart(asRow(y, a), everything, a, part{ul, NonUnit}, asRow(x, a), "yAx")
	}
	routinesFor[T]().hemv(ul, a.Rows, alpha, lend(a.Data), strideOf(a), lend(x), 1, beta, lend(y), 1)
}

// Syr sets the triangle ul of a symmetric A += alpha·x·xᵀ.
func Syr[T Float](ul Uplo, alpha T, x []T, a Matrix[T]) {
	checkSquare(a.Rows, a.Cols, len(x), len(x))
	if memory.Intersect(a.Data, x) {
		requireApart(&a, part{ul, NonUnit}, asRow(x, &a), everything, nil, "Ax")
	}
	routinesFor[T]().her(ul, a.Rows, alpha, lend(x), 1, lend(a.Data), strideOf(&a))
}

// Syr2 sets the triangle ul of a symmetric A += alpha·x·yᵀ + alpha·y·xᵀ.
func Syr2[T Float](ul Uplo, alpha T, x, y []T, a Matrix[T]) {
	checkSquare(a.Rows, a.Cols, len(x), len(y))
	if memory.Intersect(a.Data, x) || memory.Intersect(a.Data, y) {
		requireApart(&a, part{ul, NonUnit}, asRow(x, &a), everything, asRow(y, &a), "Axy")
	}
	routinesFor[T]().her2(ul, a.Rows, alpha, lend(x), 1, lend(y), 1, lend(a.Data), strideOf(&a))
}

// Trmv sets x = op(A)·x, reading only the triangle ul of A.
func Trmv[T Number](ul Uplo, t Transpose, d Diag, a Matrix[T], x []T) {
	checkSquare(a.Rows, a.Cols, len(x), len(x))
	if memory.Intersect(x, a.Data) {
		requireApart(asRow(x, &a), everything, &a, part{ul, d}, nil, "xA")
	}
	routinesFor[T]().trmv(ul, t, d, a.Rows, lend(a.Data), strideOf(&a), lend(x), 1)
}

// Trsv sets x = op(A)⁻¹·x, reading only the triangle ul of A. It does not test A for singularity.
func Trsv[T Number](ul Uplo, t Transpose, d Diag, a Matrix[T], x []T) {
	checkSquare(a.Rows, a.Cols, len(x), len(x))
	if memory.Intersect(x, a.Data) {
		requireApart(asRow(x, &a), everything, &a, part{ul, d}, nil, "xA")
	}
	routinesFor[T]().trsv(ul, t, d, a.Rows, lend(a.Data), strideOf(&a), lend(x), 1)
}
