// Package native is the CBLAS library that the netlib build tag links, behind generic function tables.
package native

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/scalar"
)

// Library is a CBLAS.
type Library struct {
	// HasWideIntegers asks whether it is an ILP64 build, which would take a negative increment for a huge one.
	HasWideIntegers func() bool
	// Real serves the few routines that have no generic form.
	Real interface {
		blas.Float32
		blas.Float64
	}
	Float32    Routines[float32]
	Float64    Routines[float64]
	Complex64  Routines[complex64]
	Complex128 Routines[complex128]
}

// Of returns l's routines for T.
func Of[T scalar.Number](l *Library) *Routines[T] {
	for _, routines := range [...]any{&l.Float64, &l.Float32, &l.Complex128} {
		if r, ok := routines.(*Routines[T]); ok {
			return r
		}
	}
	return any(&l.Complex64).(*Routines[T])
}
