package bench

import (
	"testing"

	"github.com/ballast/ballast/blas"
)

const (
	plain, trans = blas.NoTrans, blas.Trans
	band         = 8 // diagonals on each side
)

// operands are n×n matrices, whose first rows also serve as vectors. a is close to the identity, so that applying it
// or its inverse again and again stays far from overflow and from subnormal numbers.
type operands[T blas.Number] struct {
	n       int
	a, b, c []T
}

// family is a routine beyond the core ones, with its flops as a multiple of n to the power of its level.
type family[T blas.Number] struct {
	name  string
	level int
	flops float64
	call  func(l library, o *operands[T])
}

var realFamilies = []family[float64]{
	{"iamax", 1, 1, func(l library, o *operands[float64]) { l.Idamax(o.n, o.b, 1) }},
	{"rot", 1, 6, func(l library, o *operands[float64]) { l.Drot(o.n, o.b, 1, o.c, 1, 0.6, 0.8) }},
	{"axpy-strided", 1, 2, func(l library, o *operands[float64]) { l.Daxpy(o.n, 1e-3, o.b, 3, o.c, 3) }},
	{"gbmv", 1, 4*band + 2, func(l library, o *operands[float64]) {
		l.Dgbmv(plain, o.n, o.n, band, band, 1, o.b, 2*band+1, o.b, 1, 0, o.c, 1)
	}},
	{"ger", 2, 2, func(l library, o *operands[float64]) { l.Dger(o.n, o.n, 1e-3, o.a, 1, o.b, 1, o.c, o.n) }},
	{"symv", 2, 2, func(l library, o *operands[float64]) { l.Dsymv(blas.Upper, o.n, 1, o.a, o.n, o.b, 1, 0, o.c, 1) }},
	{"spmv", 2, 2, func(l library, o *operands[float64]) { l.Dspmv(blas.Lower, o.n, 1, o.a, o.b, 1, 0, o.c, 1) }},
	{"syr2", 2, 2, func(l library, o *operands[float64]) { l.Dsyr2(blas.Upper, o.n, 1e-3, o.a, 1, o.b, 1, o.c, o.n) }},
	{"trmv", 2, 1, func(l library, o *operands[float64]) { l.Dtrmv(blas.Upper, plain, blas.NonUnit, o.n, o.a, o.n, o.c, 1) }},
	{"trsv", 2, 1, func(l library, o *operands[float64]) { l.Dtrsv(blas.Lower, plain, blas.NonUnit, o.n, o.a, o.n, o.c, 1) }},
	{"gemm-TN", 3, 2, func(l library, o *operands[float64]) {
		l.Dgemm(trans, plain, o.n, o.n, o.n, 1, o.a, o.n, o.b, o.n, 0, o.c, o.n)
	}},
	{"gemm-NT", 3, 2, func(l library, o *operands[float64]) {
		l.Dgemm(plain, trans, o.n, o.n, o.n, 1, o.a, o.n, o.b, o.n, 0, o.c, o.n)
	}},
	{"symm", 3, 2, func(l library, o *operands[float64]) {
		l.Dsymm(blas.Left, blas.Upper, o.n, o.n, 1, o.a, o.n, o.b, o.n, 0, o.c, o.n)
	}},
	{"syrk", 3, 1, func(l library, o *operands[float64]) { l.Dsyrk(blas.Upper, plain, o.n, o.n, 1, o.b, o.n, 0, o.c, o.n) }},
	{"trmm", 3, 1, func(l library, o *operands[float64]) {
		l.Dtrmm(blas.Left, blas.Upper, plain, blas.NonUnit, o.n, o.n, 1, o.a, o.n, o.c, o.n)
	}},
	{"trsm-left", 3, 1, func(l library, o *operands[float64]) {
		l.Dtrsm(blas.Left, blas.Lower, plain, blas.NonUnit, o.n, o.n, 1, o.a, o.n, o.c, o.n)
	}},
	{"trsm-right", 3, 1, func(l library, o *operands[float64]) {
		l.Dtrsm(blas.Right, blas.Upper, plain, blas.NonUnit, o.n, o.n, 1, o.a, o.n, o.c, o.n)
	}},
}

var complexFamilies = []family[complex128]{
	{"axpy", 1, 8, func(l library, o *operands[complex128]) { l.Zaxpy(o.n, 1e-3i, o.b, 1, o.c, 1) }},
	{"dotc", 1, 8, func(l library, o *operands[complex128]) { l.Zdotc(o.n, o.b, 1, o.c, 1) }},
	{"gemv", 2, 8, func(l library, o *operands[complex128]) {
		l.Zgemv(blas.ConjTrans, o.n, o.n, 1, o.a, o.n, o.b, 1, 0, o.c, 1)
	}},
	{"hemv", 2, 8, func(l library, o *operands[complex128]) { l.Zhemv(blas.Upper, o.n, 1, o.a, o.n, o.b, 1, 0, o.c, 1) }},
	{"gemm", 3, 8, func(l library, o *operands[complex128]) {
		l.Zgemm(plain, plain, o.n, o.n, o.n, 1, o.a, o.n, o.b, o.n, 0, o.c, o.n)
	}},
	{"herk", 3, 4, func(l library, o *operands[complex128]) {
		l.Zherk(blas.Upper, plain, o.n, o.n, 1, o.b, o.n, 0, o.c, o.n)
	}},
	{"trsm-left", 3, 4, func(l library, o *operands[complex128]) {
		l.Ztrsm(blas.Left, blas.Lower, plain, blas.NonUnit, o.n, o.n, 1, o.a, o.n, o.c, o.n)
	}},
}

func BenchmarkFamily(b *testing.B) {
	families(b, "d", realFamilies)
	families(b, "z", complexFamilies)
}

func families[T blas.Number](b *testing.B, prefix string, all []family[T]) {
	for _, f := range all {
		b.Run("routine="+prefix+f.name, func(b *testing.B) {
			sizes[T](b, []int{60, 700}, func(b *testing.B, n int) {
				o := &operands[T]{n, random[T](n * n), random[T](n * n), random[T](n * n)}
				blas.Scal(1e-10, o.a)
				for i := range n {
					o.a[i*n+i]++
				}
				work := f.flops
				for range f.level {
					work *= float64(n)
				}
				compare(b, flops(work), eachPeer(func(l library) func() { return func() { f.call(l, o) } })...)
			})
		})
	}
}
