//go:build (amd64 || arm64) && !purego && !noasm && !netlib && !race

package conformance

import (
	"testing"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/pool"
)

// stackCalls calls each routine on arrays that stay on the stack unless the routine lets them escape.
// The calls are spelled out because an operand passed through reflection or a func value always escapes.
func stackCalls(inc int) map[string]func() {
	const (
		n     = 4
		plain = blas.NoTrans
		upper = blas.Upper
		unit  = blas.Unit
		left  = blas.Left
	)
	type (
		s = [n * n]float32
		d = [n * n]float64
		c = [n * n]complex64
		z = [n * n]complex128
	)
	return map[string]func(){
		"Sdot":   func() { impl.Sdot(n, new(s)[:], 1, new(s)[:], inc) },
		"Ddot":   func() { impl.Ddot(n, new(d)[:], 1, new(d)[:], inc) },
		"Dsdot":  func() { impl.Dsdot(n, new(s)[:], 1, new(s)[:], inc) },
		"Cdotu":  func() { impl.Cdotu(n, new(c)[:], 1, new(c)[:], inc) },
		"Zdotu":  func() { impl.Zdotu(n, new(z)[:], 1, new(z)[:], inc) },
		"Cdotc":  func() { impl.Cdotc(n, new(c)[:], 1, new(c)[:], inc) },
		"Zdotc":  func() { impl.Zdotc(n, new(z)[:], 1, new(z)[:], inc) },
		"Sdsdot": func() { impl.Sdsdot(n, 2, new(s)[:], 1, new(s)[:], inc) },
		"Snrm2":  func() { impl.Snrm2(n, new(s)[:], inc) },
		"Dnrm2":  func() { impl.Dnrm2(n, new(d)[:], inc) },
		"Scnrm2": func() { impl.Scnrm2(n, new(c)[:], inc) },
		"Dznrm2": func() { impl.Dznrm2(n, new(z)[:], inc) },
		"Sasum":  func() { impl.Sasum(n, new(s)[:], inc) },
		"Dasum":  func() { impl.Dasum(n, new(d)[:], inc) },
		"Scasum": func() { impl.Scasum(n, new(c)[:], inc) },
		"Dzasum": func() { impl.Dzasum(n, new(z)[:], inc) },
		"Isamax": func() { impl.Isamax(n, new(s)[:], inc) },
		"Idamax": func() { impl.Idamax(n, new(d)[:], inc) },
		"Icamax": func() { impl.Icamax(n, new(c)[:], inc) },
		"Izamax": func() { impl.Izamax(n, new(z)[:], inc) },
		"Sswap":  func() { impl.Sswap(n, new(s)[:], 1, new(s)[:], inc) },
		"Dswap":  func() { impl.Dswap(n, new(d)[:], 1, new(d)[:], inc) },
		"Cswap":  func() { impl.Cswap(n, new(c)[:], 1, new(c)[:], inc) },
		"Zswap":  func() { impl.Zswap(n, new(z)[:], 1, new(z)[:], inc) },
		"Scopy":  func() { impl.Scopy(n, new(s)[:], 1, new(s)[:], inc) },
		"Dcopy":  func() { impl.Dcopy(n, new(d)[:], 1, new(d)[:], inc) },
		"Ccopy":  func() { impl.Ccopy(n, new(c)[:], 1, new(c)[:], inc) },
		"Zcopy":  func() { impl.Zcopy(n, new(z)[:], 1, new(z)[:], inc) },
		"Saxpy":  func() { impl.Saxpy(n, 2, new(s)[:], 1, new(s)[:], inc) },
		"Daxpy":  func() { impl.Daxpy(n, 2, new(d)[:], 1, new(d)[:], inc) },
		"Caxpy":  func() { impl.Caxpy(n, 2, new(c)[:], 1, new(c)[:], inc) },
		"Zaxpy":  func() { impl.Zaxpy(n, 2, new(z)[:], 1, new(z)[:], inc) },
		"Sscal":  func() { impl.Sscal(n, 2, new(s)[:], inc) },
		"Dscal":  func() { impl.Dscal(n, 2, new(d)[:], inc) },
		"Cscal":  func() { impl.Cscal(n, 2, new(c)[:], inc) },
		"Zscal":  func() { impl.Zscal(n, 2, new(z)[:], inc) },
		"Csscal": func() { impl.Csscal(n, 2, new(c)[:], inc) },
		"Zdscal": func() { impl.Zdscal(n, 2, new(z)[:], inc) },
		"Srot":   func() { impl.Srot(n, new(s)[:], 1, new(s)[:], inc, 2, 3) },
		"Drot":   func() { impl.Drot(n, new(d)[:], 1, new(d)[:], inc, 2, 3) },
		"Srotm":  func() { impl.Srotm(n, new(s)[:], 1, new(s)[:], inc, blas.SrotmParams{}) },
		"Drotm":  func() { impl.Drotm(n, new(d)[:], 1, new(d)[:], inc, blas.DrotmParams{}) },
		"Sgemv":  func() { impl.Sgemv(plain, n, n, 2, new(s)[:], n, new(s)[:], 1, 3, new(s)[:], inc) },
		"Dgemv":  func() { impl.Dgemv(plain, n, n, 2, new(d)[:], n, new(d)[:], 1, 3, new(d)[:], inc) },
		"Cgemv":  func() { impl.Cgemv(plain, n, n, 2, new(c)[:], n, new(c)[:], 1, 3, new(c)[:], inc) },
		"Zgemv":  func() { impl.Zgemv(plain, n, n, 2, new(z)[:], n, new(z)[:], 1, 3, new(z)[:], inc) },
		"Sgbmv":  func() { impl.Sgbmv(plain, n, n, 1, 1, 2, new(s)[:], n, new(s)[:], 1, 3, new(s)[:], inc) },
		"Dgbmv":  func() { impl.Dgbmv(plain, n, n, 1, 1, 2, new(d)[:], n, new(d)[:], 1, 3, new(d)[:], inc) },
		"Cgbmv":  func() { impl.Cgbmv(plain, n, n, 1, 1, 2, new(c)[:], n, new(c)[:], 1, 3, new(c)[:], inc) },
		"Zgbmv":  func() { impl.Zgbmv(plain, n, n, 1, 1, 2, new(z)[:], n, new(z)[:], 1, 3, new(z)[:], inc) },
		"Ssymv":  func() { impl.Ssymv(upper, n, 2, new(s)[:], n, new(s)[:], 1, 3, new(s)[:], inc) },
		"Dsymv":  func() { impl.Dsymv(upper, n, 2, new(d)[:], n, new(d)[:], 1, 3, new(d)[:], inc) },
		"Chemv":  func() { impl.Chemv(upper, n, 2, new(c)[:], n, new(c)[:], 1, 3, new(c)[:], inc) },
		"Zhemv":  func() { impl.Zhemv(upper, n, 2, new(z)[:], n, new(z)[:], 1, 3, new(z)[:], inc) },
		"Ssbmv":  func() { impl.Ssbmv(upper, n, 1, 2, new(s)[:], n, new(s)[:], 1, 3, new(s)[:], inc) },
		"Dsbmv":  func() { impl.Dsbmv(upper, n, 1, 2, new(d)[:], n, new(d)[:], 1, 3, new(d)[:], inc) },
		"Chbmv":  func() { impl.Chbmv(upper, n, 1, 2, new(c)[:], n, new(c)[:], 1, 3, new(c)[:], inc) },
		"Zhbmv":  func() { impl.Zhbmv(upper, n, 1, 2, new(z)[:], n, new(z)[:], 1, 3, new(z)[:], inc) },
		"Sspmv":  func() { impl.Sspmv(upper, n, 2, new(s)[:], new(s)[:], 1, 3, new(s)[:], inc) },
		"Dspmv":  func() { impl.Dspmv(upper, n, 2, new(d)[:], new(d)[:], 1, 3, new(d)[:], inc) },
		"Chpmv":  func() { impl.Chpmv(upper, n, 2, new(c)[:], new(c)[:], 1, 3, new(c)[:], inc) },
		"Zhpmv":  func() { impl.Zhpmv(upper, n, 2, new(z)[:], new(z)[:], 1, 3, new(z)[:], inc) },
		"Strmv":  func() { impl.Strmv(upper, plain, unit, n, new(s)[:], n, new(s)[:], inc) },
		"Dtrmv":  func() { impl.Dtrmv(upper, plain, unit, n, new(d)[:], n, new(d)[:], inc) },
		"Ctrmv":  func() { impl.Ctrmv(upper, plain, unit, n, new(c)[:], n, new(c)[:], inc) },
		"Ztrmv":  func() { impl.Ztrmv(upper, plain, unit, n, new(z)[:], n, new(z)[:], inc) },
		"Stbmv":  func() { impl.Stbmv(upper, plain, unit, n, 1, new(s)[:], n, new(s)[:], inc) },
		"Dtbmv":  func() { impl.Dtbmv(upper, plain, unit, n, 1, new(d)[:], n, new(d)[:], inc) },
		"Ctbmv":  func() { impl.Ctbmv(upper, plain, unit, n, 1, new(c)[:], n, new(c)[:], inc) },
		"Ztbmv":  func() { impl.Ztbmv(upper, plain, unit, n, 1, new(z)[:], n, new(z)[:], inc) },
		"Stpmv":  func() { impl.Stpmv(upper, plain, unit, n, new(s)[:], new(s)[:], inc) },
		"Dtpmv":  func() { impl.Dtpmv(upper, plain, unit, n, new(d)[:], new(d)[:], inc) },
		"Ctpmv":  func() { impl.Ctpmv(upper, plain, unit, n, new(c)[:], new(c)[:], inc) },
		"Ztpmv":  func() { impl.Ztpmv(upper, plain, unit, n, new(z)[:], new(z)[:], inc) },
		"Strsv":  func() { impl.Strsv(upper, plain, unit, n, new(s)[:], n, new(s)[:], inc) },
		"Dtrsv":  func() { impl.Dtrsv(upper, plain, unit, n, new(d)[:], n, new(d)[:], inc) },
		"Ctrsv":  func() { impl.Ctrsv(upper, plain, unit, n, new(c)[:], n, new(c)[:], inc) },
		"Ztrsv":  func() { impl.Ztrsv(upper, plain, unit, n, new(z)[:], n, new(z)[:], inc) },
		"Stbsv":  func() { impl.Stbsv(upper, plain, unit, n, 1, new(s)[:], n, new(s)[:], inc) },
		"Dtbsv":  func() { impl.Dtbsv(upper, plain, unit, n, 1, new(d)[:], n, new(d)[:], inc) },
		"Ctbsv":  func() { impl.Ctbsv(upper, plain, unit, n, 1, new(c)[:], n, new(c)[:], inc) },
		"Ztbsv":  func() { impl.Ztbsv(upper, plain, unit, n, 1, new(z)[:], n, new(z)[:], inc) },
		"Stpsv":  func() { impl.Stpsv(upper, plain, unit, n, new(s)[:], new(s)[:], inc) },
		"Dtpsv":  func() { impl.Dtpsv(upper, plain, unit, n, new(d)[:], new(d)[:], inc) },
		"Ctpsv":  func() { impl.Ctpsv(upper, plain, unit, n, new(c)[:], new(c)[:], inc) },
		"Ztpsv":  func() { impl.Ztpsv(upper, plain, unit, n, new(z)[:], new(z)[:], inc) },
		"Sger":   func() { impl.Sger(n, n, 2, new(s)[:], 1, new(s)[:], inc, new(s)[:], n) },
		"Dger":   func() { impl.Dger(n, n, 2, new(d)[:], 1, new(d)[:], inc, new(d)[:], n) },
		"Cgeru":  func() { impl.Cgeru(n, n, 2, new(c)[:], 1, new(c)[:], inc, new(c)[:], n) },
		"Zgeru":  func() { impl.Zgeru(n, n, 2, new(z)[:], 1, new(z)[:], inc, new(z)[:], n) },
		"Cgerc":  func() { impl.Cgerc(n, n, 2, new(c)[:], 1, new(c)[:], inc, new(c)[:], n) },
		"Zgerc":  func() { impl.Zgerc(n, n, 2, new(z)[:], 1, new(z)[:], inc, new(z)[:], n) },
		"Ssyr":   func() { impl.Ssyr(upper, n, 2, new(s)[:], inc, new(s)[:], n) },
		"Dsyr":   func() { impl.Dsyr(upper, n, 2, new(d)[:], inc, new(d)[:], n) },
		"Cher":   func() { impl.Cher(upper, n, 2, new(c)[:], inc, new(c)[:], n) },
		"Zher":   func() { impl.Zher(upper, n, 2, new(z)[:], inc, new(z)[:], n) },
		"Sspr":   func() { impl.Sspr(upper, n, 2, new(s)[:], inc, new(s)[:]) },
		"Dspr":   func() { impl.Dspr(upper, n, 2, new(d)[:], inc, new(d)[:]) },
		"Chpr":   func() { impl.Chpr(upper, n, 2, new(c)[:], inc, new(c)[:]) },
		"Zhpr":   func() { impl.Zhpr(upper, n, 2, new(z)[:], inc, new(z)[:]) },
		"Ssyr2":  func() { impl.Ssyr2(upper, n, 2, new(s)[:], 1, new(s)[:], inc, new(s)[:], n) },
		"Dsyr2":  func() { impl.Dsyr2(upper, n, 2, new(d)[:], 1, new(d)[:], inc, new(d)[:], n) },
		"Cher2":  func() { impl.Cher2(upper, n, 2, new(c)[:], 1, new(c)[:], inc, new(c)[:], n) },
		"Zher2":  func() { impl.Zher2(upper, n, 2, new(z)[:], 1, new(z)[:], inc, new(z)[:], n) },
		"Sspr2":  func() { impl.Sspr2(upper, n, 2, new(s)[:], 1, new(s)[:], inc, new(s)[:]) },
		"Dspr2":  func() { impl.Dspr2(upper, n, 2, new(d)[:], 1, new(d)[:], inc, new(d)[:]) },
		"Chpr2":  func() { impl.Chpr2(upper, n, 2, new(c)[:], 1, new(c)[:], inc, new(c)[:]) },
		"Zhpr2":  func() { impl.Zhpr2(upper, n, 2, new(z)[:], 1, new(z)[:], inc, new(z)[:]) },
		"Sgemm":  func() { impl.Sgemm(plain, plain, n, n, 1, 2, new(s)[:], n, new(s)[:], n, 3, new(s)[:], n) },
		"Dgemm":  func() { impl.Dgemm(plain, plain, n, n, 1, 2, new(d)[:], n, new(d)[:], n, 3, new(d)[:], n) },
		"Cgemm":  func() { impl.Cgemm(plain, plain, n, n, 1, 2, new(c)[:], n, new(c)[:], n, 3, new(c)[:], n) },
		"Zgemm":  func() { impl.Zgemm(plain, plain, n, n, 1, 2, new(z)[:], n, new(z)[:], n, 3, new(z)[:], n) },
		"Ssymm":  func() { impl.Ssymm(left, upper, n, n, 2, new(s)[:], n, new(s)[:], n, 3, new(s)[:], n) },
		"Dsymm":  func() { impl.Dsymm(left, upper, n, n, 2, new(d)[:], n, new(d)[:], n, 3, new(d)[:], n) },
		"Csymm":  func() { impl.Csymm(left, upper, n, n, 2, new(c)[:], n, new(c)[:], n, 3, new(c)[:], n) },
		"Zsymm":  func() { impl.Zsymm(left, upper, n, n, 2, new(z)[:], n, new(z)[:], n, 3, new(z)[:], n) },
		"Chemm":  func() { impl.Chemm(left, upper, n, n, 2, new(c)[:], n, new(c)[:], n, 3, new(c)[:], n) },
		"Zhemm":  func() { impl.Zhemm(left, upper, n, n, 2, new(z)[:], n, new(z)[:], n, 3, new(z)[:], n) },
		"Ssyrk":  func() { impl.Ssyrk(upper, plain, n, 1, 2, new(s)[:], n, 3, new(s)[:], n) },
		"Dsyrk":  func() { impl.Dsyrk(upper, plain, n, 1, 2, new(d)[:], n, 3, new(d)[:], n) },
		"Csyrk":  func() { impl.Csyrk(upper, plain, n, 1, 2, new(c)[:], n, 3, new(c)[:], n) },
		"Zsyrk":  func() { impl.Zsyrk(upper, plain, n, 1, 2, new(z)[:], n, 3, new(z)[:], n) },
		"Cherk":  func() { impl.Cherk(upper, plain, n, 1, 2, new(c)[:], n, 3, new(c)[:], n) },
		"Zherk":  func() { impl.Zherk(upper, plain, n, 1, 2, new(z)[:], n, 3, new(z)[:], n) },
		"Ssyr2k": func() { impl.Ssyr2k(upper, plain, n, 1, 2, new(s)[:], n, new(s)[:], n, 3, new(s)[:], n) },
		"Dsyr2k": func() { impl.Dsyr2k(upper, plain, n, 1, 2, new(d)[:], n, new(d)[:], n, 3, new(d)[:], n) },
		"Csyr2k": func() { impl.Csyr2k(upper, plain, n, 1, 2, new(c)[:], n, new(c)[:], n, 3, new(c)[:], n) },
		"Zsyr2k": func() { impl.Zsyr2k(upper, plain, n, 1, 2, new(z)[:], n, new(z)[:], n, 3, new(z)[:], n) },
		"Cher2k": func() { impl.Cher2k(upper, plain, n, 1, 2, new(c)[:], n, new(c)[:], n, 3, new(c)[:], n) },
		"Zher2k": func() { impl.Zher2k(upper, plain, n, 1, 2, new(z)[:], n, new(z)[:], n, 3, new(z)[:], n) },
		"Strmm":  func() { impl.Strmm(left, upper, plain, unit, n, n, 2, new(s)[:], n, new(s)[:], n) },
		"Dtrmm":  func() { impl.Dtrmm(left, upper, plain, unit, n, n, 2, new(d)[:], n, new(d)[:], n) },
		"Ctrmm":  func() { impl.Ctrmm(left, upper, plain, unit, n, n, 2, new(c)[:], n, new(c)[:], n) },
		"Ztrmm":  func() { impl.Ztrmm(left, upper, plain, unit, n, n, 2, new(z)[:], n, new(z)[:], n) },
		"Strsm":  func() { impl.Strsm(left, upper, plain, unit, n, n, 2, new(s)[:], n, new(s)[:], n) },
		"Dtrsm":  func() { impl.Dtrsm(left, upper, plain, unit, n, n, 2, new(d)[:], n, new(d)[:], n) },
		"Ctrsm":  func() { impl.Ctrsm(left, upper, plain, unit, n, n, 2, new(c)[:], n, new(c)[:], n) },
		"Ztrsm":  func() { impl.Ztrsm(left, upper, plain, unit, n, n, 2, new(z)[:], n, new(z)[:], n) },
	}
}

