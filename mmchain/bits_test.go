package mmchain_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/tests/golden"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

func TestBitsAreTheSameOnEveryCPU(t *testing.T) {
	setThreads(t, 2) // a tree records the thread count
	golden.Check(t, "chains", func(s *golden.Section) {
		hashResults[float32](t, hashes{s})
		hashResults[float64](t, hashes{s})
		hashPlans(hashes{s})
	})
}

func TestLargeBitsAreTheSameOnEveryCPU(t *testing.T) {
	golden.CheckLarge(t, "chains", func(s *golden.Section) {
		hashRoutes[float32](t, hashes{s})
		hashRoutes[float64](t, hashes{s})
	})
}

type hashes struct{ *golden.Section }

// add hashes lists of numbers by their bits, and other results by their JSON, which has enough digits to tell any two numbers apart.
func (h hashes) add(name string, results ...any) {
	sum := sha256.New()
	for _, result := range results {
		switch list := result.(type) {
		case []float32:
			sum.Write(memory.BytesOf(list))
		case []float64:
			sum.Write(memory.BytesOf(list))
		default:
			sum.Write(must(json.Marshal(result)))
		}
	}
	h.Add(name, sum)
}

// hashRoutes has shapes with several partitions, each size of index, panels, runs and long rows, against widths that end anywhere
// in a vector.
func hashRoutes[T blas.Float](t *testing.T, h hashes) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		rows, cols, longest int // or 0 for full rows
		widths              []int
	}{
		{3000, 90, 40, []int{1, 2, 3, 4, 7, 8, 12, 17, 33, 70}}, {4000, 3000, 20, []int{2, 9, 17}}, {9000, 20_000, 20, []int{33}},
		{5000, 70_000, 70, []int{1, 9}}, {4600, 33_000, 1000, []int{1}}, {20_000, 135_000, 70, []int{1}}, {5, 40_000, 35_000, []int{3}},
		{5000, 7, 0, []int{1, 2, 5}}, {900, 131, 0, []int{2, 3, 8, 13, 33}}, {70, 1100, 0, []int{4}}, {18, 17_000, 0, []int{1, 3, 9}},
	} {
		length := every(c.cols)
		if c.longest > 0 {
			length = func(int) int { return random.IntN(c.longest) }
		}
		x := newFixture(random, c.rows, c.cols, length, fraction[T])
		operators := []*mmchain.Operator[T]{x.csr(t), x.csr(t, mmchain.Packed())}
		if c.longest == 0 {
			operators[0] = x.dense(t)
		}
		prefix := fmt.Sprintf("%T %d×%d ", T(0), c.rows, c.cols)
		for i, op := range operators {
			hashChains(t, h, prefix+[]string{"borrowed ", "packed "}[i], random, op, c.widths...)
		}
		if a := must(sparse.NewCSR(x.rows, x.cols, x.rowPtr, x.index, x.values)); c.longest > 0 || c.cols < 200 {
			hashSparseProducts(h, prefix, random, a, c.widths...)
		}
	}
	band := sparse.NewBuilder[T](2000, 2010)
	for e := range 2000 * 11 {
		band.Add(e/11, e/11+e%11, fraction[T](random))
	}
	hashSparseProducts(h, fmt.Sprintf("%T band ", T(0)), random, must(band.Build()), 1, 5)
}

// fraction has inexact products, and is itself computed exactly, which a normal variate is not.
func fraction[T blas.Float](random *rand.Rand) T { return T(random.Float64() - 0.5) }

func fractions[T blas.Float](random *rand.Rand, rows, cols int) blas.Matrix[T] {
	return blas.Matrix[T]{Rows: rows, Cols: cols, Stride: cols, Data: fill(random, rows*cols, fraction[T])}
}

func arraysOf[T blas.Float](m *sparse.CSR[T]) []any {
	if m == nil {
		return nil
	}
	rowPtr, index, values := m.Raw()
	return []any{rowPtr, index, values}
}

