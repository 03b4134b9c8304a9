//go:build mpi && cgo

package mpi_test

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/ranks"
	"github.com/ballast/ballast/internal/tests/ranktest"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/mpi"
	"github.com/ballast/ballast/mmchain/plan"
)

type (
	matrix   = blas.Matrix[float64]
	operator = mmchain.Operator[float64]
)

func ones(rows, cols int) matrix {
	return matrix{Rows: rows, Cols: cols, Stride: cols, Data: slices.Repeat([]float64{1}, rows*cols)}
}

// small has four rows of two ones on each rank.
func small(t *testing.T) *operator {
	return built[float64](t)(mmchain.FromDense(t.Context(), ones(4, 2), mpi.Across(world)))
}

func expectUsable(t *testing.T, op *operator) {
	t.Helper()
	dst := make([]float64, 2)
	if check(t, op.XtXv(t.Context(), dst, []float64{1, 1})); dst[0] != float64(8*world.Size()) {
		t.Errorf("after an error, got %v", dst)
	}
}

// during makes a pass that calls f once on a rank.
func during(t *testing.T, op *operator, rank int, f func() error) error {
	return op.Apply(t.Context(), ones(2, 1), ones(2, 1), nil, func(int, matrix, []float64) error {
		return onRank(rank, f, func() error { return nil })()
	})
}

func TestAFaultInAPassReachesEveryRank(t *testing.T) {
	if !inJobs(t, 3) {
		return
	}
	ctx, op, other := t.Context(), small(t), small(t)
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	vector := func(n int) []float64 { return ones(n, 1).Data }
	for rank := range world.Size() {
		dst, v, width := vector(2), vector(2), onRank(rank, 2, 1)
		expect := func(err, cause error, text string) {
			t.Helper()
			if expectFault(t, err, rank, cause, text); !slices.Equal(dst, vector(2)) {
				t.Errorf("%v changed dst", err)
			}
			expectUsable(t, op)
		}
		expect(op.XtXv(onRank(rank, cancelled, ctx), dst, v), context.Canceled, "")
		expect(op.XtwXv(ctx, dst, v, vector(onRank(rank, 5, 4))), mmchain.ErrShape, "w has 5 elements")
		expect(op.XtXv(ctx, dst, onRank(rank, dst, v)), mmchain.ErrOverlap, "")
		expect(during(t, op, rank, func() error { return errors.New("f's own") }), nil, "f's own")
		expect(op.Apply(ctx, ones(2, width), ones(2, width), nil, nil), mpi.ErrOutOfStep, "of width 2")
		expect(op.Apply(ctx, ones(2, 1), ones(2, 1), vector(width), nil), mpi.ErrOutOfStep, "with 2 sums")
		expect(op.Apply(ctx, ones(2, width-1), ones(2, 1), nil, nil), mpi.ErrOutOfStep, "with no Xᵀ half")
		expect(op.XtXv(ctx, dst, []float64{1, float64(width)}), mpi.ErrOutOfStep, "its v differs")
		expect(onRank(rank, op.XtXvy, op.XtwXv)(ctx, dst, v, vector(4)), mpi.ErrOutOfStep, "it called XtXvy")
		expect(onRank(rank, other, op).XtXv(ctx, dst, v), mpi.ErrOutOfStep, "on operator 2")
		expect(world.Sum(ctx, vector(width)), mpi.ErrOutOfStep, "with 2 sums")
		expect(world.Sum(onRank(rank, nil, ctx), vector(1)), nil, "the context is nil")
		_, _, err := mpi.Load[float64](ctx, world, inDir("{rank}"), nil, onRank(rank, nil, mmchain.Packed()))
		expect(err, mmchain.ErrOption, "options[0] is nil")
		expect(world.Agree(onRank(rank, fs.ErrPermission, nil)), fs.ErrPermission, "")
		expect(op.Replan(ctx, mmchain.MemoryLimit(onRank(rank, 1, plan.Unlimited))), plan.ErrNoFit, "")

		normal, product := op.NormalAdapter(ctx, nil, 1), new(mat.VecDense)
		for range 2 {
			normal.MulVecTo(product, false, mat.NewVecDense(1+width, nil))
		}
		if expect(normal.Err(), mmchain.ErrShape, "x has 3"); !math.IsNaN(product.AtVec(0)) {
			t.Errorf("a failed adapter gave %v", product.AtVec(0))
		}
	}
	if world.Rank() == 1 {
		check(t, other.Close())
	}
	expectFault(t, other.XtXv(ctx, vector(2), vector(2)), 1, mmchain.ErrClosed, "")
}

