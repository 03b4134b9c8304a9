package kernel

import "math/bits"

// TriangularBlock describes B = A·B or A⁻¹·B, for an M×N B and a triangular A. No element's result depends on its column.
type TriangularBlock struct {
	M, N                            int
	ARowStride, AColStride, BStride int
	Solve, Upper, Unit, Conj        bool
}

// Triangular overwrites B, a strip of rows at a time. Strips are a power of two high. Those of less than full height are
// put where the triangle's rows are shortest, since they are slower.
func (s *Set[T]) Triangular(t *TriangularBlock, a, b []T) {
	tallest := 1 << (len(s.triangularStrip)/2 - 1)
	for left := t.M; left > 0; {
		height := min(tallest, left&-left)
		row := t.M - left
		if !t.Solve {
			height = min(tallest, 1<<(bits.Len(uint(left))-1))
			row = left - height
		}
		s.triangularRows(t, row, height, a, b)
		left -= height
	}
}

// triangularRows does one strip. row counts from the triangle's shortest row, so an upper triangle is a lower one read
// backwards. It stays a call, so that the loop around it has a preemption point.
//
//go:noinline
func (s *Set[T]) triangularRows(t *TriangularBlock, row, height int, a, b []T) {
	strip, last := s.triangularStrip[2*bits.TrailingZeros(uint(height))+variant(t.Solve)], t.M-1
	corner := last * (t.ARowStride + t.AColStride)
	_, _ = a[corner], b[last*t.BStride+t.N-1]
	if t.Upper {
		strip(t.N, row, address(a, corner-row*t.ARowStride), -t.ARowStride, -t.AColStride, address(b, last*t.BStride), -t.BStride, t.Unit, t.Conj)
	} else {
		strip(t.N, row, address(a, row*t.ARowStride), t.ARowStride, t.AColStride, first(b, 0), t.BStride, t.Unit, t.Conj)
	}
}
