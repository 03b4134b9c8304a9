package sparse

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/strided"
)

// A caller's mistakes.
const (
	badShape     = "sparse: mismatched dimensions"
	badRow       = "sparse: row index out of range"
	badTranspose = "sparse: illegal transpose"
	badUplo      = "sparse: illegal triangle"
	badStride    = "sparse: bad stride of a dense matrix"
	shortData    = "sparse: insufficient length of a dense matrix"
	overlapping  = "sparse: the output overlaps an input"
	nilMatrix    = "sparse: the matrix is nil"
	nilBuilder   = "sparse: the Builder is nil"
	nilOption    = "sparse: an Option is nil"
	tooManyCols  = "sparse: more than 2147483647 columns"
	changedIndex = "sparse: column indices changed after the matrix was built"
	changedRows  = "sparse: row pointers changed after the matrix was built"
)

func require(ok bool, message string) {
	if !ok {
		panic(message)
	}
}

func transposes(t blas.Transpose) bool {
	require(t == blas.NoTrans || t == blas.Trans || t == blas.ConjTrans, badTranspose)
	return t != blas.NoTrans
}

func isUpper(ul blas.Uplo) bool {
	require(ul == blas.Upper || ul == blas.Lower, badUplo)
	return ul == blas.Upper
}

// checkDense accepts any stride for a matrix without elements, as package blas does.
func checkDense[T blas.Float](m blas.Matrix[T]) {
	fault := strided.Check(m.Rows, m.Cols, m.Stride, len(m.Data))
	require(fault != strided.NegativeSize, badShape)
	require(fault != strided.NarrowStride, badStride)
	require(fault != strided.ShortData, shortData)
}

func vectorRegion[T blas.Float](x []T) memory.Region { return memory.RegionOf(x, 1, len(x), len(x)) }

func denseRegion[T blas.Float](m blas.Matrix[T]) memory.Region {
	return memory.RegionOf(m.Data, m.Rows, m.Cols, m.Stride)
}

func requireApart(output memory.Region, inputs ...memory.Region) {
	for _, input := range inputs {
		require(!output.Overlaps(input), overlapping)
	}
}
