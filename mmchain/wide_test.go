package mmchain_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

func nans[T blas.Float](n int) []T { return slices.Repeat([]T{T(math.NaN())}, n) }

func compactMatrix[T blas.Float](rows, cols int, data []T) blas.Matrix[T] {
	return blas.Matrix[T]{Rows: rows, Cols: cols, Stride: cols, Data: data}
}

// checkHalves checks X·V, Xᵀ·U and a chain with no f, on compact matrices and on padded ones.
func checkHalves[T blas.Float](t *testing.T, x fixture[T], op *mmchain.Operator[T], v, u []T, width int) {
	xv, xtu := x.times(v, width), x.transposeTimes(u, width)
	chained := x.transposeTimes(xv, width)
	for _, as := range []func(int, int, []T) blas.Matrix[T]{padded[T], compactMatrix[T]} {
		perRow, perColumn := as(x.rows, width, nans[T](x.rows*width)), as(x.cols, width, nans[T](x.cols*width))
		check(t, op.XV(t.Context(), perRow, as(x.cols, width, v)))
		expectEqual(t, fmt.Sprint("XV of width ", width), compact(perRow), xv)
		check(t, op.XtU(t.Context(), perColumn, as(x.rows, width, u)))
		expectEqual(t, fmt.Sprint("XtU of width ", width), compact(perColumn), xtu)
		check(t, op.Apply(t.Context(), perColumn, as(x.cols, width, v), nil, nil))
		expectEqual(t, fmt.Sprint("Apply with no f, of width ", width), compact(perColumn), chained)
	}
}

// wideShape is an X and a V that take one of the ways through a wide pass.
type wideShape struct {
	name                      string
	rows, cols, perRow, width int
	hasPanels                 bool // and so memory for them
}

var wideShapes = []wideShape{
	{"panels of each block", 3000, 600, 8, 49, true},
	{"runs", 24_000, 8200, 14, 65, true},
	{"runs of narrow panels", 20_000, 66_000, 9, 9, true},
	{"runs of one column", 70_000, 530_000, 16, 1, true},
	{"too few entries for panels", 85_000, 70_000, 1, 10, false}, // but enough for two partitions
}

func wideFixture[T blas.Float](s wideShape, value func(*rand.Rand) T) (fixture[T], *rand.Rand) {
	random := rand.New(rand.NewPCG(uint64(s.rows), 1))
	return newFixture(random, s.rows, s.cols, func(i int) int { return min(i%1000, 1) * (1 + random.IntN(2*s.perRow)) }, value), random
}

// eachWideShape leaves the largest shapes to long runs.
func eachWideShape(t *testing.T, test func(*testing.T, wideShape)) {
	for i, s := range wideShapes {
		if i < 3 && i != 1 || !testing.Short() {
			t.Run(s.name, func(t *testing.T) { test(t, s) })
		}
	}
}

func TestWidePasses(t *testing.T) {
	setThreads(t, 3)
	eachWideShape(t, func(t *testing.T, s wideShape) {
		testWidePass[float64](t, s, nil)
		testWidePass[float32](t, s, []mmchain.Option{mmchain.Packed()})
	})
}

func testWidePass[T blas.Float](t *testing.T, s wideShape, options []mmchain.Option) {
	x, random := wideFixture(s, smallInteger[T])
	op := x.csr(t, append(options, mmchain.MaxRightColumns(s.width))...)
	if has := op.Plan().Problem.Census.PanelBytes > 0; has != s.hasPanels {
		t.Errorf("memory for panels: %v", has)
	}
	v, u := fill(random, x.cols*s.width, smallInteger[T]), fill(random, x.rows*s.width, smallInteger[T])
	checkApply(t, x, op, v, s.width)
	checkHalves(t, x, op, v, u, s.width)

	squares, dst := x, blas.NewMatrix[T](x.cols, s.width)
	squares.values = slices.Clone(x.values)
	for i, value := range x.values {
		squares.values[i] *= value
	}
	check(t, op.SquaredXtU(t.Context(), dst, compactMatrix(x.rows, s.width, u)))
	expectEqual(t, "SquaredXtU", dst.Data, squares.transposeTimes(u, s.width))
}

// widePass returns dst and then the sums, for an f whose sum depends on its order.
func widePass(t *testing.T, op *mmchain.Operator[float64], v blas.Matrix[float64]) []float64 {
	dst, sums := blas.NewMatrix[float64](v.Rows, v.Cols), make([]float64, 2)
	f := func(_ int, z blas.Matrix[float64], sums []float64) error {
		sums[0] += blas.Asum(z.Data)
		blas.Scal(0.3, z.Data)
		return nil
	}
	check(t, op.Apply(t.Context(), dst, v, sums[:1], f))
	check(t, op.Apply(t.Context(), matrix{}, v, sums[1:], f))
	if sums[0] != sums[1] {
		t.Errorf("the sum is %v, but %v without dst", sums[0], sums[1])
	}
	return append(dst.Data, sums...)
}

