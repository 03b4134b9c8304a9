package sparse

import (
	"context"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/rowblock"
)

// Gemv sets y = alpha·op(A)·x + beta·y.
//
// The first product of a CSR with a dense operand indexes its rows, which takes about as long as the product and
// keeps six bytes a row.
func Gemv[T blas.Float](t blas.Transpose, alpha T, a Matrix[T], x []T, beta T, y []T) {
	gemv(alpha, newOperand(t, a), x, beta, y)
}

func gemv[T blas.Float](alpha T, a operand[T], x []T, beta T, y []T) {
	requireApart(vectorRegion(y), vectorRegion(x), vectorRegion(a.stored.values))
	multiply(alpha, a, compactView(x, len(x), 1), beta, compactView(y, len(y), 1))
}

// Gemm sets C = alpha·op(A)·op(B) + beta·C, for a sparse A.
func Gemm[T blas.Float](tA, tB blas.Transpose, alpha T, a Matrix[T], b blas.Matrix[T], beta T, c blas.Matrix[T]) {
	left := newOperand(tA, a)
	checkProduct(left, b, c)
	multiply(alpha, left, viewOf(b, transposes(tB)), beta, viewOf(c, false))
}

// DenseGemm sets C = alpha·op(A)·op(B) + beta·C, for a sparse B.
func DenseGemm[T blas.Float](tA, tB blas.Transpose, alpha T, a blas.Matrix[T], b Matrix[T], beta T, c blas.Matrix[T]) {
	right := newOperand(tB, b)
	checkProduct(right, a, c)
	multiply(alpha, right.flip(), viewOf(a, !transposes(tA)), beta, viewOf(c, true)) // Cᵀ = op(B)ᵀ·op(A)ᵀ
}

func checkProduct[T blas.Float](sparse operand[T], dense, c blas.Matrix[T]) {
	checkDense(dense)
	checkDense(c)
	requireApart(denseRegion(c), denseRegion(dense), vectorRegion(sparse.stored.values))
}

// A panel is some columns of B and C. Its width bounds the scratch memory, and depends only on how B is read.
const (
	copiedPanel   = 16 // where B's panel is copied, or C's has accumulators
	borrowedPanel = 64
	panelsEach    = 4 // for each thread, from which on threads take whole panels
)

// product is C = alpha·op(A)·B + beta·C. Its pieces are panels.
type product[T blas.Float] struct {
	k           *kernel.Set[T]
	a           operand[T]
	blocks      *rowblock.List[T]
	alpha, beta T
	b, c        view[T]
	panelWidth  int
	sharePanels bool // whether threads work together within a panel
}

func multiply[T blas.Float](alpha T, a operand[T], b view[T], beta T, c view[T]) {
	rows, depth := a.dims()
	require(b.rows == depth && c.rows == rows && c.cols == b.cols, badShape)
	if alpha == 0 || a.stored.NNZ() == 0 || c.cols == 0 {
		c.scale(beta)
		return
	}
	p := product[T]{
		k: registry.Kernels[T](), a: a, blocks: a.stored.rowBlocks(),
		alpha: alpha, beta: beta, b: b, c: c, panelWidth: borrowedPanel,
	}
	if a.transposed || !b.byRows() {
		p.panelWidth = copiedPanel
	}
	panels := (c.cols-1)/p.panelWidth + 1
	var team pool.Team
	if p.sharePanels = panels < panelsEach || panels < panelsEach*pool.Threads(); !p.sharePanels {
		team = pool.Plan(p.nanos())
	}
	pool.Run(&p, panels, team)
}

func (p *product[T]) Do(piece int) {
	from := piece * p.panelWidth
	to := min(from+p.panelWidth, p.c.cols)
	panel := *p
	panel.b, panel.c = p.b.colRange(from, to), p.c.colRange(from, to)
	if p.a.transposed {
		panel.scatter()
	} else {
		panel.gather()
	}
}

func (p *product[T]) nanos() float64 {
	return p.a.stored.work() * rowblock.NanosPerWork * (0.4 + 0.1*float64(p.c.cols))
}

// team returns who may share one step of a panel.
func (p *product[T]) team(nanos float64) pool.Team {
	if !p.sharePanels {
		return pool.Team{}
	}
	return pool.Plan(nanos)
}

func (m *CSR[T]) work() float64 { return footprint.SparseWork(int64(m.rows), int64(len(m.values))) }

// rowBlocks may race with itself: every caller then makes the same list.
func (m *CSR[T]) rowBlocks() *rowblock.List[T] {
	blocks := m.blocks.Load()
	if blocks == nil {
		var err error
		blocks, err = rowblock.New(context.Background(), m.cols, m.rowPtr, m.colIdx, m.values, rowblock.AnyHeight)
		require(err == nil, changedRows)
		m.blocks.Store(blocks)
	}
	return blocks
}

// share returns the start of the given one of so many nearly equal parts of n.
func share(n, part, parts int) int { return int(int64(n) * int64(part) / int64(parts)) }
