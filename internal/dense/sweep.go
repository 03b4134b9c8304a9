package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
)

type sweepOp int

const (
	multiply           sweepOp = iota // y += alpha·A·x
	multiplyTransposed                // y += alpha·Aᵀ·x
	mirror                            // y += alpha·(A + Aᴴ)·x
	update                            // A += alpha·x·yᵀ
	updateTwice                       // A += alpha·x·yᵀ + conj(alpha)·x2·y2ᵀ
)

const (
	panelElements = 32 << 10 // in one kernel call
	rowGroup      = 4        // rows that the kernels take together
	shortRow      = 8        // a row of fewer elements is not worth a kernel call
	narrowBand    = 64       // diagonals
)

// sweep is one pass over the stored elements of a matrix, with contiguous vectors.
type sweep[T scalar.Number] struct {
	op           sweepOp
	k            *kernel.Set[T]
	shape        Shape
	a            []T
	alpha        T
	x, y, x2, y2 []T
}

// region passes over the stored elements in the given rows and columns.
func (s *sweep[T]) region(rows, cols span) {
	below, above := s.shape.below, s.shape.above
	// The sums are written so that they cannot overflow.
	rows.from = max(rows.from, cols.from-above)
	rows.to = min(rows.to-below, cols.to) + below
	stored := func(i int) span { return span{max(cols.from, i-below), min(cols.to-i, above+1) + i} }
	if rows.len() <= 0 || cols.len() <= 0 {
		return
	}
	if stored(rows.from) == stored(rows.to-1) {
		s.rectangle(rows, stored(rows.from))
		return
	}
	if whole := rows.within(span{cols.from + below, cols.to - above}); whole.len() >= rowGroup && s.hasBandKernel() {
		s.region(span{rows.from, whole.from}, cols)
		s.band(whole)
		s.region(span{whole.to, rows.to}, cols)
		return
	}
	// Each group of rows is a rectangle with ragged ends.
	for i := rows.from; i < rows.to; i += rowGroup {
		group := span{i, min(i+rowGroup, rows.to)}
		common := stored(group.from).within(stored(group.to - 1))
		if common.len() < shortRow {
			for i := group.from; i < group.to; i++ {
				s.row(i, stored(i))
			}
			continue
		}
		s.rectangle(group, common)
		for i := group.from; i < group.to; i++ {
			own := stored(i)
			if own.from < common.from {
				s.row(i, span{own.from, common.from})
			}
			if common.to < own.to {
				s.row(i, span{common.to, own.to})
			}
		}
	}
}

// hasBandKernel reports whether the matrix is a band so narrow that its rows' ragged ends would be most of the work.
func (s *sweep[T]) hasBandKernel() bool {
	isProduct := s.op == multiply || s.op == multiplyTransposed || s.op == mirror && !scalar.IsComplex[T]()
	return isProduct && s.shape.diagonals() > 0 && s.shape.diagonals() <= narrowBand
}

// band passes over rows that have all of the band's diagonals.
func (s *sweep[T]) band(rows span) {
	const height = panelElements / narrowBand
	for i := rows.from; i < rows.to; i += min(height, rows.to-i) {
		j := i - s.shape.below
		a := kernel.Panel[T]{
			Data: s.a[s.shape.row(i)+j:], Rows: min(height, rows.to-i), Cols: s.shape.diagonals(), Stride: s.shape.stride + 1,
		}
		if s.op != multiplyTransposed {
			s.k.DotBand(s.alpha, &a, s.x[j:], s.y[i:])
		}
		if s.op != multiply {
			s.k.AxpyBand(s.alpha, &a, s.x[i:], s.y[j:])
		}
	}
}

// rectangle cuts a fully stored region into kernel calls.
func (s *sweep[T]) rectangle(rows, cols span) {
	const maxWidth = panelElements / rowGroup
	height := rowGroup
	if rows.len() > rowGroup {
		height = panelElements / min(max(cols.len(), 32), maxWidth) &^ (rowGroup - 1)
	}
	for i := rows.from; i < rows.to; i += min(height, rows.to-i) {
		for j := cols.from; j < cols.to; j += min(maxWidth, cols.to-j) {
			s.panel(i, j, min(height, rows.to-i), min(maxWidth, cols.to-j))
		}
	}
}

func (s *sweep[T]) panel(i, j, m, n int) {
	a := kernel.Panel[T]{
		Data: s.a[s.shape.row(i)+j:], Rows: m, Cols: n, Stride: s.shape.stride + i*s.shape.growth, Growth: s.shape.growth,
	}
	switch s.op {
	case multiply:
		s.k.DotRows(s.alpha, &a, s.x[j:], s.y[i:])
	case multiplyTransposed:
		s.k.AxpyRows(s.alpha, &a, s.x[i:], s.y[j:])
	case mirror:
		s.k.MirrorRows(s.alpha, &a, s.x[j:], s.y[i:], s.x[i:], s.y[j:])
	case update:
		s.k.UpdateRows(s.alpha, &a, s.x[i:], s.y[j:])
	case updateTwice:
		s.k.UpdateRows(s.alpha, &a, s.x[i:], s.y[j:])
		s.k.UpdateRows(scalar.Conj(s.alpha), &a, s.x2[i:], s.y2[j:])
	}
}

// row passes over a few elements of one row.
func (s *sweep[T]) row(i int, cols span) {
	if cols.len() >= shortRow {
		s.panel(i, cols.from, 1, cols.len())
		return
	}
	if cols.len() <= 0 {
		return
	}
	a := s.a[s.shape.row(i)+cols.from:][:cols.len()]
	if s.op == multiply || s.op == mirror {
		var sum T
		for j, x := range s.x[cols.from:][:len(a)] {
			sum += a[j] * x
		}
		s.y[i] += s.alpha * sum
		if s.op == multiply {
			return
		}
	}
	factor, y := s.alpha*s.x[i], s.y[cols.from:][:len(a)]
	switch s.op {
	case multiplyTransposed, mirror:
		if s.op == multiplyTransposed || !scalar.IsComplex[T]() {
			for j, v := range a {
				y[j] += factor * v
			}
			return
		}
		for j, v := range a {
			y[j] += factor * scalar.Conj(v)
		}
	case update:
		for j, v := range y {
			a[j] += factor * v
		}
	default:
		second, y2 := scalar.Conj(s.alpha)*s.x2[i], s.y2[cols.from:][:len(a)]
		for j, v := range y {
			a[j] += factor*v + second*y2[j]
		}
	}
}
