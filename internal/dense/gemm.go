package dense

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// Blocking. A strip of A, depthBytes a row, stays in the first-level cache while the kernel runs it against a block of
// B, which is packed into the second. A itself is packed only where it is transposed.
const (
	depthBytes     = 3 << 10
	bBlockBytes    = 288 << 10
	wideBlockBytes = 432 << 10
	blockRows      = 1024 // of A and C that share one packing of B
	// An operand that spans no more than this stays in cache as it is, whatever its stride.
	unpackedBytes = 32 << 10
	// A B that few rows of A use is read in place, so few of its rows at a time that the hardware can prefetch them all.
	fewStrips, streamedDepth, streamedBytes = 3, 8, 6 << 10
	// So many multiply-adds, in bytes of their type, take about 200 µs.
	yieldingProduct = 40 << 20
	// nanosPerByteProduct is the time of one multiply-add, for each byte of its real type.
	nanosPerByteProduct = 0.005
)

// product is C = alpha·A·B + beta·C for an m×n C, or for one half of a square one.
type product[T scalar.Number] struct {
	k           *kernel.Set[T]
	m, n, depth int
	a, b        View[T]
	alpha, beta T
	c           []T
	ldc         int
	half        half
	streamsB    bool

	rowParts, colParts int
}

// Gemm: C = alpha·op(A)·op(B) + beta·C, for an m×depth op(A) and a depth×n op(B).
func Gemm[T scalar.Number](k *kernel.Set[T], tA, tB blas.Transpose, m, n, depth int, alpha T, a []T, lda int,
	b []T, ldb int, beta T, c []T, ldc int,
) {
	switch {
	case n == 1 && depth > 1 && !conjugates[T](tB):
		inc, _ := view(tB, b, ldb).strides()
		viewGemv(k, m, depth, alpha, view(tA, a, lda), b, inc, beta, c, ldc)
	case m == 1 && depth > 1 && !conjugates[T](tA) && !conjugates[T](tB):
		_, inc := view(tA, a, lda).strides()
		viewGemv(k, n, depth, alpha, view(tB, b, ldb).flip(false), a, inc, beta, c, 1)
	case tA == blas.NoTrans && alpha != 0 && suitsDots(k, tB != blas.NoTrans, m, n, depth):
		gemmByDots(k, tB != blas.NoTrans, m, n, depth, alpha, a, lda, b, ldb, beta, c, ldc)
	case isSmall(m, n, depth, alpha, beta):
		smallGemm(k, tA, tB, m, n, depth, alpha, a, lda, b, ldb, beta, c, ldc)
	default:
		p := product[T]{k: k, m: m, n: n, depth: depth, a: view(tA, a, lda), b: view(tB, b, ldb), alpha: alpha, beta: beta, c: c, ldc: ldc}
		p.streamsB = tB == blas.NoTrans && m <= fewStrips*k.TileRows && n*scalar.Size[T]() >= 1<<10
		p.run(true)
	}
}

// productNanos estimates the time of an m×n×depth product.
func productNanos[T scalar.Number](m, n, depth int) float64 {
	nanos := float64(float64(m) * float64(n) * float64(depth) * float64(scalar.Size[T]()) * nanosPerByteProduct)
	if scalar.IsComplex[T]() {
		return float64(2 * nanos)
	}
	return nanos
}

// run computes the product. No element's sum depends on how C is cut, so the cut may follow the thread count.
func (p *product[T]) run(threaded bool) {
	if p.alpha == 0 || p.depth == 0 || !scalar.IsReal(p.beta) {
		scaleMatrix(p.k, p.half, p.m, p.n, p.beta, p.c, p.ldc)
		if p.beta = 1; p.alpha == 0 || p.depth == 0 {
			return
		}
	}
	var team pool.Team
	if threaded {
		team = pool.Plan(productNanos[T](p.m, p.n, p.depth))
	}
	if team.Helpers == 0 {
		p.region(span{0, p.m}, span{0, p.n})
		return
	}
	p.cut(team.Helpers + 1)
	pool.Run(p, p.rowParts*p.colParts, team)
}

// cut gives each worker a piece, and then up to a few more while they stay large enough to cost nothing.
// A cut between rows packs B again. One between columns is free down to one block of B, unless it transposes A again.
func (p *product[T]) cut(workers int) {
	const piecesEach, freeRows = 8, 512
	freeCols := 128
	p.rowParts, p.colParts = 1, 1
	if p.half != whole { // the pieces are unequal, so it takes more to share them fairly
		workers, freeCols = 2*workers, freeCols/2
	}
	if p.a.transposed {
		freeCols = 2 * freeRows
	}
	for pieces := 1; pieces < workers*piecesEach; pieces = p.rowParts * p.colParts {
		rows, cols := p.m/(2*p.rowParts), p.n/(2*p.colParts)
		needed := pieces < workers || pieces%workers != 0 && pieces < 4*workers
		switch {
		case cols >= freeCols:
			p.colParts *= 2
		case rows >= freeRows:
			p.rowParts *= 2
		case needed && cols >= p.k.TileCols && cols > rows:
			p.colParts *= 2
		case needed && rows >= p.k.TileRows:
			p.rowParts *= 2
		default:
			return
		}
	}
}

