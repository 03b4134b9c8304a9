package dense

import (
	"math/bits"

	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// deep is a product whose C is too small to share, so threads take parts of its depth. The first part goes to C. Each of the others
// goes to a term of its own, and those are added to C in order. They are made in waves, of as many as the team has memory for.
type deep[T scalar.Number] struct {
	product[T]
	parts      int
	wave       span.Span
	terms      []T
	termStride int
	byDots     bool
	threaded   bool // the wave has too few parts to occupy the team
	bands      int  // the pieces of the job that adds the terms, and otherwise zero
}

// depthParts returns the number of those parts, which depends on the shape alone.
func depthParts[T scalar.Number](m, n, depth int) int {
	size := scalar.Size[T]()
	if depth < tuning.LeastDeepParts*tuning.DeepPartBytes/size || int64(m)*int64(n) > int64(tuning.DeepResultBytes/size) {
		return 1
	}
	work := int64(m*n+tuning.ReadWork*(m+n)) * int64(size) * int64(depth)
	parts := min(depth/(tuning.DeepPartBytes/size), int(min(work/tuning.DeepPartWork, tuning.MostDeepParts)))
	if parts < tuning.LeastDeepParts {
		return 1
	}
	return 1 << (bits.Len(uint(parts)) - 1)
}

// runInParts is run for a product whose m and n do not follow the thread count. A deep one is summed in parts.
func (p *product[T]) runInParts() {
	d := deep[T]{parts: depthParts[T](p.m, p.n, p.depth)}
	if d.parts == 1 || p.alpha == 0 {
		p.run(true)
		return
	}
	d.product, d.termStride = *p, span.RoundUp(p.n, nominalTileCols[T]()/2)
	d.byDots = p.half == whole && !p.a.Transposed && suitsDots[T](p.b.Transposed, p.m, p.n, span.CeilDiv(p.depth, d.parts))
	team, size := Plan(p.k, p.nanos()+streamingNanos[T](p.m+p.n, p.depth)), 1
	workers := team.Helpers + 1
	if workers > 1 && pool.BeginPooling() {
		defer pool.EndPooling()
		size = min(d.parts, workers*max(1, tuning.DeepResultBytes/scalar.Size[T]()/d.termLength()))
	}
	terms := scratch.Get[T](size * d.termLength())
	d.terms, d.threaded = terms, size < workers
	for from := 0; from < d.parts && !p.k.Stopped(); from += size {
		d.wave, d.bands = span.Of(from, min(from+size, d.parts)), 0
		pool.Run(&d, d.wave.Len(), team)
		adding := Plan(p.k, streamingNanos[T](2*d.wave.Len(), d.termLength()))
		d.bands = min(adding.Helpers+1, p.m)
		pool.Run(&d, d.bands, adding)
	}
	scratch.Put(terms)
}

// termLength is a whole number of pairs of cache lines, so that threads share none.
func (d *deep[T]) termLength() int { return span.RoundUp(d.m*d.termStride, 2*nominalTileCols[T]()) }

func (d *deep[T]) term(part int) []T { return d.terms[(part-d.wave.From)*d.termLength():] }

func (d *deep[T]) Do(piece int) {
	if d.bands > 0 {
		d.add(span.Split(d.m, 1, piece, d.bands))
		return
	}
	part, p := d.wave.From+piece, d.product
	terms := span.Split(d.depth, 16, part, d.parts)
	p.depth, p.a, p.b = terms.Len(), p.a.From(0, terms.From), p.b.From(terms.From, 0)
	if p.weights != nil {
		p.weights = p.weights[terms.From:]
	}
	if part > 0 {
		p.beta, p.c, p.ldc = 0, d.term(part), d.termStride
	}
	if d.byDots {
		gemmByDots(p.k, p.b.Transposed, p.m, p.n, p.depth, p.alpha, p.a.Data, p.a.Stride, p.b.Data, p.b.Stride, p.beta, p.c, p.ldc)
	} else {
		p.run(d.threaded)
	}
}

// add adds the wave's terms to some rows of C.
func (d *deep[T]) add(rows span.Span) {
	for part := max(d.wave.From, 1); part < d.wave.To && !d.k.Stopped(); part++ {
		band := bandOf(d.half, rows.From, 0, rows.Len(), d.n, d.c[rows.From*d.ldc:], d.ldc)
		d.k.MergeBand(1, &band, d.term(part)[rows.From*d.termStride:], d.termStride)
	}
}
