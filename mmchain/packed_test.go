package mmchain_test

import (
	"context"
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

// stream yields x's rows in buffers that it spoils after each.
func (x fixture[T]) stream() iter.Seq2[sparse.Vector[T], error] {
	return func(yield func(sparse.Vector[T], error) bool) {
		var row sparse.Vector[T]
		for i := range x.rows {
			from, to := x.rowPtr[i], x.rowPtr[i+1]
			row.Indices, row.Values = append(row.Indices[:0], x.index[from:to]...), append(row.Values[:0], x.values[from:to]...)
			if !yield(row, nil) {
				return
			}
			clear(row.Indices)
			clear(row.Values)
		}
	}
}

func (x fixture[T]) fromRows(t testing.TB, options ...mmchain.Option) *mmchain.Operator[T] {
	t.Helper()
	op, err := mmchain.FromRows(t.Context(), x.stream(), append(options, mmchain.Columns(x.cols))...)
	check(t, err)
	return closing(t, op)
}

// above returns x's rows followed by y's.
func (x fixture[T]) above(y fixture[T]) fixture[T] {
	for _, end := range y.rowPtr[1:] {
		x.rowPtr = append(slices.Clip(x.rowPtr), int64(len(x.index))+end)
	}
	return fixture[T]{x.rows + y.rows, max(x.cols, y.cols), x.rowPtr, slices.Concat(x.index, y.index), slices.Concat(x.values, y.values)}
}

func one[T blas.Float](*rand.Rand) T { return 1 }

func every(n int) func(int) int { return func(int) int { return n } }

// tighten moves all but about so many bytes of X to disk.
func tighten[T blas.Float](t testing.TB, op *mmchain.Operator[T], resident int64) plan.Plan {
	t.Helper()
	noFit, ok := errors.AsType[*plan.NoFitError](op.Replan(t.Context(), mmchain.MemoryLimit(0)))
	if !ok {
		t.Fatal("the operator fits in no memory")
	}
	check(t, op.Replan(t.Context(), mmchain.MemoryLimit(noFit.LeastMemory+resident)))
	return op.Plan()
}

func TestEveryKindOfBlock(t *testing.T) {
	t.Run("float32", testEveryKindOfBlock[float32])
	t.Run("float64", testEveryKindOfBlock[float64])
}

func testEveryKindOfBlock[T blas.Float](t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	for _, kind := range []struct {
		name                   string
		rows, cols             int
		length                 func(int) int
		value                  func(*rand.Rand) T
		valueBytes, indexBytes int64 // for each entry, with 1 for a value of either size
	}{
		{"8-bit", 40, 256, func(i int) int { return 256 - i%2*(256-i) }, smallInteger[T], 1, 1},
		{"16-bit", 40, 257, func(i int) int { return 257 - i%2*(257-i) }, smallInteger[T], 1, 2},
		{"32-bit", 40, 200_000, func(i int) int { return i % 23 }, smallInteger[T], 1, 4},
		{"ones", 300, 200, func(i int) int { return i % 11 }, one[T], 0, 1},
		{"full", 27, 700, every(700), smallInteger[T], 1, 0},
		{"full ones", 27, 700, every(700), one[T], 0, 0},
		{"long rows of ones", 2, 65_536, func(i int) int { return 2<<14 + 5*i }, one[T], 0, 2},
		{"long full rows", 2, 70_000, every(70_000), smallInteger[T], 1, 0},
		{"long full rows of ones", 2, 70_000, every(70_000), one[T], 0, 4},
	} {
		t.Run(kind.name, func(t *testing.T) {
			x := newFixture(random, kind.rows, kind.cols, kind.length, kind.value)
			entries, size := int64(len(x.index)), x.fromRows(t).Plan().Matrix
			if min(size.Values/entries, 1) != kind.valueBytes || size.Indices != entries*kind.indexBytes {
				t.Errorf("%d entries take %+v", entries, size)
			}
			x.cols += 2 // which no block reaches
			op, widths := x.fromRows(t), []int{1, 2, 7, 11, 17, 30, 33, 50, 65}
			if x.cols > 1000 {
				widths = widths[:2]
			}
			checkNamedProducts(t, x, op, fill(random, x.cols, smallInteger[T]), fill(random, x.rows, smallInteger[T]))
			for _, width := range widths {
				checkApply(t, x, op, fill(random, x.cols*width, smallInteger[T]), width)
			}
			squared, u, dst := x, fill(random, 2*x.rows, smallInteger[T]), blas.NewMatrix[T](x.cols, 2)
			squared.values = nil
			for _, value := range x.values {
				squared.values = append(squared.values, value*value)
			}
			check(t, op.SquaredXtU(t.Context(), dst, padded(x.rows, 2, u)))
			expectEqual(t, "SquaredXtU", dst.Data, squared.transposeTimes(u, 2))
		})
	}
}

// The panel kernels are generated for each size of index.
func TestWideIndicesAtEveryWidth(t *testing.T) {
	if testing.Short() {
		t.Skip("V is large")
	}
	random := rand.New(rand.NewPCG(13, 14))
	x, y := newFixture(random, 20, 70_000, every(9), smallInteger[float32]), newFixture(random, 20, 70_000, every(9), smallInteger[float64])
	for _, width := range []int{3, 7, 11, 15, 23, 31, 47, 63} {
		checkApply(t, x, x.fromRows(t), fill(random, x.cols*width, smallInteger[float32]), width)
		checkApply(t, y, y.fromRows(t), fill(random, y.cols*min(width, 31), smallInteger[float64]), min(width, 31))
	}
}

func TestEmptyRowsTakeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(0, 0))
	size := func(rows int) plan.Size {
		return newFixture(random, rows, 9, func(i int) int { return map[int]int{2: 3, 3: 1}[i] }, one[float64]).fromRows(t).Plan().Matrix
	}
	if few, many := size(4), size(4000); few != many {
		t.Errorf("4 rows take %+v, and 4000 %+v", few, many)
	}
}

