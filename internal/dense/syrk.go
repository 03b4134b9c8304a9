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

// RankK describes an update of one triangle of an N×N C, by operands whose op is N×Depth.
// If Hermitian is set, ᵀ stands for ᴴ.
type RankK struct {
	N, Depth         int
	Op               blas.Transpose
	Upper, Hermitian bool
}

// Syrk: C = alpha·op(A)·op(A)ᵀ + beta·C.
func Syrk[T scalar.Number](k *kernel.Set[T], r *RankK, alpha T, a []T, lda int, beta T, c []T, ldc int) {
	rankK(k, r, false, alpha, a, lda, a, lda, beta, c, ldc)
}

// Syr2k: C = alpha·op(A)·op(B)ᵀ + alpha·op(B)·op(A)ᵀ + beta·C. If it is Hermitian, the second alpha is conjugated.
func Syr2k[T scalar.Number](k *kernel.Set[T], r *RankK, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	rankK(k, r, true, alpha, a, lda, b, ldb, beta, c, ldc)
}

// Gram sets the upper triangle of the n×n C to Aᵀ·diag(w)·A + beta·C, for a real A with so many rows. A nil w is all ones.
func Gram[T scalar.Float](k *kernel.Set[T], rows, n int, a []T, lda int, w []T, beta T, c []T, ldc int) {
	if w == nil {
		Syrk(k, &RankK{N: n, Depth: rows, Op: blas.Trans, Upper: true}, 1, a, lda, beta, c, ldc)
		return
	}
	p := product[T]{
		k: k, half: upperHalf, m: n, n: n, depth: rows, a: strided.Of(blas.Trans, a, lda), b: strided.Plain(a, lda),
		weights: w, alpha: 1, beta: beta, c: c, ldc: ldc,
	}
	p.runInParts()
}

func rankK[T scalar.Number](k *kernel.Set[T], r *RankK, twice bool, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	n, depth, second := r.N, r.Depth, alpha
	left, right := blas.NoTrans, blas.Trans
	if r.Hermitian {
		right, second = blas.ConjTrans, scalar.Conj(alpha)
	}
	if r.Op != blas.NoTrans {
		left, right = right, left
	}
	switch {
	case (alpha == 0 || depth == 0) && beta == 1:
		return
	case isSmallSquare[T](twice, n) && depth > 0 && alpha != 0 && scalar.IsReal(beta):
		square := scratch.Get[T](2 * n * n)
		Gemm(k, left, right, n, n, depth, alpha, a, lda, b, ldb, 0, square, n)
		if twice { // the second product is the first one's transpose
			mirrored := square[n*n:]
			k.Transpose(n, n, square, n, mirrored, n)
			if r.Hermitian {
				k.Conjugate(mirrored)
			}
			k.Add(mirrored, square)
		}
		band := bandOf(halfOf(r.Upper), 0, 0, n, n, c, ldc)
		k.MergeBand(beta, &band, square, n)
		scratch.Put(square)
	default:
		p := product[T]{
			k: k, half: halfOf(r.Upper), m: n, n: n, depth: depth, a: strided.Of(left, a, lda), b: strided.Of(right, b, ldb),
			alpha: alpha, beta: beta, c: c, ldc: ldc,
		}
		p.runInParts()
		if twice {
			p.a, p.b, p.alpha, p.beta = strided.Of(left, b, ldb), strided.Of(right, a, lda), second, 1
			p.runInParts()
		}
	}
	for i := 0; r.Hermitian && i < n; i++ {
		c[i*ldc+i] = scalar.Real(c[i*ldc+i])
	}
}

// isSmallSquare reports whether to compute the whole n×n product in scratch memory, and copy one triangle of it to C.
// For syrk that pays only if n is so small that every tile crosses the diagonal anyway. For syr2k it wastes no work, since
// the second product is the transpose of the first, so it pays while the square stays in cache.
func isSmallSquare[T scalar.Number](twice bool, n int) bool {
	return n <= nominalTileCols[T]() || twice && n <= tuning.SmallSquare
}

// halfBlock computes the part of a block of C that lies in p's triangle. Tiles wholly inside it are computed in place.
// One that the diagonal crosses is computed in scratch memory, from which only the triangle's part is added to C.
func (p *product[T]) halfBlock(block *kernel.Product[T], rows, cols span.Span, a, b []T) {
	k, inPlace, inCopy := p.k, *block, *block
	inCopy.Beta, inCopy.CStride = 0, k.TileCols
	copied := scratch.Get[T](k.TileRows * k.TileCols)
	for i := rows.From; i < rows.To; i += k.TileRows {
		height, strip := min(k.TileRows, rows.To-i), a[(i-rows.From)*block.ARowStride:]
		tileOfB := func(j int) []T { return b[(j-cols.From)/k.TileCols*block.BTileStride:] }
		crossed := span.Of(i/k.TileCols*k.TileCols, span.RoundUp(i+height, k.TileCols))
		inside, needed := span.Of(crossed.To, cols.To), span.Of(i&-k.Lanes(), cols.To)
		if p.half == lowerHalf {
			inside, needed = span.Of(cols.From, crossed.From), span.Of(cols.From, min(i+height, cols.To))
		}
		if inside = inside.Within(cols); inside.Len() > 0 {
			inPlace.N = inside.Len()
			k.Gemm(&inPlace, height, strip, tileOfB(inside.From), p.c[i*p.ldc+inside.From:])
		}
		for j := max(crossed.From, cols.From); j < min(crossed.To, cols.To); j += k.TileCols {
			part := needed.Within(span.Of(j, j+k.TileCols))
			if inCopy.N = part.Len(); p.half == upperHalf && part.To <= i {
				continue
			}
			k.Gemm(&inCopy, height, strip, tileOfB(j)[part.From-j:], copied)
			band := bandOf(p.half, i, part.From, height, part.Len(), p.c[i*p.ldc+part.From:], p.ldc)
			k.MergeBand(block.Beta, &band, copied, k.TileCols)
		}
	}
	scratch.Put(copied)
}
