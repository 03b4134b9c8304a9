package sparse

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scratch"
)

const (
	mergeElements = 4096 // of the result are finished at a time, in cache
	nanosPerMerge = 0.3  // for one element of one layer
)

// scattering is one panel of a product with the transpose of the stored A. Its pieces are parts of A.
type scattering[T blas.Float] struct {
	product[T]
	parts  []part
	stride int
	sums   []T // C itself if its rows are stride apart, or else a stand-in
	layers []T // one after another, for each part but the first; nil within a phase
}

// merging adds the layers in order, and stores a stand-in. Its pieces are runs of C's rows.
type merging[T blas.Float] struct {
	scattering[T]
	height  int
	inPlace bool
}

func (p *product[T]) scatter() {
	s, schedule := scattering[T]{product: *p, stride: p.k.ScatterStride(p.c.cols)}, p.a.stored.schedule()
	size, inPlace := p.c.rows*s.stride, p.c.isCompact() && s.stride == p.c.cols
	if inPlace {
		s.sums = p.c.data[:size]
		scal(p.beta, s.sums)
	} else {
		s.sums = scratch.Get[T](size)
		defer scratch.Put(s.sums)
		scal(0, s.sums)
	}
	for _, s.parts = range schedule.phases {
		pool.Run(&s, len(s.parts), p.team(p.nanos()/float64(len(schedule.phases))))
	}
	if s.parts = schedule.layered; len(s.parts) > 1 {
		s.layers = scratch.Get[T]((len(s.parts) - 1) * size)
		defer scratch.Put(s.layers)
	}
	if s.parts != nil {
		pool.Run(&s, len(s.parts), p.team(p.nanos()))
	}
	if s.layers != nil || !inPlace {
		m := merging[T]{s, mergeElements / s.stride, inPlace}
		pool.Run(&m, (p.c.rows-1)/m.height+1, p.team(float64(size+len(s.layers))*nanosPerMerge))
	}
}

// layer returns some rows of what a part after the first adds to.
func (s *scattering[T]) layer(part int, rows span) []T {
	return s.layers[(part-1)*len(s.sums):][rows.from*s.stride : rows.to*s.stride]
}

func (s *scattering[T]) Do(piece int) {
	p, width, sums := s.parts[piece], s.b.cols, s.sums
	if s.layers != nil && piece > 0 {
		clear(s.layer(piece, p.cols))
		sums = s.layer(piece, span{0, s.c.rows})
	}
	buffer := scratch.Get[T](s.blocks.MaxHeight * width)
	for block := p.blocks.from; block < p.blocks.to; block++ {
		z := s.b.rowRange(s.blocks.FirstRows[block], s.blocks.FirstRows[block+1])
		if s.alpha != 1 || !z.isCompact() {
			update(s.alpha, z, 0, compactView(buffer, z.rows, width))
			z.data = buffer
		}
		require(s.blocks.Scatter(s.k, rowblock.Once(block), z.data, width, sums), changedIndex)
	}
	scratch.Put(buffer)
}

func (m *merging[T]) Do(piece int) {
	from := piece * m.height
	rows := span{from, from + min(m.height, m.c.rows-from)}
	for i := 1; i < len(m.parts); i++ {
		if common := m.parts[i].cols.meet(rows); !common.isEmpty() {
			m.k.Axpy(1, m.layer(i, common), m.sums[common.from*m.stride:])
		}
	}
	if c := m.c.rowRange(rows.from, rows.to); !m.inPlace {
		update(1, view[T]{m.sums[from*m.stride:], c.rows, c.cols, m.stride, 1}, m.beta, c)
	}
}