func hashResults[T blas.Float](t *testing.T, h hashes) {
	const rows, cols = 403, 37
	random := rand.New(rand.NewPCG(1, 2))
	ragged := func() fixture[T] {
		return newFixture(random, rows, cols, func(int) int { return random.IntN(20) }, fraction[T])
	}
	asCSR := func(x fixture[T]) *sparse.CSR[T] {
		return must(sparse.NewCSR(x.rows, x.cols, x.rowPtr, x.index, x.values))
	}
	x, full := ragged(), newFixture(random, rows, cols, every(cols), fraction[T])
	a, b, prefix := asCSR(x), asCSR(ragged()), fmt.Sprintf("%T ", T(0))

	hashSparseProducts(h, prefix, random, a, 5)
	square, packed, row := fractions[T](random, cols, cols), fill(random, cols*(cols+1)/2, fraction[T]), a.Row(2)
	sparse.Syr(blas.Upper, 0.3, row, square)
	sparse.Spr(blas.Lower, cols, 0.3, row, packed)
	h.add(prefix+"sparse vectors", square.Data, packed, sparse.DotSparse(row, row))
	h.add(prefix+"sparse.Mul", arraysOf(must(sparse.Mul(a.Transposed(), b))))
	h.add(prefix+"sparse.Add", arraysOf(must(sparse.Add(0.3, a, -0.7, b))))

	blocks := mmchain.MaxBlockRows(100)
	hashChains(t, h, prefix+"dense ", random, full.dense(t, blocks), 5)
	hashChains(t, h, prefix+"csr ", random, x.csr(t, blocks), 5)
	hashChains(t, h, prefix+"packed ", random, x.csr(t, blocks, mmchain.Packed()), 5)
	hashChains(t, h, prefix+"packed full ", random, full.dense(t, blocks, mmchain.Packed()), 5)

	A, B, D := mmchain.Sparse(a), mmchain.Sparse(b), mmchain.Dense(fractions[T](random, rows, cols))
	W, V := mmchain.Diagonal(fill(random, rows, fraction[T])), mmchain.Dense(fractions[T](random, cols, 3))
	for i, operands := range [][]mmchain.Operand[T]{
		{A.T(), B}, {A, B.T()}, {A.T(), W, A, V}, {D.T(), W, D, V}, {D.T(), D}, {D.T(), A, B.T(), W, A},
	} {
		for _, options := range [][]mmchain.Option{nil, {mmchain.DenseResult()}} {
			name := fmt.Sprintf("%schain %d with %d options: ", prefix, i, len(options))
			result := must(mmchain.Product(t.Context(), operands, options...))
			h.add(name+"Product", result.Dense, arraysOf(result.Sparse))
			tree := must(mmchain.PlanProduct(operands, append(options, mmchain.MemoryLimit(8<<20))...)) // the default is the machine's
			h.add(name+"PlanProduct", tree)
		}
	}
}

func hashSparseProducts[T blas.Float](h hashes, prefix string, random *rand.Rand, a *sparse.CSR[T], widths ...int) {
	for _, op := range []blas.Transpose{blas.NoTrans, blas.Trans} {
		rows, cols := a.Dims()
		x := a.Row(1)
		if op == blas.Trans {
			rows, cols, x = cols, rows, sparse.Vector[T]{Indices: []int32{0, 2, 3}, Values: fill(random, 3, fraction[T])}
		}
		y, v := fill(random, rows, fraction[T]), fill(random, cols, fraction[T])
		sparse.Gemv(op, 0.3, a, v, -0.7, y)
		sparse.GemvSparse(op, 0.3, a, x, -0.7, y)
		sparse.Axpy(sparse.Dot(x, v), x, v)
		results := []any{y, v}
		for _, width := range widths {
			c, d, ofRow := fractions[T](random, rows, width), fractions[T](random, width, cols), make([]T, width)
			sparse.Gemm(op, blas.NoTrans, 0.3, a, fractions[T](random, cols, width), -0.7, c)
			sparse.DenseGemm(blas.NoTrans, op, 0.3, fractions[T](random, width, rows), a, -0.7, d)
			sparse.DenseGemv(blas.NoTrans, 0.3, d, x, 0, ofRow)
			results = append(results, c.Data, d.Data, ofRow)
		}
		h.add(fmt.Sprintf("%ssparse products %c", prefix, op), results...)
	}
}

