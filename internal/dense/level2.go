package dense

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/stack"
	"github.com/ballast/ballast/internal/strided"
	"github.com/ballast/ballast/internal/tuning"
)

// A small level 2 call with contiguous vectors is one kernel call. Any other is a sweep, which cuts A into such calls.

// isSmallPanel reports whether an m×n matrix takes a single kernel call. A tall, narrow one does not, since each of its
// rows may miss the cache.
func isSmallPanel(m, n int) bool { return m*n <= tuning.SingleCall && m <= tuning.StridedChunk }

// shortVector holds a strided x on the stack. LAPACK passes a matrix's columns to many small calls, for which
// borrowing scratch memory would take too long.
type shortVector[T scalar.Number] [tuning.ShortVector]T

// suitsShortVector reports whether to copy the x of an m×n call to a shortVector.
func suitsShortVector(m, n, lenX, incX int) bool {
	return stack.HoldsOperands && incX != 1 && lenX <= tuning.ShortVector && isSmallPanel(m, n)
}

// Gemv: y = alpha·op(A)·x + beta·y, for an m×n A.
func Gemv[T scalar.Number](k *kernel.Set[T], t blas.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) {
	if incX != 1 || incY != 1 || !isSmallPanel(m, n) || alpha == 0 {
		sweepGemv(k, t, m, n, alpha, a, lda, x, incX, beta, y, incY)
		return
	}
	all := kernel.Panel[T]{Data: a, Rows: m, Cols: n, Stride: lda}
	if t == blas.NoTrans {
		scale(k, beta, y[:m])
		k.DotRows(alpha, &all, x, y)
	} else {
		scale(k, beta, y[:n])
		k.AxpyRows(strided.Conjugates[T](t), alpha, &all, x, y)
	}
}

func sweepGemv[T scalar.Number](k *kernel.Set[T], t blas.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) {
	lenX := n
	if t != blas.NoTrans {
		lenX = m
	}
	if suitsShortVector(m, n, lenX, incX) {
		var short shortVector[T]
		k.CopyStrided(lenX, x, incX, short[:], 1)
		Gemv(k, t, m, n, alpha, a, lda, short[:], 1, beta, y, incY)
		return
	}
	shape := Full(m, n, lda)
	Gbmv(k, t, &shape, alpha, a, x, incX, beta, y, incY)
}

// Gbmv is Gemv for any shape.
func Gbmv[T scalar.Number](k *kernel.Set[T], t blas.Transpose, shape *Shape, alpha T, a, x []T, incX int, beta T, y []T, incY int) {
	op, lenY := multiply, shape.Rows
	if t != blas.NoTrans {
		op, lenY = multiplyTransposed, shape.Cols
	}
	if incX != 1 || incY != 1 || !shape.isSmallBand() || alpha == 0 {
		sweepProduct(k, op, strided.Conjugates[T](t), shape, alpha, a, x, incX, beta, y, incY)
		return
	}
	all := kernel.Band[T]{Data: a[shape.origin:], Rows: shape.Rows, Cols: shape.Cols, From: -shape.below, To: shape.above + 1, Stride: shape.stride}
	if scale(k, beta, y[:lenY]); op == multiply {
		k.DotBand(alpha, &all, x, y)
	} else {
		k.AxpyBand(strided.Conjugates[T](t), alpha, &all, x, y)
	}
}

// sweepProduct: y = alpha·op(A)·x + beta·y. It scales y first, so that the sweep has only to add.
func sweepProduct[T scalar.Number](k *kernel.Set[T], op sweepOp, conj bool, shape *Shape, alpha T, a, x []T, incX int, beta T, y []T, incY int) {
	lenY, lenX := shape.Rows, shape.Cols
	if op == multiplyTransposed {
		lenY, lenX = lenX, lenY
	}
	Scal(k, lenY, beta, y, max(incY, -incY))
	if alpha == 0 {
		return
	}
	var s sweep[T] // set field by field, since copying a new struct stalls
	s.op, s.conj, s.k, s.shape, s.a, s.alpha = op, conj, k, *shape, a, alpha
	s.x, s.y = stage(k, lenX, x, incX), stage(k, lenY, y, incY)
	s.run()
	release(s.x, incX)
	unstage(k, s.y, y, incY)
}

// Ger: A += alpha·x·yᵀ, or alpha·x·yᴴ if conj is set, for an m×n A.
func Ger[T scalar.Number](k *kernel.Set[T], conj bool, m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) {
	switch {
	case alpha == 0:
	case incX == 1 && incY == 1 && isSmallPanel(m, n):
		k.UpdateRows(conj, alpha, &kernel.Panel[T]{Data: a, Rows: m, Cols: n, Stride: lda}, x, y)
	case suitsShortVector(m, n, m, incX):
		var short shortVector[T]
		k.CopyStrided(m, x, incX, short[:], 1)
		Ger(k, conj, m, n, alpha, short[:], 1, y, incY, a, lda)
	default:
		s := sweep[T]{op: update, conj: conj, k: k, shape: Full(m, n, lda), a: a, alpha: alpha, x: stage(k, m, x, incX), y: stage(k, n, y, incY)}
		s.run()
		release(s.x, incX)
		release(s.y, incY)
	}
}

// viewGemv is Gemv for an m×n view.
func viewGemv[T scalar.Number](k *kernel.Set[T], m, n int, alpha T, a strided.View[T], x []T, incX int, beta T, y []T, incY int) {
	if a.Transposed {
		m, n = n, m
	}
	Gemv(k, a.Flag(), m, n, alpha, a.Data, a.Stride, x, incX, beta, y, incY)
}