// A nil pointer also shows that MPI has left Go's signal handlers alone.
func TestAPanicIsAnErrorOnTheOtherRanks(t *testing.T) {
	if !inJobs(t, 2) {
		return
	}
	op, missing := small(t), (*error)(nil)
	for _, call := range []func() error{
		func() error { return during(t, op, 1, func() error { return *missing }) },
		func() error {
			_, err := mmchain.FromRows(t.Context(), func(yield func(sparse.Vector[float64], error) bool) {
				yield(sparse.Vector[float64]{}, *onRank(1, missing, new(error)))
			}, mpi.Across(world))
			return err
		},
	} {
		func() {
			defer func() {
				if _, panicked := recover().(runtime.Error); panicked != (world.Rank() == 1) {
					t.Errorf("rank %d panicked: %v", world.Rank(), panicked)
				}
			}()
			expectFault(t, call(), 1, nil, "a panic")
		}()
		expectUsable(t, op)
	}
}

func TestOverlappingCallsAreNeverAddedToOthers(t *testing.T) {
	if !inJobs(t, 3) {
		return
	}
	op := small(t)
	product := func() error { return op.XtXv(t.Context(), make([]float64, 2), make([]float64, 2)) }
	overlap := func() error {
		var other sync.WaitGroup
		other.Go(func() { expectFault(t, product(), world.Rank(), mpi.ErrConcurrent, "") })
		other.Wait()
		return nil
	}
	expectFault(t, during(t, op, world.Rank(), overlap), 0, mpi.ErrConcurrent, "")
	expectUsable(t, op)

	expectFault(t, during(t, op, 1, overlap), 1, mpi.ErrConcurrent, "")
	for range 3 {
		expectFault(t, product(), 1, mpi.ErrOutOfStep, "for good")
	}
}

func TestAFaultInBuildingReachesEveryRank(t *testing.T) {
	if !inJobs(t, 3) {
		return
	}
	ctx, across := t.Context(), mpi.Across(world)
	expect := func(cause error, text string) func(*operator, error) {
		return func(op *operator, err error) {
			t.Helper()
			if expectFault(t, err, 1, cause, text); op != nil {
				t.Error("an operator came with the error")
			}
		}
	}
	expect(mmchain.ErrShape, "its X has 3 columns")(mmchain.FromDense(ctx, ones(4, onRank(1, 3, 2)), across))
	expect(mmchain.ErrShape, "its X has 1 columns")(mmchain.FromDense(ctx, ones(4, onRank(1, 1, 2)), across, mmchain.Packed()))
	expect(mmchain.ErrShape, "X is nil")(mmchain.FromCSR(ctx, onRank(1, nil, sparse.FromDense(ones(4, 2))), across))
	expect(mmchain.ErrOption, "MaxCalls")(mmchain.FromDense(ctx, ones(4, 2), mmchain.MaxCalls(onRank(1, 0, 1)), across))
	expect(fs.ErrExist, "rank 0's file too")(mmchain.Open[float64](ctx, inDir("x"), across))
	expect(fs.ErrExist, "rank 0's file too")(nil, small(t).Save(ctx, inDir("x"), nil))
	expect(fs.ErrNotExist, "absent")(nil, small(t).Save(ctx, inDir(onRank(1, "absent/", "x"), world.Rank()), nil))
	expect(fs.ErrNotExist, "x1")(mmchain.Open[float64](ctx, inDir("x", world.Rank()), across))

	// Only the other ranks' columns make rank 1 too large.
	row := sparse.Vector[float64]{Indices: []int32{onRank[int32](1, 0, 2_000_000)}, Values: []float64{1}}
	_, err := mmchain.FromRows(ctx, func(yield func(sparse.Vector[float64], error) bool) { yield(row, nil) },
		across, mmchain.MemoryLimit(onRank(1, 16<<20, plan.Unlimited)))
	expect(plan.ErrNoFit, "of the widest rank")(nil, err)
	if noFit, ok := errors.AsType[*plan.NoFitError](err); !ok || noFit.Limit != 16<<20 {
		t.Errorf("rank %d lacks the figures of %v", world.Rank(), err)
	}

	// The other ranks' rows never end, so only the fault can stop them.
	expect(fs.ErrPermission, "")(mmchain.FromRows(ctx, func(yield func(sparse.Vector[float64], error) bool) {
		for yield(sparse.Vector[float64]{}, onRank(1, fs.ErrPermission, nil)) {
		}
	}, across))

	if world.Rank() == 1 {
		_, err = mmchain.FromDense(ctx, blas.NewMatrix[float32](4, 2), across)
	} else {
		_, err = mmchain.FromDense(ctx, ones(4, 2), across)
	}
	expect(mpi.ErrOutOfStep, "float32")(nil, err)
	expectUsable(t, small(t))
}

