package mmchain_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/mmchain"
)

func TestProducts(t *testing.T) {
	t.Run("float32", testProducts[float32])
	t.Run("float64", testProducts[float64])
}

func testProducts[T blas.Float](t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	upTo := func(n int) func(int) int { return func(int) int { return random.IntN(n + 1) } }
	for _, shape := range []struct {
		name       string
		rows, cols int
		length     func(int) int
		widths     []int
		options    []mmchain.Option
	}{
		{"no rows", 0, 5, upTo(5), []int{0, 1, 3}, nil},
		{"no columns", 7, 0, upTo(0), []int{0, 1, 3}, nil},
		{"nothing", 0, 0, upTo(0), []int{1}, nil},
		{"no entries", 6000, 3, upTo(0), []int{1, 2}, nil},
		{"one element", 1, 1, func(int) int { return 1 }, []int{1, 2}, nil},
		{"one column", 50, 1, upTo(1), []int{1, 2}, nil},
		{"mostly empty rows", 20_000, 9, func(i int) int { return 5 * (1 - min(i%977, 1)) }, []int{1, 5}, nil},
		{"every width", 150, 90, upTo(90), []int{0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 16, 17, 25, 31, 32, 33, 47, 64, 65, 70}, nil},
		{"one row a block", 40, 30, upTo(8), []int{1, 4}, []mmchain.Option{mmchain.MaxBlockRows(1)}},
		{"many blocks", 9000, 40, upTo(20), []int{1, 10}, nil},
		{"one row with most entries", 20, 70_000, func(i int) int { return map[bool]int{true: 50_001, false: 3}[i == 11] }, []int{1, 3}, nil},
	} {
		t.Run(shape.name, func(t *testing.T) {
			x := newFixture(random, shape.rows, shape.cols, shape.length, smallInteger[T])
			x.eachLayout(t, func(t *testing.T, op *mmchain.Operator[T]) {
				v, perRow := fill(random, x.cols, smallInteger[T]), fill(random, x.rows, smallInteger[T])
				checkNamedProducts(t, x, op, v, perRow)
				checkNamedProducts(t, x, op, make([]T, x.cols), perRow)
				checkNamedProducts(t, x, op, v, make([]T, x.rows))
				for _, width := range shape.widths {
					checkApply(t, x, op, fill(random, x.cols*width, smallInteger[T]), width)
					checkHalves(t, x, op, fill(random, x.cols*width, smallInteger[T]), fill(random, x.rows*width, smallInteger[T]), width)
				}
			}, shape.options...)
		})
	}
}

func checkNamedProducts[T blas.Float](t *testing.T, x fixture[T], op *mmchain.Operator[T], v, perRow []T) {
	ctx, xv := t.Context(), x.times(v, 1)
	weighted, residual := make([]T, x.rows), make([]T, x.rows)
	for i := range xv {
		weighted[i], residual[i] = perRow[i]*xv[i], xv[i]-perRow[i]
	}
	for name, product := range map[string]struct {
		want []T
		run  func(dst []T) error
	}{
		"Xv":    {xv, func(dst []T) error { return op.Xv(ctx, dst, v) }},
		"Xtu":   {x.transposeTimes(perRow, 1), func(dst []T) error { return op.Xtu(ctx, dst, perRow) }},
		"XtXv":  {x.transposeTimes(xv, 1), func(dst []T) error { return op.XtXv(ctx, dst, v) }},
		"XtwXv": {x.transposeTimes(weighted, 1), func(dst []T) error { return op.XtwXv(ctx, dst, v, perRow) }},
		"XtXvy": {x.transposeTimes(residual, 1), func(dst []T) error { return op.XtXvy(ctx, dst, v, perRow) }},
	} {
		dst := slices.Repeat([]T{T(math.NaN())}, len(product.want))
		check(t, product.run(dst))
		expectEqual(t, name, dst, product.want)
	}
}

// checkApply adds each row's index mod 3 to its z, and sums z and the count of rows.
func checkApply[T blas.Float](t *testing.T, x fixture[T], op *mmchain.Operator[T], v []T, width int) {
	z, wantSums := x.times(v, width), []float64{0, float64(x.rows)}
	for i := range z {
		wantSums[0] += float64(z[i])
		z[i] += T(i / width % 3)
	}
	visits := make([]atomic.Int32, x.rows)
	f := func(firstRow int, z blas.Matrix[T], sums []float64) error {
		for i := range z.Rows {
			visits[firstRow+i].Add(1)
			sums[1]++
			for j, value := range z.Row(i) {
				sums[0] += float64(value)
				z.Row(i)[j] += T((firstRow + i) % 3)
			}
		}
		return nil
	}
	dst := padded(x.cols, width, slices.Repeat([]T{7}, x.cols*width))
	for _, out := range []blas.Matrix[T]{dst, {}} {
		sums := []float64{math.NaN(), 5}
		check(t, op.Apply(t.Context(), out, padded(x.cols, width, v), sums, f))
		expectEqual(t, "sums", sums, wantSums)
	}
	expectEqual(t, fmt.Sprint("Apply of width ", width), compact(dst), x.transposeTimes(z, width))
	for i := range visits {
		if n := visits[i].Load(); n != 2 {
			t.Fatalf("two passes saw row %d %d times", i, n)
		}
	}
	for i, value := range dst.Data {
		if i%dst.Stride >= width && !math.IsNaN(float64(value)) {
			t.Fatalf("padding at %d became %v", i, value)
		}
	}
}

