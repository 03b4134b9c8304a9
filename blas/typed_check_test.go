package blas_test

import (
	"math"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
)

func panicOf(call func()) (value any) {
	defer func() { value = recover() }()
	call()
	return nil
}

func TestMistakesPanic(t *testing.T) {
	const shortX, shortY, mismatch = "blas: insufficient length of x", "blas: insufficient length of y", "blas: mismatched dimensions: "
	const plain, upper, unit = blas.NoTrans, blas.Upper, blas.Unit
	wide, square, other := blas.NewMatrix[float64](2, 3), blas.NewMatrix[float64](2, 2), blas.NewMatrix[float64](2, 2)
	two, three := make([]float64, 2), make([]float64, 3)
	narrow, cut := square, square
	narrow.Stride, cut.Data = 0, cut.Data[:3]
	for i, c := range []struct {
		want string
		call func()
	}{
		{shortY, func() { blas.Axpy(1, three, two) }},
		{shortX, func() { blas.Dot(two, three) }},
		{shortX, func() { blas.Gemv(plain, 1, wide, two, 0, two) }},
		{mismatch + "op(A) is 2×3, y has 3 elements", func() { blas.Gemv(plain, 1, wide, three, 0, three) }},
		{"blas: illegal transpose", func() { blas.Gemv(0, 1, wide, three, 0, two) }},
		{shortY, func() { blas.Ger(1, two, two, wide) }},
		{mismatch + "A is 2×3, and must be square", func() { blas.Symv(upper, 1, wide, two, 0, two) }},
		{mismatch + "A is 2×2, x has 3 elements", func() { blas.Trsv(upper, plain, unit, square, three) }},
		{mismatch + "A is 2×2, x has 3 elements", func() { blas.Trmv(upper, plain, unit, square, three) }},
		{mismatch + "A is 2×2, x has 3 elements", func() { blas.Syr(upper, 1, three, square) }},
		{mismatch + "A is 2×2, y has 3 elements", func() { blas.Syr2(upper, 1, two, three, square) }},
		{mismatch + "op(A) is 2×3, op(B) is 2×2, C is 2×2", func() { blas.Gemm(plain, plain, 1, wide, square, 0, square) }},
		{mismatch + "A is 2×2, B is 2×3, C is 2×2", func() { blas.Symm(blas.Left, upper, 1, square, wide, 0, other) }},
		{mismatch + "op(A) is 3×2, C is 2×2", func() { blas.Syrk(upper, blas.Trans, 1, wide, 0, square) }},
		{mismatch + "A is 2×3, B is 2×2", func() { blas.Syr2k(upper, plain, 1, wide, square, 0, other) }},
		{mismatch + "A is 2×2, B is 2×3", func() { blas.Trsm(blas.Right, upper, plain, unit, 1, square, wide) }},
		{mismatch + "op(A) is 3×2, B is 2×3", func() { blas.CopyMatrix(blas.Trans, wide, wide) }},
		{"blas: bad leading dimension of A", func() { blas.Gemm(plain, plain, 1, narrow, other, 0, square) }},
		{"blas: insufficient length of b", func() { blas.CopyMatrix(plain, square, cut) }},
		{"blas: matrix too large", func() { blas.NewMatrix[float64](math.MaxInt/2, 4) }},
		{"blas: row index out of range", func() { square.Row(2) }},
		{"blas: slice [1:3, 0:1] out of range of a 2×3 matrix", func() { wide.Slice(1, 3, 0, 1) }},
		{"blas: slice [0:1, 2:1] out of range of a 2×3 matrix", func() { wide.Slice(0, 1, 2, 1) }},
		{"blas: insufficient length of a", func() { cut.Slice(1, 2, 0, 2) }},
	} {
		if got := panicOf(c.call); got != c.want {
			t.Errorf("case %d panicked with %v, want %q", i, got, c.want)
		}
	}
}

// A use is what a function does with an n×n block: it takes the whole, a triangle, or the first row as a vector.
type use func(i, j int) bool

func all(int, int) bool           { return true }
func firstRow(i, _ int) bool      { return i == 0 }
func lower(i, j int) bool         { return j <= i }
func strictlyLower(i, j int) bool { return j < i }

// overlapCase is a function's output and one of its inputs. Its other inputs are elsewhere.
type overlapCase[T blas.Number] struct {
	output, input string
	written, read use
	call          func(out, in blas.Matrix[T])
}

const order = 3

