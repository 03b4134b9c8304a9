package factor

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
)

// These are package dense's level 3 routines on Blocks. They also take operands without elements.

// Multiply: C = alpha·op(A)·op(B) + beta·C, for an m×n C.
func Multiply[T scalar.Number](k *kernel.Set[T], opA, opB blas.Transpose, m, n, depth int, alpha T, a, b Block[T], beta T, c Block[T]) {
	if m > 0 && n > 0 && (depth > 0 || beta != 1) {
		dense.Gemm(k, opA, opB, m, n, depth, alpha, a.Data, a.Stride, b.Data, b.Stride, beta, c.Data, c.Stride)
	}
}

// multiplyChunk is Multiply for columns that have been cut to suit the thread count, which changes no bit.
func multiplyChunk[T scalar.Number](k *kernel.Set[T], m, n, depth int, alpha T, a, b Block[T], beta T, c Block[T]) {
	if m > 0 && n > 0 {
		dense.GemmByTiles(k, m, n, depth, alpha, a.Data, a.Stride, b.Data, b.Stride, beta, c.Data, c.Stride)
	}
}

// addSquare adds alpha·op(A)·op(A)ᴴ to beta times one triangle of an n×n C.
func addSquare[T scalar.Number](k *kernel.Set[T], upper bool, op blas.Transpose, n, depth int, alpha T, a Block[T], beta T, c Block[T]) {
	update := dense.RankK{N: n, Depth: depth, Op: op, Upper: upper, Hermitian: scalar.IsComplex[T]()}
	dense.Syrk(k, &update, alpha, a.Data, a.Stride, beta, c.Data, c.Stride)
}

// DotConj: Σ conj(x)·y.
func DotConj[T scalar.Number](k *kernel.Set[T], x, y []T) T {
	if scalar.IsComplex[T]() {
		return dense.DotConj(k, len(x), x, 1, y, 1)
	}
	return dense.Dot(k, len(x), x, 1, y, 1)
}

// Form says which triangle a matrix has, and how it is to be used. It is a sum of the flags below.
type Form uint8

// The flags of a Form.
const (
	Lower Form = 0
	Upper Form = 1 << iota
	Unit       // the diagonal is ones, and is not read
	Transposed
	Adjoint // conjugated and transposed
	onRight
)

// FormOf returns the flag for op.
func FormOf(op blas.Transpose) Form {
	switch op {
	case blas.Trans:
		return Transposed
	case blas.ConjTrans:
		return Adjoint
	}
	return 0
}

func (f Form) has(flag Form) bool { return f&flag != 0 }

func triangleOf(upper bool) Form {
	if upper {
		return Upper
	}
	return Lower
}

// SolveTriangle: B = op(A)⁻¹·B, or B·op(A)⁻¹ on the right, for an m×n B.
func SolveTriangle[T scalar.Number](k *kernel.Set[T], form Form, m, n int, a, b Block[T]) {
	applyTriangle(k, true, form, m, n, 1, a, b)
}

// multiplyTriangle: B = alpha·op(A)·B, or alpha·B·op(A) on the right, for an m×n B.
func multiplyTriangle[T scalar.Number](k *kernel.Set[T], form Form, m, n int, alpha T, a, b Block[T]) {
	applyTriangle(k, false, form, m, n, alpha, a, b)
}

func applyTriangle[T scalar.Number](k *kernel.Set[T], solve bool, form Form, m, n int, alpha T, a, b Block[T]) {
	if m == 0 || n == 0 {
		return
	}
	if n == 1 && alpha == 1 && !form.has(onRight) {
		applyToVector(k, solve, form, m, a, b)
		return
	}
	var s dense.Sided // set field by field, since copying a new struct stalls
	s.M, s.N, s.Op, s.Solve, s.Left, s.Upper, s.Unit = m, n, blas.NoTrans, solve, !form.has(onRight), form.has(Upper), form.has(Unit)
	if form.has(Transposed) {
		s.Op = blas.Trans
	} else if form.has(Adjoint) {
		s.Op = blas.ConjTrans
	}
	dense.Triangular(k, &s, alpha, a.Data, a.Stride, b.Data, b.Stride)
}

func applyToVector[T scalar.Number](k *kernel.Set[T], solve bool, form Form, n int, a, b Block[T]) {
	x := b
	if b.Stride != 1 { // a strided vector would take another route, and round otherwise
		x = Borrow[T](n, 1)
		Copy(k, blas.NoTrans, n, 1, b, x)
	}
	op := dense.TriangleOp(solve, form.has(Transposed|Adjoint), form.has(Unit))
	dense.ApplyTriangle(k, dense.Triangle(form.has(Upper), n, a.Stride), op, form.has(Adjoint), a.Data, x.Data, 1)
	if b.Stride != 1 {
		Copy(k, blas.NoTrans, n, 1, x, b)
		x.Release()
	}
}

// teamFor returns the team for about as much work as an m×n×depth product.
func teamFor[T scalar.Number](k *kernel.Set[T], m, n, depth int) pool.Team {
	return dense.Plan(k, dense.ProductNanos[T](m, n, depth))
}
