package mmchain_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// factor is an operand, and all the elements that it stands for.
type factor[T blas.Float] struct {
	mmchain.Operand[T]
	rows, cols int
	elements   []T
	isDense    bool
}

func (f factor[T]) transposed() factor[T] {
	t := factor[T]{f.T(), f.cols, f.rows, make([]T, len(f.elements)), f.isDense}
	for e, value := range f.elements {
		t.elements[e%f.cols*f.rows+e/f.cols] = value
	}
	return t
}

func randomFactor[T blas.Float](random *rand.Rand, rows int) factor[T] {
	kind, cols := random.IntN(5), []int{0, 1, 1, 2, 3, 5, 9, 9, 17, 17, 40, 40}[random.IntN(12)]
	if kind == 0 {
		d, elements := fill(random, rows, smallInteger[T]), make([]T, rows*rows)
		for i := range d {
			elements[i*rows+i] = d[i]
		}
		return factor[T]{mmchain.Diagonal(d), rows, rows, elements, false}
	}
	flipped, density := random.IntN(2) == 0, random.Float64()
	if flipped {
		rows, cols = cols, rows
	}
	f := factor[T]{rows: rows, cols: cols, isDense: kind < 3}
	f.elements = fill(random, rows*cols, func(random *rand.Rand) T {
		if random.Float64() > density {
			return 0
		}
		return smallInteger[T](random)
	})
	if f.Operand = mmchain.Dense(padded(rows, cols, f.elements)); !f.isDense {
		f.Operand = mmchain.Sparse(sparse.FromDense(padded(rows, cols, f.elements)))
	}
	if flipped {
		return f.transposed()
	}
	return f
}

// randomProduct returns operands, and their product from left to right. It is small enough to be exact.
func randomProduct[T blas.Float](random *rand.Rand) (operands []mmchain.Operand[T], want factor[T]) {
	factors := []factor[T]{randomFactor[T](random, 1+random.IntN(20))}
	for length := 1 + random.IntN(7); len(factors) < length; {
		last := factors[len(factors)-1]
		next := randomFactor[T](random, last.cols)
		if earlier := factors[max(0, len(factors)-1-random.IntN(2))]; random.IntN(3) == 0 && earlier.cols == last.cols {
			next = earlier.transposed()
		}
		factors = append(factors, next)
	}
	want = factors[0]
	for i, f := range factors {
		if operands = append(operands, f.Operand); i == 0 {
			continue
		}
		product := make([]T, want.rows*f.cols)
		for e := range product {
			for k := range f.rows {
				product[e] += want.elements[e/f.cols*f.rows+k] * f.elements[k*f.cols+e%f.cols]
			}
		}
		want.cols, want.elements, want.isDense = f.cols, product, want.isDense || f.isDense
	}
	return operands, want
}

func (f factor[T]) expect(t *testing.T, tree plan.Tree, got mmchain.Result[T], err error) {
	t.Helper()
	if err != nil || (got.Sparse == nil) != f.isDense {
		t.Fatalf("error %v, or the wrong layout, from\n%v", err, tree)
	}
	if got.Sparse != nil {
		got.Dense = got.Sparse.ToDense()
	}
	if got.Dense.Rows != f.rows || got.Dense.Cols != f.cols || !slices.Equal(compact(got.Dense), f.elements) {
		t.Fatalf("%v, want %v, from\n%v", got.Dense, f.elements, tree)
	}
}

// anyStep returns a random way to some factors: the planner would choose few of them for matrices this small.
func anyStep(random *rand.Rand, factors []plan.Factor, from, to int, mayBeDense bool, seen map[plan.Operation]int) (s plan.Step) {
	defer func() { seen[s.Operation]++ }()
	x := factors[from]
	s = plan.Step{Operation: plan.Given, From: from, To: to, Layout: x.Layout}
	if to == from+1 {
		return s
	}
	mirror := from + 1
	if factors[mirror].Layout == plan.Diagonal && mirror+1 < to {
		mirror++
	}
	if y := factors[mirror]; mayBeDense && y.Matrix == x.Matrix && y.Transposed != x.Transposed {
		if s.Layout = plan.Dense; to == from+2 && x.Layout == plan.Dense {
			s.Operation = plan.Gram
			return s
		}
		if x.Transposed && mirror+1 < to {
			v := anyStep(random, factors, mirror+1, to, true, seen)
			s.Operation, s.Inputs = plan.OnePass, []plan.Step{{Operation: plan.Copy, From: v.From, To: to, Layout: plan.Dense, Inputs: []plan.Step{v}}}
			return s
		}
	}
	middle := from + 1 + random.IntN(to-from-1)
	a, b := anyStep(random, factors, from, middle, mayBeDense, seen), anyStep(random, factors, middle, to, mayBeDense, seen)
	s.Operation, s.Inputs, s.RightFirst, s.Layout = plan.Multiply, []plan.Step{a, b}, random.IntN(2) == 0, a.Layout
	if a.Layout == plan.Diagonal || b.Layout == plan.Dense {
		s.Layout = b.Layout
	}
	if a.Layout == plan.CSR && b.Layout == plan.CSR && mayBeDense && random.IntN(2) == 0 {
		s.Layout = plan.Dense
	}
	return s
}

