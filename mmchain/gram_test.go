package mmchain_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

// gram returns XᵀWX by its definition.
func (x fixture[T]) gram(w []T) []T {
	g := make([]T, x.cols*x.cols)
	x.each(func(i, j int, value T) {
		if w != nil {
			value *= w[i]
		}
		for e := x.rowPtr[i]; e < x.rowPtr[i+1]; e++ {
			g[j*x.cols+int(x.index[e])] += value * x.values[e]
		}
	})
	return g
}

func gramOf[T blas.Float](t *testing.T, op *mmchain.Operator[T], w []T) []T {
	t.Helper()
	_, n := op.Dims()
	dst := compactMatrix(n, n, nans[T](n*n))
	check(t, op.Gram(t.Context(), dst, w))
	return dst.Data
}

func TestGram(t *testing.T) {
	t.Run("float32", testGram[float32])
	t.Run("float64", testGram[float64])
}

func testGram[T blas.Float](t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	upTo := func(n int) func(int) int { return func(int) int { return random.IntN(n + 1) } }
	for _, shape := range []struct {
		name       string
		rows, cols int
		length     func(int) int
	}{
		{"no rows", 0, 5, upTo(5)},
		{"no columns", 7, 0, upTo(0)},
		{"no entries", 9, 3, upTo(0)},
		{"one element", 1, 1, every(1)},
		{"short rows", 5000, 45, upTo(5)},
		{"rows that are written out", 1700, 23, upTo(23)},
		{"full", 1900, 17, every(17)},
		{"full, short and long blocks", 2400, 30, func(i int) int { return [...]int{30, 2, 20}[i/800] }},
		{"two-byte indices", 30, 380, upTo(40)},
	} {
		t.Run(shape.name, func(t *testing.T) {
			x := newFixture(random, shape.rows, shape.cols, shape.length, smallInteger[T])
			w := fill(random, x.rows, smallInteger[T])
			x.eachLayout(t, func(t *testing.T, op *mmchain.Operator[T]) {
				expectEqual(t, "XᵀX", gramOf(t, op, nil), x.gram(nil))
				dst := padded(x.cols, x.cols, nans[T](x.cols*x.cols))
				check(t, op.Gram(t.Context(), dst, w))
				expectEqual(t, "XᵀWX", compact(dst), x.gram(w))
			})
		})
	}
	// Full blocks may have only ones, and only the first columns.
	x := newFixture(random, 900, 12, every(12), func(*rand.Rand) T { return 1 })
	x.cols = 15
	w := fill(random, x.rows, smallInteger[T])
	expectEqual(t, "ones", gramOf(t, x.csr(t, mmchain.Packed()), w), x.gram(w))
}

func TestGramHasOneResult(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for name, x := range map[string]fixture[float64]{
		"sparse": large(normal[float64]),
		"dense":  newFixture(random, 9000, 40, every(40), normal[float64]),
	} {
		w := fill(random, x.rows, normal[float64])
		setThreads(t, 1)
		op := x.fromRows(t)
		want := gramOf(t, op, w)
		for i, exact := range x.gram(w) {
			if mirrored := want[i%x.cols*x.cols+i/x.cols]; want[i] != mirrored || math.Abs(want[i]-exact) > 1e-9 {
				t.Fatalf("%s: element %d is %v, its mirror %v, and the definition gives %v", name, i, want[i], mirrored, exact)
			}
		}
		setThreads(t, 3)
		expectHelpers(t, name, func() { expectEqual(t, name+" on three threads", gramOf(t, op, w), want) })
		problem := op.Plan().Problem
		problem.Census = plan.Census{}
		onDisk := must(plan.Price(problem, plan.Candidate{Method: plan.Fused, Layout: plan.Packed, Strategy: plan.OnDisk}))
		expectEqual(t, name+" from disk", gramOf(t, x.fromRows(t, mmchain.Follow(onDisk), mmchain.SpillDir(diskDir(t))), w), want)
	}
}

