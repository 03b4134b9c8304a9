//go:build netlib && cgo

package native

// #cgo !customblas LDFLAGS: -lopenblas
import "C"

import "gonum.org/v1/netlib/blas/netlib"

// Built reports whether a library is linked. As a constant, it takes native calls out of other builds,
// where they would make operands escape to the heap.
const Built = true

var library netlib.Implementation

// Linked returns the library, or nil and the reason why there is none.
func Linked() (l *Library, missing string) { return &linked, "" }
