package sparse_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/tests/backendtest"
)

func opposite(op blas.Transpose) blas.Transpose {
	if op == blas.NoTrans {
		return blas.Trans
	}
	return blas.NoTrans
}

func TestGemv(t *testing.T) { bothTypes(t, testGemv[float32], testGemv[float64]) }

func testGemv[T blas.Float](t *testing.T) {
	s := integers[T](1)
	for _, a := range s.shapes() {
		for _, op := range bothOps {
			rows, cols := dimsOf(op, a.CSR)
			for _, scalars := range sampled(s, [][2]T{{1, 0}, {-2, 0}, {1, 1}, {3, -2}, {0, 2}}) {
				alpha, beta := scalars[0], scalars[1]
				for _, entries := range []int{0, 3, cols / 2, cols} {
					name := fmt.Sprintf("%s, op %c, alpha %v, beta %v, %d entries", a.name, op, alpha, beta, entries)
					x, full, y := s.vector(entries, cols), s.values(cols), s.values(rows)
					sparse.Copy(x, full)
					want := scaledCopy(beta, asColumn(y)).Data
					eachEntry(op, a.CSR, func(i, j int, value T) { want[i] += alpha * value * full[j] })
					for routine, call := range map[string]func(y []T){
						"Gemv":            func(y []T) { sparse.Gemv(op, alpha, a.CSR, full, beta, y) },
						"Gemv, CSC":       func(y []T) { sparse.Gemv(opposite(op), alpha, a.Transposed(), full, beta, y) },
						"GemvSparse":      func(y []T) { sparse.GemvSparse(op, alpha, a.CSR, x, beta, y) },
						"GemvSparse, CSC": func(y []T) { sparse.GemvSparse(opposite(op), alpha, a.Transposed(), x, beta, y) },
					} {
						got := slices.Clone(y)
						call(got)
						expectEqual(t, routine+", "+name, got, want)
					}
				}
			}
		}
	}
}

func TestDenseGemv(t *testing.T) { bothTypes(t, testDenseGemv[float32], testDenseGemv[float64]) }

func testDenseGemv[T blas.Float](t *testing.T) {
	s := integers[T](2)
	for _, shape := range [][2]int{{0, 4}, {4, 0}, {1, 1}, {7, 30}, {512, 9}, {1300, 40}} {
		for _, op := range bothOps {
			for _, scalars := range [][2]T{{1, 0}, {3, -2}, {0, 2}} {
				alpha, beta := scalars[0], scalars[1]
				a, x, y := s.dense(op, shape[0], shape[1]), s.vector(shape[1]/2+1, shape[1]), s.values(shape[0])
				want := scaledCopy(beta, asColumn(y)).Data
				for i := range want {
					for e, j := range x.Indices {
						want[i] += alpha * *element(op, a, i, int(j)) * x.Values[e]
					}
				}
				sparse.DenseGemv(op, alpha, a, x, beta, y)
				expectEqual(t, fmt.Sprint(shape, op, scalars), y, want)
			}
		}
	}
}

func TestGemm(t *testing.T) { bothTypes(t, testGemm[float32], testGemm[float64]) }

func testGemm[T blas.Float](t *testing.T) {
	s := integers[T](3)
	for _, a := range s.shapes() {
		widths := []int{0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 33, 64, 65, 130, 600}
		if rows, cols := a.Dims(); rows+cols > 100 {
			widths = []int{1, 3, 17}
		}
		if testing.Short() {
			widths = widths[1 : len(widths)-1]
		}
		for _, width := range widths {
			for _, sparseOp := range bothOps {
				for _, denseOp := range sampled(s, bothOps) {
					checkGemm(t, s, a, sparseOp, denseOp, width, 1, 0)
					checkGemm(t, s, a, sparseOp, denseOp, width, T(s.IntN(4)-2), T(s.IntN(4)-1))
				}
			}
		}
	}
}

// checkGemm checks C = op(A)·op(B) and its transpose, padding included.
func checkGemm[T blas.Float](t *testing.T, s source[T], a namedMatrix[T], tA, tB blas.Transpose, width int, alpha, beta T) {
	rows, depth := dimsOf(tA, a.CSR)
	b := s.dense(tB, depth, width)
	for _, tC := range sampled(s, bothOps) {
		c := s.dense(tC, rows, width)
		want := scaledCopy(beta, c)
		eachEntry(tA, a.CSR, func(i, k int, value T) {
			for j := range width {
				*element(tC, want, i, j) += alpha * value * *element(tB, b, k, j)
			}
		})
		if tC == blas.NoTrans {
			sparse.Gemm(tA, tB, alpha, a.CSR, b, beta, c)
		} else {
			sparse.DenseGemm(opposite(tB), opposite(tA), alpha, b, a.CSR, beta, c)
		}
		expectEqual(t, fmt.Sprintf("%s, ops %c%c%c, width %d, alpha %v, beta %v", a.name, tA, tB, tC, width, alpha, beta), c.Data, want.Data)
	}
}

