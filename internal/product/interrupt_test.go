package product

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/mmchain/plan"
)

func randomDense(rows, cols int) Operand[float64] {
	random, m := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), blas.NewMatrix[float64](rows, cols)
	for i := range m.Data {
		m.Data[i] = random.NormFloat64()
	}
	return Operand[float64]{Layout: plan.Dense, Dense: m}
}

func untouched(rows, cols int) blas.Matrix[float64] {
	return blas.Matrix[float64]{Rows: rows, Cols: cols, Stride: cols, Data: slices.Repeat([]float64{math.Pi}, rows*cols)}
}

func isUntouched(m blas.Matrix[float64]) bool {
	return slices.Equal(m.Data, untouched(m.Rows, m.Cols).Data)
}

func TestAStoppedStepDoesNoWork(t *testing.T) {
	var stop atomic.Bool
	stop.Store(true)
	k, a := registry.Kernels[float64]().Until(&stop), randomDense(300, 300).Dense
	s := sparse.FromDense(a)
	for name, step := range map[string]func(c blas.Matrix[float64]){
		"tiles": func(c blas.Matrix[float64]) {
			dense.Gemm(k, blas.NoTrans, blas.NoTrans, 300, 300, 300, 1, a.Data, 300, a.Data, 300, 0, c.Data, 300)
		},
		"dots": func(c blas.Matrix[float64]) {
			dense.Gemm(k, blas.NoTrans, blas.Trans, 300, 2, 300, 1, a.Data, 300, a.Data, 300, 0, c.Data, 300)
		},
		"gram": func(c blas.Matrix[float64]) {
			dense.Syrk(k, &dense.RankK{N: 300, Depth: 300, Op: blas.Trans, Upper: true}, 1, a.Data, 300, 0, c.Data, 300)
		},
		"sparse into dense": func(c blas.Matrix[float64]) { multiplyIntoDense(s, false, s, c, &stop) },
		"sparse": func(c blas.Matrix[float64]) {
			admit := func(int64) error { c.Data[0] = 0; return nil }
			_, _ = sparse.Mul(s, s, supervised[sparse.Option](&stop, admit))
		},
	} {
		c := untouched(300, 300)
		if step(c); !isUntouched(c) {
			t.Errorf("%s went on", name)
		}
	}
}

func TestTheEndOfAContextStopsAStep(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := interruptibly(ctx, func(stop *atomic.Bool) {
		for cancel(); !stop.Load(); {
			runtime.Gosched()
		}
	})
	a, c := randomDense(90, 90), untouched(90, 90)
	mixed := multiplyMixed(ctx, &Operand[float64]{Layout: plan.CSR, CSR: sparse.FromDense(a.Dense)}, &a, c)
	if !errors.Is(err, context.Canceled) || !errors.Is(mixed, context.Canceled) || !isUntouched(c) {
		t.Errorf("got %v and %v", err, mixed)
	}
}

func TestALongDenseStepEndsWithItsContext(t *testing.T) {
	const n = 2500 // the whole product takes many of the scheduler's time slices
	if testing.Short() {
		t.Skip("this takes large matrices")
	}
	pool.SetThreads(1)
	defer pool.SetThreads(0)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a, c := Operand[float64]{Layout: plan.Dense, Dense: blas.NewMatrix[float64](n, n)}, untouched(n, n)
	if err := multiplyDense(ctx, &a, &a, c, false); !errors.Is(err, context.Canceled) || c.Data[n*n-1] != math.Pi {
		t.Errorf("got %v, and %v in the last element", err, c.Data[n*n-1])
	}
}

func TestLongStepsHaveThePlainRoutinesBits(t *testing.T) {
	if testing.Short() {
		t.Skip("a long step takes long under emulation")
	}
	const n, wide = 1050, 270
	a, b := randomDense(n, n), randomDense(n, wide)
	s, flipped := Operand[float64]{Layout: plan.CSR, CSR: sparse.FromDense(a.Dense)}, b.T()
	compare := func(name string, rows, cols int, step func(c blas.Matrix[float64]) error, plain func(c blas.Matrix[float64])) {
		got, want := untouched(rows, cols), untouched(rows, cols)
		if plain(want); step(got) != nil || !slices.Equal(got.Data, want.Data) {
			t.Errorf("%s differs", name)
		}
	}
	type matrix = blas.Matrix[float64]
	ctx := t.Context()
	compare("gemm", n, wide, func(c matrix) error { return multiplyDense(ctx, &a, &b, c, false) },
		func(c matrix) { blas.Gemm(blas.NoTrans, blas.NoTrans, 1, a.Dense, b.Dense, 0, c) })
	compare("gram", wide, wide, func(c matrix) error { return multiplyDense(ctx, &flipped, &b, c, true) },
		func(c matrix) { blas.Syrk(blas.Upper, blas.Trans, 1, b.Dense, 0, c) })
	for _, s := range []Operand[float64]{s, s.T()} {
		compare("sparse × dense", n, wide, func(c matrix) error { return multiplyMixed(ctx, &s, &b, c) },
			func(c matrix) { sparse.Gemm(s.op(), blas.NoTrans, 1, s.CSR, b.Dense, 0, c) })
		compare("dense × sparse", wide, n, func(c matrix) error { return multiplyMixed(ctx, &flipped, &s, c) },
			func(c matrix) { sparse.DenseGemm(blas.Trans, s.op(), 1, b.Dense, s.CSR, 0, c) })
	}
}

func TestRunsOfTheDepthAddUp(t *testing.T) {
	a, b := randomDense(7, 23), randomDense(23, 7)
	for _, c := range []struct {
		left, right Operand[float64]
		isGram      bool
	}{{a, b, false}, {b.T(), a.T(), false}, {a, a.T(), true}, {b.T(), b, true}} {
		got, want := untouched(7, 7), untouched(7, 7)
		addProduct(&c.left, &c.right, 0, want, c.isGram)
		err := multiplyInRuns(t.Context(), &c.left, &c.right, got, c.isGram, 5)
		if err != nil || !slices.EqualFunc(got.Data, want.Data, func(x, y float64) bool { return math.Abs(x-y) < 1e-12 }) {
			t.Errorf("got %v and %v, want %v", got.Data, err, want.Data)
		}
	}
}
