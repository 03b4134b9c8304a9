package factor

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// Cholesky overwrites one triangle of an n×n Hermitian A with U, where A = UᴴU, or with L = Uᴴ. It stops at the first pivot
// that is not positive and finite, and returns how many came before it. That is n on success.
func Cholesky[T scalar.Number](k *kernel.Set[T], upper bool, n int, a Block[T]) int {
	if IsCholeskySlab(n) {
		return choleskyInSlab(k, upper, n, a)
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

func choleskyInSlab[T scalar.Number](k *kernel.Set[T], upper bool, n int, a Block[T]) (done int) {
	if n == 0 {
		return 0
	}
	stride := StrideFor[T](n, max(n, 2))
	u := BlockOf(scratch.Get[T](2*n*stride), stride)
	defer u.Release()
	if upper {
		Zero(n, stride, u)
		CopyTriangle(k, true, n, n, a, u)
		done = CholeskyOfSlab(k, n, u)
		CopyTriangle(k, true, n, n, u, a)
		return done
	}
	l := u.From(n, 0)
	zero(u.Data)
	CopyTriangle(k, false, n, n, a, l)
	Copy(k, blas.ConjTrans, n, n, l, u)
	done = CholeskyOfSlab(k, n, u)
	Copy(k, blas.ConjTrans, n, n, u, l)
	CopyTriangle(k, false, n, n, l, a)
	return done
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
