package factor

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// Cholesky overwrites one triangle of an n×n Hermitian A with U, where A = UᴴU, or with L = Uᴴ. It stops at the first pivot
// that is not positive and finite, and returns how many came before it. That is n on success.
func Cholesky[T scalar.Number](k *kernel.Set[T], upper bool, n int, a Block[T]) int {
	switch isSmall := n*scalar.Size[T]() <= tuning.CholeskyRowBytes; {
	case n == 0:
		return 0
	case isSmall && upper:
		return choleskyByStrips(k, n, a)
	case isSmall:
		l, u := borrowZeros[T](n, n), borrow[T](n, n)
		CopyTriangle(k, false, n, n, a, l)
		Copy(k, blas.ConjTrans, n, n, l, u)
		done := choleskyByStrips(k, n, u)
		Copy(k, blas.ConjTrans, n, n, u, l)
		CopyTriangle(k, false, n, n, l, a)
		l.release()
		u.release()
		return done
	}
	half := firstHalf[T](n)
	if done := Cholesky(k, upper, half, a); done < half {
		return done
	}
	rest, corner := n-half, a.From(half, half)
	if upper { // U₁₂ = U₁₁⁻ᴴ·A₁₂, and A₂₂ −= U₁₂ᴴ·U₁₂
		SolveTriangle(k, Upper|Adjoint, half, rest, a, a.From(0, half))
		addSquare(k, true, blas.ConjTrans, rest, half, -1, a.From(0, half), 1, corner)
	} else {
		SolveTriangle(k, Lower|Adjoint|onRight, rest, half, a, a.From(half, 0))
		addSquare(k, false, blas.NoTrans, rest, half, -1, a.From(half, 0), 1, corner)
	}
	return half + Cholesky(k, upper, rest, corner)
}

// choleskyByStrips finds U a few rows at a time, from the rows above them. Each strip's corner is factorised in a slab.
func choleskyByStrips[T scalar.Number](k *kernel.Set[T], n int, a Block[T]) int {
	width := kernel.SlabWidth[T]()
	slab := BlockOf(scratch.Get[T](width*width), width)
	defer slab.release()
	for i := 0; i < n; i += width {
		height := min(width, n-i)
		above, corner, rest := a.From(0, i), a.From(i, i), n-i-height
		clear(slab.Data)
		CopyTriangle(k, true, height, height, corner, slab)
		multiply(k, blas.ConjTrans, blas.NoTrans, height, height, i, -1, above, above, 1, slab)
		done := CholeskyOfSlab(k, height, slab.Data)
		if CopyTriangle(k, true, height, height, slab, corner); done < height {
			return i + done
		}
		multiply(k, blas.ConjTrans, blas.NoTrans, height, rest, i, -1, above, above.From(0, height), 1, corner.From(0, height))
		SolveTriangle(k, Upper|Adjoint, height, rest, slab, corner.From(0, height))
	}
	return n
}

// CholeskyOfSlab is Cholesky for the upper triangle of a slab, whose other elements it may spoil.
func CholeskyOfSlab[T scalar.Number](k *kernel.Set[T], n int, slab []T) int {
	k.Cholesky(n, slab)
	for j := range n {
		if root, _ := scalar.Parts(slab[j*(kernel.SlabWidth[T]()+1)]); !(root > 0 && root <= math.MaxFloat64) {
			return j
		}
	}
	return n
}

// SolveCholesky: B = A⁻¹·B, from the factor of an n×n A.
func SolveCholesky[T scalar.Number](k *kernel.Set[T], upper bool, n, cols int, a, b Block[T]) {
	first, second := Lower, Lower|Adjoint
	if upper {
		first, second = Upper|Adjoint, Upper
	}
	SolveTriangle(k, first, n, cols, a, b)
	SolveTriangle(k, second, n, cols, a, b)
}
