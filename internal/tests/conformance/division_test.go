package conformance

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/ballast/ballast/blas"
)

func TestComplexDivisionAtTheEndsOfTheRange(t *testing.T) {
	skipIfNative(t, "special values")
	divisions(t, 0x1p127, 0x1p-149, impl.Ctbsv)
	divisions(t, 0x1p1022, 0x1p-1000, impl.Ztbsv)
}

func divisions[T blas.Complex](t *testing.T, huge, tiny complex128, tbsv func(blas.Uplo, blas.Transpose, blas.Diag, int, int, []T, int, []T, int)) {
	inf := math.Inf(1)
	for _, c := range []struct{ x, d, want complex128 }{
		{huge, huge * (1 + 1i), 0.5 - 0.5i},
		{huge * (1 + 1i), huge * (1 + 1i), 1},
		{huge * (1 + 1i), 2 + 2i, huge / 2},
		{tiny, tiny * (2 + 1i), 0.4 - 0.2i},
		{49 + 98i, 49, 1 + 2i},
		{1, complex(inf, -inf), 0},
		{1 + 1i, complex(1, inf), 0},
		{1, complex(1, math.NaN()), nan},
		{1, complex(math.NaN(), 1), nan},
	} {
		x, a := []T{T(c.x), T(c.x), T(c.x), T(c.x)}, blas.Matrix[T]{Rows: 1, Cols: 1, Stride: 1, Data: []T{T(c.d)}}
		blas.Trsv(blas.Upper, blas.NoTrans, blas.NonUnit, a, x[:1])
		tbsv(blas.Upper, blas.NoTrans, blas.NonUnit, 1, 0, a.Data, 1, x[1:], 1)
		blas.Trsm(blas.Left, blas.Upper, blas.NoTrans, blas.NonUnit, 1, a, blas.Matrix[T]{Rows: 1, Cols: 2, Stride: 2, Data: x[2:]})
		for _, got := range x {
			if near := cmplx.Abs(complex128(got)-c.want) <= 2e-7*cmplx.Abs(c.want); !near && (!cmplx.IsNaN(c.want) || !cmplx.IsNaN(complex128(got))) {
				t.Errorf("%T: %v / %v = %v, want %v", got, c.x, c.d, x, c.want)
				break
			}
		}
	}
}

func TestAUnitDiagonalKeepsAnInfinitePart(t *testing.T) {
	skipIfNative(t, "special values")
	x := []complex128{complex(math.Inf(1), 0)}
	if impl.Ztrmv(blas.Upper, blas.NoTrans, blas.Unit, 1, []complex128{nan}, 1, x, 2); x[0] != complex(math.Inf(1), 0) {
		t.Errorf("got %v", x[0])
	}
}
