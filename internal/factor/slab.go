package factor

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// A small matrix is factorised whole, by one slab kernel. The functions here that take a slab need its rows padded to whole
// lines, as StrideFor lays them out, and may spoil the padding.

// IsLUSlab reports whether an m×n matrix is small enough for LU to take it so.
func IsLUSlab[T scalar.Number](m, n int) bool { return n <= tuning.LUSlabColumns && fitsSlab[T](m, n) }

// IsCholeskySlab is the same for Cholesky.
func IsCholeskySlab(n int) bool { return n <= tuning.CholeskySlabColumns }

func isQRSlab[T scalar.Number](m, n, steps int) bool {
	return steps > 0 && n <= tuning.QRSlabColumns && n-steps <= kernel.LineLength[T]() && fitsSlab[T](m, n)
}

func fitsSlab[T scalar.Number](m, n int) bool {
	return m <= tuning.SlabBytes && m*kernel.SlabLength[T](n)*scalar.Size[T]() <= tuning.SlabBytes
}

// borrowSlab returns a slab in scratch memory, with so many more elements after it. Any padding is zeros, since stale bits
// could be subnormal numbers, which are slow.
func borrowSlab[T scalar.Number](m, n, more int) Block[T] {
	stride := StrideFor[T](1, max(n, 2))
	slab := BlockOf(scratch.Get[T](m*stride+more), stride)
	if n < kernel.SlabLength[T](n) {
		Zero(m, stride, slab)
	}
	return slab
}

// CholeskyOfSlab is Cholesky for the upper triangle. It may spoil the lower one.
func CholeskyOfSlab[T scalar.Number](k *kernel.Set[T], n int, slab Block[T]) int {
	k.Cholesky(n, slab.Data, slab.Stride)
	for j := range n {
		if root, _ := scalar.Parts(slab.At(j, j)); !(root > 0 && root <= math.MaxFloat64) {
			return j
		}
	}
	return n
}

// reflectSlab is QR for numbers of a moderate size, and sets G below its diagonal if the slab is one line wide. For any other
// numbers it spoils the slab and returns false. So after a success, all is finite. work has a line more than a row.
func reflectSlab[T scalar.Number](k *kernel.Set[T], m, n int, slab Block[T], tau []T, g Block[T], work []T) bool {
	steps := min(len(tau), m-1)
	if !k.Householder(m, n, slab.Data, slab.Stride, tau[:steps], work, g.Data, g.Stride) {
		return false
	}
	for j := steps; j < n; j++ {
		size := k.SumAbsStrided(m, slab.Data[j:], slab.Stride)
		if square := float64(size * size); !(1/kernel.SafeSquares[T]() <= square && square <= kernel.SafeSquares[T]()) {
			return false
		}
	}
	if steps < len(tau) { // the last row's reflector only makes its diagonal real
		last := slab.Row(steps, n)
		if tau[steps] = 0; g.Stride > 0 {
			copy(g.Row(steps, steps), last)
		}
		if !scalar.IsReal(last[steps]) {
			tau[steps] = NewReflector(k, 1, last[steps:], 1)
			k.Scal(1-scalar.Conj(tau[steps]), last[steps+1:])
		}
	}
	return true
}

// reflectWholeSlab is reflectSlab without G.
func reflectWholeSlab[T scalar.Number](k *kernel.Set[T], m, n int, slab Block[T], tau, work []T) bool {
	return reflectSlab(k, m, n, slab, tau, BlockOf(work[kernel.LineLength[T]()+kernel.SlabLength[T](n):], 0), work)
}

// workOfSlab returns the elements that reflectWholeSlab needs.
func workOfSlab[T scalar.Number](n int) int {
	return 2*kernel.LineLength[T]() + kernel.SlabLength[T](n)
}

// reflectCarefully is reflectSlab by the textbook's algorithm, which takes numbers of any size.
func reflectCarefully[T scalar.Number](k *kernel.Set[T], m int, slab Block[T], tau []T, g Block[T]) {
	n := len(tau)
	for j := range n {
		v, products := slab.From(j, j), g.From(j, 0)
		tau[j] = NewReflector(k, m-j, v.Data, v.Stride)
		beta := v.Data[0]
		v.Data[0] = 1
		Multiply(k, blas.ConjTrans, blas.NoTrans, 1, n, m-j, 1, v, slab.From(j, 0), 0, products)
		dense.Scal(k, n-j-1, scalar.Conj(tau[j]), products.Data[j+1:], 1)
		Multiply(k, blas.NoTrans, blas.NoTrans, m-j, n-j-1, 1, -1, v, products.From(0, j+1), 1, slab.From(j, j+1))
		v.Data[0] = beta
	}
}

// fillSlab copies an m×n matrix into space, as a slab of one line.
func fillSlab[T scalar.Number](k *kernel.Set[T], m, n int, a Block[T], space []T) Block[T] {
	slab := BlockOf(space, kernel.LineLength[T]())
	if n < slab.Stride {
		Zero(m, slab.Stride, slab)
	}
	Copy(k, blas.NoTrans, m, n, a, slab)
	return slab
}

// ClearPadding prepares new memory for a matrix that may be factorised as a slab.
func ClearPadding[T scalar.Number](m, n int, a Block[T]) {
	if n != kernel.SlabLength[T](n) && fitsSlab[T](m, n) {
		Zero(m, a.Stride, a)
	}
}
