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

// product is C = alpha·A·B + beta·C for an m×n C, or for one triangle of a square one.
//
// It works in blocks that suit the caches. A strip of A's rows stays in the first-level cache while the kernel runs it
// against a block of B, which is packed into the second. A itself is copied only if it is transposed.
// C is cut into rowParts×colParts pieces for the threads.
type product[T scalar.Number] struct {
	k           *kernel.Set[T]
	m, n, depth int
	a, b        strided.View[T]
	alpha, beta T
	c           []T
	ldc         int
	half        half
	weights     []T  // if not nil, they scale the columns of A, which must be transposed
	streamsB    bool // B is read in place, a few rows at a time, because A has too few rows to repay packing it

	rowParts, colParts int
}

// Gemm: C = alpha·op(A)·op(B) + beta·C, for an m×depth op(A) and a depth×n op(B).
func Gemm[T scalar.Number](k *kernel.Set[T], tA, tB blas.Transpose, m, n, depth int, alpha T, a []T, lda int,
	b []T, ldb int, beta T, c []T, ldc int,
) {
	switch {
	case n == 1 && depth > 1 && !strided.Conjugates[T](tB):
		inc, _ := strided.Of(tB, b, ldb).Steps()
		viewGemv(k, m, depth, alpha, strided.Of(tA, a, lda), b, inc, beta, c, ldc)
	case m == 1 && depth > 1 && !strided.Conjugates[T](tA) && !strided.Conjugates[T](tB):
		_, inc := strided.Of(tA, a, lda).Steps()
		viewGemv(k, n, depth, alpha, strided.Of(tB, b, ldb).Flip(false), a, inc, beta, c, 1)
	case tA == blas.NoTrans && alpha != 0 && depth >= tuning.LeastDotVectors*nominalLanes[T]() && suitsDots[T](tB != blas.NoTrans, m, n, depth) &&
		depthParts[T](m, n, depth) == 1:
		gemmByDots(k, tB != blas.NoTrans, m, n, depth, alpha, a, lda, b, ldb, beta, c, ldc)
	case isSmall(m, n, depth, alpha, beta):
		smallGemm(k, tA, tB, m, n, depth, alpha, a, lda, b, ldb, beta, c, ldc)
	default:
		p := product[T]{k: k, m: m, n: n, depth: depth, a: strided.Of(tA, a, lda), b: strided.Of(tB, b, ldb), alpha: alpha, beta: beta, c: c, ldc: ldc}
		p.streamsB = tB == blas.NoTrans && m <= tuning.FewStrips*nominalTileRows[T]() && n*scalar.Size[T]() >= tuning.StreamedRowBytes
		p.runInParts()
	}
}

// GemmByTiles is Gemm by one route for all shapes. So an element of C has the same bits whatever m and n are, and a caller may cut C to
// suit the thread count.
func GemmByTiles[T scalar.Number](k *kernel.Set[T], m, n, depth int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	p := product[T]{k: k, m: m, n: n, depth: depth, a: strided.Plain(a, lda), b: strided.Plain(b, ldb), alpha: alpha, beta: beta, c: c, ldc: ldc}
	p.run(true)
}

// ProductNanos estimates the time of an m×n×depth product.
func ProductNanos[T scalar.Number](m, n, depth int) float64 {
	nanos := float64(float64(m) * float64(n) * float64(depth) * float64(scalar.Size[T]()) * tuning.NanosPerByteProduct)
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
		team = Plan(p.k, p.nanos())
	}
	if team.Helpers == 0 {
		p.region(span.Of(0, p.m), span.Of(0, p.n))
		return
	}
	if p.cut(team.Helpers + 1); team.Helpers > 1 && p.packsBetterTogether() && pool.BeginPooling() {
		defer pool.EndPooling()
		p.runTogether(team)
		return
	}
	pool.Run(p, p.rowParts*p.colParts, team)
}

// nanos allows for a narrow product, which takes longer to read A than to multiply it.
func (p *product[T]) nanos() float64 {
	return ProductNanos[T](p.m, max(p.n, 2*nominalTileCols[T]()), p.depth)
}

