package kernel

import (
	"math"
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// eliminateColumn is one step of Eliminate, and returns the pivot's row. It divides, and so takes a pivot of any size.
func eliminateColumn[T scalar.Number](m, n int, a []T, stride, j int) int {
	best, largest := j, -1.0
	for i := j; i < m && !math.IsNaN(largest); i++ {
		if size := scalar.Abs1(a[i*stride+j]); size > largest || math.IsNaN(size) {
			best, largest = i, size
		}
	}
	u, other := a[j*stride:][:n], a[best*stride:][:n]
	for l := range u {
		u[l], other[l] = other[l], u[l]
	}
	pivot, u := u[j], u[j+1:]
	for i := j + 1; i < m; i++ {
		row := a[i*stride:][j:n]
		if pivot != 0 {
			row[0] = scalar.Div(row[0], pivot)
		}
		subtractMultiple(row[1:], row[0], u)
	}
	return best
}

// subtractMultiple: y −= alpha·x.
func subtractMultiple[T scalar.Number](y []T, alpha T, x []T) {
	for l, v := range x[:len(y)] {
		y[l] -= scalar.Mul(alpha, v)
	}
}

func cholesky[T scalar.Number](n int, a *T, stride, _ int) {
	slab := unsafe.Slice(a, (n-1)*stride+n)
	for j := range n {
		row := slab[j*stride:][j:n]
		for k := range j {
			subtractMultiple(row, scalar.Conj(slab[k*stride+j]), slab[k*stride+j:])
		}
		square, _ := scalar.Parts(row[0])
		row[0] = scalar.Make[T](math.Sqrt(square), 0)
		divide(row[1:], row[0])
	}
}

func householder[T scalar.Number](m, from, to int, a *T, stride, _, after int, _ *byte, tau, work, gram *T, gramStride int) int {
	line := LineLength[T]()
	w := unsafe.Slice(work, line+after/scalar.Size[T]())
	slab := unsafe.Slice(a, (m-1)*stride+len(w))
	for j := from; j < to; j++ {
		column, top := j-from, slab[j*stride:][:len(w)]
		sumRows(slab[(j+1)*stride:], stride, column, w)
		re, im := scalar.Parts(top[column])
		below, _ := scalar.Parts(w[column])
		square := float64(re*re) + float64(im*im) + below
		if !(1/SafeSquares[T]() <= below && square <= SafeSquares[T]()) {
			return j
		}
		beta := -math.Copysign(math.Sqrt(square), re)
		scale := scalar.Div(1, scalar.Make[T](re-beta, im))
		*at(tau, j) = scalar.Make[T]((beta-re)/beta, -im/beta)

		for l := range w {
			w[l] = top[l] + scalar.Mul(scalar.Conj(scale), w[l])
		}
		copy(unsafe.Slice(at(gram, column*gramStride), line), w)
		later := w[column+1:]
		for l := range later {
			later[l] = scalar.Mul(scalar.Conj(*at(tau, j)), later[l])
			top[column+1+l] -= later[l]
		}
		top[column] = scalar.Make[T](beta, 0)
		for i := j + 1; i < m; i++ {
			row := slab[i*stride:][column:len(w)]
			row[0] = scalar.Mul(scale, row[0])
			subtractMultiple(row[1:], row[0], later)
		}
	}
	return to
}

// sumRows: dots = Σ conj(row[j])·row. It sums a run of rows at a time, which keeps rounding errors small.
func sumRows[T scalar.Number](rows []T, stride, j int, dots []T) {
	const run = 64
	clear(dots)
	for ; len(rows) > 0; rows = rows[min(run*stride, len(rows)):] {
		some := rows[:min(run*stride, len(rows))]
		for l := 0; l < len(dots); l += 2 {
			var even, odd T
			for i := 0; i < len(some); i += stride {
				x := scalar.Conj(some[i+j])
				even += scalar.Mul(x, some[i+l])
				odd += scalar.Mul(x, some[i+l+1])
			}
			dots[l] += even
			dots[l+1] += odd
		}
	}
}
