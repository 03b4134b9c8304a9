package blas_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/ballast/ballast/blas"
)

// The routines themselves are tested in internal/conformance. These tests are of how the generic functions reach them.

var _ = blas.Matrix[float64](blas64.General{})

// matrix pads the rows with a value that would show in any result.
func matrix[T blas.Number](rows ...[]T) blas.Matrix[T] {
	m := blas.Matrix[T]{Rows: len(rows), Cols: len(rows[0]), Stride: len(rows[0]) + 1}
	for _, row := range rows {
		m.Data = append(append(m.Data, row...), 1000)
	}
	return m
}

func expect[T comparable](t *testing.T, name string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s gave %v, want %v", name, got, want)
	}
}

func TestGenericFunctions(t *testing.T) {
	t.Run("float32", func(t *testing.T) { testAnyType[float32](t); testReal[float32](t) })
	t.Run("float64", func(t *testing.T) { testAnyType[float64](t); testReal[float64](t) })
	t.Run("complex64", func(t *testing.T) { testAnyType[complex64](t); testComplex[complex64](t) })
	t.Run("complex128", func(t *testing.T) { testAnyType[complex128](t); testComplex[complex128](t) })
}

func testAnyType[T blas.Number](t *testing.T) {
	x, y := []T{3, -4}, []T{1, 2}
	expect(t, "Dot", []T{blas.Dot(x, y)}, -5)
	expect(t, "Nrm2, Asum, Iamax", []float64{blas.Nrm2(x), blas.Asum(x), float64(blas.Iamax(x))}, 5, 7, 1)
	blas.Axpy(2, x, y)
	expect(t, "Axpy", y, 7, -6)
	blas.Swap(x, y)
	blas.Scal(-1, y)
	expect(t, "Swap, Scal", slices.Concat(x, y), 7, -6, -3, 4)
	blas.Copy(y, x)
	expect(t, "Copy", x, -3, 4)

	a, three := matrix([]T{1, 2, 3}, []T{4, 5, 6}), []T{1, 1, 1}
	blas.Gemv(blas.Trans, 2, a, []T{1, -1}, 3, three)
	expect(t, "Gemv", three, -3, -3, -3)
	c := matrix([]T{1, 1}, []T{1, 1})
	blas.Gemm(blas.NoTrans, blas.Trans, 1, a, matrix([]T{1, 0, 0}, []T{0, 1, 1}), 2, c)
	expect(t, "Gemm", c.Data, 3, 7, 1000, 6, 13, 1000)
	blas.Syrk(blas.Upper, blas.NoTrans, 1, a, 0, c)
	expect(t, "Syrk", c.Data, 14, 32, 1000, 6, 77, 1000)
	blas.Ger(2, []T{1, 0}, []T{1, 2, 3}, a)
	expect(t, "Ger", a.Data, 3, 6, 9, 1000, 4, 5, 6, 1000)

	lower, b := matrix([]T{2, 99}, []T{1, 4}), matrix([]T{2, 4, 6}, []T{5, 6, 7})
	blas.Trsm(blas.Left, blas.Lower, blas.NoTrans, blas.NonUnit, 1, lower, b)
	expect(t, "Trsm", b.Data, 1, 2, 3, 1000, 1, 1, 1, 1000)
	x = []T{4, 8}
	blas.Trsv(blas.Lower, blas.Trans, blas.NonUnit, lower, x)
	expect(t, "Trsv", x, 1, 2)

	c = matrix([]T{1, 2}, []T{3, 4})
	blas.Gemm(blas.NoTrans, blas.Trans, 1, blas.Matrix[T]{Rows: 2}, blas.Matrix[T]{Rows: 2}, 2, c)
	blas.Syrk(blas.Lower, blas.NoTrans, 1, blas.Matrix[T]{Rows: 2}, 2, c)
	expect(t, "Gemm and Syrk over nothing", c.Data, 4, 4, 1000, 12, 16, 1000)
	blas.Gemv(blas.NoTrans, 1, blas.Matrix[T]{Rows: 2}, nil, 0, x)
	expect(t, "Gemv over nothing", x, 1, 2)
}

func testReal[T blas.Float](t *testing.T) {
	x, y := []T{1, 2}, []T{3, 4}
	blas.Rot(x, y, 2, 1)
	expect(t, "Rot", slices.Concat(x, y), 5, 8, 5, 6)
	blas.Symv(blas.Upper, 1, matrix([]T{1, 2}, []T{99, 3}), []T{1, 1}, 1, y)
	expect(t, "Symv", y, 8, 11)
}

func testComplex[T blas.Complex](t *testing.T) {
	y := []T{1i, 1}
	expect(t, "Dotc", []T{blas.Dotc(y, y)}, 2)
	blas.Hemv(blas.Upper, 1, matrix([]T{1, 2i}, []T{99, 3}), []T{1, 1}, 0, y)
	expect(t, "Hemv", y, 1+2i, 3-2i)
}

func TestGenericMismatchesPanic(t *testing.T) {
	const shortX, shortY, mismatch = "blas: insufficient length of x", "blas: insufficient length of y", "blas: mismatched dimensions"
	wide, square := blas.NewMatrix[float64](2, 3), blas.NewMatrix[float64](2, 2)
	two, three := make([]float64, 2), make([]float64, 3)
	for i, c := range []struct {
		want string
		call func()
	}{
		{shortY, func() { blas.Axpy(1, three, two) }},
		{shortX, func() { blas.Dot(two, three) }},
		{shortX, func() { blas.Gemv(blas.NoTrans, 1, wide, two, 0, two) }},
		{mismatch, func() { blas.Gemv(blas.NoTrans, 1, wide, three, 0, three) }},
		{"blas: illegal transpose", func() { blas.Gemv(0, 1, wide, three, 0, two) }},
		{shortY, func() { blas.Ger(1, two, two, wide) }},
		{mismatch, func() { blas.Symv(blas.Upper, 1, wide, two, 0, two) }},
		{mismatch, func() { blas.Trsv(blas.Upper, blas.NoTrans, blas.Unit, square, three) }},
		{mismatch, func() { blas.Gemm(blas.NoTrans, blas.NoTrans, 1, wide, square, 0, square) }},
		{mismatch, func() { blas.Syrk(blas.Upper, blas.Trans, 1, wide, 0, square) }},
		{mismatch, func() { blas.Trsm(blas.Right, blas.Upper, blas.NoTrans, blas.Unit, 1, square, wide) }},
		{"blas: matrix too large", func() { blas.NewMatrix[float64](math.MaxInt/2, 4) }},
		{"blas: row index out of range", func() { square.Row(2) }},
	} {
		func() {
			defer func() {
				if got := recover(); got != c.want {
					t.Errorf("case %d panicked with %v, want %q", i, got, c.want)
				}
			}()
			c.call()
		}()
	}
}
