package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// ReflectorLength is the numbers in a reflector of three elements: v₁, v₂, t₀, t₁ and t₂. It subtracts
// tᵢ·(x₀ + v₁·x₁ + v₂·x₂) from each xᵢ.
const ReflectorLength = 5

// ReflectRows applies one or more reflectors to n ≥ 1 columns of A: the first to rows 0 to 2, the next to rows 1 to 3, and so on.
// It stays a call, so that a loop around it has a preemption point.
//
//go:noinline
func (s *Set[T]) ReflectRows(reflectors []T, n int, a []T, stride int) {
	count := int(uint(len(reflectors)) / ReflectorLength)
	s.reflectRows(count, n, first(reflectors, ReflectorLength), first(a, (count+1)*stride+n), stride)
}

// ReflectColumns applies their conjugates to n ≥ 1 rows of A, from columns 0 to 2 on.
//
//go:noinline
func (s *Set[T]) ReflectColumns(reflectors []T, n int, a []T, stride int) {
	count := int(uint(len(reflectors)) / ReflectorLength)
	s.reflectColumns(count, n, first(reflectors, ReflectorLength), first(a, (n-1)*stride+count+2), stride)
}

func reflectRows[T scalar.Number](count, n int, reflectors, a *T, stride int) {
	for i := range count {
		reflectThree(n, *(*[ReflectorLength]T)(unsafe.Pointer(at(reflectors, i*ReflectorLength))), at(a, i*stride), stride, 1)
	}
}

func reflectColumns[T scalar.Number](count, n int, reflectors, a *T, stride int) {
	for i := range count {
		var conjugate [ReflectorLength]T
		for j := range conjugate {
			conjugate[j] = scalar.Conj(*at(reflectors, i*ReflectorLength+j))
		}
		reflectThree(n, conjugate, at(a, i), 1, stride)
	}
}

func reflectThree[T scalar.Number](n int, r [ReflectorLength]T, a *T, across, along int) {
	for j := range n {
		x0, x1, x2 := at(a, j*along), at(a, j*along+across), at(a, j*along+2*across)
		sum := *x0 + scalar.Mul(r[0], *x1) + scalar.Mul(r[1], *x2)
		*x0, *x1, *x2 = *x0-scalar.Mul(r[2], sum), *x1-scalar.Mul(r[3], sum), *x2-scalar.Mul(r[4], sum)
	}
}
