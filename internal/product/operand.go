package product

import (
	"fmt"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/mmchain/plan"
)

// Operand is one factor of a product.
type Operand[T blas.Float] struct {
	Name       string
	Layout     plan.Layout
	Transposed bool
	Dense      blas.Matrix[T] // a diagonal is a column
	CSR        *sparse.CSR[T]
}

// T returns the transpose.
func (o Operand[T]) T() Operand[T] {
	o.Transposed = !o.Transposed && o.Layout != plan.Diagonal
	return o
}

// columns returns a view of some columns of a dense operand.
func (o Operand[T]) columns(from, to int) Operand[T] {
	if m := o.Dense; o.Transposed {
		o.Dense = m.Slice(from, to, 0, m.Cols)
	} else {
		o.Dense = m.Slice(0, m.Rows, from, to)
	}
	return o
}

// label names the operand at a given place in its chain.
func (o *Operand[T]) label(place int) string {
	if o.Name != "" {
		return o.Name
	}
	return fmt.Sprintf("#%d", place+1)
}

// heldDims returns the dimensions before any transpose.
func (o *Operand[T]) heldDims() (rows, cols int) {
	switch o.Layout {
	case plan.CSR:
		return o.CSR.Dims()
	case plan.Diagonal:
		return o.Dense.Rows, o.Dense.Rows
	default:
		return o.Dense.Rows, o.Dense.Cols
	}
}

func (o *Operand[T]) dims() (rows, cols int) {
	if rows, cols = o.heldDims(); o.Transposed {
		return cols, rows
	}
	return rows, cols
}

func (o *Operand[T]) op() blas.Transpose {
	if o.Transposed {
		return blas.Trans
	}
	return blas.NoTrans
}

func (o *Operand[T]) asSparse() footprint.Sparse {
	rows, cols := o.CSR.Dims()
	return footprint.Sparse{Rows: int64(rows), Cols: int64(cols), Entries: int64(o.CSR.NNZ()), Transposed: o.Transposed}
}

func holdsTheSame[T blas.Float](o, other *Operand[T]) bool {
	a, b := o.Dense, other.Dense
	return o.Layout == other.Layout && o.CSR == other.CSR && a.Rows == b.Rows && a.Cols == b.Cols && a.Stride == b.Stride &&
		(operand.IsEmpty(a) || &a.Data[0] == &b.Data[0])
}

// factorsOf checks each operand by itself, and describes it to the planner.
func factorsOf[T blas.Float](operands []Operand[T]) ([]plan.Factor, error) {
	factors := make([]plan.Factor, len(operands))
	for i := range operands {
		o, f := &operands[i], &factors[i]
		if err := checkOperand(o); err != nil {
			return nil, fmt.Errorf("%s: %w", o.label(i), err)
		}
		rows, cols := o.heldDims()
		*f = plan.Factor{Name: o.Name, Layout: o.Layout, Rows: int64(rows), Cols: int64(cols), Transposed: o.Transposed}
		for f.Matrix = 1; !holdsTheSame(o, &operands[f.Matrix-1]); {
			f.Matrix++
		}
		if o.Layout == plan.CSR {
			f.NonZeros = int64(o.CSR.NNZ())
		}
	}
	return factors, nil
}

func checkOperand[T blas.Float](o *Operand[T]) error {
	if o.Layout == "" || o.Layout == plan.CSR && o.CSR == nil {
		return fmt.Errorf("%w: the operand has no matrix", operand.ErrShape)
	}
	if rows, _ := o.heldDims(); o.Layout != plan.Dense && rows > math.MaxInt32 {
		return fmt.Errorf("%w: a sparse or diagonal operand has at most 2³¹−1 rows, and this has %d", operand.ErrShape, rows)
	}
	return operand.Check("the operand", o.Dense)
}

// addCounts gives the sparse factors their row and column counts.
func addCounts[T blas.Float](factors []plan.Factor, operands []Operand[T]) (err error) {
	defer blameChange(operands, &err)
	for i := range factors {
		f, first := &factors[i], &factors[factors[i].Matrix-1]
		if f.Layout != plan.CSR || first != f {
			f.RowCounts, f.ColCounts = first.RowCounts, first.ColCounts
			continue
		}
		if err := checkPointers(&operands[i]); err != nil {
			return fmt.Errorf("%s: %w", operands[i].label(i), err)
		}
		rowPtr, index, _ := operands[i].CSR.Raw()
		f.RowCounts, f.ColCounts = make([]int32, f.Rows), make([]int32, f.Cols)
		for row := range f.RowCounts {
			f.RowCounts[row] = int32(rowPtr[row+1] - rowPtr[row])
		}
		for _, j := range index {
			f.ColCounts[j]++
		}
	}
	return nil
}
