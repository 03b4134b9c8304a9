package kernel

import (
	"math"
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// eliminateColumn is one step of Eliminate, and returns the pivot's row. It divides, and so takes a pivot of any size.
func eliminateColumn[T scalar.Number](slab []T, j int) int {
	width := SlabWidth[T]()
	best, largest := j*width, -1.0
	for i := j * width; i < len(slab) && !math.IsNaN(largest); i += width {
		if size := scalar.Abs1(slab[i+j]); size > largest || math.IsNaN(size) {
			best, largest = i, size
		}
	}
	u, other := slab[j*width:][:width], slab[best:][:width]
	for l := range u {
		u[l], other[l] = other[l], u[l]
	}
	pivot, u := u[j], u[j+1:]
	for i := (j + 1) * width; i < len(slab); i += width {
		if pivot != 0 {
			slab[i+j] = scalar.Div(slab[i+j], pivot)
		}
		multiplier, row := slab[i+j], slab[i+j+1:][:len(u)]
		for l, v := range u {
			row[l] -= scalar.Mul(multiplier, v)
		}
	}
	return best / width
}

func cholesky[T scalar.Number](n int, a *T) {
	width := SlabWidth[T]()
	slab := unsafe.Slice(a, n*width)
	for j := range n {
		row := slab[j*width:][j:n]
		for k := range j {
			above := slab[k*width:][j:n]
			for l, v := range above {
				row[l] -= scalar.Mul(scalar.Conj(above[0]), v)
			}
		}
		square, _ := scalar.Parts(row[0])
		row[0] = scalar.Make[T](math.Sqrt(square), 0)
		divide(row[1:], row[0])
	}
}

func firstDots[T scalar.Number](m int, a, dots *T) {
	sumRows(unsafe.Slice(a, m*SlabWidth[T]()), 0, unsafe.Slice(dots, SlabWidth[T]()))
}

// sumRows: dots = Σ conj(row[j])·row. It sums a run of rows at a time, which keeps rounding errors small.
func sumRows[T scalar.Number](rows []T, j int, dots []T) {
	const run = 64
	width := SlabWidth[T]()
	clear(dots)
	for ; len(rows) > 0; rows = rows[min(run*width, len(rows)):] {
		some := rows[:min(run*width, len(rows))]
		for l := 0; l < width; l += 2 {
			var even, odd T
			for i := 0; i < len(some); i += width {
				x := scalar.Conj(some[i+j])
				even += scalar.Mul(x, some[i+l])
				odd += scalar.Mul(x, some[i+l+1])
			}
			dots[l] += even
			dots[l+1] += odd
		}
	}
}

func reflect[T scalar.Number](m, j int, a *T, _ *byte, scale, tau T, dots, gram *T) {
	width := SlabWidth[T]()
	slab, w, products := unsafe.Slice(a, (m+1)*width), unsafe.Slice(dots, width), unsafe.Slice(gram, width)
	for l := range w {
		products[l] = slab[l] + scalar.Mul(scalar.Conj(scale), w[l])
		if l > j {
			w[l] = scalar.Mul(scalar.Conj(tau), products[l])
			slab[l] -= w[l]
		}
	}
	for i := width; i < len(slab); i += width {
		v, row := scalar.Mul(scale, slab[i+j]), slab[i+j+1:i+width]
		slab[i+j] = v
		for l, factor := range w[j+1:][:len(row)] {
			row[l] -= scalar.Mul(v, factor)
		}
	}
	if j+1 < width {
		sumRows(slab[2*width:], j+1, w)
	}
}
