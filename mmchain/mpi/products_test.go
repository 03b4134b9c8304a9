//go:build mpi && cgo

package mpi_test

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/mpi"
	"github.com/ballast/ballast/mmchain/plan"
)

// integers is the same on every rank. Its products are exact, so any order of sums gives one answer.
func integers[T blas.Float](seed uint64, rows, cols int) blas.Matrix[T] {
	random, m := rand.New(rand.NewPCG(seed, 0)), blas.NewMatrix[T](rows, cols)
	for i := range m.Data {
		m.Data[i] = T(random.IntN(2) * (random.IntN(7) - 3))
	}
	return m
}

func rowsBetween[T blas.Float](m blas.Matrix[T], first, end int) blas.Matrix[T] {
	m.Rows, m.Data = end-first, m.Data[first*m.Stride:end*m.Stride]
	return m
}

func stream[T blas.Float](m blas.Matrix[T]) iter.Seq2[sparse.Vector[T], error] {
	return func(yield func(sparse.Vector[T], error) bool) {
		x := sparse.FromDense(m)
		for i := 0; i < m.Rows && yield(x.Row(i), nil); i++ {
		}
	}
}

func built[T blas.Float](t *testing.T) func(*mmchain.Operator[T], error) *mmchain.Operator[T] {
	return func(op *mmchain.Operator[T], err error) *mmchain.Operator[T] {
		t.Helper()
		check(t, err)
		t.Cleanup(func() { check(t, op.Close()) })
		return op
	}
}

// allProducts is a solver's code: it does not know whether x is spread. Only Xv, which comes first, is by rows.
func allProducts[T blas.Float](t *testing.T, x *mmchain.Operator[T], perRow blas.Matrix[T], y []T) (xv []T, others [][]T, sums []float64) {
	ctx := t.Context()
	rows, cols := x.Dims()
	next := func(width int) blas.Matrix[T] {
		others = append(others, slices.Repeat([]T{99}, cols*width))
		return blas.Matrix[T]{Rows: cols, Cols: width, Data: others[len(others)-1], Stride: width}
	}
	v, wide := integers[T](2, cols, 1).Data, integers[T](3, cols, perRow.Cols+1)
	wide.Cols--
	xv, sums = make([]T, rows), make([]float64, 4)
	f := func(firstRow int, z blas.Matrix[T], sums []float64) error {
		for i := range z.Rows {
			blas.Axpy(1, perRow.Row(firstRow+i), z.Row(i))
			sums[0]++
			sums[1] += float64(z.Row(i)[1])
		}
		return nil
	}
	check(t, x.Xv(ctx, xv, v))
	check(t, x.Xtu(ctx, next(1).Data, y))
	check(t, x.XtXv(ctx, next(1).Data, v))
	check(t, x.XtwXv(ctx, next(1).Data, v, y))
	check(t, x.XtXvy(ctx, next(1).Data, v, y))
	check(t, x.SquaredXtU(ctx, next(perRow.Cols), perRow))
	check(t, x.XtU(ctx, next(perRow.Cols), perRow))
	if cols < 1000 {
		check(t, x.Gram(ctx, next(cols), y))
	}
	check(t, x.Apply(ctx, next(wide.Cols), wide, sums[:2], f))
	check(t, x.Apply(ctx, blas.Matrix[T]{}, wide, sums[2:], f))

	normal, dst, ones := x.NormalAdapter(ctx, y, 2), new(mat.VecDense), slices.Repeat([]float64{1}, cols)
	normal.MulVecTo(dst, false, mat.NewVecDense(cols, ones))
	check(t, normal.Err())
	return xv, others, append(sums, dst.RawVector().Data...)
}

func TestProductsMatchOneProcess(t *testing.T) {
	if inJobs(t, 1, 2, 3) {
		matchOneProcess[float64](t)
		matchOneProcess[float32](t)
	}
}

