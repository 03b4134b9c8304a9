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

// Sided describes B = alpha·op(A)·B, or the solution of op(A)·X = alpha·B, for an M×N B and a triangular A.
// Without Left, A is on B's right.
type Sided struct {
	M, N                     int
	Op                       blas.Transpose
	Solve, Left, Upper, Unit bool
}

// triangular is trsm or trmm in the one form that all flags reduce to: A is on the left, and B is cut into panels of
// columns, which do not depend on each other.
// For a right-hand A, each panel is a transposed copy of some rows of B, since (B·A)ᵀ = Aᵀ·Bᵀ.
type triangular[T scalar.Number] struct {
	k      *kernel.Set[T]
	whole  kernel.TriangularBlock
	left   bool
	a, b   []T
	panels int
	// B has too few columns for the team, so it is one panel. Threads share its large products, and the columns of its small triangles.
	threaded bool
}

// Triangular overwrites B with the result.
func Triangular[T scalar.Number](k *kernel.Set[T], s *Sided, alpha T, a []T, lda int, b []T, ldb int) {
	if alpha != 1 {
		if scaleMatrix(k, whole, s.M, s.N, alpha, b, ldb); alpha == 0 {
			return
		}
	}
	var t triangular[T] // set field by field, since copying a new struct stalls
	w, transposed := &t.whole, (s.Op != blas.NoTrans) == s.Left
	t.k, t.left, t.a, t.b, t.panels = k, s.Left, a, b, 1
	w.M, w.N, w.ARowStride, w.AColStride, w.BStride = s.M, s.N, lda, 1, ldb
	w.Solve, w.Upper, w.Unit, w.Conj = s.Solve, s.Upper != transposed, s.Unit, strided.Conjugates[T](s.Op)
	inc, next := ldb, 1
	if !s.Left {
		w.M, w.N, inc, next = s.N, s.M, 1, ldb
	}
	if transposed {
		w.ARowStride, w.AColStride = 1, lda
	}
	switch {
	case w.N == 1 || w.N*scalar.Size[T]() <= tuning.VectorsBytes && w.M > tuning.BaseRows:
		for j := range w.N {
			ApplyTriangle(k, Triangle(s.Upper, w.M, lda), TriangleOp(s.Solve, transposed, s.Unit), w.Conj, a, b[j*next:], inc)
		}
	case w.M <= tuning.BaseRows/2 && w.N <= tuning.LeastPanelCols && s.Left:
		k.Triangular(w, a, b)
	case w.M <= tuning.BaseRows/2 && w.N <= tuning.LeastPanelCols:
		t.panel(span.Of(0, w.N))
	default:
		t.panels = span.CeilDiv(w.N, tuning.PanelRowBytes/scalar.Size[T]())
		team := Plan(k, ProductNanos[T](w.M, w.N, w.M/2+k.TileRows))
		if workers := team.Helpers + 1; workers > 1 {
			t.panels = max(t.panels, min(span.RoundUp(t.panels, workers), w.N/tuning.LeastPanelCols))
			if t.threaded = t.panels < workers && w.M > tuning.BaseRows; t.threaded {
				t.panels = 1
			}
		}
		pool.Run(&t, t.panels, team)
	}
}

func (t *triangular[T]) Do(piece int) { t.panel(span.Split(t.whole.N, t.k.Lanes(), piece, t.panels)) }

func (t *triangular[T]) panel(cols span.Span) {
	m, n, ldb := t.whole.M, cols.Len(), t.whole.BStride
	if n == 0 {
		return
	}
	if t.left {
		t.recurse(span.Of(0, m), n, t.b[cols.From:], ldb)
		return
	}
	if m > tuning.BaseRows && n >= tuning.InPlaceRows && !t.threaded {
		t.recurseOnRight(span.Of(0, m), n, t.b[cols.From*ldb:])
		return
	}
	t.inCopy(span.Of(0, m), n, t.b[cols.From*ldb:])
}

// inCopy applies a diagonal block of a right-hand A to so many rows of B, in a transposed copy of their columns.
func (t *triangular[T]) inCopy(part span.Span, rows int, b []T) {
	m, n, ldb := part.Len(), rows, t.whole.BStride
	if m <= tuning.BaseRows { // no product needs a wide copy, and a narrow one stays in the first-level cache
		n = min(n, t.baseCols())
	}
	stride := paddedStride[T](n)
	copied := scratch.Get[T](m * stride)
	for i := 0; i < rows; i += n {
		block, some := b[i*ldb+part.From:], min(n, rows-i)
		if t.transpose(some, m, block, ldb, copied, stride); m == t.whole.M {
			t.recurse(part, some, copied, stride)
		} else {
			t.base(part, some, copied, stride)
		}
		t.transpose(m, some, copied, stride, block, ldb)
	}
	scratch.Put(copied)
}

