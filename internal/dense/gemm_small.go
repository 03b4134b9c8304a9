package dense

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/strided"
	"github.com/ballast/ballast/internal/tuning"
)

// isSmall reports whether smallGemm can and should do a product.
func isSmall[T scalar.Number](m, n, depth int, alpha, beta T) bool {
	most := tuning.SmallProduct / scalar.Size[T]()
	if scalar.IsComplex[T]() {
		most /= 2
	}
	return m|n|depth < 1<<10 && m*n*depth <= most && depth > 0 && alpha != 0 && scalar.IsReal(beta)
}

// smallGemm is Gemm in one block.
func smallGemm[T scalar.Number](k *kernel.Set[T], tA, tB blas.Transpose, m, n, depth int, alpha T, a []T, lda int,
	b []T, ldb int, beta T, c []T, ldc int,
) {
	var p kernel.Product[T] // set field by field, since copying a new struct stalls
	p.N, p.K, p.ARowStride, p.AColStride, p.BRowStride, p.BTileStride, p.CStride = n, depth, lda, 1, ldb, k.TileCols, ldc
	p.Alpha, p.Beta, p.ConjA, p.ConjB = alpha, beta, strided.Conjugates[T](tA), strided.Conjugates[T](tB)
	if tA != blas.NoTrans {
		p.ARowStride, p.AColStride = 1, lda
	}
	if tB == blas.NoTrans {
		k.Gemm(&p, m, a, b, c)
		return
	}
	p.BRowStride = (n + k.Lanes() - 1) & -k.Lanes()
	transposed := scratch.Get[T](depth * p.BRowStride)
	k.Transpose(n, depth, b, ldb, transposed, p.BRowStride)
	k.Gemm(&p, m, a, transposed, c)
	scratch.Put(transposed)
}