func TestSpecialValues(t *testing.T) {
	bothTypes(t, testSpecialValues[float32], testSpecialValues[float64])
}

func testSpecialValues[T blas.Float](t *testing.T) {
	inf, nan := T(math.Inf(1)), nan[T]()
	// ⎡2 · ·⎤
	// ⎢· 0 ·⎥
	// ⎣· · ·⎦
	a := must(sparse.NewCSR(3, 3, []int64{0, 1, 2, 2}, []int32{0, 1}, []T{2, 0}))
	poisoned := must(sparse.NewCSR(3, 3, []int64{0, 2, 3, 4}, []int32{0, 1, 0, 2}, []T{2, nan, inf, nan}))
	x, y := []T{3, inf, nan}, make([]T, 3)
	for _, op := range bothOps {
		sparse.Gemv(op, 1, a, x, 0, y)
		expectEqual(t, "only a stored zero meets x", y, []T{6, nan, 0})
		sparse.GemvSparse(op, 1, a, sparse.Vector[T]{Indices: []int32{0, 1, 2}, Values: x}, 0, y)
		expectEqual(t, "only a stored zero meets a sparse x", y, []T{6, nan, 0})
		sparse.Gemv(op, 0, poisoned, x, 0, y)
		expectEqual(t, "alpha = 0", y, []T{0, 0, 0})
	}
	first := sparse.Vector[T]{Indices: []int32{0}, Values: []T{5}}
	sparse.GemvSparse(blas.NoTrans, 1, poisoned, first, 0, y)
	expectEqual(t, "an absent entry of x", y, []T{10, inf, 0})
	sparse.DenseGemv(blas.NoTrans, 1, poisoned.ToDense(), first, 0, y)
	expectEqual(t, "an absent entry of x, against a dense A", y, []T{10, inf, 0})
	expectEqual(t, "Mul", must(sparse.Mul(a, poisoned)).ToDense().Data, []T{4, nan, 0, nan, 0, 0, 0, 0, 0})
	expectEqual(t, "Add", must(sparse.Add(1, a, 0, poisoned)).ToDense().Data, a.ToDense().Data)
}

func TestSameBitsOnAnyThreadCount(t *testing.T) {
	bothTypes(t, testSameBits[float32], testSameBits[float64])
}

func testSameBits[T blas.Float](t *testing.T) {
	s := integers[T](5)
	s.fractions = true
	for _, a := range []namedMatrix[T]{{"tall", s.uniform(3000, 300, 100)}, {"banded", s.banded(40_000, 40)}} {
		for _, op := range bothOps {
			rows, cols := dimsOf(op, a.CSR)
			x, b, selection := s.values(cols), s.dense(blas.Trans, cols, 5), s.vector(cols/2, cols)
			if a.name == "tall" {
				b = s.dense(blas.Trans, cols, 200) // whole panels on 2 and 3 threads, shared ones on 8
			}
			right := s.uniform(cols, 5000, 6)
			left := sparse.Matrix[T](a.CSR)
			if op == blas.Trans {
				left = a.Transposed()
			}
			for name, result := range map[string]func() []T{
				"Gemv": func() []T {
					y := make([]T, rows)
					sparse.Gemv(op, 1.1, a.CSR, x, 0, y)
					return y
				},
				"GemvSparse": func() []T {
					y := slices.Repeat([]T{0.7}, rows)
					sparse.GemvSparse(op, 1.1, a.CSR, selection, 1, y)
					return y
				},
				"Gemm": func() []T {
					c := blas.NewMatrix[T](rows, b.Rows)
					sparse.Gemm(op, blas.Trans, 1.1, a.CSR, b, 0, c)
					return c.Data
				},
				"Mul": func() []T {
					_, _, values := must(sparse.Mul(left, right)).Raw()
					return values
				},
				"Add": func() []T {
					_, _, values := must(sparse.Add(1.1, left, 0.3, left)).Raw()
					return values
				},
			} {
				useThreads(t, 1)
				want := result()
				for _, threads := range sampled(s, []int{2, 3, 8}) {
					useThreads(t, threads)
					subject := fmt.Sprintf("%s of %s, op %c, on %d threads", name, a.name, op, threads)
					hasShortRows := name == "GemvSparse" && op == blas.Trans && a.name == "banded" // which threads never share
					if !pool.Helped(func() { expectEqual(t, subject, result(), want) }) && !hasShortRows {
						t.Errorf("no helper took part in %s", subject)
					}
				}
			}
		}
	}
}