func TestACorruptBlockReachesEveryRank(t *testing.T) {
	if !inJobs(t, 3) {
		return
	}
	ctx, path := t.Context(), inDir("x", world.Rank())
	check(t, built[float64](t)(mmchain.FromDense(ctx, integers[float64](1, 400_000, 2), mpi.Across(world))).Save(ctx, path, nil))
	_, err := mmchain.Open[float64](ctx, path, mmchain.MemoryLimit(0))
	noFit, _ := errors.AsType[*plan.NoFitError](err)
	op := built[float64](t)(mmchain.Open[float64](ctx, path, mmchain.MemoryLimit(noFit.LeastMemory), mpi.Across(world)))
	if world.Rank() == 2 {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		check(t, err)
		_, err = file.WriteAt([]byte("damage"), 3<<20)
		check(t, errors.Join(err, file.Close()))
	}
	expectFault(t, op.XtXv(ctx, make([]float64, 2), make([]float64, 2)), 2, mmchain.ErrCorrupt, "")
}

func TestBackendsMustMatch(t *testing.T) {
	if world == nil && backend.Current().Name == "portable" {
		t.Skip("this needs two backends")
	}
	if !inJobs(t, 3) {
		return
	}
	check(t, backend.Init(backend.Options{Name: onRank(2, "portable", "")}))
	_, err := mmchain.FromDense(t.Context(), ones(4, 2), mpi.Across(world))
	expectFault(t, err, 2, mpi.ErrBackend, "BALLAST_BACKEND")
}

func TestVersionsMustRoundAlike(t *testing.T) {
	if !inJobs(t, 3) {
		return
	}
	if world.Rank() == 1 {
		ranks.VectorBits, ranks.PortableBits = "later", "later"
	}
	_, err := mmchain.FromDense(t.Context(), ones(4, 2), mpi.Across(world))
	expectFault(t, err, 1, mpi.ErrBackend, "one version of Ballast")
}

func TestARankThatLeavesEarlyHangsNoOne(t *testing.T) {
	if !inJobs(t, 2) {
		return
	}
	if op := small(t); world.Rank() == 1 {
		for range 2 {
			expectFault(t, op.XtXv(t.Context(), make([]float64, 2), make([]float64, 2)), 0, mpi.ErrOutOfStep, "World.Close")
		}
	}
	if check(t, world.Close()); !errors.Is(world.Agree(nil), mpi.ErrClosed) {
		t.Error("a closed world took a call")
	}
}

// A launcher that took rank 0's exit for a loss would kill rank 1 before it reports.
func TestARankMayWorkOnAfterClose(t *testing.T) {
	if !inJobs(t, 2) {
		return
	}
	check(t, world.Close())
	time.Sleep(onRank(1, 500*time.Millisecond, 0))
}

func TestAKilledRankEndsTheJob(t *testing.T) {
	report := `rank 1 .*\ssignal 9`
	if world == nil && ranktest.UsesHydra() {
		report = `Killed \(signal 9\)` // it does not name the rank
	}
	if world != nil {
		t.Error("the pass returned: ", during(t, small(t), 1, func() error { return syscall.Kill(os.Getpid(), syscall.SIGKILL) }))
	} else if output, err := launch(t, 3); err == nil || !regexp.MustCompile(report).MatchString(output) || strings.Contains(output, "returned: <nil>") {
		t.Errorf("%v\n%s", err, output)
	}
}