func TestProductInAnyOrder(t *testing.T) {
	t.Run("float32", productInAnyOrder[float32])
	t.Run("float64", productInAnyOrder[float64])
}

func productInAnyOrder[T blas.Float](t *testing.T) {
	random, seen := rand.New(rand.NewPCG(3, 4)), map[plan.Operation]int{}
	for range 400 {
		operands, want := randomProduct[T](random)
		var options []mmchain.Option
		if random.IntN(4) == 0 {
			options, want.isDense = append(options, mmchain.DenseResult()), true
		}
		tree := must(mmchain.PlanProduct(operands, options...))
		got, err := mmchain.Product(t.Context(), operands, options...)
		want.expect(t, tree, got, err)

		// In the least memory the estimate of a sparse step may fall short, but that of no other.
		_, err = mmchain.PlanProduct(operands, append(options, mmchain.MemoryLimit(0))...)
		if noFit, ok := errors.AsType[*plan.NoFitError](err); ok {
			got, err = mmchain.Product(t.Context(), operands, append(options, mmchain.MemoryLimit(noFit.LeastMemory))...)
			sparseFactors := len(slices.DeleteFunc(slices.Clone(tree.Factors), func(f plan.Factor) bool { return f.Layout != plan.CSR }))
			if sparseFactors < 2 || !errors.Is(err, plan.ErrNoFit) {
				want.expect(t, tree, got, err)
			}
		}

		root := anyStep(random, tree.Factors, 0, len(operands), want.isDense, seen)
		if root.Layout != tree.Root.Layout || root.Operation == plan.Given {
			root = plan.Step{Operation: plan.Copy, To: len(operands), Layout: tree.Root.Layout, Inputs: []plan.Step{root}}
		}
		tree.Root = root
		got, err = mmchain.Evaluate(t.Context(), tree, operands)
		want.expect(t, tree, got, err)
	}
	if seen[plan.Gram] < 5 || seen[plan.OnePass] < 5 {
		t.Errorf("the orders used only %v", seen)
	}
}

// The intermediates are mapped, the steps are threaded, and the planner has reason to fuse.
func TestLargeProducts(t *testing.T) {
	const rows, cols = 6000, 200
	random := rand.New(rand.NewPCG(5, 6))
	x, v := padded(rows, cols, fill(random, rows*cols, normal[float64])), padded(cols, 30, fill(random, cols*30, normal[float64]))
	w := fill(random, rows, normal[float64])
	X, W := mmchain.Dense(x), mmchain.Diagonal(w)
	for want, operands := range map[plan.Operation][]mmchain.Operand[float64]{
		plan.Gram: {X.T(), X}, plan.OnePass: {X.T(), W, X, mmchain.Vector(w[:cols])}, plan.Multiply: {X.T(), W, W, X, mmchain.Dense(v)},
	} {
		tree := must(mmchain.PlanProduct(operands))
		setThreads(t, 1)
		alone := must(mmchain.Evaluate(t.Context(), tree, operands)).Dense
		setThreads(t, 3)
		compare := func() {
			expectEqual(t, "on three threads", must(mmchain.Product(t.Context(), operands)).Dense.Data, alone.Data)
		}
		if backend.Current().Name == "netlib" && want != plan.OnePass {
			compare() // a native library multiplies on threads of its own
		} else {
			expectHelpers(t, string(want), compare)
		}
		plain := must(mmchain.Product(t.Context(), operands[:1])).Dense
		for _, next := range operands[1:] {
			plain = must(mmchain.Product(t.Context(), []mmchain.Operand[float64]{mmchain.Dense(plain), next})).Dense
		}
		if tree.Root.Operation != want || !slices.EqualFunc(alone.Data, plain.Data, func(a, b float64) bool { return math.Abs(a-b) < 1e-8 }) {
			t.Errorf("want %s, and the product from left to right:\n%v", want, tree)
		}
	}
}

// line returns an n×n matrix with ones down column k, or along row k.
func line(n, k int, isColumn bool) mmchain.Operand[float64] {
	b := sparse.NewBuilder[float64](n, n)
	for i := range n {
		if isColumn {
			b.Add(i, k, 1)
		} else {
			b.Add(k, i, 1)
		}
	}
	return mmchain.Sparse(must(b.Build()))
}

