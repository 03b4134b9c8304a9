package main

import (
	"context"
	"fmt"
	"slices"

	gonum "gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/bench/internal/cases"
	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/lapack"
	"github.com/ballast/ballast/mmchain"
)

const plain, trans = blas.NoTrans, blas.Trans

// workload makes its random float64 operands only if it is chosen.
type workload struct {
	name  string
	setUp func() call
}

type call struct {
	run func()
	// These may be nil. reset restores the operands that run overwrites, and release frees what the collector would not.
	reset, release func()
}

// prepare runs the call once on so many threads, which leaves their memory ready and the caches as a repeated call finds them.
func (c call) prepare(threads int) {
	backend.SetThreads(threads)
	for _, step := range []func(){c.reset, func() { untimed(c.run) }, c.reset} {
		if step != nil {
			step()
		}
	}
}

func (c call) close() {
	if c.release != nil {
		c.release()
	}
}

var trial = cases.NewTrial(cases.Peer{})

func random(rows, cols int) blas.Matrix[float64] {
	return blas.Matrix[float64]{Rows: rows, Cols: cols, Stride: cols, Data: cases.Random[float64](trial, rows*cols)}
}

// operand returns a matrix whose op is rows×cols.
func operand(op blas.Transpose, rows, cols int) blas.Matrix[float64] {
	if op == trans {
		return random(cols, rows)
	}
	return random(rows, cols)
}

// dominant returns a matrix either of whose triangles is positive definite and well conditioned.
func dominant(n int) blas.Matrix[float64] {
	a := random(n, n)
	for i := range n {
		a.Data[i*n+i] = float64(n)
	}
	return a
}

func workloads() []workload {
	return slices.Concat(products(), factorisations(), sparseProducts(), chains())
}

func products() (all []workload) {
	for _, s := range []struct {
		tA, tB  blas.Transpose
		m, n, k int
	}{
		{plain, plain, 2000, 2000, 2000}, {plain, plain, 800, 800, 800}, {trans, trans, 800, 800, 800}, {trans, plain, 100, 100, 200_000},
		{trans, plain, 400, 400, 10_000}, {plain, trans, 16, 16, 1_500_000}, {plain, plain, 100_000, 100, 100}, {plain, plain, 10, 20_000, 2000},
		{plain, trans, 30_000, 12, 1500}, {plain, plain, 5000, 5000, 16},
	} {
		all = append(all, workload{fmt.Sprintf("gemm %c%c %d×%d×%d", s.tA, s.tB, s.m, s.n, s.k), func() call {
			a, b, c := operand(s.tA, s.m, s.k), operand(s.tB, s.k, s.n), random(s.m, s.n)
			return call{run: func() { blas.Gemm(s.tA, s.tB, 1, a, b, 0, c) }}
		}})
	}
	for _, s := range []struct {
		t    blas.Transpose
		n, k int
	}{{trans, 100, 200_000}, {plain, 300, 12_000}, {plain, 1000, 1000}, {trans, 1000, 1000}, {plain, 4000, 64}} {
		all = append(all, workload{fmt.Sprintf("syrk %c %d×%d", s.t, s.n, s.k), func() call {
			a, c := operand(s.t, s.n, s.k), random(s.n, s.n)
			return call{run: func() { blas.Syrk(blas.Upper, s.t, 1, a, 0, c) }}
		}}, workload{fmt.Sprintf("syr2k %c %d×%d", s.t, s.n, s.k), func() call {
			a, b, c := operand(s.t, s.n, s.k), operand(s.t, s.n, s.k), random(s.n, s.n)
			return call{run: func() { blas.Syr2k(blas.Lower, s.t, 1, a, b, 0, c) }}
		}})
	}
	for _, s := range []struct {
		side           blas.Side
		order, breadth int
	}{
		{blas.Left, 500, 500}, {blas.Left, 1000, 1000}, {blas.Right, 1000, 1000}, {blas.Left, 4000, 8}, {blas.Left, 8000, 8},
		{blas.Left, 3000, 100}, {blas.Right, 3000, 100}, {blas.Right, 100, 100_000},
	} {
		operands := func() (a, b blas.Matrix[float64]) {
			if s.side == blas.Left {
				return dominant(s.order), random(s.order, s.breadth)
			}
			return dominant(s.order), random(s.breadth, s.order)
		}
		shape := fmt.Sprintf(" %c %d, breadth %d", s.side, s.order, s.breadth)
		triangular := func(routine func(blas.Side, blas.Uplo, blas.Transpose, blas.Diag, float64, blas.Matrix[float64], blas.Matrix[float64])) func() call {
			return func() call {
				a, b := operands()
				saved := slices.Clone(b.Data)
				return call{run: func() { routine(s.side, blas.Upper, plain, blas.NonUnit, 1, a, b) }, reset: func() { copy(b.Data, saved) }}
			}
		}
		all = append(all, workload{"trsm" + shape, triangular(blas.Trsm[float64])}, workload{"trmm" + shape, triangular(blas.Trmm[float64])},
			workload{"symm" + shape, func() call {
				a, b := operands()
				c := random(b.Rows, b.Cols)
				return call{run: func() { blas.Symm(s.side, blas.Upper, 1, a, b, 0, c) }}
			}})
	}
	return all
}

