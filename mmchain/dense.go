package mmchain

import (
	"context"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

const (
	denseBlockBytes   = 128 << 10 // stays in the second-level cache between a block's two products
	leastDenseRows    = 8
	mostDenseRows     = 2048
	denseBytesPerWork = 24
)

// denseBlocks is a borrowed dense matrix, in blocks of equal height.
type denseBlocks[T blas.Float] struct {
	x      blas.Matrix[T]
	height int
}

// FromDense returns an operator that borrows x. Its elements may change between calls, but not during one.
func FromDense[T blas.Float](ctx context.Context, x blas.Matrix[T], options ...Option) (*Operator[T], error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	if err := checkMatrix("X", x); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if x.Cols == 0 {
		x.Stride = 0
	}
	height := denseBlockBytes / scalar.Size[T]() / max(x.Cols, 1) &^ (leastDenseRows - 1)
	height = min(max(height, leastDenseRows), mostDenseRows, s.maxBlockRows)
	var blocks []int
	for row := 0; row < x.Rows; row += min(height, x.Rows-row) {
		blocks = append(blocks, row)
	}
	rowWork := 1 + float64(x.Cols)*float64(scalar.Size[T]())/denseBytesPerWork
	return &Operator[T]{
		rows: x.Rows, cols: x.Cols, source: &denseBlocks[T]{x, height}, borrowed: regionOf(x),
		layout: newLayout(append(blocks, x.Rows), x.Cols, func(row int) float64 { return float64(row) * rowWork }),
	}, nil
}

func (d *denseBlocks[T]) view(t blas.Transpose, block int) dense.View[T] {
	return dense.Op(t, d.x.Data[block*d.height*d.x.Stride:], d.x.Stride)
}

func (d *denseBlocks[T]) multiply(k *kernel.Set[T], block int, v, z blas.Matrix[T], _ int) error {
	dense.Gemm(k, z.Rows, z.Cols, d.x.Cols, 1, d.view(blas.NoTrans, block), dense.Op(blas.NoTrans, v.Data, v.Stride), 0, z.Data, z.Stride)
	return nil
}

func (d *denseBlocks[T]) accumulate(k *kernel.Set[T], block int, z blas.Matrix[T], sum []float64, _ int) error {
	xt, right := d.view(blas.Trans, block), dense.Op(blas.NoTrans, z.Data, z.Stride)
	if same, ok := any(&sum).(*[]T); ok {
		dense.Gemm(k, d.x.Cols, z.Cols, z.Rows, 1, xt, right, 1, *same, z.Cols)
		return nil
	}
	term := scratch.Get[T](len(sum))
	dense.Gemm(k, d.x.Cols, z.Cols, z.Rows, 1, xt, right, 0, term, z.Cols)
	dense.AddWide(k, term, sum)
	scratch.Put(term)
	return nil
}

// accumulateSquares works in float64, on as many columns at a time as stay in cache.
func (d *denseBlocks[T]) accumulateSquares(k *kernel.Set[T], block int, z blas.Matrix[T], sum []float64) error {
	wide, borrowed := widen(k, z.Data)
	defer scratch.Put(borrowed)
	step := min(d.x.Cols, denseBlockBytes/8/leastDenseRows)
	squares := scratch.Get[float64](z.Rows * step)
	defer scratch.Put(squares)
	for j := 0; j < d.x.Cols; j += step {
		cols := min(step, d.x.Cols-j)
		for i := range z.Rows {
			row := squares[i*step:][:cols]
			for c, value := range d.x.Row(block*d.height + i)[j:][:cols] {
				row[c] = float64(value) * float64(value)
			}
		}
		dense.Gemm(registry.Kernels[float64](), cols, z.Cols, z.Rows,
			1, dense.Op(blas.Trans, squares, step), dense.Op(blas.NoTrans, wide, z.Cols), 1, sum[j*z.Cols:], z.Cols)
	}
	return nil
}

func (*denseBlocks[T]) sumStride(width int) int { return width }
