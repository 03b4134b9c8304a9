package mmchain_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

// sharedThreads are enough to share the one accumulator of tooWide.
const sharedThreads = 6

// tooWide has too few entries for a second accumulator, from 200,000 columns on. Some of its blocks are not sorted into bins: a long row, and a packed
// block that is full.
func tooWide[T blas.Float](value func(*rand.Rand) T, cols int) (fixture[T], *rand.Rand) {
	random := rand.New(rand.NewPCG(3, 4))
	x := newFixture(random, 45_000, cols, func(i int) int {
		switch {
		case i == 7000 || i == 7001:
			return 17_000
		case 12_000 <= i && i < 12_400:
			return 100
		}
		return random.IntN(26)
	}, value)
	for e := x.rowPtr[12_000]; e < x.rowPtr[12_400]; e++ {
		x.index[e] = int32(e-x.rowPtr[12_000]) % 100
	}
	return x, random
}

// everyPass returns the results of each kind of pass that sums.
func everyPass[T blas.Float](t *testing.T, op *mmchain.Operator[T], v, u []T, width int) (all []T, sums []float64) {
	rows, cols := op.Dims()
	dst, sums := blas.NewMatrix[T](cols, width), make([]float64, 2)
	f := func(_ int, z blas.Matrix[T], sums []float64) error {
		sums[0] += blas.Asum(z.Data)
		blas.Scal(-2, z.Data)
		return nil
	}
	keep := func(err error) {
		check(t, err)
		all = append(all, dst.Data...)
	}
	keep(op.Apply(t.Context(), dst, padded(cols, width, v), sums[:1], f))
	check(t, op.Apply(t.Context(), blas.Matrix[T]{}, compactMatrix(cols, width, v), sums[1:], f))
	keep(op.Apply(context.Background(), dst, compactMatrix(cols, width, v), nil, nil))
	keep(op.XtU(t.Context(), dst, padded(rows, width, u)))
	keep(op.SquaredXtU(t.Context(), dst, compactMatrix(rows, width, u)))
	if width == 1 {
		keep(op.XtwXv(t.Context(), dst.Data, v, u))
	}
	return all, sums
}

func TestSharedAccumulatorsChangeNoBit(t *testing.T) {
	t.Run("float64", testSharedAccumulators[float64])
	if !testing.Short() {
		t.Run("float32", testSharedAccumulators[float32])
	}
}

func testSharedAccumulators[T blas.Float](t *testing.T) {
	x, random := tooWide(normal[T], 200_000)
	widths := []int{1}
	if !testing.Short() {
		widths = append(widths, 3, 17)
	}
	for _, width := range widths {
		v, u := fill(random, x.cols*width, normal[T]), fill(random, x.rows*width, normal[T])
		for _, options := range [][]mmchain.Option{{mmchain.MaxRightColumns(width)}, {mmchain.MaxRightColumns(width), mmchain.Packed()}} {
			setThreads(t, 1)
			want, wantSums := everyPass(t, x.csr(t, options...), v, u, width)
			setThreads(t, sharedThreads)
			op := x.csr(t, options...)
			expectHelpers(t, "a pass with one partition", func() {
				got, sums := everyPass(t, op, v, u, width)
				expectEqual(t, fmt.Sprint("the products of width ", width), got, want)
				expectEqual(t, "the sums", sums, wantSums)
			})
			expectHelpers(t, "XtU", func() {
				check(t, op.XtU(t.Context(), blas.NewMatrix[T](x.cols, width), compactMatrix(x.rows, width, u)))
			})
		}
	}
}