func TestAFullBlockIgnoresTheColumnsBeyondIt(t *testing.T) {
	op, dst := fixture[float64]{2, 3, []int64{0, 2, 4}, []int32{0, 1, 0, 1}, []float64{1, 2, 3, 4}}.fromRows(t), make([]float64, 3)
	check(t, op.XtXv(t.Context(), dst, []float64{1, 1, math.NaN()}))
	expectEqual(t, "XtXv", dst, []float64{24, 34, 0})
	check(t, op.Xtu(t.Context(), dst, []float64{math.Inf(1), 1}))
	expectEqual(t, "Xtu", dst, []float64{math.Inf(1), math.Inf(1), 0})
}

func TestPackedKeepsNoReference(t *testing.T) {
	x := small()
	fromCSR, fromDense := x.csr(t, mmchain.Packed()), x.dense(t, mmchain.Packed())
	clear(x.values)
	clear(x.index)
	for source, op := range map[int64]*mmchain.Operator[float64]{4*12 + 4*8: fromCSR, 6 * 8: fromDense} {
		dst := make([]float64, 2)
		check(t, op.XtXv(t.Context(), dst, []float64{1, 1}))
		if expectEqual(t, "XtXv", dst, []float64{19, 15}); op.Plan().Memory.CallersCopy != source {
			t.Errorf("want a caller's copy of %d bytes in\n%v", source, op.Plan())
		}
	}
}

func TestBadRows(t *testing.T) {
	type vector = sparse.Vector[float64]
	good, failed := vector{Indices: []int32{0, 4}, Values: []float64{1, 2}}, errors.New("the source failed")
	build := func(ctx context.Context, last vector, lastErr error, options ...mmchain.Option) error {
		op, err := mmchain.FromRows(ctx, func(yield func(vector, error) bool) { _ = yield(good, nil) && yield(last, lastErr) }, options...)
		if op != nil {
			t.Errorf("got an operator, and %v", err)
		}
		return err
	}
	for mention, row := range map[string]vector{
		"must increase":  {Indices: []int32{2, 2}, Values: []float64{1, 1}},
		"index -1":       {Indices: []int32{-1}, Values: []float64{1}},
		"outside [0, 5)": {Indices: []int32{5}, Values: []float64{1}},
		"0 values":       {Indices: []int32{1}},
	} {
		err := build(t.Context(), row, nil, mmchain.Columns(5))
		expectError(t, err, sparse.ErrMalformed, mention)
		expectError(t, err, sparse.ErrMalformed, "row 1:")
	}
	expectError(t, build(t.Context(), good, failed), failed, "")
	expectError(t, build(t.Context(), good, nil, mmchain.MaxCalls(0)), mmchain.ErrOption, "MaxCalls(0)")
	expectError(t, build(t.Context(), vector{Indices: []int32{math.MaxInt32 - 1}, Values: []float64{1}}, nil, mmchain.MemoryLimit(1<<30)),
		plan.ErrNoFit, "2147483647 columns")

	// An iterator that ends early because of the context must not give a shorter matrix.
	ctx, cancel := context.WithCancel(t.Context())
	_, err := mmchain.FromRows(ctx, func(yield func(vector, error) bool) { yield(good, nil); cancel() })
	expectError(t, err, context.Canceled, "")
}

