package mmchain

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// Each step makes v, which its caller frees after an error.

func (e *evaluation[T]) multiply(v *value[T], a, b *Operand[T], s *plan.Step, isResult bool) error {
	rows, _ := a.dims()
	_, cols := b.dims()
	if a.layout == plan.CSR && b.layout == plan.CSR { // with a dense operand, indexing the rows checks them
		if err := cmp.Or(checkPointers(a), checkPointers(b)); err != nil {
			return err
		}
	}
	if s.Layout == plan.Dense {
		if err := e.makeDense(v, rows, cols, isResult); err != nil {
			return err
		}
	}
	threads := int64(pool.Threads())
	switch {
	case a.layout == plan.Dense && b.layout == plan.Dense:
		blas.Gemm(a.op(), b.op(), 1, a.dense, b.dense, 0, v.dense)
		return nil
	case b.layout == plan.Dense:
		return e.working(a.asSparse().TimesDense(int64(cols), !b.transposed || cols == 1, e.size(), threads), func() error {
			sparse.Gemm(a.op(), b.op(), 1, a.csr, b.dense, 0, v.dense)
			return nil
		})
	case a.layout == plan.Dense:
		flipped := b.T()
		return e.working(flipped.asSparse().TimesDense(int64(rows), a.transposed || rows == 1, e.size(), threads), func() error {
			sparse.DenseGemm(a.op(), b.op(), 1, a.dense, b.csr, 0, v.dense)
			return nil
		})
	case s.Layout == plan.Dense:
		return e.working(b.asSparse().ByRows(e.size()), func() error {
			multiplyIntoDense(a.csr, a.transposed, byRows(b), v.dense)
			return nil
		})
	}
	return e.working(footprint.Sum(a.asSparse().ByRows(e.size()), b.asSparse().ByRows(e.size())), func() error {
		left, right := byRows(a), byRows(b)
		depth, _ := right.Dims()
		return e.working(footprint.TimesSparse(int64(depth), int64(cols), int64(right.NNZ()), threads), func() error {
			return e.multiplySparse(v, left, right, s.NonZeros)
		})
	})
}

// byRows returns a sparse operand in row form, which for a transposed one is a copy.
func byRows[T blas.Float](o *Operand[T]) *sparse.CSR[T] {
	if o.transposed {
		return o.csr.Transposed().ToCSR()
	}
	return o.csr
}

// multiplySparse has the product counted before it is allocated. If that is more than there is room for, it makes room
// or fails.
func (e *evaluation[T]) multiplySparse(v *value[T], a, b *sparse.CSR[T], estimate int64) error {
	rows, _ := a.Dims()
	bytes := func(entries int64) int64 { return footprint.CSRBytes(int64(rows), entries, e.size()) }
	if e.makeRoom(bytes(estimate)) != nil { // the real one may yet be smaller
		least := leastEntries(a, b)
		if err := e.makeRoom(bytes(least)); err != nil {
			return fmt.Errorf("it has at least %d entries: %w", least, err)
		}
	}
	c, err := sparse.Mul(a, b, sparse.MaxEntries((e.room()-bytes(0))/(4+e.size())))
	if counted, ok := errors.AsType[*sparse.SizeError](err); ok {
		e.garbage += bytes(0)
		if err := e.makeRoom(bytes(counted.Entries)); err != nil {
			return fmt.Errorf("it has %d entries, where the plan had %d: %w", counted.Entries, estimate, err)
		}
		c, err = sparse.Mul(a, b)
	}
	if err != nil {
		return err
	}
	v.layout, v.made, v.csr, v.bytes = plan.CSR, true, c, bytes(int64(c.NNZ()))
	e.live += v.bytes
	return nil
}

// leastEntries bounds a·b far faster than it can be counted: a row has as many as the longest row of b that it selects.
func leastEntries[T blas.Float](a, b *sparse.CSR[T]) (least int64) {
	rows, _ := a.Dims()
	rowPtr, _, _ := b.Raw()
	for i := range rows {
		longest := int64(0)
		for _, k := range a.Row(i).Indices {
			longest = max(longest, rowPtr[k+1]-rowPtr[k])
		}
		least += longest
	}
	return least
}

// gram: v = x·xᵀ, for an x that may be transposed.
func (e *evaluation[T]) gram(v *value[T], x *Operand[T], isResult bool) error {
	n, _ := x.dims()
	if err := e.makeDense(v, n, n, isResult); err != nil {
		return err
	}
	blas.Syrk(blas.Upper, x.op(), 1, x.dense, 0, v.dense)
	dense.MirrorUpper(registry.Kernels[T](), n, v.dense.Data, v.dense.Stride)
	return nil
}

