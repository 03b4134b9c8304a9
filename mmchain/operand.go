package mmchain

import (
	"fmt"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/mmchain/plan"
)

// Operand is one factor of a [Product]. It borrows its matrix, which must not change during a call.
type Operand[T blas.Float] struct {
	name       string
	layout     plan.Layout
	transposed bool
	dense      blas.Matrix[T] // a diagonal is a column
	csr        *sparse.CSR[T]
}

// Dense returns m as an operand.
func Dense[T blas.Float](m blas.Matrix[T]) Operand[T] {
	return Operand[T]{layout: plan.Dense, dense: m}
}

// Vector returns v as an operand with one column. Its transpose is a row.
func Vector[T blas.Float](v []T) Operand[T] { return Dense(column(v)) }

// Diagonal returns the square operand that has d on its diagonal, and no other entry.
func Diagonal[T blas.Float](d []T) Operand[T] {
	return Operand[T]{layout: plan.Diagonal, dense: column(d)}
}

// Sparse returns m as an operand. For a [sparse.CSC] m, use Sparse(m.Transposed()).T().
func Sparse[T blas.Float](m *sparse.CSR[T]) Operand[T] { return Operand[T]{layout: plan.CSR, csr: m} }

// T returns the transpose, and copies nothing.
func (o Operand[T]) T() Operand[T] {
	o.transposed = !o.transposed && o.layout != plan.Diagonal
	return o
}

// Named returns the operand with a name, for plans and errors. The default is "#1" for the first, and so on.
func (o Operand[T]) Named(name string) Operand[T] {
	o.name = name
	return o
}

// label names the operand at a given place in its chain.
func (o *Operand[T]) label(place int) string {
	if o.name != "" {
		return o.name
	}
	return fmt.Sprintf("#%d", place+1)
}

// heldDims returns the dimensions before any transpose.
func (o *Operand[T]) heldDims() (rows, cols int) {
	switch o.layout {
	case plan.CSR:
		return o.csr.Dims()
	case plan.Diagonal:
		return o.dense.Rows, o.dense.Rows
	default:
		return o.dense.Rows, o.dense.Cols
	}
}

func (o *Operand[T]) dims() (rows, cols int) {
	if rows, cols = o.heldDims(); o.transposed {
		return cols, rows
	}
	return rows, cols
}

func (o *Operand[T]) op() blas.Transpose {
	if o.transposed {
		return blas.Trans
	}
	return blas.NoTrans
}

func (o *Operand[T]) asSparse() footprint.Sparse {
	rows, cols := o.csr.Dims()
	return footprint.Sparse{Rows: int64(rows), Cols: int64(cols), Entries: int64(o.csr.NNZ()), Transposed: o.transposed}
}

func holdsTheSame[T blas.Float](o, other *Operand[T]) bool {
	a, b := o.dense, other.dense
	return o.layout == other.layout && o.csr == other.csr && a.Rows == b.Rows && a.Cols == b.Cols && a.Stride == b.Stride &&
		(isEmpty(a) || &a.Data[0] == &b.Data[0])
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
		*f = plan.Factor{Name: o.name, Layout: o.layout, Rows: int64(rows), Cols: int64(cols), Transposed: o.transposed}
		for f.Matrix = 1; !holdsTheSame(o, &operands[f.Matrix-1]); {
			f.Matrix++
		}
		if o.layout == plan.CSR {
			f.NonZeros = int64(o.csr.NNZ())
		}
	}
	return factors, nil
}

func checkOperand[T blas.Float](o *Operand[T]) error {
	if o.layout == "" || o.layout == plan.CSR && o.csr == nil {
		return fmt.Errorf("%w: the operand has no matrix", ErrShape)
	}
	if rows, _ := o.heldDims(); o.layout != plan.Dense && rows > math.MaxInt32 {
		return fmt.Errorf("%w: a sparse or diagonal operand has at most 2³¹−1 rows, and this has %d", ErrShape, rows)
	}
	return matrixFault("the operand", o.dense)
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
		rowPtr, index, _ := operands[i].csr.Raw()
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
