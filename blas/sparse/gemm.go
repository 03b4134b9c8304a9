package sparse

import (
	"context"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/stack"
	"github.com/ballast/ballast/internal/tuning"
)

// Gemv sets y = alpha·op(A)·x + beta·y.
//
// The first product of a CSR with a dense operand indexes its rows, which takes about as long as the product and
// keeps six bytes a row.
func Gemv[T blas.Float](t blas.Transpose, alpha T, a Matrix[T], x []T, beta T, y []T) {
	routinesFor[T]().gemv(t, alpha, a, stack.HideSlice(x), beta, stack.HideSlice(y))
}

func gemv[T blas.Float](t blas.Transpose, alpha T, m Matrix[T], x []T, beta T, y []T) {
	a := newOperand(t, m)
	requireApart(vectorRegion(y), vectorRegion(x), vectorRegion(a.stored.values))
	multiply(alpha, a, compactBlock(x, len(x), 1), beta, compactBlock(y, len(y), 1))
}

// Gemm sets C = alpha·op(A)·op(B) + beta·C, for a sparse A.
func Gemm[T blas.Float](tA, tB blas.Transpose, alpha T, a Matrix[T], b blas.Matrix[T], beta T, c blas.Matrix[T]) {
	routinesFor[T]().gemm(tA, tB, alpha, a, lendDense(b), beta, lendDense(c))
}

func gemm[T blas.Float](tA, tB blas.Transpose, alpha T, a Matrix[T], b blas.Matrix[T], beta T, c blas.Matrix[T]) {
	left := newOperand(tA, a)
	checkProduct(left, b, c)
	multiply(alpha, left, blockOf(b, transposes(tB)), beta, blockOf(c, false))
}

// DenseGemm sets C = alpha·op(A)·op(B) + beta·C, for a sparse B.
func DenseGemm[T blas.Float](tA, tB blas.Transpose, alpha T, a blas.Matrix[T], b Matrix[T], beta T, c blas.Matrix[T]) {
	routinesFor[T]().denseGemm(tA, tB, alpha, lendDense(a), b, beta, lendDense(c))
}

func denseGemm[T blas.Float](tA, tB blas.Transpose, alpha T, a blas.Matrix[T], b Matrix[T], beta T, c blas.Matrix[T]) {
	right := newOperand(tB, b)
	checkProduct(right, a, c)
	multiply(alpha, right.flip(), blockOf(a, !transposes(tA)), beta, blockOf(c, true)) // Cᵀ = op(B)ᵀ·op(A)ᵀ
}

func checkProduct[T blas.Float](sparse operand[T], dense, c blas.Matrix[T]) {
	checkDense(dense)
	checkDense(c)
	requireApart(denseRegion(c), denseRegion(dense), vectorRegion(sparse.stored.values))
}

// product is C = alpha·op(A)·B + beta·C. Its pieces are panels: some columns of B and C.
// Their width bounds the scratch memory, and depends only on how B is read.
type product[T blas.Float] struct {
	k           *kernel.Set[T]
	a           operand[T]
	blocks      *rowblock.List[T]
	alpha, beta T
	b, c        denseBlock[T]
	panelWidth  int
	sharePanels bool // whether threads work together within a panel
}

func multiply[T blas.Float](alpha T, a operand[T], b denseBlock[T], beta T, c denseBlock[T]) {
	rows, depth := a.dims()
	require(b.rows == depth && c.rows == rows && c.cols == b.cols, badShape)
	if alpha == 0 || a.stored.NNZ() == 0 || c.cols == 0 {
		c.scale(beta)
		return
	}
	p := product[T]{
		k: registry.Kernels[T](), a: a, blocks: rowBlocks(a.stored),
		alpha: alpha, beta: beta, b: b, c: c, panelWidth: tuning.BorrowedPanel,
	}
	if a.transposed || !b.byRows() {
		p.panelWidth = tuning.CopiedPanel
	}
	panels := (c.cols-1)/p.panelWidth + 1
	var team pool.Team
	if p.sharePanels = panels < tuning.PanelsEach || panels < tuning.PanelsEach*pool.Threads(); !p.sharePanels {
		team = pool.Plan(p.nanos())
	}
	pool.Run(&p, panels, team)
}

func (p *product[T]) Do(piece int) {
	panel := p
	if from := piece * p.panelWidth; p.c.cols > p.panelWidth {
		to, narrow := min(from+p.panelWidth, p.c.cols), *p
		narrow.b, narrow.c, panel = p.b.colRange(from, to), p.c.colRange(from, to), &narrow
	}
	if p.a.transposed {
		panel.scatter()
	} else {
		panel.gather()
	}
}

func (p *product[T]) nanos() float64 {
	return float64(workIn(p.a.stored) * tuning.NanosPerWork * (0.4 + float64(0.1*float64(p.c.cols))))
}

// team returns who may share one step of a panel.
func (p *product[T]) team(nanos float64) pool.Team {
	if !p.sharePanels {
		return pool.Team{}
	}
	return pool.Plan(nanos)
}

func workIn[T blas.Float](m *CSR[T]) float64 {
	return footprint.SparseWork(int64(m.rows), int64(len(m.values)))
}

// rowBlocks returns the index of m's rows, which it builds on first use. Callers that race all build the same one.
func rowBlocks[T blas.Float](m *CSR[T]) *rowblock.List[T] {
	blocks, isKnown := m.blocks.Load().(*rowblock.List[T])
	if !isKnown {
		var err error
		blocks, err = rowblock.New(context.Background(), m.cols, m.rowPtr, m.colIdx, m.values, rowblock.AnyHeight)
		require(err == nil, changedRows)
		m.blocks.Store(blocks)
	}
	return blocks
}