func matchOneProcess[T blas.Float](t *testing.T) {
	ctx, across := t.Context(), mpi.Across(world)
	// Two rows leave a rank with none, and the widest takes several messages.
	for _, size := range [][2]int{{2, 5}, {1000, 13}, {7, 40_001}, {60, 700}} {
		rows, cols := size[0], size[1]
		// In the last, a sparse part keeps its sums by panels, and a dense one does not.
		x, perRow, y := integers[T](1, rows, cols), integers[T](4, rows, map[bool]int{false: 3, true: 35}[cols == 700]), integers[T](5, rows, 1).Data
		for i := range rows { // only the last rank sees the last column
			x.Row(i)[cols-1] = T(i / (rows - 1))
		}
		wantXv, want, wantSums := allProducts(t, built[T](t)(mmchain.FromDense(ctx, x)), perRow, y)
		first, end := world.Share(rows)
		own := rowsBetween(x, first, end)
		layouts := []func() (*mmchain.Operator[T], error){
			func() (*mmchain.Operator[T], error) { return mmchain.FromRows(ctx, stream(own), across) },
			func() (*mmchain.Operator[T], error) { return mmchain.FromDense(ctx, own, across) },
			func() (*mmchain.Operator[T], error) { return mmchain.FromCSR(ctx, sparse.FromDense(own), across) },
		}
		for turn := range layouts { // each rank has another
			op := built[T](t)(layouts[(turn+world.Rank())%len(layouts)]())
			xv, got, sums := allProducts(t, op, rowsBetween(perRow, first, end), y[first:end])
			if !slices.Equal(xv, wantXv[first:end]) || !reflect.DeepEqual(got, want) || !slices.Equal(sums, wantSums) {
				t.Errorf("%T, %d×%d, turn %d: rank %d differs from one process", x, rows, cols, turn, world.Rank())
			}
		}
	}
}

// Each rank works out every rank's pass, so all compare with the same bits.
func TestSumsAreInRankOrder(t *testing.T) {
	if !inJobs(t, 2, 3) {
		return
	}
	const rows, cols = 20_000, 70 // enough for threads
	ctx, v := t.Context(), integers[float64](2, cols, 1)
	part := func(rank int) blas.Matrix[float64] {
		random, x := rand.New(rand.NewPCG(uint64(rank), 1)), blas.NewMatrix[float64](rows, cols)
		for i := range x.Data {
			x.Data[i] = random.NormFloat64()
		}
		return x
	}
	pass := func(op *mmchain.Operator[float64]) []float64 {
		dst, sums := blas.NewMatrix[float64](cols, 1), []float64{0}
		check(t, op.Apply(ctx, dst, v, sums, func(_ int, z blas.Matrix[float64], sums []float64) error {
			sums[0] += blas.Dot(z.Data, z.Data)
			return nil
		}))
		return append(dst.Data, sums...)
	}
	want := make([]float64, cols+1)
	for rank := range world.Size() {
		blas.Axpy(1, pass(built[float64](t)(mmchain.FromDense(ctx, part(rank)))), want)
	}
	backend.SetThreads(1 + world.Rank())
	op := built[float64](t)(mmchain.FromDense(ctx, part(world.Rank()), mpi.Across(world)))
	var got []float64
	if !pool.Helped(func() { got = pass(op) }) && world.Rank() > 0 {
		t.Errorf("no helper took part on rank %d", world.Rank())
	}
	if !slices.Equal(got, want) {
		t.Errorf("rank %d got %v, want %v", world.Rank(), got, want)
	}
}

func TestFloat32IsRoundedOnlyAfterTheSum(t *testing.T) {
	if !inJobs(t, 2) {
		return
	}
	x := blas.Matrix[float32]{Rows: 2, Cols: 1, Stride: 1, Data: onRank(0, []float32{1 << 30, 1}, []float32{-1 << 30, 2})}
	op, dst := built[float32](t)(mmchain.FromDense(t.Context(), x, mmchain.MaxBlockRows(1), mpi.Across(world))), []float32{0}
	if check(t, op.Xtu(t.Context(), dst, []float32{1, 1})); dst[0] != 3 {
		t.Errorf("got %v, want 3", dst[0])
	}
}

