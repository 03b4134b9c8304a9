package sparse

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/strided"
	"github.com/ballast/ballast/internal/tuning"
)

// scattering is one panel of a product with the transpose of the stored A. Each row of A adds to the rows of the result
// that its columns name. Its pieces are parts of A, which a schedule keeps from writing to the same place.
type scattering[T blas.Float] struct {
	product[T]
	parts  []part
	stride int
	sums   []T // C itself if its rows are stride apart, or else scratch memory
	layers []T // one after another, for each part but the first; nil within a phase
}

// merging adds the layers to the sums in order, and copies those to C unless they are C. Its pieces are runs of C's rows.
type merging[T blas.Float] struct {
	scattering[T]
	height  int
	inPlace bool
}

func (p *product[T]) scatter() {
	s, schedule := scattering[T]{product: *p, stride: p.k.ScatterStride(p.c.cols)}, scheduleOf(p.a.stored)
	// The sums start from beta·C where AVX2 could work in place. Otherwise that is added last. Every CPU keeps to this order.
	startsFromC := p.c.isCompact() && (p.c.cols == 1 || p.c.cols*scalar.Size[T]()%tuning.SumBytes == 0)
	size, inPlace := p.c.rows*s.stride, startsFromC && s.stride == p.c.cols
	if inPlace {
		s.sums = p.c.Data[:size]
		scal(p.beta, s.sums)
	} else {
		s.sums = scratch.Get[T](size)
		defer scratch.Put(s.sums)
		if scal(0, s.sums); startsFromC && p.beta != 0 {
			update(p.beta, p.c, 0, denseBlock[T]{strided.Plain(s.sums, s.stride), p.c.rows, p.c.cols})
			s.beta = 0
		}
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
		m := merging[T]{s, tuning.MergeElements / s.stride, inPlace}
		pool.Run(&m, (p.c.rows-1)/m.height+1, p.team(float64(float64(size+len(s.layers))*tuning.NanosPerMerge)))
	}
}

// layer returns some rows of the copy of the result that a part adds to. Part 0 has none.
func (s *scattering[T]) layer(part int, rows span.Span) []T {
	return s.layers[(part-1)*len(s.sums):][rows.From*s.stride : rows.To*s.stride]
}

func (s *scattering[T]) Do(piece int) {
	p, width, sums := s.parts[piece], s.b.cols, s.sums
	if s.layers != nil && piece > 0 {
		clear(s.layer(piece, p.cols))
		sums = s.layer(piece, span.Of(0, s.c.rows))
	}
	buffer := scratch.Get[T](s.blocks.MaxHeight * width)
	for block := p.blocks.From; block < p.blocks.To; block++ {
		z := s.b.rowRange(s.blocks.FirstRows[block], s.blocks.FirstRows[block+1])
		if s.alpha != 1 || !z.isCompact() {
			update(s.alpha, z, 0, compactBlock(buffer, z.rows, width))
			z.Data = buffer
		}
		f := kernel.Factors[T]{Selected: sums, SelectedStride: s.stride, Z: z.Data, ZStride: width, Width: width}
		require(s.blocks.Scatter(s.k, rowblock.Once(block), f), changedIndex)
	}
	scratch.Put(buffer)
}

func (m *merging[T]) Do(piece int) {
	from := piece * m.height
	rows := span.Of(from, from+min(m.height, m.c.rows-from))
	for i := 1; i < len(m.parts); i++ {
		if common := m.parts[i].cols.Within(rows); !common.IsEmpty() {
			m.k.Axpy(1, m.layer(i, common), m.sums[common.From*m.stride:])
		}
	}
	if c := m.c.rowRange(rows.From, rows.To); !m.inPlace {
		update(1, denseBlock[T]{strided.Plain(m.sums[from*m.stride:], m.stride), c.rows, c.cols}, m.beta, c)
	}
}