func TestSmallOperandsStayOnTheStack(t *testing.T) {
	for _, inc := range []int{1, 2} {
		calls := stackCalls(inc)
		for _, r := range routines {
			if calls[r.name] == nil {
				t.Errorf("%s has no call on stack operands", r.name)
			} else if got := testing.AllocsPerRun(4, calls[r.name]); got != 0 {
				t.Errorf("%s with increment %d allocates %v times a call", r.name, inc, got)
			}
		}
	}
}

// A stack moves when it grows, and a helper that held a pointer into it would write to the old one.
// Each subtest starts on a fresh, small stack.
func TestThreadedCallsOnStackOperands(t *testing.T) {
	const n = 1000
	large := make([]float64, n*n)
	for i := range large {
		large[i] = float64(i/n + 1)
	}
	for range byEffort(2, 20, 100) {
		for _, op := range []blas.Transpose{blas.NoTrans, blas.Trans} {
			onFreshStack(t, "Dgemv", func() bool {
				var x, y [n]float64
				x[3], x[n-1] = 1, 2
				impl.Dgemv(op, n, n, 1, large, n, x[:], 1, 0, y[:], 1)
				for i := range y {
					if op == blas.NoTrans && y[i] != float64(3*(i+1)) || op == blas.Trans && y[i] != 4+2*n {
						return false
					}
				}
				return true
			})
		}
		onFreshStack(t, "Dgemm within one array", func() bool {
			const width, stride = 6, 12
			var both [n * stride]float64 // B and C, side by side
			both[7*stride+1] = 5
			impl.Dgemm(blas.NoTrans, blas.NoTrans, n, width, n, 1, large, n, both[:], stride, 0, both[width:], stride)
			for i := range n {
				if both[i*stride+width] != 0 || both[i*stride+width+1] != float64(5*(i+1)) {
					return false
				}
			}
			return true
		})
		// With every operand on the stack, the copies may or may not be worth their time.
		t.Run("Dgemm", func(t *testing.T) {
			const n = 100
			var a, b, c [n * n]float64
			for i := range a {
				a[i], b[i] = float64(i/n), float64(i%n)
			}
			impl.Dgemm(blas.NoTrans, blas.NoTrans, n, n, n, 1, a[:], n, b[:], n, 0, c[:], n)
			for i := range c {
				if want := n * a[i] * b[i]; c[i] != want {
					t.Fatalf("c[%d] = %v, want %v", i, c[i], want)
				}
			}
		})
	}
}

func onFreshStack(t *testing.T, name string, call func() (isRight bool)) {
	t.Run(name, func(t *testing.T) {
		isRight := false
		if wasHelped := pool.Helped(func() { isRight = call() }); !wasHelped || !isRight {
			t.Errorf("helpers took part: %v; the result is right: %v", wasHelped, isRight)
		}
	})
}
