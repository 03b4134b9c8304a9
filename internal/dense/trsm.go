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
	k        *kernel.Set[T]
	whole    kernel.TriangularBlock
	left     bool
	a, b     []T
	panels   int
	threaded bool // too few panels to occupy the team, so each one's products are shared too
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
	inc := ldb
	if !s.Left {
		w.M, w.N, inc = s.N, s.M, 1
	}
	if transposed {
		w.ARowStride, w.AColStride = 1, lda
	}
	switch {
	case w.N == 1:
		ApplyTriangle(k, Triangle(s.Upper, w.M, lda), TriangleOp(s.Solve, transposed, s.Unit), w.Conj, a, b, inc)
	case w.M <= tuning.BaseRows/2 && w.N <= tuning.LeastPanelCols && s.Left:
		k.Triangular(w, a, b)
	case w.M <= tuning.BaseRows/2 && w.N <= tuning.LeastPanelCols:
		t.panel(span.Of(0, w.N))
	default:
		t.panels = ceilDiv(w.N, tuning.PanelRowBytes/scalar.Size[T]())
		team := Plan(k, ProductNanos[T](w.M, w.N, w.M/2+k.TileRows))
		if workers := team.Helpers + 1; workers > 1 {
			t.panels = max(t.panels, min(roundUp(t.panels, workers), w.N/tuning.LeastPanelCols))
			t.threaded = t.panels < workers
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
	if m <= tuning.BaseRows { // no product needs a wide copy, and a narrow one stays in the first-level cache
		n = min(n, t.baseCols())
	}
	stride := paddedStride[T](n)
	copied := scratch.Get[T](m * stride)
	for j := cols.From; j < cols.To; j += n {
		rows, some := t.b[j*ldb:], min(n, cols.To-j)
		Transpose(t.k, some, m, rows, ldb, copied, stride)
		t.recurse(span.Of(0, m), some, copied, stride)
		Transpose(t.k, m, some, copied, stride, rows, ldb)
	}
	scratch.Put(copied)
}

// recurse applies a diagonal block of A to n columns of b, by halving the block. The free half of the rows needs only
// itself. The dependent half also needs the free one's rows of b, through a general product with A's corner.
// A solve needs those rows after they are solved, and a multiplication before they are overwritten.
func (t *triangular[T]) recurse(part span.Span, n int, b []T, ldb int) {
	if part.Len() <= tuning.BaseRows {
		t.base(part, n, b, ldb)
		return
	}
	w, rows := &t.whole, roundUp(part.Len()/2, nominalTileRows[T]())
	free, dependent := span.Of(part.From, part.From+rows), span.Of(part.From+rows, part.To)
	if w.Upper {
		dependent, free = span.Of(part.From, part.To-rows), span.Of(part.To-rows, part.To)
	}
	a := strided.View[T]{Data: t.a, Stride: max(w.ARowStride, w.AColStride), Transposed: w.AColStride > 1, Conj: w.Conj}
	p := product[T]{
		k: t.k, m: dependent.Len(), n: n, depth: free.Len(), alpha: 1, beta: 1,
		a: a.From(dependent.From, free.From), b: strided.Plain(b[free.From*ldb:], ldb), c: b[dependent.From*ldb:], ldc: ldb,
	}
	first, second := dependent, free
	if w.Solve {
		first, second, p.alpha = free, dependent, -1
	}
	t.recurse(first, n, b, ldb)
	p.run(t.threaded)
	t.recurse(second, n, b, ldb)
}

func (t *triangular[T]) baseCols() int {
	return max(tuning.BaseTiles*t.k.TileCols, tuning.LeastPanelCols)
}

func (t *triangular[T]) base(part span.Span, n int, b []T, ldb int) {
	var block kernel.TriangularBlock
	w, width := &t.whole, t.baseCols()
	block.M, block.ARowStride, block.AColStride, block.BStride = part.Len(), w.ARowStride, w.AColStride, ldb
	block.Solve, block.Upper, block.Unit, block.Conj = w.Solve, w.Upper, w.Unit, w.Conj
	for j := 0; j < n; j += width {
		block.N = min(width, n-j)
		t.k.Triangular(&block, t.a[part.From*(w.ARowStride+w.AColStride):], b[part.From*ldb+j:])
	}
}
