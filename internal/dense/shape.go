package dense

import (
	"math"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// Shape says which elements of a level 2 matrix are stored, and where. Full, banded and packed storage differ only
// in its numbers, so they share every algorithm.
type Shape struct {
	Rows, Cols int
	// Element (i, j) is stored if i−below ≤ j ≤ i+above, at origin + i·stride + growth·i(i−1)/2 + j.
	below, above           int
	origin, stride, growth int
	isTriangle             bool // full or packed, and not a band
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
func Triangle(upper bool, n, lda int) kernel.Triangle {
	return kernel.Triangle{N: n, Stride: lda, Upper: upper}
}

// BandTriangle is the main diagonal of an n×n matrix and k more on one side.
func BandTriangle(upper bool, n, k, lda int) Shape {
	if upper {
		return Band(n, n, 0, k, lda)
	}
	return Band(n, n, k, 0, lda)
}

// Packed is half of an n×n matrix, with nothing between its rows.
func Packed(upper bool, n int) kernel.Triangle {
	if upper {
		return kernel.Triangle{N: n, Stride: n - 1, Growth: -1, Upper: true}
	}
	return kernel.Triangle{N: n, Stride: 1, Growth: 1}
}

func triangleShape(t kernel.Triangle) Shape {
	if t.Upper {
		return Shape{Rows: t.N, Cols: t.N, above: t.N - 1, stride: t.Stride, growth: t.Growth, isTriangle: true}
	}
	return Shape{Rows: t.N, Cols: t.N, below: t.N - 1, stride: t.Stride, growth: t.Growth, isTriangle: true}
}

// triangle describes a triangular shape to the kernels. For a band, it is valid only for diagonal blocks that are small
// enough to lie wholly within the band.
func (s *Shape) triangle() kernel.Triangle {
	return kernel.Triangle{N: s.Rows, Stride: s.stride, Growth: s.growth, Upper: s.isUpper()}
}

// beside returns the columns to the right of the rows' diagonal block in an upper triangle, or to its left in a lower one.
func (s *Shape) beside(rows span.Span) span.Span {
	if s.isUpper() {
		return span.Of(rows.To, s.Cols)
	}
	return span.Of(0, rows.From)
}

// row returns the index that element (i, 0) would have.
func (s *Shape) row(i int) int {
	return s.origin + kernel.RowStart(i, s.stride, s.growth)
}

func (s *Shape) isUpper() bool { return s.below <= 0 }

// isSmallBand reports whether a shape that is not a triangle takes a single kernel call.
func (s *Shape) isSmallBand() bool {
	return s.Rows|s.Cols < 1<<10 && s.Rows*s.diagonals() <= tuning.SingleCall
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
	all := float64(float64(min(s.Rows, s.Cols)) * float64(min(max(s.Rows, s.Cols), s.diagonals())))
	if s.isTriangle {
		return float64(all / 2)
	}
	return all
}

// rowPart cuts the rows into so many parts with nearly equal numbers of elements, and returns one. In a triangle the
// elements grow with the square of the rows, hence the root.
func (s *Shape) rowPart(part, parts int) span.Span {
	if !s.isTriangle {
		return span.Split(s.Rows, rowGroup, part, parts)
	}
	edge := func(part int) int {
		return min(span.RoundUp(int(float64(s.Rows)*math.Sqrt(float64(part)/float64(parts))), rowGroup), s.Rows)
	}
	if s.isUpper() {
		return span.Of(s.Rows-edge(parts-part), s.Rows-edge(parts-part-1))
	}
	return span.Of(edge(part), edge(part+1))
}
