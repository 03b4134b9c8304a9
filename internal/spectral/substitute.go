package spectral

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// substitution finds the right eigenvectors X of a Schur form T, from T·X = X·Λ, and multiplies them by Z. Threads take bands of
// X's columns. A band is solved from the bottom up, so the sums for many rows and all its columns are one product.
//
// A real matrix has two columns for a pair of eigenvalues: the real and imaginary parts of the vector of the first.
type substitution[T scalar.Number] struct {
	k       *kernel.Set[T]
	n       int
	t, zh   factor.Block[T]
	values  []complex128
	vectors factor.Block[T] // gets (Z·X)ᴴ
	bands   int
}

func (s *substitution[T]) run() {
	s.bands = (s.n + tuning.EigenvectorBand - 1) / tuning.EigenvectorBand
	pool.Run(s, s.bands, dense.Plan(s.k, dense.ProductNanos[T](s.n, s.n, s.n)))
}

// edge moves a cut on by one if it would split a 2×2 block.
func (s *substitution[T]) edge(i int) int {
	if 0 < i && i < s.n && s.t.At(i, i-1) != 0 {
		return i + 1
	}
	return i
}

func (s *substitution[T]) Do(piece int) {
	// Later bands are longer, so they alternate with earlier ones, to give each thread a fair share.
	band := piece / 2
	if piece%2 == 0 {
		band = s.bands - 1 - band
	}
	cols := span.Split(s.n, 6, band, s.bands)
	cols = span.Of(s.edge(cols.From), s.edge(cols.To))
	if cols.IsEmpty() {
		return
	}
	b := eigenvectors[T]{substitution: *s, cols: cols, x: factor.BorrowZeros[T](cols.To, cols.Len())}
	for end := cols.To; end > 0; {
		start := s.edge(max(end-tuning.SubstitutedRows, 0))
		factor.Multiply(s.k, blas.NoTrans, blas.NoTrans, end-start, cols.Len(), cols.To-end, -1, s.t.From(start, end), b.x.From(end, 0), 1, b.x.From(start, 0))
		for last := end - 1; last >= start; {
			rows := block{last, last}
			if last > 0 && s.t.At(last, last-1) != 0 {
				rows.first--
			}
			factor.Multiply(s.k, blas.NoTrans, blas.NoTrans, rows.order(), cols.Len(), end-last-1, -1,
				s.t.From(rows.first, last+1), b.x.From(last+1, 0), 1, b.x.From(rows.first, 0))
			b.solveRows(rows)
			last = rows.first - 1
		}
		end = start
	}
	factor.Multiply(s.k, blas.ConjTrans, blas.NoTrans, cols.Len(), s.n, cols.To, 1, b.x, s.zh, 0, s.vectors.From(cols.From, 0))
	b.x.Release()
}

// eigenvectors is one band. The rows of x that are not yet solved hold the sums so far.
type eigenvectors[T scalar.Number] struct {
	substitution[T]
	cols span.Span
	x    factor.Block[T]
}

// isPair reports whether column j is the first of two for a real matrix's complex vector.
func isPair[T scalar.Number](values []complex128, j int) bool {
	return !scalar.IsComplex[T]() && imag(values[j]) != 0
}

func (b *eigenvectors[T]) at(i, j int, isPair bool) complex128 {
	row := b.x.Data[i*b.x.Stride+j-b.cols.From:]
	if isPair {
		return complex(real(scalar.Wide(row[0])), real(scalar.Wide(row[1])))
	}
	return scalar.Wide(row[0])
}

func (b *eigenvectors[T]) set(i, j int, isPair bool, x complex128) {
	row := b.x.Data[i*b.x.Stride+j-b.cols.From:]
	if row[0] = fromWide[T](x); isPair {
		row[1] = scalar.Make[T](imag(x), 0)
	}
}