func TestSquaredXtU(t *testing.T) {
	t.Run("float32", testSquaredXtU[float32])
	t.Run("float64", testSquaredXtU[float64])
}

func testSquaredXtU[T blas.Float](t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, shape := range [][3]int{{0, 4, 0}, {4, 0, 0}, {30, 20, 20}, {9000, 40, 20}, {9, 40_000, 40_000}} {
		x := newFixture(random, shape[0], shape[1], func(int) int { return random.IntN(shape[2] + 1) },
			func(random *rand.Rand) T { return T(random.IntN(7) - 3) })
		squared := x
		squared.values = nil
		for _, value := range x.values {
			squared.values = append(squared.values, value*value)
		}
		x.eachLayout(t, func(t *testing.T, op *mmchain.Operator[T]) {
			for _, width := range []int{0, 1, 3, 9} {
				u, dst := fill(random, x.rows*width, smallInteger[T]), padded(x.cols, width, fill(random, x.cols*width, normal[T]))
				for _, u := range []blas.Matrix[T]{padded(x.rows, width, u), {Rows: x.rows, Cols: width, Data: u, Stride: width}} {
					check(t, op.SquaredXtU(t.Context(), dst, u))
					expectEqual(t, "dst", compact(dst), squared.transposeTimes(compact(u), width))
				}
			}
		})
	}
}

func TestFloat32SquaresDoNotOverflow(t *testing.T) {
	fixture[float32]{1, 1, []int64{0, 1}, []int32{0}, []float32{0x1p100}}.eachLayout(t, func(t *testing.T, op *mmchain.Operator[float32]) {
		dst := blas.NewMatrix[float32](1, 1)
		check(t, op.SquaredXtU(t.Context(), dst, padded(1, 1, []float32{0x1p-100})))
		expectEqual(t, "dst", dst.Data, []float32{0x1p100})
	})
}

func TestAbsentEntriesIgnoreNaN(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	// [2 · ·; · · ·; · · 0]: the last entry is a stored zero.
	op := fixture[float64]{3, 3, []int64{0, 1, 1, 2}, []int32{0, 2}, []float64{2, 0}}.csr(t)
	dst := make([]float64, 3)
	check(t, op.XtwXv(t.Context(), dst, []float64{3, nan, 1}, []float64{1, inf, 1}))
	expectEqual(t, "XtwXv", dst, []float64{12, 0, 0})
	check(t, op.Xv(t.Context(), dst, []float64{3, inf, nan}))
	if expectEqual(t, "Xv", dst[:2], []float64{6, 0}); !math.IsNaN(dst[2]) {
		t.Errorf("a stored zero times NaN = %v", dst[2])
	}
}

// Each block's 1 would be lost if it were added to 2²⁴ in float32.
func TestFloat32SumsAcrossBlocksInFloat64(t *testing.T) {
	const rows = 101
	x := newFixture(rand.New(rand.NewPCG(0, 0)), rows, 1, func(int) int { return 1 }, func(*rand.Rand) float32 { return 1 })
	u := slices.Repeat([]float32{1}, rows)
	u[0] = 1 << 24
	x.eachLayout(t, func(t *testing.T, op *mmchain.Operator[float32]) {
		dst := []float32{0}
		check(t, op.Xtu(t.Context(), dst, u))
		expectEqual(t, "Xtu", dst, []float32{1<<24 + rows - 1})
	}, mmchain.MaxBlockRows(1))
}

func TestReferenceNorms(t *testing.T) {
	folder, expected := backendtest.Expected[map[string]float64](t)
	for _, name := range []string{"libsvm/agaricus", "libsvm/digits", "libsvm/heart_scale"} {
		data, err := libsvm.ReadFile[float64](filepath.Join(folder, name))
		check(t, err)
		var x fixture[float64]
		x.rows, x.cols = data.X.Dims()
		x.rowPtr, x.index, x.values = data.X.Raw()
		v, w, y := make([]float64, x.cols), make([]float64, x.rows), make([]float64, x.rows)
		for j := range v {
			v[j] = 1 / float64(j+1)
		}
		for i := range w {
			w[i], y[i] = float64(1+i%3), float64(i%5-2)
		}
		x.eachLayout(t, func(t *testing.T, op *mmchain.Operator[float64]) {
			ctx, perRow, dst := t.Context(), make([]float64, x.rows), make([]float64, x.cols)
			expect := func(key string, result []float64, err error) {
				check(t, err)
				want := expected[name][key]
				if got := blas.Nrm2(result); !(math.Abs(got-want) <= 1e-12*want) {
					t.Errorf("%s: %s = %.16g, want %.16g", name, key, got, want)
				}
			}
			expect("norm_Xv", perRow, op.Xv(ctx, perRow, v))
			expect("norm_XtXv", dst, op.XtXv(ctx, dst, v))
			expect("norm_XtwXv", dst, op.XtwXv(ctx, dst, v, w))
			expect("norm_XtXvy", dst, op.XtXvy(ctx, dst, v, y))
		})
	}
}