func TestProgress(t *testing.T) {
	setThreads(t, 3)
	x, path := large(normal[float64]), t.TempDir()+"/x"
	var reports []mmchain.Status
	watch := mmchain.Progress(func(s mmchain.Status) { reports = append(reports, s) })
	expect := func(stage mmchain.Stage, total int) {
		t.Helper()
		last := len(reports) - 1
		if last < 1 || reports[last] != (mmchain.Status{Stage: stage, Rows: x.rows, Total: x.rows, Done: true}) {
			t.Fatalf("%s: got %v", stage, reports)
		}
		for i, s := range reports[:last] {
			if s.Stage != stage || s.Done || s.Total != total || s.Rows < 1 || s.Rows > reports[i+1].Rows {
				t.Fatalf("%s: got %v and then %v", stage, s, reports[i+1])
			}
		}
		reports = nil
	}
	x.csr(t, watch, mmchain.Packed())
	expect(mmchain.Packing, x.rows)
	op := x.fromRows(t, watch)
	expect(mmchain.Packing, 0)
	check(t, op.XtXv(context.Background(), make([]float64, x.cols), make([]float64, x.cols)))
	expect(mmchain.Passing, x.rows)
	check(t, op.Save(t.Context(), path, nil))
	expect(mmchain.Saving, x.rows)
	closing(t, must(mmchain.Open[float64](t.Context(), path, watch)))
	expect(mmchain.Opening, x.rows)
}

func TestCancellingStopsWithinABlock(t *testing.T) {
	setThreads(t, 1)
	x, path := large(normal[float64]), t.TempDir()+"/x"
	check(t, x.fromRows(t).Save(t.Context(), path, nil))
	for _, stage := range []mmchain.Stage{mmchain.Packing, mmchain.Opening, mmchain.Passing, mmchain.Saving} {
		ctx, cancel := context.WithCancel(t.Context())
		reports := 0
		watch := mmchain.Progress(func(s mmchain.Status) {
			if s.Stage == stage {
				reports++
				cancel()
			}
		})
		_, err := mmchain.FromRows(ctx, x.stream(), watch)
		if err == nil {
			var op *mmchain.Operator[float64]
			if op, err = mmchain.Open[float64](ctx, path, watch); err == nil {
				err = errors.Join(op.XtXv(ctx, make([]float64, x.cols), make([]float64, x.cols)), op.Save(ctx, path, nil), op.Close())
			}
		}
		if cancel(); !errors.Is(err, context.Canceled) || reports > 2 {
			t.Errorf("%s: %v after %d blocks", stage, err, reports)
		}
	}
}

// Summed in float32, these terms would stop adding up after some millions of rows.
func TestFloat32ChainOver100MillionRows(t *testing.T) {
	backendtest.SkipUnlessHuge(t)
	const rows, cols = 100_000_000, 100
	random := rand.New(rand.NewPCG(15, 16))
	positive := func(random *rand.Rand) float32 { return 0.5 + random.Float32() }
	v, w, want := fill(random, cols, positive), fill(random, rows, positive), make([]float64, cols)
	op := closing(t, must(mmchain.FromRows(t.Context(), func(yield func(sparse.Vector[float32], error) bool) {
		var row sparse.Vector[float32]
		for i := 0; i < rows; i++ {
			row.Indices, row.Values = row.Indices[:0], row.Values[:0]
			z := 0.0
			for j := random.Int32N(20); j < cols; j += 1 + random.Int32N(20) {
				value := positive(random)
				row.Indices, row.Values, z = append(row.Indices, j), append(row.Values, value), z+float64(value)*float64(v[j])
			}
			for e, j := range row.Indices {
				want[j] += float64(row.Values[e]) * float64(w[i]) * z
			}
			if !yield(row, nil) {
				return
			}
		}
	}, mmchain.CallerMemory(4, 0))))
	dst, worst := make([]float32, cols), 0.0
	check(t, op.XtwXv(t.Context(), dst, v, w))
	for j := range dst {
		worst = max(worst, math.Abs(float64(dst[j])/want[j]-1))
	}
	if t.Logf("the worst relative error is %.2g", worst); !(worst <= 1e-5) {
		t.Fail()
	}
}
