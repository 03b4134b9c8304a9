package cases

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/lapack"
)

// dropIns are lapack.Implementation's routines where they take another route than the typed API: in the caller's memory,
// with whatever stride that has, and for a tall QR in LAPACK's storage.
func dropIns() []Case {
	var impl lapack.Implementation
	l := lister[float64, float64]{group: "drop-in"}
	add := func(name string, m, n int, terms, power float64, peer solver[float64], call func(a, b, work []float64)) {
		peer.ours = func(t *Trial, a, b blas.Matrix[float64]) func() {
			factors, x, work := memory.Make[float64](m*n), make([]float64, m), make([]float64, 2*n)
			if power == 0 {
				checkSizes(t, x[:n])
			} else {
				checkDiagonal(t, power, n, factors, n)
			}
			return func() {
				copy(factors, a.Data)
				copy(x, b.Data)
				call(factors, x, work)
			}
		}
		addSolver(&l, name, "gonum", m, n, 1, terms, peer)
	}
	qr := func(m, n int, terms float64) {
		add("geqrf", m, n, terms, 1, geqrf[float64](), func(a, _, work []float64) { impl.Dgeqrf(m, n, a, n, work[:n], work[n:], n) })
	}
	for _, n := range []int{8, 32, 128, 512, 1024, 2048} {
		cube, pivots := float64(n)*float64(n)*float64(n), make([]int, n)
		add("getrf", n, n, cube/3, 1, getrf[float64](), func(a, _, _ []float64) { impl.Dgetrf(n, n, a, n, pivots) })
		add("potrf", n, n, cube/6, 2, potrf[float64](blas.Upper), func(a, _, _ []float64) { impl.Dpotrf(blas.Upper, n, a, n) })
		qr(n, n, 2*cube/3)
	}
	l.group = "tall drop-in"
	for _, n := range tallWidths {
		qr(tallRows, n, tallRows*float64(n*n))
		add("gels", tallRows, n, tallRows*float64(n*n), 0, gels[float64](), func(a, b, work []float64) {
			impl.Dgels(blas.NoTrans, tallRows, n, 1, a, n, b, 1, work, len(work))
		})
	}
	return l.cases
}

// estimates are the two parts of mat.LU and mat.Cholesky's Factorize: the factors, and the norm with the condition estimate.
func estimates() (all []Case) {
	const n = 2000
	var impl lapack.Implementation
	work, pivots, iwork := make([]float64, 4*n), make([]int, n), make([]int, n)
	add := func(name, routine string, factorize func(a []float64), estimate func(a, factors []float64) float64) {
		for _, part := range []string{"factors", "estimate"} {
			all = append(all, Case{
				Group: "estimate", Routine: name, Variant: fmt.Sprint(part, "/", n), Longest: n, Bytes: 8 * n * n,
				Prepare: func(t *Trial) func() {
					a, factors := problem[float64](t, routine, n, n).Data, make([]float64, n*n)
					copy(factors, a)
					if factorize(factors); part == "estimate" {
						return func() { estimate(a, factors) }
					}
					return func() {
						copy(factors, a)
						factorize(factors)
					}
				},
			})
		}
	}
	add("mat.LU", "getrf", func(a []float64) { impl.Dgetrf(n, n, a, n, pivots) }, func(a, lu []float64) float64 {
		return impl.Dgecon(mat.CondNorm, n, lu, n, impl.Dlange(mat.CondNorm, n, n, a, n, work), work, iwork)
	})
	add("mat.Cholesky", "potrf", func(a []float64) { impl.Dpotrf(blas.Upper, n, a, n) }, func(a, u []float64) float64 {
		return impl.Dpocon(blas.Upper, n, u, n, impl.Dlansy(mat.CondNorm, blas.Upper, n, a, n, work), work, iwork)
	})
	return all
}
