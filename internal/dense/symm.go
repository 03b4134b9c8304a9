package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// symmetric is a product with a symmetric or Hermitian A. It halves A until a diagonal block is small enough to
// write out in full, so that all the work is general products.
type symmetric[T scalar.Number] struct {
	k               *kernel.Set[T]
	left, hermitian bool
	upper           View[T] // the stored triangle of A, seen as the upper one
	breadth         int     // the dimension of B and C that A does not have
	alpha           T
	b, c            View[T]
}

// Symm: C = alpha·A·B + beta·C if left is set, otherwise alpha·B·A + beta·C, for an m×n C.
func Symm[T scalar.Number](k *kernel.Set[T], left, upper, hermitian bool, m, n int, alpha T, a []T, lda int,
	b []T, ldb int, beta T, c []T, ldc int,
) {
	if alpha == 0 {
		scaleMatrix(k, whole, m, n, beta, c, ldc)
		return
	}
	s := symmetric[T]{k, left, hermitian, plain(a, lda), n, alpha, plain(b, ldb), plain(c, ldc)}
	if !upper {
		s.upper = s.upper.flip(hermitian)
	}
	if !left {
		m, s.breadth = n, m
	}
	s.diagonal(span{0, m}, beta)
}

func (s *symmetric[T]) diagonal(part span, beta T) {
	n := part.len()
	if n > depthBytes/scalar.Size[T]() {
		middle := part.from + roundUp(n/2, s.k.TileCols)
		first, second := span{part.from, middle}, span{middle, part.to}
		s.diagonal(first, beta)
		s.diagonal(second, beta)
		corner := s.upper.from(first.from, second.from)
		s.block(first, second, corner, 1)
		s.block(second, first, corner.flip(s.hermitian), 1)
		return
	}
	stride := paddedStride[T](n)
	full, stored := scratch.Get[T](n*stride), s.upper.from(part.from, part.from)
	rowStride, colStride := stored.strides()
	for i := range n {
		for j := i; j < n; j++ {
			above := stored.data[i*rowStride+j*colStride]
			below := above
			if s.hermitian && stored.conj {
				above = scalar.Conj(above)
			} else if s.hermitian {
				below = scalar.Conj(below)
			}
			full[i*stride+j], full[j*stride+i] = above, below
		}
		if s.hermitian {
			full[i*stride+i] = scalar.Real(full[i*stride+i])
		}
	}
	s.block(part, part, plain(full, stride), beta)
	scratch.Put(full)
}

// block multiplies by the block of A with the given rows and columns.
func (s *symmetric[T]) block(rows, cols span, a View[T], beta T) {
	p := product[T]{k: s.k, alpha: s.alpha, beta: beta, ldc: s.c.stride}
	if s.left {
		p.m, p.n, p.depth = rows.len(), s.breadth, cols.len()
		p.a, p.b, p.c = a, s.b.from(cols.from, 0), s.c.from(rows.from, 0).data
	} else {
		p.m, p.n, p.depth = s.breadth, cols.len(), rows.len()
		p.a, p.b, p.c = s.b.from(0, rows.from), a, s.c.from(0, cols.from).data
	}
	p.run(true)
}
