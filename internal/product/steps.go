package product

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/mmchain/plan"
)

// Each step makes v, which its caller frees after an error.

func (e *evaluation[T]) multiply(v *value[T], a, b *Operand[T], s *plan.Step, isResult bool) error {
	rows, _ := a.dims()
	_, cols := b.dims()
	if a.Layout == plan.CSR && b.Layout == plan.CSR { // with a dense operand, indexing the rows checks them
		if err := cmp.Or(checkPointers(a), checkSelected(a, b)); err != nil {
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
	case a.Layout == plan.Dense && b.Layout == plan.Dense:
		return multiplyDense(e.ctx, a, b, v.Dense, false)
	case b.Layout == plan.Dense:
		return e.working(a.asSparse().TimesDense(int64(cols), !b.Transposed || cols == 1, e.size(), threads), func() error {
			return multiplyMixed(e.ctx, a, b, v.Dense)
		})
	case a.Layout == plan.Dense:
		flipped := b.T()
		return e.working(flipped.asSparse().TimesDense(int64(rows), a.Transposed || rows == 1, e.size(), threads), func() error {
			return multiplyMixed(e.ctx, a, b, v.Dense)
		})
	case s.Layout == plan.Dense:
		return e.working(b.asSparse().ByRows(e.size()), func() error {
			return interruptibly(e.ctx, func(stop *atomic.Bool) { multiplyIntoDense(a.CSR, a.Transposed, byRows(b), v.Dense, stop) })
		})
	}
	return e.working(footprint.Sum(a.asSparse().ByRows(e.size()), b.asSparse().ByRows(e.size())), func() error {
		left, right := byRows(a), byRows(b)
		depth, _ := right.Dims()
		return e.working(footprint.TimesSparse(int64(depth), int64(cols), int64(right.NNZ()), threads), func() error {
			c, bytes, err := e.multiplySparse(left, right, s.NonZeros)
			v.Layout, v.made, v.CSR, v.bytes = plan.CSR, true, c, bytes
			return err
		})
	})
}

// byRows returns a sparse operand in row form, which for a transposed one is a copy.
func byRows[T blas.Float](o *Operand[T]) *sparse.CSR[T] {
	if o.Transposed {
		return o.CSR.Transposed().ToCSR()
	}
	return o.CSR
}

// multiplySparse has the product counted, and makes room for it before it is allocated. It returns the bytes that it
// has taken, after an error too.
func (e *evaluation[T]) multiplySparse(a, b *sparse.CSR[T], estimate int64) (c *sparse.CSR[T], taken int64, err error) {
	rows, _ := a.Dims()
	bytes := func(entries int64) int64 { return footprint.CSRBytes(int64(rows), entries, e.size()) }
	if bytes(estimate) > e.room() { // the real one may yet be smaller
		least := leastEntries(a, b)
		if err := e.makeRoom(bytes(least)); err != nil {
			return nil, 0, fmt.Errorf("it has at least %d entries: %w", least, err)
		}
	}
	admit := func(entries int64) error {
		if err := e.take(bytes(entries)); err != nil {
			return fmt.Errorf("it has %d entries, where the plan had %d: %w", entries, estimate, err)
		}
		taken = bytes(entries)
		return nil
	}
	most := min(e.limit, e.account.Budget().Bound())
	if ended := interruptibly(e.ctx, func(stop *atomic.Bool) {
		c, err = sparse.Mul(a, b, sparse.MaxEntries(most/(4+e.size())), supervised[sparse.Option](stop, admit))
	}); ended != nil {
		return nil, taken, ended
	}
	if counted, ok := errors.AsType[*sparse.SizeError](err); ok {
		return nil, 0, fmt.Errorf("it has at least %d entries, where the plan had %d: %w",
			counted.Entries, estimate, &plan.NoFitError{Limit: most, LeastMemory: footprint.Sum(e.live, bytes(counted.Entries))})
	}
	return c, taken, err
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

// scale multiplies the rows or the columns of m by d: in place, unless m is an operand.
func (e *evaluation[T]) scale(v, m *value[T], d []T, ofRows, isResult bool) error {
	if m.made {
		*v, *m = *m, value[T]{}
	} else if err := e.copy(v, &m.Operand, m.Layout, isResult); err != nil {
		return err
	}
	switch k := registry.Kernels[T](); {
	case v.Layout == plan.CSR && ofRows:
		v.CSR.ScaleRows(d)
	case v.Layout == plan.CSR:
		v.CSR.ScaleCols(d)
	case ofRows || v.Layout == plan.Diagonal:
		dense.ScaleRows(k, v.Dense.Cols, d, v.Dense.Data)
	default:
		for i := range v.Dense.Rows {
			dense.ScaleRows(k, 1, d, v.Dense.Row(i))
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
	switch v.Layout = layout; {
	case operand.IsEmpty(v.Dense):
	case m.Layout == layout && m.Transposed:
		dense.Transpose(registry.Kernels[T](), cols, rows, m.Dense.Data, m.Dense.Stride, v.Dense.Data, cols)
	case m.Layout == layout:
		operand.CopyRows(v.Dense, m.Dense, 0)
	default:
		spread(m, v.Dense)
	}
	return nil
}

// spread writes out a sparse or diagonal operand.
func spread[T blas.Float](o *Operand[T], dst blas.Matrix[T]) {
	clear(dst.Data)
	rowStride, colStride := dst.Stride, 1
	if o.Transposed {
		rowStride, colStride = 1, dst.Stride
	}
	for i, d := range o.Dense.Data {
		dst.Data[i*dst.Stride+i] = d
	}
	rows, _ := o.heldDims()
	for i := 0; o.CSR != nil && i < rows; i++ {
		row := o.CSR.Row(i)
		for entry, j := range row.Indices {
			dst.Data[i*rowStride+int(j)*colStride] = row.Values[entry]
		}
	}
}

func (e *evaluation[T]) copySparse(v *value[T], m *Operand[T], rows int) (err error) {
	entries := rows
	if m.Layout == plan.CSR {
		entries = m.CSR.NNZ()
	}
	bytes := footprint.CSRBytes(int64(rows), int64(entries), e.size())
	if err := e.take(bytes); err != nil {
		return err
	}
	switch v.Layout, v.made, v.bytes = plan.CSR, true, bytes; {
	case m.Transposed:
		v.CSR = byRows(m)
	case m.Layout == plan.CSR:
		v.CSR = m.CSR.Clone()
	default:
		rowPtr, index, values := make([]int64, rows+1), make([]int32, rows), make([]T, rows)
		for i, d := range m.Dense.Data {
			rowPtr[i+1], index[i], values[i] = int64(i+1), int32(i), d
		}
		v.CSR, err = sparse.NewCSR(rows, rows, rowPtr, index, values)
	}
	return err
}
