package mmchain_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/mmchain"
)

func TestSameBitsOnAnyThreadCount(t *testing.T) {
	t.Run("float32", func(t *testing.T) { large(normal[float32]).eachLayout(t, sameBits[float32](1, 5)) })
	t.Run("float64", func(t *testing.T) { large(normal[float64]).eachLayout(t, sameBits[float64](1, 5)) })
	// Its accumulators are off the heap, and too large for all to be live at once.
	t.Run("waves", func(t *testing.T) {
		x := newFixture(rand.New(rand.NewPCG(5, 6)), 8000, 5000, func(i int) int { return 50 + i%100 }, normal[float64])
		sameBits[float64](40)(t, x.csr(t))
	})
}

func sameBits[T blas.Float](widths ...int) func(*testing.T, *mmchain.Operator[T]) {
	sumSquares := func(_ int, z blas.Matrix[T], sums []float64) error {
		for _, value := range z.Data {
			sums[0] += float64(value) * float64(value)
		}
		return nil
	}
	counts := []int{1, 2, 3, 8}
	if testing.Short() {
		counts = []int{1, 3}
	}
	return func(t *testing.T, op *mmchain.Operator[T]) {
		_, cols := op.Dims()
		for _, width := range widths {
			v := padded(cols, width, fill(rand.New(rand.NewPCG(7, 8)), cols*width, normal[T]))
			var want []T
			var wantSums []float64
			for _, threads := range counts {
				setThreads(t, threads)
				dst, sums := blas.NewMatrix[T](cols, width), []float64{0}
				expectHelpers(t, "dst and sums", func() { check(t, op.Apply(t.Context(), dst, v, sums, sumSquares)) })
				if threads == 1 {
					want, wantSums = slices.Clone(dst.Data), slices.Clone(sums)
				}
				expectEqual(t, "dst", dst.Data, want)
				expectEqual(t, "sums", sums, wantSums)
				expectHelpers(t, "sums without dst", func() { check(t, op.Apply(t.Context(), blas.Matrix[T]{}, v, sums, sumSquares)) })
				expectEqual(t, "sums without dst", sums, wantSums)
				expectHelpers(t, "dst without f", func() { check(t, op.Apply(context.Background(), dst, v, nil, nil)) })
				expectEqual(t, "dst without f", dst.Data, want)
			}
		}
	}
}

// Helpers start in the second half of the rows, where f uses a channel. Inside the bubble, a helper from outside it
// would crash the process there.
func TestHelpersInsideAndOutsideSynctest(t *testing.T) {
	setThreads(t, 2)
	x := large(smallInteger[float64])
	op, v := x.csr(t), slices.Repeat([]float64{1}, x.cols)
	want := x.transposeTimes(x.times(v, 1), 1)
	passes := func(t *testing.T) {
		dst, helped := blas.NewMatrix[float64](x.cols, 1), make(chan struct{})
		release := sync.OnceFunc(func() { close(helped) })
		check(t, op.XtXv(context.Background(), dst.Data, v))
		expectEqual(t, "XtXv", dst.Data, want)
		check(t, op.Apply(t.Context(), dst, matrix{Rows: x.cols, Cols: 1, Data: v, Stride: 1}, nil,
			func(firstRow int, _ matrix, _ []float64) error {
				if firstRow > x.rows/2 {
					release()
				}
				return nil
			}))
		<-helped
		expectEqual(t, "Apply", dst.Data, want)
	}
	for range 3 {
		synctest.Test(t, passes)
		passes(t)
	}
}

func TestCloseWaitsForRunningCalls(t *testing.T) {
	op, v := small().csr(t), blas.NewMatrix[float64](2, 1)
	entered, closed := make(chan struct{}), make(chan error)
	var ended atomic.Bool
	go func() {
		<-entered
		err := op.Close()
		if !ended.Load() {
			err = errors.New("Close returned during a call")
		}
		closed <- err
	}()
	check(t, op.Apply(t.Context(), matrix{}, v, nil, func(int, matrix, []float64) error {
		close(entered)
		for !errors.Is(op.Xv(t.Context(), make([]float64, 3), v.Data), mmchain.ErrClosed) {
			runtime.Gosched()
		}
		ended.Store(true)
		return nil
	}))
	check(t, <-closed)
}

func TestConcurrentCallers(t *testing.T) {
	setThreads(t, 3)
	x := large(smallInteger[float64])
	op := x.csr(t)
	var callers sync.WaitGroup
	for caller := range 6 {
		callers.Go(func() {
			v, dst := fill(rand.New(rand.NewPCG(uint64(caller), 0)), x.cols, smallInteger[float64]), make([]float64, x.cols)
			if err := op.XtXv(t.Context(), dst, v); err != nil || !slices.Equal(dst, x.transposeTimes(x.times(v, 1), 1)) {
				t.Errorf("caller %d: wrong result, error %v", caller, err)
			}
		})
	}
	callers.Wait()
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	if backendtest.SkipUnderRace(t); testing.Short() {
		t.Skip("this takes many passes")
	}
	setThreads(t, 2)
	x := large(normal[float32])
	x.eachLayout(t, func(t *testing.T, op *mmchain.Operator[float32]) {
		v, dst := blas.NewMatrix[float32](x.cols, 3), blas.NewMatrix[float32](x.cols, 3)
		w, sums := make([]float32, x.rows), make([]float64, 2)
		f := func(int, blas.Matrix[float32], []float64) error { return nil }
		allocations := backendtest.Allocations(20, func() {
			check(t, op.XtwXv(context.Background(), dst.Data[:x.cols], v.Data[:x.cols], w))
			check(t, op.Apply(t.Context(), dst, v, sums, f))
		})
		if allocations > 0 {
			t.Errorf("%v allocations a run", allocations)
		}
	})
}
