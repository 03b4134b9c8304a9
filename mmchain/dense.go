package mmchain

import (
	"context"
	"iter"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/internal/packed"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
	"github.com/ballast/ballast/mmchain/plan"
)

// denseBlocks is a borrowed dense matrix, in blocks of equal height.
type denseBlocks[T blas.Float] struct {
	inPlace
	x blas.Matrix[T]
}

// FromDense returns an operator that borrows x. Its elements may change between calls, but not during one.
func FromDense[T blas.Float](ctx context.Context, x blas.Matrix[T], options ...Option) (*Operator[T], error) {
	return compiled.For[T, operatorRoutines[T]](&operatorTables).fromDense(ctx, constructorSettings(options...), x)
}

func buildDense[T blas.Float](ctx context.Context, s settings, x blas.Matrix[T]) (*operator[T], error) {
	return recipe[T]{source: plan.Dense, build: func(ctx context.Context, s settings) (*operator[T], error) { return fromDense(ctx, s, x) }}.construct(ctx, s)
}

func fromDense[T blas.Float](ctx context.Context, s settings, x blas.Matrix[T]) (*operator[T], error) {
	if err := operand.Check("X", x); err != nil {
		return nil, err
	}
	if x.Cols == 0 {
		x.Stride = 0
	}
	shape := shapeOf[T](x.Rows, x.Cols, footprint.Product(int64(x.Rows), int64(x.Cols)))
	return fromMatrix(ctx, s, plan.Problem{X: shape, Source: plan.Dense}, cutRows(denseRows(x)), denseStride, func(op *operator[T]) error {
		size := int64(scalar.Size[T]())
		height := min(int(footprint.DenseHeight(shape.Cols, size)), op.settings.maxBlockRows)
		var blocks []int
		for row := 0; row < x.Rows; row += min(height, x.Rows-row) {
			blocks = append(blocks, row)
		}
		blocks = append(blocks, x.Rows)
		op.source, op.borrowed = &denseBlocks[T]{x: x}, x
		op.layout = newLayout(blocks, x.Cols, func(block int) float64 { return footprint.DenseWork(int64(blocks[block]), shape.Cols, size) })
		return nil
	})
}

func denseRows[T blas.Float](x blas.Matrix[T]) iter.Seq2[sparse.Vector[T], error] {
	return func(yield func(sparse.Vector[T], error) bool) {
		every := make([]int32, min(x.Rows, 1)*x.Cols)
		for j := range every {
			every[j] = int32(j)
		}
		for i := 0; i < x.Rows && yield(sparse.Vector[T]{Indices: every, Values: x.Data[i*x.Stride:][:x.Cols]}, nil); i++ {
		}
	}
}

func (d *denseBlocks[T]) reader(*packed.Shelf) blockReader[T] { return d }

func (d *denseBlocks[T]) block(at *visit) blas.Matrix[T] { return rowsOf(d.x, at.rows) }

func (d *denseBlocks[T]) multiply(k *kernel.Set[T], at visit, v, z blas.Matrix[T]) error {
	multiplyDense(k, d.block(&at), v, z)
	return nil
}

func (d *denseBlocks[T]) accumulate(k *kernel.Set[T], at visit, z blas.Matrix[T], sum blas.Matrix[float64]) error {
	accumulateDense(k, d.block(&at), z, sum.Data, sum.Stride)
	return nil
}

func (d *denseBlocks[T]) addMoments(_ *kernel.Set[T], at visit, w, first, second []float64) error {
	addDenseMoments(d.block(&at), w, first, second)
	return nil
}

func (d *denseBlocks[T]) addDeviations(sums *deviations[T], at visit) error {
	sums.addFull(d.block(&at))
	return nil
}

func (d *denseBlocks[T]) addToGram(g *gramSum[T], at visit, w []T) error {
	g.update(d.block(&at), w)
	return nil
}

// chain takes as many rows as the block has, but from each quarter of the partition, since memory is fastest on a few
// long streams. The last block also takes the rows after the fourth quarter.
func (d *denseBlocks[T]) chain(k *kernel.Set[T], at visit, v []T, f kernel.Rewrite[T], sum []float64) (bool, error) {
	x, first := d.x, at.partition.from
	if x.Cols > tuning.DenseStep {
		return false, nil
	}
	term, isWide := any(&sum).(*[]T)
	if !isWide {
		narrow := scratch.Get[T](x.Cols)
		defer scratch.Put(narrow)
		defer dense.AddWide(k, narrow, sum)
		clear(narrow)
		term = &narrow
	}
	quarter := (at.partition.to - first) / 4
	if from, to := first+(at.rows.from-first)/4, first+(at.rows.to-first)/4; from < to {
		k.ChainRows(&kernel.Panel[T]{Data: x.Data[from*x.Stride:], Rows: to - from, Cols: x.Cols, Stride: x.Stride}, quarter, v, f.From(from), *term)
	}
	for i := first + 4*quarter; i < at.partition.to && at.rows.to == at.partition.to; i++ {
		k.Axpy(f.Of(i, k.Dot(x.Row(i), v)), x.Row(i), *term)
	}
	return true, nil
}

func (d *denseBlocks[T]) sort(_ visit, bins *rowblock.Bins[float64]) error {
	bins.Skip()
	return nil
}

func (d *denseBlocks[T]) accumulateSquares(_ *kernel.Set[T], at visit, z, sum blas.Matrix[float64]) error {
	accumulateDenseSquares(d.block(&at), z, sum)
	return nil
}

func denseStride(width int) int { return width }