func factorisations() []workload {
	of := func(name string, n int, matrix func(n int) blas.Matrix[float64], newFactorizer func() func(blas.Matrix[float64]) error) workload {
		return workload{fmt.Sprint(name, " ", n), func() call {
			a, factorize := matrix(n), newFactorizer()
			return call{run: func() { must.Do(factorize(a)) }}
		}}
	}
	square := func(n int) blas.Matrix[float64] { return random(n, n) }
	type factorizer = func(blas.Matrix[float64]) error
	return []workload{
		of("LU", 4000, square, func() factorizer { return new(lapack.LU[float64]).Factorize }),
		of("Cholesky", 4000, dominant, func() factorizer { return new(lapack.Cholesky[float64]).Factorize }),
		of("QR", 4000, square, func() factorizer { return new(lapack.QR[float64]).Factorize }),
		of("EigenSym", 2000, square, func() factorizer { return new(lapack.EigenSym[float64]).Factorize }),
		of("SVD", 2000, square, func() factorizer { return new(lapack.SVD[float64]).Factorize }),
		of("mat.LU", 2000, square, func() factorizer {
			var f mat.LU
			return func(a blas.Matrix[float64]) error { f.Factorize(mat.NewDense(a.Rows, a.Cols, a.Data)); return nil }
		}),
		{"gonum's own Dgetrf 2000", func() call {
			const n = 2000
			a, factors, pivots := square(n), square(n), make([]int, n)
			return call{run: func() { gonum.Implementation{}.Dgetrf(n, n, factors.Data, n, pivots) }, reset: func() { copy(factors.Data, a.Data) }}
		}},
	}
}

// sparseShapes have about ten entries a row.
var sparseShapes = []struct {
	pattern    cases.Pattern
	rows, cols int
}{
	{cases.Uniform, 3_000_000, 1000}, {cases.Uniform, 1_000_000, 100_000}, {cases.Uniform, 1_000_000, 300_000},
	{cases.Uniform, 1_000_000, 1_000_000}, {cases.PowerLaw, 2_000_000, 2_000_000}, {cases.Uniform, 1_000_000, 10_000_000},
}

func sparseProducts() (all []workload) {
	for _, s := range sparseShapes {
		for _, op := range []blas.Transpose{plain, trans} {
			for _, width := range []int{1, 16} {
				if width*s.cols > 1<<25 {
					continue
				}
				all = append(all, workload{fmt.Sprintf("sparse %c %s %d×%d×%d", op, s.pattern.Name, s.rows, s.cols, width), func() call {
					a, x, y := cases.RandomCSR[float64](trial, "", s.pattern, s.rows, s.cols), random(s.cols, width), random(s.rows, width)
					if op == trans {
						x, y = y, x
					}
					return call{run: func() { sparse.Gemm(op, plain, 1, a, x, 0, y) }}
				}})
			}
		}
	}
	for _, p := range []cases.Pattern{cases.Uniform, cases.Stencil} {
		of := func(name string, n int, combine func(a, b *sparse.CSR[float64]) (*sparse.CSR[float64], error)) workload {
			return workload{fmt.Sprintf("sparse %s %s %d", name, p.Name, n), func() call {
				a, b := cases.RandomCSR[float64](trial, "", p, n, n), cases.RandomCSR[float64](trial, "", p, n, n)
				return call{run: func() { must.Get(combine(a, b)) }}
			}}
		}
		all = append(all, of("A·B", 200_000, func(a, b *sparse.CSR[float64]) (*sparse.CSR[float64], error) { return sparse.Mul(a, b) }),
			of("A+B", 1_000_000, func(a, b *sparse.CSR[float64]) (*sparse.CSR[float64], error) { return sparse.Add(1, a, 1, b) }))
	}
	return all
}

func chains() (all []workload) {
	ctx := context.Background()
	chain := func(op *mmchain.Operator[float64], width int) call {
		ctx, cancel := context.WithCancel(ctx) // as a service's is, which gives the pass helpers of its own
		rows, cols := op.Dims()
		dst, v, w := random(cols, width), random(cols, width), random(rows, 1)
		c := call{run: func() { must.Do(op.XtwXv(ctx, dst.Data, v.Data, w.Data)) }, release: func() { cancel(); must.Do(op.Close()) }}
		if width > 1 {
			c.run = func() { must.Do(op.Apply(ctx, dst, v, nil, nil)) }
		}
		return c
	}
	for _, s := range sparseShapes {
		for _, width := range []int{1, 4, 32} {
			if width*s.cols > 1<<25 {
				continue
			}
			all = append(all, workload{fmt.Sprintf("chain %s %d×%d×%d", s.pattern.Name, s.rows, s.cols, width), func() call {
				return chain(must.Get(mmchain.FromCSR(ctx, cases.RandomCSR[float64](trial, "", s.pattern, s.rows, s.cols), mmchain.Packed())), width)
			}})
		}
	}
	for _, cols := range []int{100, 10_000, 500_000} {
		all = append(all, workload{fmt.Sprintf("chain dense %d×%d×1", 100_000_000/cols, cols), func() call {
			return chain(must.Get(mmchain.FromDense(ctx, random(100_000_000/cols, cols))), 1)
		}})
	}
	return all
}