func TestEachRankPlacesItsOwnBlocks(t *testing.T) {
	if !inJobs(t, 2) {
		return
	}
	const rows, cols = 80_000, 40
	ctx, x := t.Context(), integers[float64](1, rows, cols)
	perRow, y := integers[float64](4, rows, 2), integers[float64](5, rows, 1).Data
	_, want, _ := allProducts(t, built[float64](t)(mmchain.FromDense(ctx, x)), perRow, y)
	first, end := world.Share(rows)
	op := built[float64](t)(mmchain.FromRows(ctx, stream(rowsBetween(x, first, end)), mpi.Across(world), mmchain.MaxRightColumns(2)))
	peak := op.Plan().PeakBytes
	check(t, op.Replan(ctx, mmchain.MemoryLimit(onRank(1, peak-2<<20, peak))))
	if spilled := op.Plan().DiskBytes > 0; spilled != (world.Rank() == 1) {
		t.Errorf("rank %d has the plan\n%v", world.Rank(), op.Plan())
	}
	check(t, op.Save(ctx, inDir("x", world.Rank()), map[string][]float64{"y": y[first:end]}))
	opened, savedY := built[float64](t)(mmchain.Open[float64](ctx, inDir("x", world.Rank()), mpi.Across(world))), make([]float64, end-first)
	check(t, opened.ReadVector(ctx, savedY, "y"))
	for _, op := range []*mmchain.Operator[float64]{op, opened} {
		if _, got, _ := allProducts(t, op, rowsBetween(perRow, first, end), savedY); !reflect.DeepEqual(got, want) {
			t.Errorf("rank %d got %v, want %v", world.Rank(), got, want)
		}
	}
}

func TestAPassAllocatesNothing(t *testing.T) {
	if backendtest.SkipUnderRace(t); !inJobs(t, 2) {
		return
	}
	op := built[float64](t)(mmchain.FromDense(t.Context(), integers[float64](1, 50, 9), mpi.Across(world)))
	dst, v := make([]float64, 9), make([]float64, 9)
	if n := backendtest.Allocations(100, func() { check(t, op.XtXv(t.Context(), dst, v)) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestTheDefaultBudgetIsDividedAmongAHostsRanks(t *testing.T) {
	const variable = "BALLAST_TEST_WHOLE_BUDGET"
	if world == nil {
		t.Setenv(variable, fmt.Sprint(budget.Default().Status().Limit))
	}
	if !inJobs(t, 1, 3) {
		return
	}
	whole, err := strconv.ParseFloat(os.Getenv(variable), 64)
	const runtimesOwn = 256 << 20
	if own := float64(budget.Default().Status().Limit); err != nil || math.Abs(own-whole/float64(world.Size())) > runtimesOwn {
		t.Errorf("%v of %v bytes: %v", own, whole, err)
	}
}

func TestRanksFollowAPlan(t *testing.T) {
	if !inJobs(t, 2) {
		return
	}
	x := integers[float64](1, 101, 7)
	first, end := world.Share(x.Rows)
	follow := func(rows int64, ranks int) (*mmchain.Operator[float64], error) {
		problem := plan.Problem{X: plan.Shape{Rows: rows, Cols: 7, Full: true}, Source: plan.Dense, Ranks: ranks, Limits: plan.Limits{Memory: 1 << 30, Disk: 1 << 30}}
		p, err := plan.Price(problem, plan.Candidate{Method: plan.Fused, Layout: plan.Packed, Strategy: plan.OnDisk})
		check(t, err)
		return mmchain.FromDense(t.Context(), rowsBetween(x, first, end), mmchain.Follow(p), mpi.Across(world))
	}
	_, err := follow(onRank[int64](1, 102, 101), 2)
	expectFault(t, err, 1, mmchain.ErrPlan, "102 rows")
	_, err = follow(101, onRank(0, 3, 2))
	expectFault(t, err, 0, mmchain.ErrPlan, "3 ranks")
	if p := built[float64](t)(follow(101, 2)).Plan(); p.Candidate.Strategy != plan.OnDisk {
		t.Errorf("got\n%v", p)
	}
}
