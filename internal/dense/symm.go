package dense

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/strided"
	"github.com/ballast/ballast/internal/tuning"
)

// symmetric is a product with a symmetric or Hermitian A. It halves A until a diagonal block is small enough to
// write out in full, so that all the work is general products.
type symmetric[T scalar.Number] struct {
	k               *kernel.Set[T]
	left, hermitian bool
	upper           strided.View[T] // the stored triangle of A, seen as the upper one
	breadth         int             // the dimension of B and C that A does not have
	alpha           T
	b, c            strided.View[T]
}

// Symm: C = alpha·A·B + beta·C if left is set, otherwise alpha·B·A + beta·C, for an m×n C.
func Symm[T scalar.Number](k *kernel.Set[T], left, upper, hermitian bool, m, n int, alpha T, a []T, lda int,
	b []T, ldb int, beta T, c []T, ldc int,
) {
	if alpha == 0 {
		scaleMatrix(k, whole, m, n, beta, c, ldc)
		return
	}
	order := n
	if left {
		order = m
	}
	if order <= tuning.DepthBytes/scalar.Size[T]() {
		full, stride := expand(k, upper, hermitian, order, a, lda)
		if left {
			Gemm(k, blas.NoTrans, blas.NoTrans, m, n, m, alpha, full, stride, b, ldb, beta, c, ldc)
		} else {
			Gemm(k, blas.NoTrans, blas.NoTrans, m, n, n, alpha, b, ldb, full, stride, beta, c, ldc)
		}
		scratch.Put(full)
		return
	}
	s := symmetric[T]{k, left, hermitian, strided.Plain(a, lda), m + n - order, alpha, strided.Plain(b, ldb), strided.Plain(c, ldc)}
	if !upper {
		s.upper = s.upper.Flip(hermitian)
	}
	s.diagonal(span.Of(0, order), beta)
}

func (s *symmetric[T]) diagonal(part span.Span, beta T) {
	n := part.Len()
	if n > tuning.DepthBytes/scalar.Size[T]() {
		middle := part.From + roundUp(n/2, nominalTileCols[T]())
		first, second := span.Of(part.From, middle), span.Of(middle, part.To)
		s.diagonal(first, beta)
		s.diagonal(second, beta)
		corner := s.upper.From(first.From, second.From)
		s.block(first, second, corner, 1)
		s.block(second, first, corner.Flip(s.hermitian), 1)
		return
	}
	full, stride := expand(s.k, !s.upper.Transposed, s.hermitian, n, s.upper.From(part.From, part.From).Data, s.upper.Stride)
	s.block(part, part, strided.Plain(full, stride), beta)
	scratch.Put(full)
}

// expand returns a full copy of a symmetric or Hermitian A, in scratch memory.
//
// The transposing kernel reads whole squares, which at the diagonal would reach into the half of A that must not be read.
// So each band of rows is first copied to a buffer. The buffer is transposed into the mirror image, and then the stored
// part is copied to its own place, over whatever the squares left there.
func expand[T scalar.Number](k *kernel.Set[T], upper, hermitian bool, n int, a []T, lda int) (full []T, stride int) {
	const band = 32
	stride = paddedStride[T](n)
	full = scratch.Get[T]((n + min(band, n)) * stride)
	buffer, h := full[n*stride:], halfOf(upper)
	for i := 0; i < n; i += band {
		m, cols := min(band, n-i), span.Of(i, n)
		if !upper {
			cols = span.Of(0, i+m)
		}
		stored, rows := a[i*lda+cols.From:], bandOf(h, i, cols.From, m, cols.Len(), buffer, stride)
		k.MergeBand(0, &rows, stored, lda)
		if hermitian {
			k.Conjugate(buffer[:m*stride])
		}
		k.Transpose(m, cols.Len(), buffer, stride, full[cols.From*stride+i:], stride)
		rows.Data = full[i*stride+cols.From:]
		k.MergeBand(0, &rows, stored, lda)
	}
	for i := 0; hermitian && i < n; i++ {
		full[i*stride+i] = scalar.Real(full[i*stride+i])
	}
	return full, stride
}

// block multiplies by the block of A with the given rows and columns.
func (s *symmetric[T]) block(rows, cols span.Span, a strided.View[T], beta T) {
	p := product[T]{k: s.k, alpha: s.alpha, beta: beta, ldc: s.c.Stride}
	if s.left {
		p.m, p.n, p.depth = rows.Len(), s.breadth, cols.Len()
		p.a, p.b, p.c = a, s.b.From(cols.From, 0), s.c.From(rows.From, 0).Data
	} else {
		p.m, p.n, p.depth = s.breadth, cols.Len(), rows.Len()
		p.a, p.b, p.c = s.b.From(0, rows.From), a, s.c.From(0, cols.From).Data
	}
	p.run(true)
}
