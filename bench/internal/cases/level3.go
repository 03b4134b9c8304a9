package cases

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
)

func (l *lister[T, R]) level3() {
	const plain, trans = blas.NoTrans, blas.Trans
	l.group = "level 3"
	sizes := []int{4, 16, 32, 60, 129, 256, 512, 1000, 1024}
	if !scalar.IsComplex[T]() {
		sizes = append(sizes, 2048)
	}
	for _, n := range sizes {
		l.gemm(plain, plain, n, n, n)
	}
	for _, n := range []int{16, 60, 256, 700} {
		l.gemm(plain, adjoint[T](), n, n, n)
		l.gemm(adjoint[T](), plain, n, n, n)
		l.gemm(trans, trans, n, n, n)
	}
	l.gemm(plain, plain, 20_000, 10, 200)
	l.gemm(plain, plain, 10, 20_000, 200)
	l.gemm(plain, plain, 1000, 1000, 8)
	l.gemm(plain, trans, 3000, 3000, 32)
	l.gemm(trans, plain, 16, 16, 20_000)
	l.gemm(plain, trans, 5, 7, 20_000)
	for _, n := range []int{4, 16, 60, 256, 700, order[T](24)} {
		l.symm(n)
		l.rankK(n, n)
		l.triangular(n, n)
	}
	l.rankK(500, 12)
	l.rankK(30, 5000)
	l.triangular(500, 6)
	l.triangular(32, 3000)
	l.triangular(500, 1)
	l.triangular(500, 2)
}

// leading returns the row stride of a contiguous matrix A, given that op(A) is rows×cols.
func leading(op blas.Transpose, rows, cols int) int {
	if op == blas.NoTrans {
		return cols
	}
	return rows
}

func (l *lister[T, R]) gemm(opA, opB blas.Transpose, m, n, k int) {
	terms, elements := float64(m)*float64(n)*float64(k), float64(m)*float64(k)+float64(n)*float64(k+m)
	l.add("gemm", spell(byte(opA), byte(opB)), []int{m, n, k}, terms, elements, func(t *Trial) func() {
		a, b, c, lda, ldb := Random[T](t, m*k), Random[T](t, k*n), output[T](t, m*n), leading(opA, m, k), leading(opB, k, n)
		f := routine[func(_, _ blas.Transpose, _, _, _ int, _ T, _ []T, _ int, _ []T, _ int, _ T, _ []T, _ int)](t.Sgemm, t.Dgemm, t.Cgemm, t.Zgemm)
		return func() { f(opA, opB, m, n, k, 1, a, lda, b, ldb, 0, c, n) }
	})
}

func (l *lister[T, R]) symm(n int) {
	is, square := l.nextFlags(), float64(n*n)
	l.add(symmetricOr[T]("symm", "hemm"), spell(byte(is.side), byte(is.uplo)), []int{n, n}, square*float64(n), 2.5*square, func(t *Trial) func() {
		a, b, c := Random[T](t, n*n), Random[T](t, n*n), output[T](t, n*n)
		f := routine[func(blas.Side, blas.Uplo, int, int, T, []T, int, []T, int, T, []T, int)](t.Ssymm, t.Dsymm, t.Chemm, t.Zhemm)
		return func() { f(is.side, is.uplo, n, n, 1, a, n, b, n, 0, c, n) }
	})
}

func (l *lister[T, R]) rankK(n, k int) {
	is, half := l.nextFlags(), float64(n*n)/2
	flags, ld := spell(byte(is.uplo), byte(is.op)), leading(is.op, n, k)
	l.add(symmetricOr[T]("syrk", "herk"), flags, []int{n, k}, half*float64(k), half+float64(n*k), func(t *Trial) func() {
		a, c := Random[T](t, n*k), output[T](t, n*n)
		f := routine[func(blas.Uplo, blas.Transpose, int, int, R, []T, int, R, []T, int)](t.Ssyrk, t.Dsyrk, t.Cherk, t.Zherk)
		return func() { f(is.uplo, is.op, n, k, 1, a, ld, 0, c, n) }
	})
	l.add(symmetricOr[T]("syr2k", "her2k"), flags, []int{n, k}, 2*half*float64(k), half+float64(2*n*k), func(t *Trial) func() {
		a, b, c := Random[T](t, n*k), Random[T](t, n*k), output[T](t, n*n)
		f := routine[func(blas.Uplo, blas.Transpose, int, int, T, []T, int, []T, int, R, []T, int)](t.Ssyr2k, t.Dsyr2k, t.Cher2k, t.Zher2k)
		return func() { f(is.uplo, is.op, n, k, 1, a, ld, b, ld, 0, c, n) }
	})
}

// triangular lists a triangle of the given order, on each side of a B whose other dimension is breadth.
func (l *lister[T, R]) triangular(order, breadth int) {
	is, half := l.nextFlags(), float64(order*order)/2
	add := func(name string, side blas.Side, choices func(*Trial) []any) {
		m, n := order, breadth
		if side == blas.Right {
			m, n = n, m
		}
		flags := spell(byte(side), byte(is.uplo), byte(is.op))
		l.add(name, flags, []int{m, n}, half*float64(breadth), half+float64(m*n), func(t *Trial) func() {
			a, b := nearIdentity[T](t, order, order*order, func(i int) int { return i*order + i }), output[T](t, m*n)
			f := routine[func(blas.Side, blas.Uplo, blas.Transpose, blas.Diag, int, int, T, []T, int, []T, int)](choices(t)...)
			return func() { f(side, is.uplo, is.op, blas.NonUnit, m, n, 1, a, order, b, n) }
		})
	}
	add("trmm", is.side, func(t *Trial) []any { return []any{t.Strmm, t.Dtrmm, t.Ctrmm, t.Ztrmm} })
	for _, side := range []blas.Side{blas.Left, blas.Right} {
		add("trsm", side, func(t *Trial) []any { return []any{t.Strsm, t.Dtrsm, t.Ctrsm, t.Ztrsm} })
	}
}