func TestSharedAccumulatorsFromDisk(t *testing.T) {
	setThreads(t, sharedThreads)
	x, random := tooWide(smallInteger[float64], 200_000)
	sized := []mmchain.Option{mmchain.Columns(x.cols), mmchain.SpillDir(diskDir(t))}
	problem := x.fromRows(t, sized...).Plan().Problem
	problem.Census, problem.Limits.Memory = plan.Census{}, plan.Unlimited
	onDisk := must(plan.Price(problem, plan.Candidate{Method: plan.Fused, Layout: plan.Packed, Strategy: plan.OnDisk}))
	op, v, dst := x.fromRows(t, append(sized, mmchain.Follow(onDisk))...), fill(random, x.cols, smallInteger[float64]), nans[float64](x.cols)
	expectHelpers(t, "XtXv", func() { check(t, op.XtXv(t.Context(), dst, v)) })
	expectEqual(t, "XtXv", dst, x.transposeTimes(x.times(v, 1), 1))
}

func TestSharedAccumulatorsStop(t *testing.T) {
	setThreads(t, sharedThreads)
	x, _ := tooWide(smallInteger[float64], 200_000)
	op, v, dst, failed := x.csr(t), blas.NewMatrix[float64](x.cols, 1), blas.NewMatrix[float64](x.cols, 1), errors.New("failed")
	err := op.Apply(t.Context(), dst, v, nil, func(firstRow int, _ matrix, _ []float64) error {
		if firstRow > x.rows/2 {
			return failed
		}
		return nil
	})
	if !errors.Is(err, failed) {
		t.Errorf("an error in f gave %v", err)
	}
	x.index[len(x.index)/10] = int32(x.cols)
	if err := op.Xtu(t.Context(), dst.Data, make([]float64, x.rows)); !errors.Is(err, sparse.ErrMalformed) {
		t.Errorf("a column out of range gave %v", err)
	}
}

func TestPairedChainsHaveTheBitsOfApply(t *testing.T) {
	t.Run("float64", testPairedChains[float64])
	if !testing.Short() {
		t.Run("float32", testPairedChains[float32])
	}
}

// A chain with an f takes its products apart, and has no pairs. Blocks at the left of this X have narrower indices.
func testPairedChains[T blas.Float](t *testing.T) {
	setThreads(t, 2)
	x, random := tooWide(normal[T], 135_000)
	for i, most := range map[int]int64{20_000: 250, 30_000: 60_000} {
		for row := i; row < i+2000; row++ {
			for e := x.rowPtr[row]; e < x.rowPtr[row+1]; e++ {
				x.index[e] = int32((e - x.rowPtr[row]) * most / 26)
			}
		}
	}
	v, w := fill(random, x.cols, normal[T]), fill(random, x.rows, normal[T])
	op, got, want := x.csr(t, mmchain.Packed()), nans[T](x.cols), blas.NewMatrix[T](x.cols, 1)
	if p := op.Plan(); p.Problem.Census.PanelBytes < int64(8*x.cols) {
		t.Errorf("the plan has no memory for pairs:\n%v", p)
	}
	check(t, op.XtwXv(t.Context(), got, v, w))
	check(t, op.Apply(t.Context(), want, compactMatrix(x.cols, 1, v), nil, func(first int, z blas.Matrix[T], _ []float64) error {
		for i := range z.Data {
			z.Data[i] *= w[first+i]
		}
		return nil
	}))
	expectEqual(t, "XtwXv", got, want.Data)
}

// A single column of this X has more partitions than usual, and more than have an accumulator at once.
func TestFinePartitions(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes two million entries")
	}
	random := rand.New(rand.NewPCG(1, 2))
	x := newFixture(random, 30_000, 33_000, func(int) int { return 72 }, smallInteger[float64])
	checkApply(t, x, x.csr(t), fill(random, x.cols, smallInteger[float64]), 1)
	x.values = fill(random, len(x.values), normal[float64])
	sameBits[float64](1)(t, x.csr(t, mmchain.Packed()))
	setThreads(t, 16)
	if p := x.csr(t).Plan(); p.Problem.Census.PanelBytes < int64(8*8*x.cols) {
		t.Errorf("the plan has no memory for an accumulator on each thread:\n%v", p)
	}
}
