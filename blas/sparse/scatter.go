package sparse

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scratch"
)

const (
	mergeElements = 2048 // of the layers are added at a time, in the first-level cache
	nanosPerMerge = 0.3  // for one element of one layer
)

// scattering is one panel of a product with the transpose of the stored A. Its pieces are the parts of A.
type scattering[T blas.Float] struct {
	product[T]
	*layering
	sums   []float64 // the layers, one after another
	stride int
}

// merging adds the parts in order, and stores C. Its pieces are runs of C's rows.
type merging[T blas.Float] struct {
	scattering[T]
	height int
}

func (p *product[T]) scatter() {
	s := scattering[T]{product: *p, layering: p.a.stored.layering(), stride: p.k.ScatterStride(p.c.cols)}
	sums := scratch.Get[float64](s.layers * p.c.rows * s.stride)
	defer scratch.Put(sums)
	s.sums = sums
	pool.Run(&s, len(s.parts), p.team(p.nanos()))

	m := merging[T]{s, mergeElements / s.stride}
	pool.Run(&m, (p.c.rows-1)/m.height+1, p.team(float64(len(sums))*nanosPerMerge))
}

// rowsOf returns some rows of a part's layer.
func (s *scattering[T]) rowsOf(p part, rows span) []float64 {
	return s.sums[p.layer*s.c.rows*s.stride:][rows.from*s.stride : rows.to*s.stride]
}

func (s *scattering[T]) Do(piece int) {
	p, width := s.parts[piece], s.b.cols
	clear(s.rowsOf(p, p.cols))
	layer, buffer := s.rowsOf(p, span{0, s.c.rows}), scratch.Get[float64](s.blocks.MaxHeight*width)
	for block := p.blocks.from; block < p.blocks.to; block++ {
		b, z := s.b.rowRange(s.blocks.FirstRows[block], s.blocks.FirstRows[block+1]), buffer
		if same, ok := any(&b.data).(*[]float64); ok && b.isCompact() {
			z = *same
		} else {
			update(1, b, 0, compactView(z, b.rows, width))
		}
		require(s.blocks.Scatter(s.k, rowblock.Once(block), z, width, layer), changedIndex)
	}
	scratch.Put(buffer)
}

func (m *merging[T]) Do(piece int) {
	rows := span{piece * m.height, piece*m.height + min(m.height, m.c.rows-piece*m.height)}
	total, k := scratch.Get[float64]((rows.to-rows.from)*m.stride), registry.Kernels[float64]()
	clear(total)
	for _, p := range m.parts {
		if common := p.cols.meet(rows); !common.isEmpty() {
			k.Axpy(1, m.rowsOf(p, common), total[(common.from-rows.from)*m.stride:])
		}
	}
	c := m.c.rowRange(rows.from, rows.to)
	update(m.alpha, view[float64]{total, c.rows, c.cols, m.stride, 1}, m.beta, c)
	scratch.Put(total)
}