func (p *product[T]) Do(piece int) {
	if p.half == upperHalf { // the largest pieces go first
		piece += p.colParts - 1 - 2*(piece%p.colParts)
	}
	p.region(split(p.m, p.k.TileRows, piece/p.colParts, p.rowParts), split(p.n, p.k.TileCols, piece%p.colParts, p.colParts))
}

// evenly returns the multiple of unit that cuts n into the fewest nearly equal parts of about most.
func evenly(n, most, unit int) int {
	if n <= most {
		return n
	}
	return roundUp(ceilDiv(n, ceilDiv(n, most)), unit)
}

// blockWidth returns the most columns in a block of B.
func blockWidth[T scalar.Number](k *kernel.Set[T], depth int) int {
	if !k.WideBlocks {
		return bBlockBytes / depthBytes
	}
	const leastDepth = 32 // which keeps a kernel call short, however far C is
	return wideBlockBytes / (max(depth, leastDepth) * scalar.Size[T]()) / k.TileCols * k.TileCols
}

// region computes part of C, whose edges lie on the grid of tiles.
func (p *product[T]) region(rows, cols span) {
	k, size := p.k, scalar.Size[T]()
	switch p.half {
	case upperHalf:
		rows.to = min(rows.to, cols.to)
	case lowerHalf:
		rows.from = max(rows.from, cols.from/k.TileRows*k.TileRows)
	case whole:
	}
	if rows.len() <= 0 || cols.len() <= 0 {
		return
	}
	depth := evenly(p.depth, depthBytes/size, 8)
	height := evenly(rows.len(), blockRows, k.TileRows)
	width := evenly(cols.len(), blockWidth(k, depth), k.TileCols)
	if p.streamsB {
		depth, width = evenly(p.depth, streamedDepth, 1), evenly(cols.len(), streamedBytes/size, k.TileCols)
	}
	fitsCache := func(v View[T]) bool {
		return v.stride <= k.TileCols || v.stride <= unpackedBytes/size && v.stride*depth*size <= unpackedBytes
	}

	var packedA, packedB []T
	if p.a.transposed && !fitsCache(p.a) && cols.len() > 2*k.TileCols {
		packedA = scratch.Get[T](height * paddedStride[T](depth))
	}
	if p.b.transposed || !fitsCache(p.b) && !p.streamsB && (height > k.TileRows || depth > 2*streamedDepth) {
		packedB = scratch.Get[T](depth * roundUp(width, k.TileCols))
	}
	step := kernel.Product[T]{Alpha: p.alpha, CStride: p.ldc, ConjA: p.a.conj, ConjB: p.b.conj}
	for i := rows.from; i < rows.to; i += height {
		block := span{i, min(i+height, rows.to)}
		step.Beta = p.beta
		for l := 0; l < p.depth; l, step.Beta = l+depth, 1 {
			step.K = min(depth, p.depth-l)
			a := p.a.from(i, l)
			if packedA != nil {
				Transpose(k, step.K, block.len(), a.data, a.stride, packedA, paddedStride[T](depth))
				a = plain(packedA, paddedStride[T](depth))
			}
			step.ARowStride, step.AColStride = a.strides()
			for j := cols.from; j < cols.to; j += width {
				step.N = min(width, cols.to-j)
				b := p.b.from(l, j)
				step.BRowStride, step.BTileStride = b.stride, k.TileCols
				if packedB != nil {
					packTiles(k, step.K, step.N, b, packedB)
					b.data, step.BRowStride, step.BTileStride = packedB, k.TileCols, step.K*k.TileCols
				}
				p.block(&step, block, span{j, j + step.N}, a.data, b.data)
			}
		}
	}
	scratch.Put(packedA)
	scratch.Put(packedB)
}

// block runs one step on a block of C, and lets other goroutines in between its rows if that takes long.
func (p *product[T]) block(step *kernel.Product[T], rows, cols span, a, b []T) {
	height := rows.len()
	if rowWork := step.N * step.K * scalar.Size[T](); height*rowWork > yieldingProduct {
		height = evenly(height, yieldingProduct/rowWork, p.k.TileRows)
	}
	for i := rows.from; i < rows.to; i += height {
		if i > rows.from {
			pool.Yield()
		}
		some, a := span{i, min(i+height, rows.to)}, a[(i-rows.from)*step.ARowStride:]
		if p.half == whole {
			p.k.Gemm(step, some.len(), a, b, p.c[i*p.ldc+cols.from:])
		} else {
			p.halfBlock(step, some, cols, a, b)
		}
	}
}

// paddedStride returns a stride for n elements that is an odd number of cache lines, so that rows use different sets.
func paddedStride[T scalar.Number](n int) int {
	line := 64 / scalar.Size[T]()
	return (ceilDiv(n, line) | 1) * line
}

func packTiles[T scalar.Number](k *kernel.Set[T], depth, n int, b View[T], packed []T) {
	if b.transposed {
		for j := 0; j < n; j += k.TileCols {
			k.Transpose(min(k.TileCols, n-j), depth, b.data[j*b.stride:], b.stride, packed[j*depth:], k.TileCols)
		}
	} else {
		k.PackTiles(depth, n, b.data, b.stride, packed)
	}
}
