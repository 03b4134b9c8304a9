package dense

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

const (
	baseRows       = 64      // the largest triangle that the kernel takes whole
	baseTiles      = 2       // of B at a time, which stay in the first-level cache
	panelRowBytes  = 4 << 10 // of a row of B in one piece
	leastPanelCols = 32
)

// Sided describes B = alpha·op(A)·B, or the solution of op(A)·X = alpha·B, for an M×N B and a triangular A.
// Without Left, A is on B's right.
type Sided struct {
	M, N                     int
	Op                       blas.Transpose
	Solve, Left, Upper, Unit bool
}

// triangular is the one case that all reduce to: A on the left of independent panels of columns.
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
	w.Solve, w.Upper, w.Unit, w.Conj = s.Solve, s.Upper != transposed, s.Unit, conjugates[T](s.Op)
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
	case w.M <= baseRows/2 && w.N <= leastPanelCols:
		t.panel(span{0, w.N})
	default:
		t.panels = ceilDiv(w.N, panelRowBytes/scalar.Size[T]())
		team := pool.Plan(productNanos[T](w.M, w.N, w.M/2+k.TileRows))
		if workers := team.Helpers + 1; workers > 1 {
			t.panels = max(t.panels, min(roundUp(t.panels, workers), w.N/leastPanelCols))
			t.threaded = t.panels < workers
		}
		pool.Run(&t, t.panels, team)
	}
}

func (t *triangular[T]) Do(piece int) { t.panel(split(t.whole.N, t.k.Lanes(), piece, t.panels)) }

func (t *triangular[T]) panel(cols span) {
	m, n, ldb := t.whole.M, cols.len(), t.whole.BStride
	if n == 0 {
		return
	}
	if t.left {
		t.recurse(span{0, m}, n, t.b[cols.from:], ldb)
		return
	}
	if m <= baseRows { // no product needs a wide copy, and a narrow one stays in the first-level cache
		n = min(n, t.baseCols())
	}
	stride := paddedStride[T](n)
	copied := scratch.Get[T](m * stride)
	for j := cols.from; j < cols.to; j += n {
		rows, some := t.b[j*ldb:], min(n, cols.to-j)
		Transpose(t.k, some, m, rows, ldb, copied, stride)
		t.recurse(span{0, m}, some, copied, stride)
		Transpose(t.k, m, some, copied, stride, rows, ldb)
	}
	scratch.Put(copied)
}

// recurse applies a diagonal block of A to n columns of b. Of its two halves, one depends on the other through a
// general product. A solve needs the other's result, and a multiplication its input.
func (t *triangular[T]) recurse(part span, n int, b []T, ldb int) {
	if part.len() <= baseRows {
		t.base(part, n, b, ldb)
		return
	}
	w, rows := &t.whole, roundUp(part.len()/2, t.k.TileRows)
	free, dependent := span{part.from, part.from + rows}, span{part.from + rows, part.to}
	if w.Upper {
		dependent, free = span{part.from, part.to - rows}, span{part.to - rows, part.to}
	}
	a := View[T]{t.a, max(w.ARowStride, w.AColStride), w.AColStride > 1, w.Conj}
	p := product[T]{
		k: t.k, m: dependent.len(), n: n, depth: free.len(), alpha: 1, beta: 1,
		a: a.from(dependent.from, free.from), b: plain(b[free.from*ldb:], ldb), c: b[dependent.from*ldb:], ldc: ldb,
	}
	first, second := dependent, free
	if w.Solve {
		first, second, p.alpha = free, dependent, -1
	}
	t.recurse(first, n, b, ldb)
	p.run(t.threaded)
	t.recurse(second, n, b, ldb)
}

func (t *triangular[T]) baseCols() int { return max(baseTiles*t.k.TileCols, leastPanelCols) }

func (t *triangular[T]) base(part span, n int, b []T, ldb int) {
	var block kernel.TriangularBlock
	w, width := &t.whole, t.baseCols()
	block.M, block.ARowStride, block.AColStride, block.BStride = part.len(), w.ARowStride, w.AColStride, ldb
	block.Solve, block.Upper, block.Unit, block.Conj = w.Solve, w.Upper, w.Unit, w.Conj
	for j := 0; j < n; j += width {
		block.N = min(width, n-j)
		t.k.Triangular(&block, t.a[part.from*(w.ARowStride+w.AColStride):], b[part.from*ldb+j:])
	}
}