func hashChains[T blas.Float](t *testing.T, h hashes, prefix string, random *rand.Rand, op *mmchain.Operator[T], widths ...int) {
	rows, cols := op.Dims()
	ctx, v, w := t.Context(), fill(random, cols, fraction[T]), fill(random, rows, fraction[T])
	dst, perRow := make([]T, cols), make([]T, rows)
	record := func(name string, err error, results ...any) {
		check(t, err)
		h.add(prefix+name, results...)
	}
	record("Xv", op.Xv(ctx, perRow, v), perRow)
	record("Xtu", op.Xtu(ctx, dst, w), dst)
	record("XtXv", op.XtXv(ctx, dst, v), dst)
	record("XtwXv", op.XtwXv(ctx, dst, v, w), dst)
	record("XtXvy", op.XtXvy(ctx, dst, v, w), dst)
	for _, width := range widths {
		wide, tall, sums := blas.NewMatrix[T](cols, width), blas.NewMatrix[T](rows, width), []float64{0}
		factor := fractions[T](random, cols, width)
		record(fmt.Sprint("Apply ", width), op.Apply(ctx, wide, factor, sums, func(_ int, z blas.Matrix[T], sums []float64) error {
			sums[0] += blas.Asum(z.Data)
			return nil
		}), wide.Data, sums)
		record(fmt.Sprint("XV and XtU ", width), errors.Join(op.XV(ctx, tall, factor), op.XtU(ctx, wide, tall)), tall.Data, wide.Data)
		record(fmt.Sprint("SquaredXtU ", width), op.SquaredXtU(ctx, wide, tall), wide.Data)
	}
	if cols <= 1100 {
		square := blas.NewMatrix[T](cols, cols)
		record("Gram", op.Gram(ctx, square, w), square.Data)
	}
}

// hashPlans covers shapes that are too large to compute with.
func hashPlans(h hashes) {
	random := rand.New(rand.NewPCG(3, 4))
	size := func() int64 { return 1 + random.Int64N(1<<random.IntN(20)) }
	var trees, plans []any
	var timed plan.Rates
	if err := json.Unmarshal([]byte(`{"timings":{"flop":0.03}}`), &timed); err != nil {
		panic(err)
	}
	for range 100 {
		chain, rows := plan.Chain{Element: plan.Float64, Memory: plan.Unlimited, Threads: 4}, size()
		for range 2 + random.IntN(4) {
			f := plan.Factor{Layout: plan.Dense, Rows: rows, Cols: size(), Transposed: random.IntN(2) == 0}
			if rows = f.Cols; f.Transposed {
				f.Rows, f.Cols = f.Cols, f.Rows
			}
			if random.IntN(3) > 0 {
				f.Layout, f.NonZeros = plan.CSR, min(f.Rows*f.Cols, size())
			}
			chain.Factors = append(chain.Factors, f)
		}
		trees = append(trees, must(plan.Order(chain)))

		x := plan.Shape{Rows: size(), Cols: size()}
		x.NonZeros = random.Int64N(x.Rows * x.Cols)
		plans = append(plans, must(plan.Choose(plan.Problem{
			X: x, Threads: 4, Limits: plan.Limits{Memory: 1 << 30, Disk: plan.Unlimited},
			Rates: plan.Rates{Flops: 3e10, MemoryBytes: 7e9, DiskBytes: 9e8},
		})))
		plans = append(plans, must(plan.Choose(plan.Problem{
			X: x, Threads: 4, RightColumns: int(size() % 200), Passes: 9, Limits: plan.Limits{Memory: 1 << 40, Disk: plan.Unlimited}, Rates: timed,
		})))
	}
	h.add("plan.Order", trees...)
	h.add("plan.Choose", plans...)
}
