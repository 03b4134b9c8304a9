package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// dots is a real product with a skinny C, as dot products along contiguous rows. Unlike a tile of C, those fill their
// vectors however few columns there are, and the long operand is read once, in place.
type dots[T scalar.Number] struct {
	k           *kernel.Set[T]
	whole       kernel.DotProducts[T]
	rows, parts int
	a, b, c     []T
}

// suitsDots reports whether dot products beat tiles, for an A that is not transposed. It counts vector instructions.
func suitsDots[T scalar.Number](transposedB bool, m, n, depth int) bool {
	if scalar.IsComplex[T]() || n > tuning.Skinny && (m > tuning.Skinny || !transposedB) {
		return false
	}
	byDots := float64(float64(m) * float64(n) * float64(span.CeilDiv(depth, nominalLanes[T]())+tuning.DotCost))
	byTiles := float64(tuning.TileCost * float64(m) * float64(span.CeilDiv(n, nominalLanes[T]())) * float64(depth))
	transposing := float64(float64(n) * float64(depth) * float64(scalar.Size[T]()) / tuning.TransposedBytes)
	if transposedB {
		return byDots < byTiles+transposing
	}
	return byDots+transposing < tuning.DotMargin*byTiles && depth <= tuning.BBlockBytes/scalar.Size[T]()/n
}

func gemmByDots[T scalar.Number](k *kernel.Set[T], transposedB bool, m, n, depth int, alpha T, a []T, lda int,
	b []T, ldb int, beta T, c []T, ldc int,
) {
	d := dots[T]{k: k, rows: m, a: a, b: b, c: c, whole: kernel.DotProducts[T]{
		N: n, K: depth, AStride: lda, BStride: ldb, CRowStride: ldc, CColStride: 1, Alpha: alpha, Beta: beta,
	}}
	var copied []T
	switch p := &d.whole; {
	case !transposedB:
		copied = scratch.Get[T](n * paddedStride[T](depth))
		d.b, d.whole.BStride = copied, paddedStride[T](depth)
		Transpose(k, depth, n, b, ldb, copied, p.BStride)
	case n > m: // Cᵀ = Bᵀ·Aᵀ
		d.a, d.b, d.rows = b, a, n
		p.N, p.AStride, p.BStride, p.CRowStride, p.CColStride = m, ldb, lda, 1, ldc
	}
	team := Plan(k, ProductNanos[T](m, n, depth)+streamingNanos[T](d.rows, depth))
	d.parts = min(1+16*team.Helpers, span.CeilDiv(d.rows, kernel.DotRowGroup))
	pool.Run(&d, d.parts, team)
	scratch.Put(copied)
}

func (d *dots[T]) Do(piece int) {
	rows, step := span.Split(d.rows, kernel.DotRowGroup, piece, d.parts), d.whole
	depth := evenly(d.whole.K, tuning.DotDepthBytes/scalar.Size[T](), 64)
	for i := rows.From; i < rows.To && !d.k.Stopped(); i += tuning.DotBlockRows {
		step.Beta = d.whole.Beta
		for l := 0; l < d.whole.K; l, step.Beta = l+depth, 1 {
			step.K = min(depth, d.whole.K-l)
			d.k.Dots(&step, min(tuning.DotBlockRows, rows.To-i), d.a[i*step.AStride+l:], d.b[l:], d.c[i*step.CRowStride:])
		}
	}
}
