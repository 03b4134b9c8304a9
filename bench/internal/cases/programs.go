package cases

import (
	"fmt"
	"sync"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
)

// These cases are what programs do with a BLAS.

// embeddings score a table of vectors against a few queries, with either one as gemm's A.
func embeddings() (all []Case) {
	const rows, cols = 1_000_000, 768
	for _, queries := range []int{1, 4, 11, 32} {
		for _, order := range []string{"table-first", "queries-first"} {
			all = append(all, Case{
				Group: "embedding", Routine: "embedding", Variant: fmt.Sprint(order, "/", queries), Longest: rows,
				Flops: 2 * rows * cols * float64(queries), Bytes: 4 * rows * cols,
				Prepare: func(t *Trial) func() {
					m, n := rows, queries
					if order == "queries-first" {
						m, n = n, m
					}
					a, b, scores := Random[float32](t, m*cols), Random[float32](t, n*cols), output[float32](t, m*n)
					return func() { t.Sgemm(blas.NoTrans, blas.Trans, m, n, cols, 1, a, cols, b, cols, 0, scores, n) }
				},
			})
		}
	}
	return all
}

// factorisations run gonum's own LAPACK on the peer.
func factorisations() (all []Case) {
	for _, n := range []int{50, 1000} {
		add := func(name string, share float64, prepare func(t *Trial, a *mat.Dense) func()) {
			all = append(all, Case{
				Group: "mat", Routine: name, Variant: fmt.Sprint(n), Longest: n, Flops: share * float64(n*n*n), Bytes: float64(8 * n * n),
				Prepare: func(t *Trial) func() {
					blas64.Use(t.Library)
					return prepare(t, mat.NewDense(n, n, Random[float64](t, n*n)))
				},
			})
		}
		add("LU", 2./3, func(t *Trial, a *mat.Dense) func() {
			var lu mat.LU
			t.check(func() float64 { logarithm, _ := lu.LogDet(); return logarithm })
			return func() { lu.Factorize(a) }
		})
		add("Cholesky", 1./3, func(t *Trial, a *mat.Dense) func() {
			definite := mat.NewSymDense(n, a.RawMatrix().Data)
			for i := range n {
				definite.SetSym(i, i, float64(n))
			}
			var cholesky mat.Cholesky
			t.check(cholesky.LogDet)
			return func() { cholesky.Factorize(definite) }
		})
		add("QR", 4./3, func(t *Trial, a *mat.Dense) func() {
			var qr mat.QR
			t.check(qr.Cond)
			return func() { qr.Factorize(a) }
		})
	}
	return all
}

// callers returns cases that divide a fixed number of matrix products among 1 or 64 goroutines. Each goroutine has
// operands of its own.
func callers() (all []Case) {
	const products = 1024
	for _, n := range []int{100, 300} {
		for _, goroutines := range []int{1, 64} {
			all = append(all, Case{
				Group: "callers", Routine: "callers", Variant: fmt.Sprint(n, "/", goroutines), Longest: n,
				Flops: 2 * products * float64(n*n*n), Bytes: float64(3 * 8 * n * n * goroutines),
				Prepare: func(t *Trial) func() {
					calls := make([]func(), goroutines)
					for i := range calls {
						a, b, c := Random[float64](t, n*n), Random[float64](t, n*n), output[float64](t, n*n)
						calls[i] = func() {
							for range products / goroutines {
								t.Dgemm(blas.NoTrans, blas.NoTrans, n, n, n, 1, a, n, b, n, 0, c, n)
							}
						}
					}
					return func() { together(calls) }
				},
			})
		}
	}
	return all
}

func together(calls []func()) {
	var group sync.WaitGroup
	for _, call := range calls {
		group.Go(call)
	}
	group.Wait()
}
