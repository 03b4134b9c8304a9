package blas_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/ballast/ballast/blas"
)

// The routines themselves are tested in internal/tests/conformance. These tests are of how the generic functions reach them.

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

	blas.Trmv(blas.Lower, blas.Trans, blas.NonUnit, lower, x)
	expect(t, "Trmv", x, 4, 8)
	blas.Trmm(blas.Left, blas.Lower, blas.NoTrans, blas.NonUnit, 2, lower, b)
	expect(t, "Trmm", b.Data, 4, 8, 12, 1000, 10, 12, 14, 1000)

	a, b, c = matrix([]T{1, 2}), matrix([]T{3, 4}), matrix([]T{1, 1}, []T{1, 1})
	blas.Syr2k(blas.Lower, blas.Trans, 1, a, b, 2, c)
	expect(t, "Syr2k", c.Data, 8, 1, 1000, 12, 18, 1000)
	blas.Symm(blas.Right, blas.Lower, 1, lower, a, -1, b)
	expect(t, "Symm", b.Data, 1, 5, 1000)

	c = matrix([]T{1, 2}, []T{3, 4})
	blas.Syr2k(blas.Upper, blas.NoTrans, 1, blas.Matrix[T]{Rows: 2}, blas.Matrix[T]{Rows: 2}, 2, c)
	expect(t, "Syr2k over nothing", c.Data, 2, 4, 1000, 3, 8, 1000)
	c = matrix([]T{1, 2}, []T{3, 4})
	blas.Gemm(blas.NoTrans, blas.Trans, 1, blas.Matrix[T]{Rows: 2}, blas.Matrix[T]{Rows: 2}, 2, c)
	blas.Syrk(blas.Lower, blas.NoTrans, 1, blas.Matrix[T]{Rows: 2}, 2, c)
	expect(t, "Gemm and Syrk over nothing", c.Data, 4, 4, 1000, 12, 16, 1000)
	blas.Gemv(blas.NoTrans, 1, blas.Matrix[T]{Rows: 2}, nil, 0, x)
	expect(t, "Gemv over nothing", x, 4, 8)
}

func testReal[T blas.Float](t *testing.T) {
	x, y := []T{1, 2}, []T{3, 4}
	blas.Rot(x, y, 2, 1)
	expect(t, "Rot", slices.Concat(x, y), 5, 8, 5, 6)
	blas.Symv(blas.Upper, 1, matrix([]T{1, 2}, []T{99, 3}), []T{1, 1}, 1, y)
	expect(t, "Symv", y, 8, 11)
	a := matrix([]T{1, 1}, []T{99, 1})
	blas.Syr(blas.Upper, 2, []T{1, 2}, a)
	expect(t, "Syr", a.Data, 3, 5, 1000, 99, 9, 1000)
	blas.Syr2(blas.Upper, -1, []T{1, 2}, []T{1, 0}, a)
	expect(t, "Syr2", a.Data, 1, 3, 1000, 99, 9, 1000)
}

func testComplex[T blas.Complex](t *testing.T) {
	y := []T{1i, 1}
	expect(t, "Dotc", []T{blas.Dotc(y, y)}, 2)
	blas.Hemv(blas.Upper, 1, matrix([]T{1, 2i}, []T{99, 3}), []T{1, 1}, 0, y)
	expect(t, "Hemv", y, 1+2i, 3-2i)
	c := matrix([]T{0}, []T{0})
	blas.Hemm(blas.Left, blas.Upper, 1, matrix([]T{1, 2i}, []T{99, 3}), matrix([]T{1}, []T{1}), 0, c)
	expect(t, "Hemm", c.Data, 1+2i, 1000, 3-2i, 1000)
	c = matrix([]T{1, 1}, []T{99, 1})
	blas.Herk(blas.Upper, blas.ConjTrans, 2, matrix([]T{1i, 2}), 3, c)
	expect(t, "Herk", c.Data, 5, 3-4i, 1000, 99, 11, 1000)
	blas.Herk(blas.Upper, blas.NoTrans, 1, blas.Matrix[T]{Rows: 2}, 2, c)
	expect(t, "Herk over nothing", c.Data, 10, 6-8i, 1000, 99, 22, 1000)
}