// solveRows solves the rows of one diagonal block, in every column from its own on.
func (b *eigenvectors[T]) solveRows(rows block) {
	i, m := rows.first, b.t.From(rows.first, rows.first)
	if i >= b.cols.From {
		if b.set(i, i, false, 1); rows.order() == 2 { // [a b; c a] takes (1, i·im/b) to a + i·im times that
			ratio := imag(b.values[i]) / real(scalar.Wide(m.At(0, 1)))
			b.set(i, i, true, complex(1/max(1, math.Abs(ratio)), 0))
			b.set(i+1, i, true, complex(0, ratio/max(1, math.Abs(ratio))))
		}
	}
	floor := negligible[T]()
	for j := max(rows.last+1, b.cols.From); j < b.cols.To; j++ {
		value, pair := b.values[j], isPair[T](b.values, j)
		// A repeated eigenvalue would make the block singular. To move it by a rounding error is harmless. The pivot over
		// the sums must stay in range too, for shrink.
		sums := scalar.Abs1(b.at(i, j, pair)) + scalar.Abs1(b.at(rows.last, j, pair))
		least := float64(scalar.Epsilon[T]()*scalar.Abs1(value)) + floor + float64(0x1p-900*max(sums, 0x1p-100))
		if rows.order() == 1 {
			pivot, sum := atLeast(least, scalar.Wide(m.Data[0])-value), b.at(i, j, pair)
			b.set(i, j, pair, quotient(scalar.Scale(b.shrink(j, pair, scalar.Abs1(sum), pivot), sum), pivot))
		} else {
			b.solveTwoRows(i, j, pair, least)
		}
		if pair {
			j++
		}
	}
}

func atLeast(least float64, x complex128) complex128 {
	if scalar.Abs1(x) < least {
		return complex(least, 0)
	}
	return x
}

func quotient(x, y complex128) complex128 {
	if imag(y) == 0 {
		return complex(real(x)/real(y), imag(x)/real(y))
	}
	return scalar.Div(x, y)
}

// shrink scales vector j down if a sum of the given size over the pivot would be large, and returns the factor.
func (b *eigenvectors[T]) shrink(j int, isPair bool, size float64, pivot complex128) complex128 {
	const large = 0x1p40 // which leaves room for a row of products, even in single precision
	if size <= float64(large*scalar.Abs1(pivot)) {
		return 1
	}
	by := scalar.Make[T](scalar.Abs1(pivot)/size, 0)
	column := b.x.Data[j-b.cols.From:]
	if dense.Scal(b.k, min(j+2, b.cols.To), by, column, b.x.Stride); isPair {
		dense.Scal(b.k, j+2, by, column[1:], b.x.Stride)
	}
	return complex(scalar.Abs1(pivot)/size, 0)
}

// solveTwoRows solves ([a b; c a] − λ·I)·x = sums, for a real block, by elimination with the largest pivot.
func (b *eigenvectors[T]) solveTwoRows(i, j int, isPair bool, least float64) {
	m := b.t.From(i, i)
	diagonal := scalar.Wide(m.At(0, 0)) - b.values[j]
	// After any exchanges, the system is [pivot beside; below corner]·(first, second) = (top, bottom).
	pivot, beside, below, corner := diagonal, scalar.Wide(m.At(0, 1)), scalar.Wide(m.At(1, 0)), diagonal
	top, bottom, first, second := b.at(i, j, isPair), b.at(i+1, j, isPair), i, i+1
	switch size := scalar.Abs1(diagonal); {
	case math.Abs(real(beside)) > size && math.Abs(real(beside)) >= math.Abs(real(below)):
		pivot, beside, below, corner, first, second = beside, pivot, corner, below, second, first
	case math.Abs(real(below)) > size:
		pivot, beside, below, corner, top, bottom = below, corner, pivot, beside, bottom, top
	}
	pivot = atLeast(least, pivot)
	inverse := quotient(1, pivot)
	multiple := scalar.Mul(below, inverse)
	corner, bottom = atLeast(least, corner-scalar.Mul(multiple, beside)), bottom-scalar.Mul(multiple, top)
	by := b.shrink(j, isPair, scalar.Abs1(top)+scalar.Abs1(bottom), corner)
	x := quotient(scalar.Scale(by, bottom), corner)
	b.set(second, j, isPair, x)
	b.set(first, j, isPair, scalar.Mul(scalar.Scale(by, top)-scalar.Mul(beside, x), inverse))
}