func (t *triangular[T]) transpose(m, n int, src []T, srcStride int, dst []T, dstStride int) {
	if t.threaded {
		CopyMatrix(t.k, blas.Trans, n, m, src, srcStride, dst, dstStride)
	} else {
		Transpose(t.k, m, n, src, srcStride, dst, dstStride)
	}
}

// narrowPanels is a small diagonal block of a threaded triangular, applied to so many panels of n columns.
type narrowPanels[T scalar.Number] struct {
	triangular[T]
	part span.Span
	n    int
	rows []T
	ldb  int
}

func (p *narrowPanels[T]) Do(piece int) {
	cols := span.Split(p.n, p.k.TileCols, piece, p.panels)
	p.recurse(p.part, cols.Len(), p.rows[cols.From:], p.ldb)
}

// recurse applies a diagonal block of A to n columns of b, by halving the block. The free half of the rows needs only
// itself. The dependent half also needs the free one's rows of b, through a general product with A's corner.
// A solve needs those rows after they are solved, and a multiplication before they are overwritten.
func (t *triangular[T]) recurse(part span.Span, n int, b []T, ldb int) {
	if t.threaded && part.Len() <= tuning.SharedOrder && n >= 2*t.k.TileCols {
		job, team := narrowPanels[T]{*t, part, n, b, ldb}, Plan(t.k, ProductNanos[T](part.Len(), n, part.Len()/2+t.k.TileRows))
		job.threaded, job.panels = false, min(team.Helpers+1, n/t.k.TileCols)
		pool.Run(&job, job.panels, team)
		return
	}
	if part.Len() <= tuning.BaseRows {
		t.base(part, n, b[part.From*ldb:], ldb)
		return
	}
	h := t.halve(part)
	p := product[T]{
		k: t.k, m: h.dependent.Len(), n: n, depth: h.free.Len(), alpha: h.sign, beta: 1,
		a: h.corner, b: strided.Plain(b[h.free.From*ldb:], ldb), c: b[h.dependent.From*ldb:], ldc: ldb,
	}
	t.recurse(h.first, n, b, ldb)
	p.run(t.threaded)
	t.recurse(h.second, n, b, ldb)
}

// recurseOnRight is recurse for so many rows of B as they are, with the same bits. Only the smallest blocks are transposed, while their
// columns of B are in cache. The products pack A instead, which takes many rows to repay.
func (t *triangular[T]) recurseOnRight(part span.Span, rows int, b []T) {
	if part.Len() <= tuning.BaseRows {
		t.inCopy(part, rows, b)
		return
	}
	h, ldb := t.halve(part), t.whole.BStride
	p := product[T]{
		k: t.k, m: rows, n: h.dependent.Len(), depth: h.free.Len(), alpha: h.sign, beta: 1,
		a: strided.Plain(b[h.free.From:], ldb), b: h.corner.Flip(false), c: b[h.dependent.From:], ldc: ldb,
	}
	t.recurseOnRight(h.first, rows, b)
	p.run(false)
	t.recurseOnRight(h.second, rows, b)
}

// halves is a diagonal block of A in two. The dependent half gets sign·corner times the free one, between the first and the second.
type halves[T scalar.Number] struct {
	free, dependent, first, second span.Span
	corner                         strided.View[T]
	sign                           T
}

func (t *triangular[T]) halve(part span.Span) (h halves[T]) {
	w, rows := &t.whole, span.RoundUp(part.Len()/2, nominalTileRows[T]())
	h.free, h.dependent = span.Of(part.From, part.From+rows), span.Of(part.From+rows, part.To)
	if w.Upper {
		h.dependent, h.free = span.Of(part.From, part.To-rows), span.Of(part.To-rows, part.To)
	}
	a := strided.View[T]{Data: t.a, Stride: max(w.ARowStride, w.AColStride), Transposed: w.AColStride > 1, Conj: w.Conj}
	h.corner, h.first, h.second, h.sign = a.From(h.dependent.From, h.free.From), h.dependent, h.free, 1
	if w.Solve {
		h.first, h.second, h.sign = h.free, h.dependent, -1
	}
	return h
}

func (t *triangular[T]) baseCols() int {
	return max(tuning.BaseTiles*t.k.TileCols, tuning.LeastPanelCols)
}

// base applies a diagonal block of A to its own rows of b, with which b starts.
func (t *triangular[T]) base(part span.Span, n int, b []T, ldb int) {
	var block kernel.TriangularBlock
	w, width := &t.whole, t.baseCols()
	block.M, block.ARowStride, block.AColStride, block.BStride = part.Len(), w.ARowStride, w.AColStride, ldb
	block.Solve, block.Upper, block.Unit, block.Conj = w.Solve, w.Upper, w.Unit, w.Conj
	for j := 0; j < n; j += width {
		block.N = min(width, n-j)
		t.k.Triangular(&block, t.a[part.From*(w.ARowStride+w.AColStride):], b[j:])
	}
}
