package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// bandRow returns the first column of a Band's row i, and its length, which may be negative.
func bandRow(i, n, from, to int) (column, length int) {
	column = max(0, from+i)
	return column, min(n, to+i) - column
}

func dotBand[T scalar.Number](m, n, from, to, _ int, a *T, stride int, alpha T, x, y *T) {
	for i := range m {
		if j, length := bandRow(i, n, from, to); length > 0 {
			*at(y, i) += scalar.Mul(alpha, dot(length, at(a, i*stride+j), at(x, j)))
		}
	}
}

func axpyBand[T scalar.Number](add rowUpdate[T]) func(m, n, from, to, step int, a *T, stride int, alpha T, x, y *T) {
	return func(m, n, from, to, _ int, a *T, stride int, alpha T, x, y *T) {
		for i := range m {
			if j, length := bandRow(i, n, from, to); length > 0 {
				add(length, scalar.Mul(alpha, *at(x, i)), at(a, i*stride+j), at(y, j))
			}
		}
	}
}

func addDiagonal[T scalar.Number](n int, alpha T, a *T, stride int, x, y *T) {
	for i, v := range unsafe.Slice(x, n) {
		*at(y, i) += scalar.Mul(alpha, scalar.Scale(*at(a, i*stride), v))
	}
}

func mergeBand[T scalar.Number](m, n, from, to, _ int, a *T, stride int, beta T, readA bool, src *T, srcStride int) {
	for i := range m {
		j, length := bandRow(i, n, from, to)
		if length <= 0 {
			continue
		}
		row, terms := unsafe.Slice(at(a, i*stride+j), length), unsafe.Slice(at(src, i*srcStride+j), length)
		if !readA {
			copy(row, terms)
			continue
		}
		for j, term := range terms {
			row[j] = term + scalar.Scale(beta, row[j])
		}
	}
}

func substitute[T scalar.Number](n, k int, a *T, rowStride, termStride int, x *T, inc int, unit bool) {
	for i := range n {
		v := *at(x, i*inc)
		for back := min(i, k); back > 0; back-- {
			v -= scalar.Mul(*at(a, i*rowStride-back*termStride), *at(x, (i-back)*inc))
		}
		if !unit {
			v = scalar.Div(v, *at(a, i*rowStride))
		}
		*at(x, i*inc) = v
	}
}
