package dense

// Shape says which elements of a level 2 matrix are stored, and where. Full, banded and packed storage differ only
// in its numbers, so they share every algorithm.
type Shape struct {
	Rows, Cols int
	// Element (i, j) is stored if i−below ≤ j ≤ i+above, at origin + i·stride + growth·i(i−1)/2 + j.
	below, above           int
	origin, stride, growth int
}

// Full is an m×n matrix with row stride lda.
func Full(m, n, lda int) Shape {
	return Shape{Rows: m, Cols: n, below: m - 1, above: n - 1, stride: lda}
}

// Band is an m×n matrix with kL diagonals below the main one and kU above.
func Band(m, n, kL, kU, lda int) Shape {
	return Shape{Rows: m, Cols: n, below: min(kL, m-1), above: min(kU, n-1), origin: kL, stride: lda - 1}
}

// Triangle is half of an n×n matrix with row stride lda.
func Triangle(upper bool, n, lda int) Shape {
	if upper {
		return Shape{Rows: n, Cols: n, above: n - 1, stride: lda}
	}
	return Shape{Rows: n, Cols: n, below: n - 1, stride: lda}
}

// BandTriangle is the main diagonal of an n×n matrix and k more on one side.
func BandTriangle(upper bool, n, k, lda int) Shape {
	if upper {
		return Band(n, n, 0, k, lda)
	}
	return Band(n, n, k, 0, lda)
}

// Packed is half of an n×n matrix, with nothing between its rows.
func Packed(upper bool, n int) Shape {
	if upper {
		return Shape{Rows: n, Cols: n, above: n - 1, stride: n - 1, growth: -1}
	}
	return Shape{Rows: n, Cols: n, below: n - 1, stride: 1, growth: 1}
}

// row returns the index that element (i, 0) would have.
func (s *Shape) row(i int) int {
	return s.origin + i*s.stride + s.growth*int(uint(i)*uint(i-1)/2)
}

func (s *Shape) isUpper() bool { return s.below <= 0 }

// isOnePanel reports whether all of a matrix is stored, and is small enough for a single kernel call.
func (s *Shape) isOnePanel() bool {
	return s.below == s.Rows-1 && s.above == s.Cols-1 && s.Rows*s.Cols <= panelElements/2
}

// strict returns a triangle without its diagonal.
func (s Shape) strict() Shape {
	if s.isUpper() {
		s.below = -1
	} else {
		s.above = -1
	}
	return s
}

// diagonals returns the most elements in any row or column.
func (s *Shape) diagonals() int { return s.below + s.above + 1 }

// elements returns about how many elements are stored.
func (s *Shape) elements() float64 {
	all := float64(min(s.Rows, s.Cols)) * float64(min(max(s.Rows, s.Cols), s.diagonals()))
	if isTriangle := s.Rows == s.Cols && min(s.below, s.above) <= 0 && max(s.below, s.above) == s.Rows-1; isTriangle {
		return all / 2
	}
	return all
}

// span is the half-open range [from, to).
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

func (s span) within(other span) span { return span{max(s.from, other.from), min(s.to, other.to)} }

// split returns one of the nearly equal parts of [0, n), which meet at multiples of unit.
func split(n, unit, part, parts int) span {
	units := int64(ceilDiv(n, unit))
	edge := func(part int) int { return int(min(units*int64(part)/int64(parts)*int64(unit), int64(n))) }
	return span{edge(part), edge(part + 1)}
}