func (e *evaluation[T]) onePass(v *value[T], s *plan.Step, right blas.Matrix[T], isResult bool) error {
	x := &e.operands[s.From]
	if err := e.makeDense(v, right.Rows, right.Cols, isResult); err != nil || isEmpty(right) {
		return err
	}
	rows, _ := x.heldDims()
	index := int64(0)
	if x.layout == plan.CSR {
		index = footprint.Product(int64(rows), footprint.RowIndexBytes)
	}
	return e.working(index, func() (err error) {
		var op *operator[T]
		unlimited := Budget(budget.New("product", budget.Unlimited)) // the allowance counts it
		if given := constructorSettings(unlimited, MaxRightColumns(right.Cols)); x.layout == plan.CSR {
			op, err = buildCSR(e.ctx, given, x.csr)
		} else {
			op, err = buildDense(e.ctx, given, x.dense)
		}
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, op.Close()) }()
		r, p := request[T]{rewrite: keepRows, dst: v.dense, v: right}, op.Plan()
		if s.Inputs[0].From == s.From+3 {
			r.rewrite, r.perRow = weighRows, e.operands[s.From+1].dense.Data
		}
		return e.working(max(0, p.PeakBytes-p.SourceBytes-p.Memory.ColumnVectors-index), func() error { return op.run(e.ctx, &r, nil) })
	})
}

// scale multiplies the rows or the columns of m by d: in place, unless m is an operand.
func (e *evaluation[T]) scale(v, m *value[T], d []T, ofRows, isResult bool) error {
	if m.made {
		*v, *m = *m, value[T]{}
	} else if err := e.copy(v, &m.Operand, m.layout, isResult); err != nil {
		return err
	}
	switch k := registry.Kernels[T](); {
	case v.layout == plan.CSR && ofRows:
		v.csr.ScaleRows(d)
	case v.layout == plan.CSR:
		v.csr.ScaleCols(d)
	case ofRows || v.layout == plan.Diagonal:
		dense.ScaleRows(k, v.dense.Cols, d, v.dense.Data)
	default:
		for i := range v.dense.Rows {
			dense.ScaleRows(k, 1, d, v.dense.Row(i))
		}
	}
	return nil
}

func (e *evaluation[T]) copy(v *value[T], m *Operand[T], layout plan.Layout, isResult bool) error {
	if err := checkRanges(m); err != nil { // a copy would pass a fault on unnoticed
		return err
	}
	rows, cols := m.dims()
	if layout == plan.CSR {
		return e.copySparse(v, m, rows)
	}
	if layout == plan.Diagonal {
		cols = 1
	}
	if err := e.makeDense(v, rows, cols, isResult); err != nil {
		return err
	}
	switch v.layout = layout; {
	case isEmpty(v.dense):
	case m.layout == layout && m.transposed:
		dense.Transpose(registry.Kernels[T](), cols, rows, m.dense.Data, m.dense.Stride, v.dense.Data, cols)
	case m.layout == layout:
		copyRows(v.dense, m.dense, 0)
	default:
		spread(m, v.dense)
	}
	return nil
}

// spread writes out a sparse or diagonal operand.
func spread[T blas.Float](o *Operand[T], dst blas.Matrix[T]) {
	clear(dst.Data)
	rowStride, colStride := dst.Stride, 1
	if o.transposed {
		rowStride, colStride = 1, dst.Stride
	}
	for i, d := range o.dense.Data {
		dst.Data[i*dst.Stride+i] = d
	}
	rows, _ := o.heldDims()
	for i := 0; o.csr != nil && i < rows; i++ {
		row := o.csr.Row(i)
		for entry, j := range row.Indices {
			dst.Data[i*rowStride+int(j)*colStride] = row.Values[entry]
		}
	}
}

func (e *evaluation[T]) copySparse(v *value[T], m *Operand[T], rows int) (err error) {
	entries := rows
	if m.layout == plan.CSR {
		entries = m.csr.NNZ()
	}
	bytes := footprint.CSRBytes(int64(rows), int64(entries), e.size())
	if err := e.take(bytes); err != nil {
		return err
	}
	switch v.layout, v.made, v.bytes = plan.CSR, true, bytes; {
	case m.transposed:
		v.csr = byRows(m)
	case m.layout == plan.CSR:
		v.csr = m.csr.Clone()
	default:
		rowPtr, index, values := make([]int64, rows+1), make([]int32, rows), make([]T, rows)
		for i, d := range m.dense.Data {
			rowPtr[i+1], index[i], values[i] = int64(i+1), int32(i), d
		}
		v.csr, err = sparse.NewCSR(rows, rows, rowPtr, index, values)
	}
	return err
}
