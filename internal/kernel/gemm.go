package kernel

import "github.com/ballast/ballast/internal/scalar"

// Product describes C = Alpha·A·B + real(Beta)·C for a C of N columns and an A of K columns, both at least one.
// Every element of C sums its K products in order, whatever its place in a tile. Beta = 0 does not read C.
type Product[T scalar.Number] struct {
	N, K                   int
	ARowStride, AColStride int
	// B is a list of tiles of TileCols columns, which start BTileStride apart.
	// For a plain row-major matrix, that is TileCols.
	BRowStride, BTileStride int
	CStride                 int
	Alpha, Beta             T
	ConjA, ConjB            bool
}

// Gemm computes the given number of p's rows, a strip of TileRows at a time.
func (s *Set[T]) Gemm(p *Product[T], rows int, a, b, c []T) {
	reach := (p.K-1)*p.BRowStride + p.N
	if p.BTileStride != s.TileCols {
		reach += int(uint32(p.N-1)/uint32(s.TileCols)) * (p.BTileStride - s.TileCols)
	}
	tiles := first(b, reach)
	for i := 0; i < rows; {
		height := min(rows-i, s.TileRows)
		if left := rows - i; height < left && left < s.TileRows+s.TileRows/2 { // a very low last strip would be slow
			height = (left + 1) / 2
		}
		s.strip(p, height, a[i*p.ARowStride:], tiles, c[i*p.CStride:])
		i += height
	}
}

// strip stays a call, so that the loop around it has a preemption point.
//
//go:noinline
func (s *Set[T]) strip(p *Product[T], rows int, a []T, b *T, c []T) {
	s.gemm[rows-1](p.N, p.K, first(a, (rows-1)*p.ARowStride+(p.K-1)*p.AColStride+1), p.ARowStride, p.AColStride,
		b, p.BRowStride, p.BTileStride, first(c, (rows-1)*p.CStride+p.N), p.CStride, p.Alpha, p.Beta, p.Beta != 0, p.ConjA, p.ConjB)
}

// PackTiles copies the k×n matrix src into tiles of k rows of TileCols elements, one after another.
func (s *Set[T]) PackTiles(k, n int, src []T, srcStride int, dst []T) {
	tile, tiles := k*s.TileCols, (n+s.TileCols-1)/s.TileCols
	s.packTiles(k, n, first(src, (k-1)*srcStride+n), srcStride, first(dst, tiles*tile), tile)
}

// CopyRows: dst = src, for an m×n src with at least one element.
func (s *Set[T]) CopyRows(m, n int, src []T, srcStride int, dst []T, dstStride int) {
	s.copyRows(m, n, first(src, (m-1)*srcStride+n), srcStride, first(dst, (m-1)*dstStride+n), dstStride)
}

// Transpose: dst = srcᵀ, for an m×n src.
func (s *Set[T]) Transpose(m, n int, src []T, srcStride int, dst []T, dstStride int) {
	side := s.transposeSide
	if m < side || n < side {
		transposeElements(m, n, first(src, (m-1)*srcStride+n), srcStride, first(dst, (n-1)*dstStride+m), dstStride)
		return
	}
	squares := func(i, j, m, n int) {
		s.transpose(m, n, first(src[i*srcStride+j:], (m-1)*srcStride+n), srcStride,
			first(dst[j*dstStride+i:], (n-1)*dstStride+m), dstStride)
	}
	// Ragged edges are covered by squares that overlap their neighbours.
	wholeM, wholeN := m&-side, n&-side
	squares(0, 0, wholeM, wholeN)
	if wholeN < n {
		squares(0, n-side, wholeM, side)
	}
	if wholeM < m {
		squares(m-side, 0, side, wholeN)
	}
	if wholeM < m && wholeN < n {
		squares(m-side, n-side, side, side)
	}
}
