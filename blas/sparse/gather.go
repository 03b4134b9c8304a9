package sparse

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scratch"
)

// maxPieces is enough for the pool to even out what an estimate of the work misses.
const maxPieces = 256

// gathering is one panel of a product with A by rows. Its pieces are runs of blocks, which have nearly equal work.
type gathering[T blas.Float] struct {
	product[T]
	pieces int
}

func (p *product[T]) gather() {
	g := gathering[T]{*p, min(len(p.blocks.FirstRows)-1, maxPieces)}
	if !p.b.byRows() {
		packed := scratch.Get[T](p.b.rows * p.b.cols)
		defer scratch.Put(packed)
		g.b = compactView(packed, p.b.rows, p.b.cols)
		update(1, p.b, 0, g.b)
	}
	pool.Run(&g, g.pieces, p.team(p.nanos()))
}

func (g *gathering[T]) Do(piece int) {
	firstRows, width := g.blocks.FirstRows, g.c.cols
	inPlace := g.alpha == 1 && g.beta == 0 && g.c.isCompact()
	var buffer []T
	if !inPlace {
		buffer = scratch.Get[T](g.blocks.MaxHeight * width)
	}
	for block := share(len(firstRows)-1, piece, g.pieces); block < share(len(firstRows)-1, piece+1, g.pieces); block++ {
		c, z := g.c.rowRange(firstRows[block], firstRows[block+1]), buffer
		if inPlace {
			z = c.data
		}
		z = z[:c.rows*width]
		clear(z)
		require(g.blocks.Gather(g.k, rowblock.Once(block), g.b.data, g.b.rowStride, width, z), changedIndex)
		if !inPlace {
			update(g.alpha, compactView(z, c.rows, width), g.beta, c)
		}
	}
	scratch.Put(buffer)
}
