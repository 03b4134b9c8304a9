package sparse

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// gathering is one panel of a product with A by rows. Its pieces are runs of blocks, which have nearly equal work.
type gathering[T blas.Float] struct {
	product[T]
	pieces int
}

func (p *product[T]) gather() {
	g := gathering[T]{*p, min(len(p.blocks.FirstRows)-1, tuning.MaxSparsePieces)}
	if !p.b.byRows() {
		packed := scratch.Get[T](p.b.rows * p.b.cols)
		defer scratch.Put(packed)
		g.b = compactBlock(packed, p.b.rows, p.b.cols)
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
	for block := span.Edge(len(firstRows)-1, piece, g.pieces); block < span.Edge(len(firstRows)-1, piece+1, g.pieces); block++ {
		c, z := g.c.rowRange(firstRows[block], firstRows[block+1]), buffer
		if inPlace {
			z = c.Data
		}
		z = z[:c.rows*width]
		f := kernel.Factors[T]{Selected: g.b.Data, SelectedStride: g.b.rowStep(), Z: z, ZStride: width, Width: width}
		require(g.blocks.Gather(g.k, rowblock.Once(block), f), changedIndex)
		if !inPlace {
			update(g.alpha, compactBlock(z, c.rows, width), g.beta, c)
		}
	}
	scratch.Put(buffer)
}
