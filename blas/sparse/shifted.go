package sparse

import (
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// isShiftedRow reports whether row i > 0 has the columns of the row before it, each moved on by one. Most rows of a
// band or a grid do, and a product of such rows has no need to search for its columns.
func isShiftedRow[T blas.Float](m *CSR[T], i int) bool {
	before, columns := m.colIdx[m.rowPtr[i-1]:m.rowPtr[i]], m.colIdx[m.rowPtr[i]:m.rowPtr[i+1]]
	if len(before) != len(columns) {
		return false
	}
	for e, j := range columns {
		if j-1 != before[e] {
			return false
		}
	}
	return true
}

func shiftedRows[T blas.Float](m *CSR[T]) []bool {
	team := pool.Plan(float64(workIn(m) * tuning.NanosPerEntry / 2))
	search := shiftSearch[T]{m, make([]bool, m.rows), piecesFor(team)}
	pool.Run(&search, search.pieces, team)
	return search.shifted
}

type shiftSearch[T blas.Float] struct {
	m       *CSR[T]
	shifted []bool
	pieces  int
}

func (s *shiftSearch[T]) Do(piece int) {
	rows := rowsOf(s.m, piece, s.pieces)
	for i := max(rows.From, 1); i < rows.To; i++ {
		s.shifted[i] = isShiftedRow(s.m, i)
	}
}

// isShifted reports whether row i of C is sure to be shifted.
func (m *multiplication[T]) isShifted(i int) bool {
	if m.shiftedInB == nil || !isShiftedRow(m.a, i) {
		return false
	}
	for _, k := range m.a.colIdx[m.a.rowPtr[i]:m.a.rowPtr[i+1]] {
		if !m.shiftedInB[k] {
			return false
		}
	}
	return true
}

// fillShifted fills the leading rows that follow from the filled row before them, and returns the first that it left.
func (m *multiplication[T]) fillShifted(rows span.Span, c *CSR[T], w *watch) int {
	for {
		from, to := rows.From, rows.From
		most := max(4*tuning.LeastRun, tuning.RunEntries/max(1, int(c.rowPtr[from]-c.rowPtr[from-1])))
		for to < rows.To && to-from < most && m.isShifted(to) {
			to++
		}
		if to-from < tuning.LeastRun || w.isStopped() {
			return from
		}
		m.fillRun(span.Of(from, to), c)
		rows.From = to
	}
}

// fillRun relies on each term's operands, and its place in C, being a fixed distance on from those of the row before.
func (m *multiplication[T]) fillRun(rows span.Span, c *CSR[T]) {
	colIdx := c.colIdx[c.rowPtr[rows.From-1]:c.rowPtr[rows.To]]
	columns, x := c.Row(rows.From).Indices, m.a.Row(rows.From)
	for e, j := range colIdx[:len(colIdx)-len(columns)] {
		colIdx[len(columns)+e] = j + 1
	}
	sums := c.values[c.rowPtr[rows.From]:c.rowPtr[rows.To]]
	clear(sums) // faults a new page only once
	for e, k := range x.Indices {
		left, right, selected := m.a.values[m.a.rowPtr[rows.From]+int64(e):], m.b.values[m.b.rowPtr[k]:], m.b.Row(int(k)).Indices
		for f, j := range selected {
			place, _ := slices.BinarySearch(columns, j)
			addProducts(sums[place:], len(columns), left, len(x.Indices), right[f:], len(selected))
		}
	}
}

// addProducts: z += x ⊙ y, for strided vectors that end with z. It stays a call, which keeps its variables in registers.
//
//go:noinline
func addProducts[T blas.Float](z []T, zStride int, x []T, xStride int, y []T, yStride int) {
	for i, j, k := 0, 0, uint(0); k < uint(len(z)); i, j, k = i+xStride, j+yStride, k+uint(zStride) {
		z[k] += T(x[i] * y[j])
	}
}
