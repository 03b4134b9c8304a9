package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// rowOf returns row i of a Panel.
func rowOf[T any](a *T, i, n, stride, growth int) []T {
	return unsafe.Slice(at(a, RowStart(i, stride, growth)), n)
}

func dotRows[T scalar.Number](m, n int, alpha T, a *T, stride, growth int, x, y *T) {
	xs, ys := unsafe.Slice(x, n), unsafe.Slice(y, m)
	i := 0
	for ; i+4 <= m; i += 4 {
		r0, r1 := rowOf(a, i, n, stride, growth), rowOf(a, i+1, n, stride, growth)
		r2, r3 := rowOf(a, i+2, n, stride, growth), rowOf(a, i+3, n, stride, growth)
		var s0, s1, s2, s3 T
		for j, v := range xs {
			s0 += scalar.Mul(r0[j], v)
			s1 += scalar.Mul(r1[j], v)
			s2 += scalar.Mul(r2[j], v)
			s3 += scalar.Mul(r3[j], v)
		}
		ys[i] += scalar.Mul(alpha, s0)
		ys[i+1] += scalar.Mul(alpha, s1)
		ys[i+2] += scalar.Mul(alpha, s2)
		ys[i+3] += scalar.Mul(alpha, s3)
	}
	for ; i < m; i++ {
		ys[i] += scalar.Mul(alpha, dot(n, unsafe.SliceData(rowOf(a, i, n, stride, growth)), x))
	}
}

func axpyRows[T scalar.Number](m, n int, alpha T, a *T, stride, growth int, x, y *T) {
	xs, ys := unsafe.Slice(x, m), unsafe.Slice(y, n)
	i := 0
	for ; i+4 <= m; i += 4 {
		r0, r1 := rowOf(a, i, n, stride, growth), rowOf(a, i+1, n, stride, growth)
		r2, r3 := rowOf(a, i+2, n, stride, growth), rowOf(a, i+3, n, stride, growth)
		f0, f1, f2, f3 := scalar.Mul(alpha, xs[i]), scalar.Mul(alpha, xs[i+1]), scalar.Mul(alpha, xs[i+2]), scalar.Mul(alpha, xs[i+3])
		for j, sum := range ys {
			ys[j] = sum + scalar.Mul(f0, r0[j]) + scalar.Mul(f1, r1[j]) + scalar.Mul(f2, r2[j]) + scalar.Mul(f3, r3[j])
		}
	}
	for ; i < m; i++ {
		axpy(n, scalar.Mul(alpha, xs[i]), unsafe.SliceData(rowOf(a, i, n, stride, growth)), y)
	}
}

func axpyRowsConj[T scalar.Complex](m, n int, alpha T, a *T, stride, growth int, x, y *T) {
	for i, v := range unsafe.Slice(x, m) {
		axpyConj(n, scalar.Mul(alpha, v), unsafe.SliceData(rowOf(a, i, n, stride, growth)), y)
	}
}

// rowUpdate is axpy or axpyConj.
type rowUpdate[T any] = func(n int, alpha T, x, y *T)

func updateRows[T scalar.Number](add rowUpdate[T]) func(m, n int, alpha T, a *T, stride, growth int, x, y *T) {
	return func(m, n int, alpha T, a *T, stride, growth int, x, y *T) {
		for i, v := range unsafe.Slice(x, m) {
			add(n, scalar.Mul(alpha, v), y, unsafe.SliceData(rowOf(a, i, n, stride, growth)))
		}
	}
}

func mirrorRows[T scalar.Float](m, n int, alpha T, a *T, stride, growth int, x, y, xRows, yCols *T) {
	for i := 0; i < m; i += 4 {
		rows, group := min(4, m-i), unsafe.SliceData(rowOf(a, i, n, stride, growth))
		dotRows(rows, n, alpha, group, stride+i*growth, growth, x, at(y, i))
		axpyRows(rows, n, alpha, group, stride+i*growth, growth, at(xRows, i), yCols)
	}
}

func mirrorRowsConj[T scalar.Complex](m, n int, alpha T, a *T, stride, growth int, x, y, xRows, yCols *T) {
	for i, v := range unsafe.Slice(xRows, m) {
		*at(y, i) += scalar.Mul(alpha, mirrorRowConj(n, scalar.Mul(alpha, v), unsafe.SliceData(rowOf(a, i, n, stride, growth)), x, yCols))
	}
}

// mirrorRow: y += factor·conj(a). It returns Σ a·x.
func mirrorRow[T scalar.Float](n int, factor T, a, x, y *T) (sum T) {
	xs, ys := unsafe.Slice(x, n), unsafe.Slice(y, n)
	for j, element := range unsafe.Slice(a, n) {
		sum += T(element * xs[j])
		ys[j] += T(factor * element)
	}
	return sum
}

func mirrorRowConj[T scalar.Complex](n int, factor T, a, x, y *T) (sum T) {
	xs, ys := unsafe.Slice(x, n), unsafe.Slice(y, n)
	for j, element := range unsafe.Slice(a, n) {
		sum += scalar.Mul(element, xs[j])
		ys[j] += scalar.Mul(factor, conj(element))
	}
	return sum
}

// updateRowTwice: a += f·conj(y) + g·conj(x).
func updateRowTwice[T scalar.Float](n int, f, g T, a, x, y *T) {
	row, xs := unsafe.Slice(a, n), unsafe.Slice(x, n)
	for j, v := range unsafe.Slice(y, n) {
		row[j] += T(f*v) + T(g*xs[j])
	}
}

func updateRowTwiceConj[T scalar.Complex](n int, f, g T, a, x, y *T) {
	row, xs := unsafe.Slice(a, n), unsafe.Slice(x, n)
	for j, v := range unsafe.Slice(y, n) {
		row[j] += scalar.Mul(f, conj(v)) + scalar.Mul(g, conj(xs[j]))
	}
}
