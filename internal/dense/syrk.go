package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// Syrk: C = alpha·A·Aᵀ + beta·C on one triangle, for an n×depth A. If hermitian is set, it is A·Aᴴ.
func Syrk[T scalar.Number](k *kernel.Set[T], upper, hermitian bool, n, depth int, alpha T, a View[T], beta T, c []T, ldc int) {
	if (alpha == 0 || depth == 0) && beta == 1 {
		return
	}
	p := product[T]{
		k: k, half: halfOf(upper), m: n, n: n, depth: depth, a: a, b: a.flip(hermitian), alpha: alpha, beta: beta, c: c, ldc: ldc,
	}
	p.run(true)
	if hermitian {
		shape := Full(n, n, ldc)
		makeDiagonalReal(&shape, c)
	}
}

// Syr2k: C = alpha·A·Bᵀ + alpha·B·Aᵀ + beta·C on one triangle, for n×depth A and B.
// If hermitian is set, it is alpha·A·Bᴴ + conj(alpha)·B·Aᴴ.
func Syr2k[T scalar.Number](k *kernel.Set[T], upper, hermitian bool, n, depth int, alpha T, a, b View[T], beta T, c []T, ldc int) {
	if (alpha == 0 || depth == 0) && beta == 1 {
		return
	}
	p := product[T]{
		k: k, half: halfOf(upper), m: n, n: n, depth: depth, a: a, b: b.flip(hermitian), alpha: alpha, beta: beta, c: c, ldc: ldc,
	}
	p.run(true)
	p.a, p.b, p.beta = b, a.flip(hermitian), 1
	if hermitian {
		p.alpha = scalar.Conj(alpha)
	}
	p.run(true)
	if hermitian {
		shape := Full(n, n, ldc)
		makeDiagonalReal(&shape, c)
	}
}

// halfBlock computes what a block of C has of p's half. The tiles that the diagonal crosses are computed in a copy.
func (p *product[T]) halfBlock(block kernel.Product[T], rows, cols span, a, b []T) {
	k := p.k
	copyStride := 2*k.TileCols + k.TileRows
	copied := scratch.Get[T](k.TileRows * copyStride)
	clear(copied)
	for i := rows.from; i < rows.to; i += k.TileRows {
		height := min(k.TileRows, rows.to-i)
		multiply := func(part span, c []T, stride int) {
			step := block
			step.N, step.CStride = part.len(), stride
			k.Gemm(&step, height, a[(i-rows.from)*block.ARowStride:], b[(part.from-cols.from)/k.TileCols*block.BTileStride:], c)
		}
		crossed := span{i / k.TileCols * k.TileCols, roundUp(i+height, k.TileCols)}
		inside := span{crossed.to, cols.to}
		if p.half == lowerHalf {
			inside, crossed.to = span{cols.from, crossed.from}, i+height
		}
		if inside = inside.within(cols); inside.len() > 0 {
			multiply(inside, p.c[i*p.ldc+inside.from:], p.ldc)
		}
		if crossed = crossed.within(cols); crossed.len() <= 0 {
			continue
		}
		pair := func(r int) (inC, inCopy []T) {
			own := p.half.of(i+r, crossed)
			return p.c[(i+r)*p.ldc+own.from:][:own.len()], copied[r*copyStride+own.from-crossed.from:][:own.len()]
		}
		for r := 0; r < height && block.Beta != 0; r++ {
			inC, inCopy := pair(r)
			copy(inCopy, inC)
		}
		multiply(crossed, copied, copyStride)
		for r := range height {
			copy(pair(r))
		}
	}
	scratch.Put(copied)
}
