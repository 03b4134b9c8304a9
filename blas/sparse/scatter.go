package sparse

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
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
	layers []T // one after another, for each part but the direct ones; nil within a phase
	direct int // 1 if the first part adds to the sums themselves, and otherwise 0
}

// merging adds the layers to the sums in order, and copies those to C if stores is set. Its pieces are runs of C's rows.
type merging[T blas.Float] struct {
	scattering[T]
	height int
	stores bool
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
	s.inWaves(schedule, inPlace)
}

// inWaves does the layered parts, if there are any, and finishes C.
func (s *scattering[T]) inWaves(schedule *schedule, inPlace bool) {
	parts, team, size := schedule.layered, s.team(s.nanos()), len(s.sums)
	layers, wave, threads := max(len(parts)-1, 0), len(parts), team.Helpers+1
	isFine := s.stride == 1 && schedule.fine != nil
	if isFine {
		parts = schedule.fine
	}
	a := footprint.Sparse{Rows: int64(s.b.rows), Cols: int64(s.c.rows), Entries: int64(s.a.stored.NNZ())}
	sharesLayers := len(parts) > 0 && a.RepaysBins(int64(s.stride*scalar.Size[T]()), int64(len(parts)), int64(threads))
	isPooling := (sharesLayers || isFine && threads > layers) && pool.BeginPooling()
	if isPooling {
		defer pool.EndPooling()
	}
	if isFine {
		if isPooling { // beyond the usual layers, each thread may have as many bytes as its kernels might take
			layers = max(layers, min(threads, len(parts))*tuning.LayerBytes/scalar.Size[T]()/size)
		}
		layers = min(max(layers, 1), threads, len(parts)-1)
		wave = min(threads, layers+1)
	}
	var space []T
	if layers > 0 {
		space = scratch.Get[T](layers * size)
		defer scratch.Put(space)
	}
	for s.layers, s.direct = space, 1; s.direct == 1 || len(parts) > 0; s.direct, wave = 0, min(wave, layers) {
		s.parts, parts = parts[:min(wave, len(parts))], parts[min(wave, len(parts)):]
		if sharesLayers && isPooling {
			s.inBatches(team)
		} else {
			pool.Run(s, len(s.parts), team)
		}
		if stores := !inPlace && len(parts) == 0; stores || len(s.parts) > s.direct {
			m := merging[T]{*s, tuning.MergeElements / s.stride, stores}
			pool.Run(&m, (s.c.rows-1)/m.height+1, s.team(float64(float64(size*(1+max(0, len(s.parts)-s.direct)))*tuning.NanosPerMerge)))
		}
	}
}

// layer returns some rows of the copy of the result that one of the wave's parts adds to.
func (s *scattering[T]) layer(part int, rows span.Span) []T {
	return s.layers[(part-s.direct)*len(s.sums):][rows.From*s.stride : rows.To*s.stride]
}

// emptySums returns what a part adds to, and clears it if it is a layer.
func (s *scattering[T]) emptySums(piece int) []T {
	if s.layers == nil || piece < s.direct {
		return s.sums
	}
	scal(0, s.layer(piece, s.parts[piece].cols))
	return s.layer(piece, span.Of(0, s.c.rows))
}

func (s *scattering[T]) Do(piece int) {
	sums, blocks, buffer := s.emptySums(piece), s.parts[piece].blocks, scratch.Get[T](s.blocks.MaxHeight*s.b.cols)
	for block := blocks.From; block < blocks.To; block++ {
		require(s.blocks.Scatter(s.k, rowblock.Once(block), s.factors(block, sums, buffer, true)), changedIndex)
	}
	scratch.Put(buffer)
}

// factors returns those of a block. Its Z is alpha times its rows of B. Unless those will do as they are, Z is in buffer, to which
// it is written if fills is set.
func (s *scattering[T]) factors(block int, sums, buffer []T, fills bool) kernel.Factors[T] {
	z := s.b.rowRange(s.blocks.FirstRows[block], s.blocks.FirstRows[block+1])
	if s.alpha != 1 || !z.isCompact() {
		if fills {
			update(s.alpha, z, 0, compactBlock(buffer, z.rows, z.cols))
		}
		z.Data = buffer
	}
	return kernel.Factors[T]{Selected: sums, SelectedStride: s.stride, Z: z.Data, ZStride: z.cols, Width: z.cols}
}

func (m *merging[T]) Do(piece int) {
	from := piece * m.height
	rows := span.Of(from, from+min(m.height, m.c.rows-from))
	for i := m.direct; i < len(m.parts); i++ {
		if common := m.parts[i].cols.Within(rows); !common.IsEmpty() {
			m.k.Axpy(1, m.layer(i, common), m.sums[common.From*m.stride:])
		}
	}
	if c := m.c.rowRange(rows.From, rows.To); m.stores {
		update(1, denseBlock[T]{strided.Plain(m.sums[from*m.stride:], m.stride), c.rows, c.cols}, m.beta, c)
	}
}
