package dense

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
)

func conjugates[T scalar.Number](t blas.Transpose) bool {
	return scalar.IsComplex[T]() && t == blas.ConjTrans
}

func productOp(t blas.Transpose) sweepOp {
	if t == blas.NoTrans {
		return multiply
	}
	return multiplyTransposed
}

// Gemv: y = alpha·op(A)·x + beta·y.
func Gemv[T scalar.Number](k *kernel.Set[T], t blas.Transpose, shape *Shape, alpha T, a, x []T, incX int, beta T, y []T, incY int) {
	lenY, lenX := shape.Rows, shape.Cols
	if t != blas.NoTrans {
		lenY, lenX = lenX, lenY
	}
	Scal(k, lenY, beta, y, max(incY, -incY))
	if alpha == 0 {
		return
	}
	conj := conjugates[T](t)
	if incX == 1 && incY == 1 && !conj && shape.isOnePanel() {
		all := kernel.Panel[T]{Data: a[shape.origin:], Rows: shape.Rows, Cols: shape.Cols, Stride: shape.stride}
		if t == blas.NoTrans {
			k.DotRows(alpha, &all, x, y)
		} else {
			k.AxpyRows(alpha, &all, x, y)
		}
		return
	}
	if conj {
		alpha = scalar.Conj(alpha)
	}
	in, out := stage(k, lenX, x, incX, conj), stage(k, lenY, y, incY, conj)
	s := sweep[T]{op: productOp(t), k: k, shape: *shape, a: a, alpha: alpha, x: in.data, y: out.data}
	s.run()
	in.release()
	out.unstage(k, y, incY, conj)
}

// Hemv: y = alpha·A·x + beta·y, for the Hermitian or real symmetric A of which one triangle is stored.
func Hemv[T scalar.Number](k *kernel.Set[T], shape *Shape, alpha T, a, x []T, incX int, beta T, y []T, incY int) {
	n := shape.Rows
	Scal(k, n, beta, y, max(incY, -incY))
	if alpha == 0 {
		return
	}
	in, out := stage(k, n, x, incX, false), stage(k, n, y, incY, false)
	for i, v := range in.data {
		if diagonal := a[shape.row(i)+i]; scalar.IsComplex[T]() {
			out.data[i] += alpha * scalar.Scale(diagonal, v)
		} else {
			out.data[i] += alpha * (diagonal * v)
		}
	}
	s := sweep[T]{op: mirror, k: k, shape: shape.strict(), a: a, alpha: alpha, x: in.data, y: out.data}
	s.run()
	in.release()
	out.unstage(k, y, incY, false)
}

// Ger: A += alpha·x·yᵀ, or alpha·x·yᴴ if conj is set.
func Ger[T scalar.Number](k *kernel.Set[T], conj bool, shape *Shape, alpha T, x []T, incX int, y []T, incY int, a []T) {
	if alpha == 0 {
		return
	}
	column, row := stage(k, shape.Rows, x, incX, false), stage(k, shape.Cols, y, incY, conj)
	s := sweep[T]{op: update, k: k, shape: *shape, a: a, alpha: alpha, x: column.data, y: row.data}
	s.run()
	column.release()
	row.release()
}

// Her: A += alpha·x·xᴴ, for a real alpha and one triangle of A.
func Her[T scalar.Number](k *kernel.Set[T], shape *Shape, alpha T, x []T, incX int, a []T) {
	if alpha == 0 {
		return
	}
	Ger(k, scalar.IsComplex[T](), shape, alpha, x, incX, x, incX, a)
	makeDiagonalReal(shape, a)
}

// Her2: A += alpha·x·yᴴ + conj(alpha)·y·xᴴ, for one triangle of A.
func Her2[T scalar.Number](k *kernel.Set[T], shape *Shape, alpha T, x []T, incX int, y []T, incY int, a []T) {
	if alpha == 0 {
		return
	}
	n := shape.Rows
	xs, ys := stage(k, n, x, incX, false), stage(k, n, y, incY, false)
	conjX, conjY := stage(k, n, xs.data, 1, scalar.IsComplex[T]()), stage(k, n, ys.data, 1, scalar.IsComplex[T]())
	s := sweep[T]{op: updateTwice, k: k, shape: *shape, a: a, alpha: alpha, x: xs.data, y: conjY.data, x2: ys.data, y2: conjX.data}
	s.run()
	makeDiagonalReal(shape, a)
	xs.release()
	ys.release()
	conjX.release()
	conjY.release()
}

func makeDiagonalReal[T scalar.Number](shape *Shape, a []T) {
	if scalar.IsComplex[T]() {
		for i := range shape.Rows {
			element := &a[shape.row(i)+i]
			*element = scalar.Real(*element)
		}
	}
}

// viewGemv is Gemv for an m×n view.
func viewGemv[T scalar.Number](k *kernel.Set[T], m, n int, alpha T, a View[T], x []T, incX int, beta T, y []T, incY int) {
	if a.transposed {
		m, n = n, m
	}
	shape := Full(m, n, a.stride)
	Gemv(k, a.flag(), &shape, alpha, a.data, x, incX, beta, y, incY)
}
