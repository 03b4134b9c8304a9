// Package blas is a complete BLAS in Go and Go assembly.
//
// [Implementation] has the 142 routines of gonum's four interfaces, and [Install] puts them under gonum.
// The generic functions, such as [Axpy], [Gemv] and [Gemm], are the common routines on slices and [Matrix] values.
// FromMat and ToMat, in [github.com/ballast/ballast/blas/sparse], turn gonum's mat.Dense into a Matrix and back,
// with no copy.
//
// Matrices are row-major. op(A) is A, Aᵀ or Aᴴ, as a [Transpose] flag says. A bad argument panics, with gonum's
// message, before anything is written. An output must not share an element with an input, which the generic level 2 and 3
// functions check. Every routine is safe for concurrent use.
//
// On the Go backends, beta = 0 never reads the output, alpha = 0 never reads A or B, 0·NaN is otherwise NaN, and a
// result has the same bits for any thread count and alignment, and on avx512, avx2 and neon alike.
// docs/numerics.md has the whole contract.
package blas

import (
	"math"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/cblas128"
	"gonum.org/v1/gonum/blas/cblas64"

	"github.com/ballast/ballast/internal/native"
	"github.com/ballast/ballast/internal/registry"
)

// Implementation is gonum's Float32, Float64, Complex64 and Complex128 interfaces, on the selected backend.
type Implementation struct{}

// Install makes gonum use Ballast for all four types. It sets gonum's unsynchronised globals, so call it before other
// goroutines use gonum. It does not select a backend.
func Install() {
	blas32.Use(Implementation{})
	blas64.Use(Implementation{})
	cblas64.Use(Implementation{})
	cblas128.Use(Implementation{})
}

// isNative reports whether the native library is selected and can take a call with these integer arguments.
func isNative(arguments ...int) bool {
	for _, n := range arguments {
		if n > math.MaxInt32 || n < -math.MaxInt32 {
			return false
		}
	}
	return registry.Get().Native != nil
}

func library[T Number]() *native.Routines[T] { return native.Of[T](registry.Get().Native) }
