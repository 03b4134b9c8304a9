package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

const tileCols = 4

func gemmRowPair[T scalar.Float](n, k int, a *T, aRowStride, aColStride int, b *T, bRowStride, bTileStride int,
	c *T, cStride int, alpha, beta T, readC, _, _ bool,
) {
	below, tile, j := at(a, aRowStride), 0, 0
	for ; j+tileCols <= n; j, tile = j+tileCols, tile+bTileStride {
		var sums [2][tileCols]T
		multiplyTile(k, a, below, aColStride, at(b, tile), bRowStride, &sums)
		store(sums[0][:], at(c, j), alpha, beta, readC)
		store(sums[1][:], at(c, cStride+j), alpha, beta, readC)
	}
	if j < n {
		gemmRow(n-j, k, a, 0, aColStride, at(b, tile), bRowStride, 0, at(c, j), 0, alpha, beta, readC, false, false)
		gemmRow(n-j, k, below, 0, aColStride, at(b, tile), bRowStride, 0, at(c, cStride+j), 0, alpha, beta, readC, false, false)
	}
}

func multiplyTile[T scalar.Float](k int, upper, lower *T, aStride int, b *T, bStride int, sums *[2][tileCols]T) {
	checkReach(upper, (k-1)*aStride+1)
	checkReach(lower, (k-1)*aStride+1)
	checkReach(b, (k-1)*bStride+tileCols)
	var u0, u1, u2, u3, l0, l1, l2, l3 T
	for ia, ib := 0, 0; k > 0; k, ia, ib = k-1, ia+aStride, ib+bStride {
		u, l, row := *within(upper, ia), *within(lower, ia), tileRowWithin(b, ib)
		u0 += T(u * row[0])
		l0 += T(l * row[0])
		u1 += T(u * row[1])
		l1 += T(l * row[1])
		u2 += T(u * row[2])
		l2 += T(l * row[2])
		u3 += T(u * row[3])
		l3 += T(l * row[3])
	}
	*sums = [2][tileCols]T{{u0, u1, u2, u3}, {l0, l1, l2, l3}}
}

// tileRowWithin is within, for a row of a tile.
//
//go:nocheckptr
//go:norace
func tileRowWithin[T scalar.Float](b *T, i int) *[tileCols]T {
	return (*[tileCols]T)(unsafe.Pointer(within(b, i)))
}

func gemmRow[T scalar.Float](n, k int, a *T, _, aColStride int, b *T, bRowStride, bTileStride int,
	c *T, _ int, alpha, beta T, readC, _, _ bool,
) {
	for j, tile := 0, 0; j < n; j, tile = j+tileCols, tile+bTileStride {
		var all [tileCols]T
		sums := all[:min(tileCols, n-j)]
		checkReach(a, (k-1)*aColStride+1)
		checkReach(b, tile+(k-1)*bRowStride+len(sums))
		for col := range sums {
			var sum T
			for p := range k {
				sum += T(*within(a, p*aColStride) * *within(b, tile+p*bRowStride+col))
			}
			sums[col] = sum
		}
		store(sums, at(c, j), alpha, beta, readC)
	}
}

// gemmComplexRow sums B's products with the real and the imaginary parts of A apart, as two rows of a real tile.
func gemmComplexRow[T scalar.Complex, R scalar.Float](n, k int, a *T, _, aColStride int, b *T, bRowStride, bTileStride int,
	c *T, _ int, alpha, beta T, readC, conjA, conjB bool,
) {
	re, im := (*R)(unsafe.Pointer(a)), at((*R)(unsafe.Pointer(a)), 1)
	signA, signB := R(1-2*variant(conjA)), R(1-2*variant(conjB))
	for j := 0; j < n; j += 2 {
		var sums [2][tileCols]R
		var joined [2]T
		columns, count := (*R)(unsafe.Pointer(at(b, j/tileCols*bTileStride+j%tileCols))), min(2, n-j)
		if count == 2 {
			multiplyTile(k, re, im, 2*aColStride, columns, 2*bRowStride, &sums)
		}
		for l := 0; count == 1 && l < k; l++ {
			for part := range 2 {
				v := *at(columns, 2*l*bRowStride+part)
				sums[0][part] += R(*at(re, 2*l*aColStride) * v)
				sums[1][part] += R(*at(im, 2*l*aColStride) * v)
			}
		}
		for i := range count {
			p, q := sums[0][2*i:], sums[1][2*i:]
			joined[i] = T(complex(float64(p[0]-R(signA*signB*q[1])), float64(R(signB*p[1])+R(signA*q[0]))))
		}
		store(joined[:count], at(c, j), alpha, beta, readC)
	}
}

// store: c = alpha·sums + real(beta)·c.
func store[T scalar.Number](sums []T, c *T, alpha, beta T, readC bool) {
	row := unsafe.Slice(c, len(sums))
	for j, sum := range sums {
		if readC {
			row[j] = scalar.Mul(alpha, sum) + scalar.Scale(beta, row[j])
		} else {
			row[j] = scalar.Mul(alpha, sum)
		}
	}
}

func dotsOfRow[T scalar.Float](n, k int, a *T, _ int, b *T, bStride int, c *T, _, cColStride int, alpha, beta T, readC bool, _, _ int) {
	for j := range n {
		store([]T{dot(k, a, at(b, j*bStride))}, at(c, j*cColStride), alpha, beta, readC)
	}
}

func packTiles[T scalar.Number](m, n int, src *T, srcStride int, dst *T, tileStride int) {
	for i := range m {
		for j, v := range unsafe.Slice(at(src, i*srcStride), n) {
			*at(dst, j/tileCols*tileStride+i*tileCols+j%tileCols) = v
		}
	}
}

func copyRows[T scalar.Number](m, n int, src *T, srcStride int, dst *T, dstStride int) {
	for i := range m {
		copy(unsafe.Slice(at(dst, i*dstStride), n), unsafe.Slice(at(src, i*srcStride), n))
	}
}

func transposeElements[T scalar.Number](m, n int, src *T, srcStride int, dst *T, dstStride int) {
	for i := range m {
		for j, v := range unsafe.Slice(at(src, i*srcStride), n) {
			*at(dst, j*dstStride+i) = v
		}
	}
}