func TestWideBitsIgnoreThreadsAndMemory(t *testing.T) {
	eachWideShape(t, func(t *testing.T, s wideShape) {
		x, random := wideFixture(s, normal[float64])
		v := compactMatrix(x.cols, s.width, fill(random, x.cols*s.width, normal[float64]))
		sized := []mmchain.Option{mmchain.Columns(x.cols), mmchain.MaxRightColumns(s.width), mmchain.SpillDir(diskDir(t))}
		setThreads(t, 1)
		ample := x.fromRows(t, sized...)
		want, problem := widePass(t, ample, v), ample.Plan().Problem

		// In the least memory there are no panels, and no blocks.
		problem.Census.PanelBytes, problem.Census.ResidentBytes = 0, 0
		least := must(plan.Price(problem, plan.Candidate{Method: plan.Fused, Layout: plan.Packed, Strategy: plan.OnDisk})).PeakBytes
		for _, limit := range []mmchain.Option{mmchain.MemoryLimit(least), mmchain.Budget(budget.New("least", least))} {
			lean := x.fromRows(t, append(sized, limit)...)
			if p := lean.Plan(); p.PeakBytes > least {
				t.Errorf("in %d bytes:\n%v", least, p)
			}
			expectEqual(t, "in the least memory", widePass(t, lean, v), want)
		}

		setThreads(t, 3)
		expectHelpers(t, "Apply", func() { expectEqual(t, "on three threads", widePass(t, ample, v), want) })
		problem.Census, problem.Threads, problem.Limits.Memory = plan.Census{}, 3, plan.Unlimited
		onDisk := must(plan.Price(problem, plan.Candidate{Method: plan.Fused, Layout: plan.Packed, Strategy: plan.OnDisk}))
		expectEqual(t, "in runs from disk", widePass(t, x.fromRows(t, append(sized, mmchain.Follow(onDisk))...), v), want)
	})
}

func TestRunsStop(t *testing.T) {
	setThreads(t, 2)
	s := wideShapes[2]
	x, _ := wideFixture(s, normal[float64])
	op, v, dst := x.csr(t), blas.NewMatrix[float64](x.cols, s.width), blas.NewMatrix[float64](x.cols, s.width)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	failure := errors.New("from f")
	for _, want := range []error{failure, context.Canceled} {
		var calls atomic.Int32
		err := op.Apply(ctx, dst, v, nil, func(int, matrix, []float64) error {
			if calls.Add(1); errors.Is(want, failure) {
				return failure
			}
			cancel()
			return nil
		})
		if !errors.Is(err, want) || calls.Load() > 2 {
			t.Errorf("got %v after %d blocks, want %v", err, calls.Load(), want)
		}
	}
}

// Packed blocks of such rows have one or two each, and several are multiplied at a time.
func TestVeryLongDenseRows(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 3))
	for cols, value := range map[int]func(*rand.Rand) float32{32_769: smallInteger[float32], 66_000: func(*rand.Rand) float32 { return 1 }} {
		x := newFixture(random, 11, cols, every(cols), value)
		op := x.csr(t, mmchain.Packed())
		checkNamedProducts(t, x, op, fill(random, cols, smallInteger[float32]), fill(random, x.rows, smallInteger[float32]))
		checkApply(t, x, op, fill(random, cols*9, smallInteger[float32]), 9)
		checkHalves(t, x, op, fill(random, cols*8, smallInteger[float32]), fill(random, x.rows*8, smallInteger[float32]), 8)
	}
}

func TestHalvesCheckTheirOperands(t *testing.T) {
	x := newFixture(rand.New(rand.NewPCG(1, 1)), 4, 3, every(2), normal[float64])
	op, ctx, m := x.csr(t, mmchain.MaxRightColumns(2)), t.Context(), blas.NewMatrix[float64]
	expectError(t, op.XV(ctx, m(4, 2), m(4, 2)), mmchain.ErrShape, "v has 4 rows")
	expectError(t, op.XV(ctx, m(3, 2), m(3, 2)), mmchain.ErrShape, "the product is 4×2")
	expectError(t, op.XV(ctx, m(4, 3), m(3, 3)), mmchain.ErrShape, "MaxRightColumns")
	expectError(t, op.XtU(ctx, m(3, 2), m(3, 2)), mmchain.ErrShape, "u has 3 rows")
	expectError(t, op.XtU(ctx, m(3, 1), m(4, 2)), mmchain.ErrShape, "the product is 3×2")
	shared := m(4, 2)
	expectError(t, op.XV(ctx, shared, shared.Slice(0, 3, 0, 2)), mmchain.ErrOverlap, "dst and v")
	expectError(t, op.XtU(ctx, shared.Slice(1, 4, 0, 2), shared), mmchain.ErrOverlap, "dst and u")
}

func TestABorrowedCSRCanDoWithoutPanels(t *testing.T) {
	setThreads(t, 3)
	s := wideShapes[2]
	x, _ := wideFixture(s, smallInteger[float64])
	problem := x.problem(plan.CSR)
	problem.RightColumns, problem.Threads, problem.Limits.Memory = s.width, 3, 0
	borrowed := plan.Candidate{Method: plan.Fused, Layout: plan.CSR, Strategy: plan.InMemory}
	_, err := plan.Price(problem, borrowed)
	problem.Limits.Memory = leastMemory(t, err)
	for _, option := range []mmchain.Option{mmchain.MemoryLimit(problem.Limits.Memory), mmchain.Follow(must(plan.Price(problem, borrowed)))} {
		if p := x.csr(t, option, mmchain.MaxRightColumns(s.width)).Plan(); p.Problem.Threads != 3 || p.PeakBytes > problem.Limits.Memory {
			t.Errorf("in %d bytes:\n%v", problem.Limits.Memory, p)
		}
	}
}
