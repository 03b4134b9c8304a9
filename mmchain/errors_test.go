package mmchain_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
)

type matrix = blas.Matrix[float64]

// small is [1 2; · 3; 4 ·].
func small() fixture[float64] {
	return fixture[float64]{3, 2, []int64{0, 2, 3, 4}, []int32{0, 1, 1, 0}, []float64{1, 2, 3, 4}}
}

func expectError(t *testing.T, err, kind error, mention string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), mention) {
		t.Errorf("error = %v, want %q mentioning %q", err, kind, mention)
	}
}

func TestBadOperandsWriteNothing(t *testing.T) {
	small().eachLayout(t, func(t *testing.T, op *mmchain.Operator[float64]) {
		ctx, out := t.Context(), slices.Repeat([]float64{9}, 8)
		two, three := []float64{1, 1}, []float64{1, 1, 1}
		v, dst := matrix{Rows: 2, Cols: 1, Data: two, Stride: 1}, matrix{Rows: 2, Cols: 1, Data: out, Stride: 1}
		for mention, err := range map[string]error{
			"dst has 2 elements, but X has 3 rows":    op.Xv(ctx, out[:2], two),
			"u has 2 elements":                        op.Xtu(ctx, out[:2], two),
			"dst has 3 elements, but X has 2 columns": op.XtXv(ctx, out[:3], two),
			"dst has 0 elements":                      op.XtXv(ctx, nil, two),
			"v has 3 elements":                        op.XtwXv(ctx, out[:2], three, three),
			"w has 0 elements":                        op.XtwXv(ctx, out[:2], two, nil),
			"y has 2 elements":                        op.XtXvy(ctx, out[:2], two, two),
			"v has 3 rows":                            op.Apply(ctx, dst, matrix{Rows: 3, Cols: 1, Data: three, Stride: 1}, nil, nil),
			"dst is 2×2, but v is 2×1":                op.Apply(ctx, matrix{Rows: 2, Cols: 2, Data: out, Stride: 2}, v, nil, nil),
			"a stride of 0":                           op.Apply(ctx, matrix{Rows: 2, Cols: 1, Data: out}, v, nil, nil),
			"has only 2 elements":                     op.Apply(ctx, dst, matrix{Rows: 2, Cols: 1, Data: two, Stride: math.MaxInt}, out[4:], nil),
			"u has 2 rows, but X has 3":               op.SquaredXtU(ctx, dst, v),
			"dst is 2×1, but the product is 2×0":      op.SquaredXtU(ctx, dst, matrix{Rows: 3}),
			"dst is -1×1":                             op.Apply(ctx, matrix{Rows: -1, Cols: 1}, v, nil, nil),
		} {
			expectError(t, err, mmchain.ErrShape, mention)
		}
		for _, c := range []struct {
			mention string
			err     error
		}{
			{"dst and v", op.XtXv(ctx, out[:2], out[1:3])},
			{"dst and v", op.Xv(ctx, out[:3], out[2:4])},
			{"dst and w", op.XtwXv(ctx, out[:2], two, out[1:4])},
			{"dst and y", op.XtXvy(ctx, out[2:4], two, out[:3])},
			{"dst and u", op.Xtu(ctx, out[:2], out[:3])},
			{"dst and u", op.SquaredXtU(ctx, dst, matrix{Rows: 3, Cols: 1, Data: out[1:], Stride: 1})},
			{"dst and sums", op.Apply(ctx, dst, v, out[1:2], nil)},
			{"sums and v", op.Apply(ctx, matrix{}, dst, out[:1], nil)},
		} {
			expectError(t, c.err, mmchain.ErrOverlap, c.mention)
		}
		check(t, op.Close())
		expectError(t, op.XtXv(ctx, out[:2], two), mmchain.ErrClosed, "closed")
		expectEqual(t, "dst", out, slices.Repeat([]float64{9}, 8))
	})
}

func TestOutputInsideX(t *testing.T) {
	x := small()
	expectError(t, x.csr(t).XtXv(t.Context(), x.values[2:], []float64{1, 1}), mmchain.ErrOverlap, "dst and X")
}

func TestColumnsOfOneMatrixDoNotOverlap(t *testing.T) {
	both := []float64{1, 0, 1, 0}
	v, dst := matrix{Rows: 2, Cols: 1, Data: both, Stride: 2}, matrix{Rows: 2, Cols: 1, Data: both[1:], Stride: 2}
	check(t, small().csr(t).Apply(t.Context(), dst, v, nil, nil))
	expectEqual(t, "v and dst", both, []float64{1, 19, 1, 15})
}

func TestBadConstruction(t *testing.T) {
	ctx := t.Context()
	_, err := mmchain.FromDense(ctx, matrix{Rows: 2, Cols: 2, Data: make([]float64, 3), Stride: 2})
	expectError(t, err, mmchain.ErrShape, "X is 2×2")
	_, err = mmchain.FromCSR[float64](ctx, nil)
	expectError(t, err, mmchain.ErrShape, "nil")
	_, err = mmchain.FromDense(ctx, matrix{}, mmchain.MaxBlockRows(0))
	expectError(t, err, mmchain.ErrOption, "MaxBlockRows(0)")
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	_, err = mmchain.FromCSR(cancelled, must(sparse.NewCSR[float64](0, 0, []int64{0}, nil, nil)))
	expectError(t, err, context.Canceled, "")
}

func TestBorrowedStructureThatChangesIsAnError(t *testing.T) {
	for name, corrupt := range map[string]func(x fixture[float64]){
		"index too large": func(x fixture[float64]) { x.index[2] = 2 },
		"negative index":  func(x fixture[float64]) { x.index[0] = -1 },
	} {
		t.Run(name, func(t *testing.T) {
			x := small()
			op := x.csr(t)
			corrupt(x)
			expectError(t, op.Xv(t.Context(), make([]float64, 3), make([]float64, 2)), sparse.ErrMalformed, "rows 0 to 2")
			expectError(t, op.Xtu(t.Context(), make([]float64, 2), make([]float64, 3)), sparse.ErrMalformed, "rows 0 to 2")
			expectError(t, op.Apply(t.Context(), matrix{}, blas.NewMatrix[float64](2, 5), nil, nil), sparse.ErrMalformed, "rows 0 to 2")
		})
	}
}

func TestOperatorSurvivesAFailedPass(t *testing.T) {
	setThreads(t, 3)
	x := large(smallInteger[float64])
	op, failed := x.csr(t), errors.New("failed in f")
	v := matrix{Rows: x.cols, Cols: 1, Data: slices.Repeat([]float64{1}, x.cols), Stride: 1}
	dst := blas.NewMatrix[float64](x.cols, 1)
	pastHalfway := func(ctx context.Context, act func() error) error {
		return op.Apply(ctx, dst, v, nil, func(firstRow int, _ matrix, _ []float64) error {
			if firstRow < x.rows/2 {
				return nil
			}
			return act()
		})
	}
	expectError(t, pastHalfway(t.Context(), func() error { return failed }), failed, "")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	expectError(t, pastHalfway(ctx, func() error { cancel(); return nil }), context.Canceled, "")

	func() {
		defer func() {
			if got := recover(); got != "panic in f" {
				t.Errorf("recovered %v", got)
			}
		}()
		check(t, pastHalfway(t.Context(), func() error { panic("panic in f") }))
	}()

	check(t, op.Apply(t.Context(), dst, v, nil, nil))
	expectEqual(t, "dst", dst.Data, x.transposeTimes(x.times(v.Data, 1), 1))
}
