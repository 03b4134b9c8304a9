package mmchain_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/mmchain"
)

func TestAdapters(t *testing.T) {
	t.Run("float32", testAdapters[float32])
	t.Run("float64", testAdapters[float64])
}

func testAdapters[T blas.Float](t *testing.T) {
	x := fixture[T]{3, 2, []int64{0, 2, 3, 4}, []int32{0, 1, 1, 0}, []T{1, 2, 3, 4}}
	x.eachLayout(t, func(t *testing.T, op *mmchain.Operator[T]) {
		ctx := t.Context()
		for name, c := range map[string]struct {
			adapter *mmchain.Adapter[T]
			trans   bool
			x, want []float64
		}{
			"X":           {op.Adapter(ctx), false, []float64{1, 1}, []float64{3, 3, 4}},
			"Xᵀ":          {op.Adapter(ctx), true, []float64{1, 2, 3}, []float64{13, 8}},
			"XᵀX + 2I":    {op.NormalAdapter(ctx, nil, 2), false, []float64{1, 1}, []float64{21, 17}},
			"(XᵀWX + I)ᵀ": {op.NormalAdapter(ctx, []T{1, 2, 0.5}, 1), true, []float64{1, 1}, []float64{12, 25}},
		} {
			dst, x := new(mat.VecDense), mat.NewVecDense(len(c.x), c.x)
			c.adapter.MulVecTo(dst, c.trans, x)
			expectEqual(t, name, dst.RawVector().Data, c.want)
			if len(c.x) == len(c.want) {
				c.adapter.MulVecTo(x, c.trans, x)
				expectEqual(t, name+" in place", c.x, c.want)
			}
			check(t, c.adapter.Err())
		}
	})
}

func TestAdapterFailureIsStickyAndWritesNaN(t *testing.T) {
	op, closed := small().csr(t), small().csr(t)
	check(t, closed.Close())
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for mention, c := range map[string]struct {
		adapter *mmchain.Adapter[float64]
		length  int
		kind    error
	}{
		"canceled":         {op.NormalAdapter(cancelled, nil, 1), 2, context.Canceled},
		"closed":           {closed.NormalAdapter(t.Context(), nil, 1), 2, mmchain.ErrClosed},
		"x has 3":          {op.NormalAdapter(t.Context(), nil, 1), 3, mmchain.ErrShape},
		"w has 1 elements": {op.NormalAdapter(t.Context(), []float64{1}, 1), 2, mmchain.ErrShape},
	} {
		for _, length := range []int{c.length, 2} {
			dst := mat.NewVecDense(2, nil)
			c.adapter.MulVecTo(dst, false, mat.NewVecDense(length, nil))
			expectError(t, c.adapter.Err(), c.kind, mention)
			if got := dst.RawVector().Data; slices.ContainsFunc(got, func(v float64) bool { return !math.IsNaN(v) }) {
				t.Errorf("%s: dst = %v, want NaN", mention, got)
			}
		}
	}
}
