//go:build netlib && cgo

package native

/*
#cgo !customblas LDFLAGS: -lopenblas
#include <stdint.h>

// The integers are declared as wide as a register, whatever the library's own are.
double cblas_ddot(intptr_t n, const double *x, intptr_t incX, const double *y, intptr_t incY);

// On these CPUs a 32-bit argument leaves the rest of its register or stack slot undefined. So this n is 1 to a library
// of 32-bit integers, and negative, which means an empty sum, to one of 64. Other CPUs extend the sign of every
// argument, and there either kind of library works.
static int has_wide_integers(void) {
#if defined(__x86_64__) || defined(__aarch64__)
	const double one = 1;
	return cblas_ddot(1 - ((intptr_t)1 << 32), &one, 1, &one, 1) == 0;
#else
	return 0;
#endif
}
*/
import "C"

import "gonum.org/v1/netlib/blas/netlib"

// Built reports whether a library is linked. As a constant, it takes native calls out of other builds,
// where they would make operands escape to the heap.
const Built = true

var library netlib.Implementation

// Linked returns the library, or nil and the reason why there is none.
func Linked() (l *Library, missing string) {
	linked.HasWideIntegers = func() bool { return C.has_wide_integers() != 0 }
	return &linked, ""
}
