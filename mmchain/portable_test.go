package mmchain_test

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

var updateBits = flag.Bool("update-bits", false, "write the portable backend's hashes, instead of checking them")

// The file holds a hash of each kind of result. After a deliberate change to the order of a sum or to a cost, run
//
//	BALLAST_BACKEND=portable go test -run PortableBits . -update-bits
func TestPortableBitsAreTheSameOnEveryCPU(t *testing.T) {
	const path = "testdata/portable_bits.txt"
	if backend.Current().Name != "portable" {
		t.Skip("other backends have bits of their own")
	}
	setThreads(t, 2) // a tree records the thread count
	var got hashes
	hashResults[float32](t, &got)
	hashResults[float64](t, &got)
	hashPlans(&got)

	if *updateBits {
		check(t, os.WriteFile(path, []byte(got.String()), 0o600))
	}
	want := string(must(os.ReadFile(path)))
	for line := range strings.Lines(got.String()) {
		if !strings.Contains(want, strings.TrimSpace(line)) {
			t.Errorf("other bits than those in %s: %s", path, line)
		}
	}
}

// hashes has a line for each named list of results.
type hashes struct{ strings.Builder }

// add hashes the results' JSON, which has enough digits to tell any two numbers apart.
func (h *hashes) add(name string, results ...any) {
	fmt.Fprintf(&h.Builder, "%s %.8x\n", name, sha256.Sum256(must(json.Marshal(results))))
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

func hashResults[T blas.Float](t *testing.T, h *hashes) {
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

	hashSparseProducts(h, prefix, random, a)
	h.add(prefix+"sparse.Mul", arraysOf(must(sparse.Mul(a.Transposed(), b))))
	h.add(prefix+"sparse.Add", arraysOf(must(sparse.Add(0.3, a, -0.7, b))))

	blocks := mmchain.MaxBlockRows(100)
	hashChains(t, h, prefix+"dense ", random, full.dense(t, blocks))
	hashChains(t, h, prefix+"csr ", random, x.csr(t, blocks))
	hashChains(t, h, prefix+"packed ", random, x.csr(t, blocks, mmchain.Packed()))
	hashChains(t, h, prefix+"packed full ", random, full.dense(t, blocks, mmchain.Packed()))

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

func hashSparseProducts[T blas.Float](h *hashes, prefix string, random *rand.Rand, a *sparse.CSR[T]) {
	for _, op := range []blas.Transpose{blas.NoTrans, blas.Trans} {
		rows, cols := a.Dims()
		if op == blas.Trans {
			rows, cols = cols, rows
		}
		y, c, d := fill(random, rows, fraction[T]), fractions[T](random, rows, 5), fractions[T](random, 5, cols)
		sparse.Gemv(op, 0.3, a, fill(random, cols, fraction[T]), -0.7, y)
		sparse.Gemm(op, blas.NoTrans, 0.3, a, fractions[T](random, cols, 5), -0.7, c)
		sparse.DenseGemm(blas.NoTrans, op, 0.3, fractions[T](random, 5, rows), a, -0.7, d)
		h.add(fmt.Sprintf("%ssparse products %c", prefix, op), y, c, d)
	}
}

func hashChains[T blas.Float](t *testing.T, h *hashes, prefix string, random *rand.Rand, op *mmchain.Operator[T]) {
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
	wide, sums := blas.NewMatrix[T](cols, 5), []float64{0}
	record("Apply", op.Apply(ctx, wide, fractions[T](random, cols, 5), sums, func(_ int, z blas.Matrix[T], sums []float64) error {
		sums[0] += blas.Asum(z.Data)
		return nil
	}), wide, sums)
	record("SquaredXtU", op.SquaredXtU(ctx, wide, fractions[T](random, rows, 5)), wide)
	square := blas.NewMatrix[T](cols, cols)
	record("Gram", op.Gram(ctx, square, w), square)
}

// hashPlans covers shapes that are too large to compute with.
func hashPlans(h *hashes) {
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