func overlapCases[T blas.Number]() map[string]overlapCase[T] {
	type m = blas.Matrix[T]
	const plain, ul, left = blas.NoTrans, blas.Lower, blas.Left
	far := blas.NewMatrix[T](order, order)
	return map[string]overlapCase[T]{
		"Gemv A":     {"y", "A", firstRow, all, func(y, a m) { blas.Gemv(plain, 1, a, far.Row(0), 0, y.Row(0)) }},
		"Gemv x":     {"y", "x", firstRow, firstRow, func(y, x m) { blas.Gemv(plain, 1, far, x.Row(0), 0, y.Row(0)) }},
		"Ger x":      {"A", "x", all, firstRow, func(a, x m) { blas.Ger(1, x.Row(0), far.Row(0), a) }},
		"Ger y":      {"A", "y", all, firstRow, func(a, y m) { blas.Ger(1, far.Row(0), y.Row(0), a) }},
		"Trmv":       {"x", "A", firstRow, lower, func(x, a m) { blas.Trmv(ul, plain, blas.NonUnit, a, x.Row(0)) }},
		"Trsv":       {"x", "A", firstRow, strictlyLower, func(x, a m) { blas.Trsv(ul, plain, blas.Unit, a, x.Row(0)) }},
		"Gemm A":     {"C", "A", all, all, func(c, a m) { blas.Gemm(plain, plain, 1, a, far, 0, c) }},
		"Gemm B":     {"C", "B", all, all, func(c, b m) { blas.Gemm(plain, blas.Trans, 1, far, b, 0, c) }},
		"Symm A":     {"C", "A", all, lower, func(c, a m) { blas.Symm(left, ul, 1, a, far, 0, c) }},
		"Symm B":     {"C", "B", all, all, func(c, b m) { blas.Symm(left, ul, 1, far, b, 0, c) }},
		"Syrk":       {"C", "A", lower, all, func(c, a m) { blas.Syrk(ul, plain, 1, a, 0, c) }},
		"Syr2k A":    {"C", "A", lower, all, func(c, a m) { blas.Syr2k(ul, plain, 1, a, far, 0, c) }},
		"Syr2k B":    {"C", "B", lower, all, func(c, b m) { blas.Syr2k(ul, plain, 1, far, b, 0, c) }},
		"Trmm":       {"B", "A", all, strictlyLower, func(b, a m) { blas.Trmm(left, ul, plain, blas.Unit, 2, a, b) }},
		"Trsm":       {"B", "A", all, lower, func(b, a m) { blas.Trsm(blas.Right, ul, plain, blas.NonUnit, 2, a, b) }},
		"CopyMatrix": {"B", "A", all, all, func(b, a m) { blas.CopyMatrix(blas.Trans, a, b) }},
	}
}

func TestOnlyASharedElementPanics(t *testing.T) {
	type (
		d = blas.Matrix[float64]
		z = blas.Matrix[complex64]
	)
	const ul = blas.Lower
	reals, far := overlapCases[float64](), blas.NewMatrix[float64](order, order)
	reals["Symv A"] = overlapCase[float64]{"y", "A", firstRow, lower, func(y, a d) { blas.Symv(ul, 1, a, far.Row(0), 0, y.Row(0)) }}
	reals["Symv x"] = overlapCase[float64]{"y", "x", firstRow, firstRow, func(y, x d) { blas.Symv(ul, 1, far, x.Row(0), 0, y.Row(0)) }}
	reals["Syr"] = overlapCase[float64]{"A", "x", lower, firstRow, func(a, x d) { blas.Syr(ul, 1, x.Row(0), a) }}
	reals["Syr2 x"] = overlapCase[float64]{"A", "x", lower, firstRow, func(a, x d) { blas.Syr2(ul, 1, x.Row(0), far.Row(0), a) }}
	reals["Syr2 y"] = overlapCase[float64]{"A", "y", lower, firstRow, func(a, y d) { blas.Syr2(ul, 1, far.Row(0), y.Row(0), a) }}
	testOverlaps(t, reals)

	complexes, farZ := overlapCases[complex64](), blas.NewMatrix[complex64](order, order)
	complexes["Hemv"] = overlapCase[complex64]{"y", "A", firstRow, lower, func(y, a z) { blas.Hemv(ul, 1, a, farZ.Row(0), 0, y.Row(0)) }}
	complexes["Hemm"] = overlapCase[complex64]{"C", "A", all, lower, func(c, a z) { blas.Hemm(blas.Left, ul, 1, a, farZ, 0, c) }}
	complexes["Herk"] = overlapCase[complex64]{"C", "A", lower, all, func(c, a z) { blas.Herk(ul, blas.NoTrans, 1, a, 0, c) }}
	testOverlaps(t, complexes)
}

// testOverlaps slides the input past the output, one element at a time, in an array that holds both.
func testOverlaps[T blas.Number](t *testing.T, cases map[string]overlapCase[T]) {
	const outStart, outStride = 30, 8
	elements := func(start, stride int, has use) (places []int) {
		for e := range order * order {
			if i, j := e/order, e%order; has(i, j) {
				places = append(places, start+i*stride+j)
			}
		}
		return places
	}
	for name, c := range cases {
		written := elements(outStart, outStride, c.written)
		for _, stride := range []int{order, outStride, 11} {
			for start := range 55 {
				data := slices.Repeat([]T{1}, 80)
				got := panicOf(func() {
					c.call(blas.Matrix[T]{Rows: order, Cols: order, Data: data[outStart:], Stride: outStride},
						blas.Matrix[T]{Rows: order, Cols: order, Data: data[start:], Stride: stride})
				})
				var want any
				if slices.ContainsFunc(elements(start, stride, c.read), func(e int) bool { return slices.Contains(written, e) }) {
					want = "blas: the output " + c.output + " shares elements with the input " + c.input
				}
				if got != want || want != nil && !slices.Equal(data, slices.Repeat([]T{1}, 80)) {
					t.Fatalf("%s with its input at %d by %d panicked with %v, want %v, and left %v", name, start, stride, got, want, data)
				}
			}
		}
	}
}
