package conformance

import (
	"math/cmplx"

	"gonum.org/v1/gonum/blas"
)

// A band is the part of a rows×cols matrix within so many diagonals below and above the main one.
type band struct{ rows, cols, below, above int }

func full(rows, cols int) band { return band{rows, cols, rows, cols} }

// span returns the columns [first, end) that row i has inside the band.
func (b band) span(i int) (first, end int) {
	return min(max(0, i-b.below), b.cols), min(i+b.above+1, b.cols)
}

func (b band) width() int { return min(b.cols, b.below+b.above+1) }

// A matrix is an operand as mathematics sees it. A vector is one column.
// Entries outside the band are absent rather than zero: they contribute nothing, even against NaN.
type matrix struct {
	band
	values []complex128
}

func newMatrix(b band) *matrix { return &matrix{b, make([]complex128, b.rows*b.width())} }

// row returns the entries of row i and the column of the first.
func (m *matrix) row(i int) (first int, values []complex128) {
	first, end := m.span(i)
	return first, m.values[i*m.width():][:end-first]
}

func (m *matrix) at(i, j int) *complex128 {
	first, values := m.row(i)
	return &values[j-first]
}

func (m *matrix) along(r run) []complex128 {
	first, values := m.row(r.i)
	return values[r.first-first:][:r.len()]
}

// op returns m, mᵀ or mᴴ.
func (m *matrix) op(t blas.Transpose) *matrix {
	if t == blas.NoTrans {
		return m
	}
	result := newMatrix(band{m.cols, m.rows, m.above, m.below})
	for i := range m.rows {
		first, values := m.row(i)
		for j, v := range values {
			if t == blas.ConjTrans {
				v = cmplx.Conj(v)
			}
			*result.at(first+j, i) = v
		}
	}
	return result
}

// times returns m·b.
func (m *matrix) times(b *matrix) *matrix {
	product := newMatrix(full(m.rows, b.cols))
	for i := range m.rows {
		_, sums := product.row(i)
		firstL, left := m.row(i)
		for l, factor := range left {
			firstJ, right := b.row(firstL + l)
			addMultiple(sums[firstJ:], factor, right)
		}
	}
	return product
}

// solve returns the x of m·x = b, by substitution. m is triangular.
func (m *matrix) solve(b *matrix) *matrix {
	x := scaled(1, b)
	for step := range m.rows {
		i := step
		if m.below == 0 {
			i = m.rows - 1 - step
		}
		_, unknown := x.row(i)
		first, coefficients := m.row(i)
		for l, coefficient := range coefficients {
			if first+l != i {
				_, known := x.row(first + l)
				addMultiple(unknown, -coefficient, known)
			}
		}
		for j := range unknown {
			unknown[j] /= *m.at(i, i)
		}
	}
	return x
}

// combine returns α·a + β·b for full matrices. A zero scalar drops its term, whatever the matrix holds.
func combine(alpha complex128, a *matrix, beta complex128, b *matrix) *matrix {
	sum := newMatrix(a.band)
	if alpha != 0 {
		addMultiple(sum.values, alpha, a.values)
	}
	if beta != 0 {
		addMultiple(sum.values, beta, b.values)
	}
	return sum
}

func scaled(alpha complex128, a *matrix) *matrix { return combine(alpha, a, 0, nil) }

func addMultiple(sums []complex128, factor complex128, terms []complex128) {
	for i, term := range terms {
		sums[i] += factor * term
	}
}