// cut chooses rowParts and colParts. Each worker needs a piece, and a few more each even out their finishing times.
// Extra pieces have a price: those above one another each pack the same B, and those side by side each copy the same
// transposed A. So beyond what the workers need, it cuts only while the pieces stay large enough to hide that.
func (p *product[T]) cut(workers int) {
	freeCols := tuning.FreeCols
	p.rowParts, p.colParts = 1, 1
	if p.half != whole { // the pieces are unequal, so it takes more to share them fairly
		workers, freeCols = 2*workers, freeCols/2
	}
	if p.a.Transposed {
		freeCols = 2 * tuning.FreeRows
	}
	for pieces := 1; pieces < workers*tuning.PiecesEach; pieces = p.rowParts * p.colParts {
		rows, cols := p.m/(2*p.rowParts), p.n/(2*p.colParts)
		needed := pieces < workers || pieces%workers != 0 && pieces < 4*workers
		switch {
		case cols >= freeCols:
			p.colParts *= 2
		case rows >= tuning.FreeRows:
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
	p.region(span.Split(p.m, p.k.TileRows, piece/p.colParts, p.rowParts), span.Split(p.n, p.k.TileCols, piece%p.colParts, p.colParts))
}

// evenly returns a step for going through n in blocks of about most. The step is a multiple of unit, and is shortened so
// that the last block is nearly as long as the others.
func evenly(n, most, unit int) int {
	if n <= most {
		return n
	}
	return span.RoundUp(span.CeilDiv(n, span.CeilDiv(n, most)), unit)
}

// blockWidth returns the most columns in a block of B.
func blockWidth[T scalar.Number](k *kernel.Set[T], depth int) int {
	if !k.WideBlocks {
		return tuning.BBlockBytes / tuning.DepthBytes
	}
	const leastDepth = 32 // which keeps a kernel call short, however far C is
	return tuning.WideBlockBytes / (max(depth, leastDepth) * scalar.Size[T]()) / k.TileCols * k.TileCols
}

// rowsBeside returns those of rows that have an element of the triangle in cols.
func (p *product[T]) rowsBeside(rows, cols span.Span) span.Span {
	switch p.half {
	case upperHalf:
		rows.To = min(rows.To, cols.To)
	case lowerHalf:
		rows.From = max(rows.From, cols.From/p.k.TileRows*p.k.TileRows)
	case whole:
	}
	return rows
}

// step returns the depth that is summed in registers, and then added to C.
func (p *product[T]) step() int { return evenly(p.depth, tuning.DepthBytes/scalar.Size[T](), 8) }

// region computes part of C, whose edges lie on the grid of tiles.
func (p *product[T]) region(rows, cols span.Span) {
	k, size := p.k, scalar.Size[T]()
	if rows = p.rowsBeside(rows, cols); rows.Len() <= 0 || cols.Len() <= 0 {
		return
	}
	depth := p.step()
	height := evenly(rows.Len(), tuning.BlockRows, k.TileRows)
	width := evenly(cols.Len(), blockWidth(k, depth), k.TileCols)
	if p.streamsB {
		depth, width = evenly(p.depth, tuning.StreamedDepth, 1), evenly(cols.Len(), tuning.StreamedBytes/size, k.TileCols)
	}

	var packedA, packedB []T
	if p.packsA(cols.Len(), depth) {
		packedA = scratch.Get[T](height * paddedStride[T](depth))
	}
	if p.packsB(height, depth) {
		packedB = scratch.Get[T](depth * span.RoundUp(width, k.TileCols))
	}
	step := kernel.Product[T]{Alpha: p.alpha, CStride: p.ldc, ConjA: p.a.Conj, ConjB: p.b.Conj}
	for i := rows.From; i < rows.To; i += height {
		block := span.Of(i, min(i+height, rows.To))
		step.Beta = p.beta
		for l := 0; l < p.depth && !k.Stopped(); l, step.Beta = l+depth, 1 {
			step.K = min(depth, p.depth-l)
			a := p.a.From(i, l)
			if packedA != nil {
				a = strided.Plain(packedA, paddedStride[T](depth))
				p.packRows(block, span.Of(l, l+step.K), a)
			}
			step.ARowStride, step.AColStride = a.Steps()
			for j := cols.From; j < cols.To && !k.Stopped(); j += width {
				step.N = min(width, cols.To-j)
				b := p.b.From(l, j)
				step.BRowStride, step.BTileStride = b.Stride, k.TileCols
				if packedB != nil {
					packTiles(k, step.K, step.N, b, packedB)
					b.Data, step.BRowStride, step.BTileStride = packedB, k.TileCols, step.K*k.TileCols
				}
				p.block(&step, block, span.Of(j, j+step.N), a.Data, b.Data)
			}
		}
	}
	scratch.Put(packedA)
	scratch.Put(packedB)
}

// block adds one step of the depth to a block of C. If that takes long, it yields to other goroutines between rows.
func (p *product[T]) block(step *kernel.Product[T], rows, cols span.Span, a, b []T) {
	height := rows.Len()
	if rowWork := step.N * step.K * scalar.Size[T](); height*rowWork > tuning.YieldingProduct {
		height = evenly(height, tuning.YieldingProduct/rowWork, p.k.TileRows)
	} else if height*rowWork > tuning.PollingProduct {
		pool.Poll()
	}
	for i := rows.From; i < rows.To; i += height {
		if i > rows.From {
			pool.Yield()
		}
		some, a := span.Of(i, min(i+height, rows.To)), a[(i-rows.From)*step.ARowStride:]
		if p.half == whole {
			p.k.Gemm(step, some.Len(), a, b, p.c[i*p.ldc+cols.From:])
		} else {
			p.halfBlock(step, some, cols, a, b)
		}
	}
}