func TestProductsAllocateNothing(t *testing.T) {
	backendtest.SkipUnderRace(t)
	useThreads(t, 2)
	s := integers[float64](6)
	a := s.banded(20_000, 40)
	x, y, selection := s.values(20_000), s.values(20_000), s.vector(100, 20_000)
	b, c := s.dense(blas.Trans, 20_000, 3), s.dense(blas.NoTrans, 20_000, 3)
	allocations := testing.AllocsPerRun(60, func() {
		for _, op := range bothOps {
			sparse.Gemv(op, 2, a, x, 0, y)
			sparse.Gemv(op, 2, a.Transposed(), x, 0, y)
			sparse.GemvSparse(op, 2, a, selection, 0, y)
			sparse.Gemm(op, blas.Trans, 2, a, b, 0, c)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations a run", allocations)
	}
}

func TestMistakesPanicBeforeWriting(t *testing.T) {
	type matrix = blas.Matrix[float64]
	const plain = blas.NoTrans
	a := must(sparse.NewCSR(2, 3, []int64{0, 2, 3}, []int32{0, 2, 1}, []float64{1, 2, 3}))
	_, _, values := a.Raw()
	out, x := slices.Repeat([]float64{9}, 9), []float64{1, 1, 1}
	vector := func(indices ...int32) sparse.Vector[float64] {
		return sparse.Vector[float64]{Indices: indices, Values: x[:len(indices)]}
	}
	square := matrix{Rows: 3, Cols: 3, Data: out, Stride: 3}
	for mention, calls := range map[string][]func(){
		"mismatched dimensions": {
			func() { sparse.Gemv(plain, 1, a, x, 0, out[:3]) },
			func() { sparse.Gemv(blas.Trans, 1, a, x, 0, out[:3]) },
			func() { sparse.GemvSparse(plain, 1, a, vector(0), 0, out[:3]) },
			func() { sparse.DenseGemv(plain, 1, a.ToDense(), vector(0), 0, out[:3]) },
			func() { sparse.Gemm(plain, plain, 1, a, asColumn(x), 0, square) },
			func() { sparse.DenseGemm(plain, plain, 1, asColumn(x), a, 0, square) },
			func() { sparse.Syr(blas.Upper, 1, vector(0), asColumn(out)) },
			func() { sparse.Spr(blas.Upper, 3, 1, vector(0), out[:5]) },
			func() { _, _ = sparse.Mul(a, a) },
			func() { _, _ = sparse.Add(1, a, 1, a.Transposed()) },
			func() { a.ScaleRows(x) },
			func() { a.ScaleCols(x[:2]) },
		},
		"illegal transpose":   {func() { sparse.Gemv(0, 1, a, x, 0, out[:2]) }},
		"illegal triangle":    {func() { sparse.Syr(0, 1, vector(0), square) }},
		"bad stride":          {func() { sparse.FromDense(matrix{Rows: 2, Cols: 2, Data: out, Stride: 1}) }},
		"insufficient length": {func() { sparse.FromDense(matrix{Rows: 3, Cols: 2, Data: out, Stride: math.MaxInt}) }},
		"row index":           {func() { a.Row(2) }, func() { a.SliceRows(1, 3) }, func() { a.SliceRows(2, 1) }},
		"overlaps": {
			func() { sparse.Gemv(plain, 1, a, out[:3], 0, out[2:4]) },
			func() { sparse.Gemv(plain, 1, a, x, 0, values[:2]) },
			func() { sparse.Gemm(plain, plain, 1, a, square, 0, matrix{Rows: 2, Cols: 3, Data: out, Stride: 3}) },
			func() { sparse.Copy(sparse.Vector[float64]{Indices: []int32{1}, Values: out[:1]}, out) },
			func() { a.ScaleCols(values) },
		},
		"index 3 is outside [0, 3)": {
			func() { sparse.Axpy(1, vector(0, 3), out[:3]) },
			func() { sparse.Copy(vector(0, 3), out[:3]) },
			func() { sparse.GemvSparse(plain, 1, a, vector(0, 3), 0, out[:2]) },
			func() { sparse.Syr(blas.Lower, 1, vector(0, 3), square) },
		},
		"index -1":               {func() { sparse.Dot(vector(-1), x) }},
		"1 follows 1":            {func() { sparse.Spr(blas.Upper, 3, 1, vector(1, 1), out[:6]) }},
		"0 follows 2":            {func() { sparse.DotSparse(vector(1), vector(2, 0)) }},
		"1 indices and 0 values": {func() { sparse.Axpy(1, sparse.Vector[float64]{Indices: []int32{0}}, out) }},
	} {
		for _, call := range calls {
			expectPanic(t, mention, call)
		}
	}
	expectEqual(t, "the output", out, slices.Repeat([]float64{9}, 9))
	expectEqual(t, "A", values, []float64{1, 2, 3})
}

func TestChangedIndicesPanic(t *testing.T) {
	colIdx := []int32{0, 1}
	a := must(sparse.NewCSR(2, 2, []int64{0, 1, 2}, colIdx, []float64{1, 2}))
	for _, op := range bothOps {
		sparse.Gemv(op, 1, a, []float64{1, 1}, 0, make([]float64, 2))
	}
	colIdx[1] = 1 << 30
	for _, op := range bothOps {
		expectPanic(t, "indices changed", func() { sparse.Gemv(op, 1, a, []float64{1, 1}, 0, make([]float64, 2)) })
	}
}
