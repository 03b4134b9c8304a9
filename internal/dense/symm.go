package dense

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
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
	order           int
	beta            T
	level           int // of the halving, whose blocks are the job in hand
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
	s := symmetric[T]{k, left, hermitian, strided.Plain(a, lda), m + n - order, alpha, strided.Plain(b, ldb), strided.Plain(c, ldc), order, beta, 0}
	if !upper {
		s.upper = s.upper.Flip(hermitian)
	}
	for part := span.Of(0, order); !isLeaf[T](part); s.level++ {
		part, _ = halve[T](part) // the longer half
	}
	// The blocks of one level add to different parts of C. Threads take whole blocks where those are many, and otherwise share each.
	for ; s.level >= 0; s.level-- {
		var team pool.Team
		if blocks := 2 << s.level; blocks >= tuning.PiecesEach {
			team = Plan(k, ProductNanos[T](order, order>>(s.level+1), s.breadth+k.TileRows))
		}
		pool.Run(&s, 2<<s.level, team)
	}
}

func isLeaf[T scalar.Number](part span.Span) bool {
	return part.Len() <= tuning.DepthBytes/scalar.Size[T]()
}

func halve[T scalar.Number](part span.Span) (first, second span.Span) {
	middle := part.From + span.RoundUp(span.CeilDiv(part.Len(), 2), nominalTileCols[T]())
	return span.Of(part.From, middle), span.Of(middle, part.To)
}

// Do takes one of the two corners of a diagonal block. The piece's higher bits say which halves lead to that block.
func (s *symmetric[T]) Do(piece int) {
	part := span.Of(0, s.order)
	for bit := s.level; bit > 0; bit-- {
		if isLeaf[T](part) {
			return
		}
		first, second := halve[T](part)
		if part = first; piece>>bit&1 == 1 {
			part = second
		}
	}
	switch first, second := halve[T](part); {
	case !isLeaf[T](part) && piece&1 == 0:
		s.block(first, second, s.upper.From(first.From, second.From), 1)
	case !isLeaf[T](part):
		s.block(second, first, s.upper.From(first.From, second.From).Flip(s.hermitian), 1)
	case piece&1 == 0:
		full, stride := expand(s.k, !s.upper.Transposed, s.hermitian, part.Len(), s.upper.From(part.From, part.From).Data, s.upper.Stride)
		s.block(part, part, strided.Plain(full, stride), s.beta)
		scratch.Put(full)
	}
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