func allocatedBy(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// The terms of a product of bands pile up, so its estimate is far too large.
func TestAnOverestimateIsNoRefusal(t *testing.T) {
	const n, reach, limit = 3000, 20, 10 << 20
	builder := sparse.NewBuilder[float64](n, n)
	for i := range n {
		for j := max(0, i-reach); j <= min(n-1, i+reach); j++ {
			builder.Add(i, j, 1)
		}
	}
	band := mmchain.Sparse(must(builder.Build()))
	operands := []mmchain.Operand[float64]{band, band}
	for _, option := range []mmchain.Option{mmchain.MemoryLimit(limit), mmchain.Budget(budget.New("shared", limit))} {
		if tree := must(mmchain.PlanProduct(operands, option)); tree.PeakBytes <= limit {
			t.Fatalf("this needs an estimate over the limit, not\n%v", tree)
		}
		if square := must(mmchain.Product(t.Context(), operands, option)).Sparse; square.At(n/2, n/2) != 2*reach+1 {
			t.Errorf("got %v on the diagonal", square.At(n/2, n/2))
		}
	}
}

func TestAColumnTimesARow(t *testing.T) {
	const n, limit = 4000, 8 << 20 // their product has 183 MiB
	column, row := line(n, 7, true).Named("C"), line(n, 7, false).Named("R")
	harmless := []mmchain.Operand[float64]{column, line(n, 8, false)}
	allocated := allocatedBy(func() {
		avoided := must(mmchain.Product(t.Context(), []mmchain.Operand[float64]{column, row, column}, mmchain.MemoryLimit(limit))).Sparse
		if avoided.NNZ() != n || avoided.At(n-1, 7) != n {
			t.Errorf("C·R·C has %d entries, and %v at the last", avoided.NNZ(), avoided.At(n-1, 7))
		}
		_, err := mmchain.Product(t.Context(), []mmchain.Operand[float64]{column, row}, mmchain.MemoryLimit(limit))
		if noFit, ok := errors.AsType[*plan.NoFitError](err); !ok || noFit.LeastMemory < 12*n*n {
			t.Errorf("planning C·R: %v", err)
		}
		shared := budget.New("shared", limit)
		for _, option := range []mmchain.Option{mmchain.MemoryLimit(limit), mmchain.Budget(shared.Child("child", budget.Unlimited))} {
			_, err = mmchain.Evaluate(t.Context(), must(mmchain.PlanProduct(harmless)), []mmchain.Operand[float64]{column, row}, option)
			if !errors.Is(err, plan.ErrNoFit) || !strings.Contains(err.Error(), "16000000 entries") || shared.Status().Used != 0 {
				t.Errorf("C·R on the plan for another product: %v, and %d bytes stay reserved", err, shared.Status().Used)
			}
		}
	})
	if allocated > limit {
		t.Errorf("allocated %d bytes", allocated)
	}
}

func TestAWrongEstimateGrowsTheReservation(t *testing.T) {
	const n = 500
	shared, column := budget.New("shared", 4<<20), line(n, 7, true)
	tree := must(mmchain.PlanProduct([]mmchain.Operand[float64]{column, line(n, 8, false)}))
	operands := []mmchain.Operand[float64]{column, line(n, 7, false)}
	if got := must(mmchain.Evaluate(t.Context(), tree, operands, mmchain.Budget(shared))).Sparse; got.NNZ() != n*n {
		t.Errorf("%d entries, want %d", got.NNZ(), n*n)
	}
	defer must(shared.TryReserve(2 << 20)).Release()
	if _, err := mmchain.Evaluate(t.Context(), tree, operands, mmchain.Budget(shared)); !errors.Is(err, budget.ErrBusy) {
		t.Errorf("with half of the budget in use: %v", err)
	}
}

// A request that waits elsewhere in the default tree keeps the product from growing, so it has to start again.
func TestAWrongEstimateWithoutABudgetStartsAgain(t *testing.T) {
	const n = 1000 // the result is too large for what small products share
	full, column := budget.Default().Child("full", 1), line(n, 7, true)
	held := must(full.TryReserve(1))
	var waiter sync.WaitGroup
	waiter.Go(func() { must(full.Reserve(t.Context(), 1)).Release() })
	for full.Status().Waiting == 0 {
		runtime.Gosched()
	}
	tree := must(mmchain.PlanProduct([]mmchain.Operand[float64]{column, line(n, 8, false)}))
	if got, err := mmchain.Evaluate(t.Context(), tree, []mmchain.Operand[float64]{column, line(n, 7, false)}); err != nil || got.Sparse.NNZ() != n*n {
		t.Errorf("got %v", err)
	}
	held.Release()
	waiter.Wait()
}

// Each of the five products has 2 MB, so the limit holds only if the earlier ones are freed.
func TestIntermediatesAreFreed(t *testing.T) {
	const n = 100_000
	shift := sparse.NewBuilder[float64](n, n)
	for i := range n {
		shift.Add(i, (i+1)%n, 2)
	}
	operands := slices.Repeat([]mmchain.Operand[float64]{mmchain.Sparse(must(shift.Build()))}, 6)
	setThreads(t, 1)
	if got := must(mmchain.Product(t.Context(), operands, mmchain.MemoryLimit(5_000_000))).Sparse; got.NNZ() != n || got.At(n-1, 5) != 64 {
		t.Errorf("%d entries, and %v in the last row", got.NNZ(), got.At(n-1, 5))
	}
}

func TestAZeroOnADiagonalIsANumber(t *testing.T) {
	d, m := mmchain.Diagonal([]float64{0, 1}), mmchain.Dense(padded(2, 2, []float64{math.Inf(1), 1, 1, 1}))
	for _, operands := range [][]mmchain.Operand[float64]{{d, m}, {m, d}} {
		if got := must(mmchain.Product(t.Context(), operands)).Dense.Data; !math.IsNaN(got[0]) || got[1]+got[2] != 1 || got[3] != 1 {
			t.Errorf("%v", got)
		}
	}
}

func TestProductErrors(t *testing.T) {
	type operands = []mmchain.Operand[float64]
	x, other := mmchain.Dense(blas.NewMatrix[float64](300, 200)).Named("X"), mmchain.Dense(blas.NewMatrix[float64](300, 200))
	gram := must(mmchain.PlanProduct(operands{x.T(), x}))
	product := func(o operands, options ...mmchain.Option) error {
		_, err := mmchain.Product(t.Context(), o, options...)
		return err
	}
	evaluate := func(ctx context.Context, tree plan.Tree, o operands, options ...mmchain.Option) error {
		_, err := mmchain.Evaluate(ctx, tree, o, options...)
		return err
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, operatorErr := mmchain.FromDense(t.Context(), blas.NewMatrix[float64](1, 1), mmchain.DenseResult())
	for _, c := range []struct {
		got, want error
		text      string
	}{
		{product(operands{x, x.T(), mmchain.Vector(make([]float64, 7))}), mmchain.ErrShape, "Xᵀ is 200×300, but #3 after it is 7×1"},
		{product(nil), mmchain.ErrShape, "at least one"},
		{product(operands{x, {}}), mmchain.ErrShape, "#2"},
		{product(operands{mmchain.Sparse[float64](nil).Named("S")}), mmchain.ErrShape, "S: "},
		{product(operands{mmchain.Dense(blas.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2})}), mmchain.ErrShape, "only 0 elements"},
		{product(operands{x}, mmchain.Packed()), mmchain.ErrOption, "only MemoryLimit"},
		{product(operands{x}, mmchain.MemoryLimit(-1)), mmchain.ErrOption, "MemoryLimit(-1)"},
		{operatorErr, mmchain.ErrOption, "DenseResult"},
		{evaluate(t.Context(), gram, operands{x.T()}), mmchain.ErrShape, "for 2 operands"},
		{evaluate(t.Context(), gram, operands{x, x.T()}), mmchain.ErrShape, "but the tree has dense 300×200, transposed"},
		{evaluate(t.Context(), gram, operands{x.T(), other}), mmchain.ErrShape, `"gram" for Xᵀ·X does not suit`},
		{evaluate(t.Context(), plan.Tree{Factors: gram.Factors}, operands{x.T(), x}), mmchain.ErrShape, "does not suit"},
		{evaluate(t.Context(), gram, operands{x.T(), x}, mmchain.MemoryLimit(1000)), plan.ErrNoFit, "320,000 bytes"},
		{evaluate(cancelled, gram, operands{x.T(), x}), context.Canceled, ""},
	} {
		if !errors.Is(c.got, c.want) || !strings.Contains(c.got.Error(), c.text) {
			t.Errorf("%v, want %v with %q", c.got, c.want, c.text)
		}
	}
}

func ExampleProduct() {
	a := mmchain.Sparse(sparse.FromDense(blas.Matrix[float64]{Rows: 3, Cols: 2, Stride: 2, Data: []float64{1, 0, 0, 2, 3, 0}}))
	d, v := mmchain.Diagonal([]float64{1, 10, 100}), mmchain.Vector([]float64{1, 1})
	result, err := mmchain.Product(context.Background(), []mmchain.Operand[float64]{a.T(), d, a, v}, mmchain.MemoryLimit(1<<20))
	fmt.Println(result.Dense.Data, err)
	// Output: [901 40] <nil>
}
