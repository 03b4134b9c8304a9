package mmchain

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// These are the products of a dense block x, which may have fewer columns than X. They take its columns in steps, so
// that their scratch memory does not grow with its width.

// multiplyDense: z = x·v.
func multiplyDense[T blas.Float](k *kernel.Set[T], x, v, z blas.Matrix[T]) {
	for i := 0; x.Cols == 0 && i < z.Rows; i++ {
		clear(z.Row(i))
	}
	for j, beta := 0, T(0); j < x.Cols; j, beta = j+tuning.DenseStep, 1 {
		dense.Gemm(k, blas.NoTrans, blas.NoTrans, z.Rows, z.Cols, min(tuning.DenseStep, x.Cols-j),
			1, x.Data[j:], x.Stride, v.Data[j*v.Stride:], v.Stride, beta, z.Data, z.Stride)
	}
}

// accumulateDense: sum += xᵀ·z.
func accumulateDense[T blas.Float](k *kernel.Set[T], x, z blas.Matrix[T], sum []float64, stride int) {
	same, isWide := any(&sum).(*[]T)
	switch {
	case isWide && z.Rows == 1 && stride == 1: // a product of depth one would go an element at a time
		dense.Axpy(k, x.Cols, z.Data[0], x.Data, 1, *same, 1)
		return
	case isWide:
		dense.Gemm(k, blas.Trans, blas.NoTrans, x.Cols, z.Cols, z.Rows, 1, x.Data, x.Stride, z.Data, z.Stride, 1, *same, stride)
		return
	}
	step := min(x.Cols, max(1, 2*tuning.DenseStep/stride))
	term := scratch.Get[T](step * stride)
	defer scratch.Put(term)
	if stride > z.Cols {
		clear(term)
	}
	for j := 0; j < x.Cols; j += step {
		cols := min(step, x.Cols-j)
		if z.Rows == 1 && stride == 1 {
			k.Scal(z.Data[0], term[:copy(term, x.Data[j:][:cols])])
		} else {
			dense.Gemm(k, blas.Trans, blas.NoTrans, cols, z.Cols, z.Rows, 1, x.Data[j:], x.Stride, z.Data, z.Stride, 0, term, stride)
		}
		dense.AddWide(k, term[:cols*stride], sum[j*stride:])
	}
}

// accumulateDenseSquares: sum += (x∘x)ᵀ·z, in float64.
func accumulateDenseSquares[T blas.Float](x blas.Matrix[T], z, sum blas.Matrix[float64]) {
	step := min(x.Cols, max(1, tuning.DenseStep/x.Rows))
	squares := scratch.Get[float64](x.Rows * step)
	defer scratch.Put(squares)
	for j := 0; j < x.Cols; j += step {
		cols := min(step, x.Cols-j)
		for i := range x.Rows {
			row := squares[i*step:][:cols]
			for c, value := range x.Row(i)[j:][:cols] {
				row[c] = float64(float64(value) * float64(value))
			}
		}
		dense.Gemm(registry.Kernels[float64](), blas.Trans, blas.NoTrans, cols, z.Cols, x.Rows,
			1, squares, step, z.Data, z.Stride, 1, sum.Data[j*sum.Stride:], sum.Stride)
	}
}
