package mmchain_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

func expectPanic(t *testing.T, mention string, call func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if got := fmt.Sprint(recover()); !strings.Contains(got, mention) {
			t.Errorf("panic %q, want one that mentions %q", got, mention)
		}
	}()
	call()
}

func TestOperatorThatNoConstructorMade(t *testing.T) {
	const mention = "the Operator is nil or zero"
	ctx, v := t.Context(), []float64{1}
	for _, op := range []*mmchain.Operator[float64]{nil, {}} {
		for _, err := range []error{
			op.Xv(ctx, nil, nil), op.Xtu(ctx, v, v), op.XtXv(ctx, nil, nil), op.XtwXv(ctx, v, v, v), op.XtXvy(ctx, nil, nil, nil),
			op.Apply(ctx, matrix{}, matrix{}, nil, nil), op.SquaredXtU(ctx, matrix{}, matrix{}), op.Replan(ctx),
			op.XV(ctx, matrix{}, matrix{}), op.XtU(ctx, matrix{}, matrix{}), op.Gram(ctx, matrix{}, nil),
			op.Save(ctx, filepath.Join(t.TempDir(), "x"), nil), op.ReadVector(ctx, nil, "y"), op.Close(),
		} {
			expectError(t, err, mmchain.ErrShape, mention)
		}
		expectPanic(t, mention, func() { op.Plan() })
	}
	var none *mmchain.Operator[float64]
	expectPanic(t, mention, func() { none.Dims() })
	expectPanic(t, mention, func() { none.VectorNames() })

	x := mat.NewVecDense(1, v)
	adapter := new(mmchain.Operator[float64]).Adapter(ctx)
	adapter.MulVecTo(x, false, x)
	expectError(t, adapter.Err(), mmchain.ErrShape, mention)
	for _, a := range []*mmchain.Adapter[float64]{nil, {}, none.NormalAdapter(ctx, nil, 0)} {
		expectPanic(t, "the Adapter has no operator", func() { a.MulVecTo(x, false, x) })
	}
}

func TestNilOptionAndZeroBudget(t *testing.T) {
	ctx, operands := t.Context(), []mmchain.Operand[float64]{mmchain.Vector([]float64{1})}
	for mention, option := range map[string]mmchain.Option{"option 1 of 1 is nil": nil, "the Budget is zero": mmchain.Budget(new(budget.Budget))} {
		var errs [8]error
		_, errs[0] = mmchain.FromDense(ctx, matrix{}, option)
		_, errs[1] = mmchain.FromCSR[float64](ctx, nil, option)
		_, errs[2] = mmchain.FromRows[float64](ctx, nil, option)
		_, errs[3] = mmchain.Open[float64](ctx, "absent", option)
		_, errs[4] = mmchain.Product(ctx, operands, option)
		_, errs[5] = mmchain.PlanProduct(operands, option)
		_, errs[6] = mmchain.Evaluate(ctx, plan.Tree{}, operands, option)
		errs[7] = small().csr(t).Replan(ctx, option)
		for _, err := range errs {
			expectError(t, err, mmchain.ErrOption, mention)
		}
	}
}