func TestAbsentEntriesStayOutOfGram(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct{ values, w, want []float64 }{
		{[]float64{inf, 2}, nil, []float64{inf, 0, 0, 4}},
		{[]float64{1, 2}, []float64{inf, 1}, []float64{inf, 0, 0, 4}},
		{[]float64{1e200, 2}, []float64{1e200, 1}, []float64{inf, 0, 0, 4}},
	} {
		x := fixture[float64]{rows: 2, cols: 2, rowPtr: []int64{0, 1, 2}, index: []int32{0, 1}, values: c.values}
		expectEqual(t, "CSR", gramOf(t, x.csr(t), c.w), c.want)
		expectEqual(t, "packed", gramOf(t, x.csr(t, mmchain.Packed()), c.w), c.want)
	}
}

func TestGramIsPlanned(t *testing.T) {
	x := newFixture(rand.New(rand.NewPCG(7, 8)), 50, 1500, every(4), smallInteger[float64])
	const square = 8 * 1500 * 1500
	op, dst := x.csr(t, mmchain.MemoryLimit(square)), compactMatrix(x.cols, x.cols, nans[float64](x.cols*x.cols))
	least := leastMemory(t, op.Gram(t.Context(), dst, nil))
	if !math.IsNaN(dst.Data[0]) || least < 2*square || least > 3*square {
		t.Fatalf("a refused call left %v, and asked for %d bytes", dst.Data[0], least)
	}
	check(t, op.Replan(t.Context(), mmchain.MemoryLimit(least)))
	check(t, op.Gram(t.Context(), dst, nil))
	expectEqual(t, "Gram", dst.Data, x.gram(nil))
	if p := op.Plan(); !p.Problem.Gram || p.PeakBytes > least {
		t.Errorf("after Gram:\n%v", p)
	}
	if check(t, op.Replan(t.Context())); op.Plan().PeakBytes > square {
		t.Errorf("after Replan:\n%v", op.Plan())
	}
}

func TestGramErrors(t *testing.T) {
	x := newFixture(rand.New(rand.NewPCG(1, 1)), 9, 3, every(2), normal[float64])
	op, ctx, dst := x.csr(t), t.Context(), blas.NewMatrix[float64](3, 3)
	expectError(t, op.Gram(ctx, blas.NewMatrix[float64](3, 2), nil), mmchain.ErrShape, "the product is 3×3")
	expectError(t, op.Gram(ctx, dst, []float64{}), mmchain.ErrShape, "w has 0 elements")
	expectError(t, op.Gram(ctx, dst, dst.Data), mmchain.ErrOverlap, "dst and w")
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	if err := op.Gram(cancelled, dst, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}
	x.index[5] = 3
	expectError(t, op.Gram(ctx, dst, nil), sparse.ErrMalformed, "changed")
}

func TestProductTakesGramInOnePass(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	x := newFixture(random, 60_000, 20, every(20), smallInteger[float64]) // 9.6 MB
	w := fill(random, x.rows, smallInteger[float64])
	setThreads(t, 2)
	for _, operand := range []mmchain.Operand[float64]{
		mmchain.Dense(compactMatrix(x.rows, x.cols, x.values)), mmchain.Sparse(must(sparse.NewCSR(x.rows, x.cols, x.rowPtr, x.index, x.values))),
	} {
		operands := []mmchain.Operand[float64]{operand.T(), mmchain.Diagonal(w), operand}
		options := []mmchain.Option{mmchain.MemoryLimit(8 << 20), mmchain.DenseResult()}
		if tree := must(mmchain.PlanProduct(operands, options...)); tree.Root.Operation != plan.Gram {
			t.Errorf("got\n%v", tree)
		}
		expectEqual(t, "Xᵀ·D·X", must(mmchain.Product(t.Context(), operands, options...)).Dense.Data, x.gram(w))
	}
}
