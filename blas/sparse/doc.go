// Package sparse holds vectors and matrices that store only some of their entries, and the BLAS for them.
//
// Its routines follow those of package blas, on the same threads and the same selection of kernels:
//
//   - A caller's mistake, such as mismatched dimensions or an output that overlaps an input, panics before anything is
//     written. Constructors, whose arguments are data, return errors.
//   - beta = 0 never reads the output, and alpha = 0 never reads the values of the operands.
//   - An absent entry contributes nothing, even against Inf or NaN. A stored zero is a number like any other.
//   - A product over an empty dimension is zero.
//   - A result has the same bits on any number of threads, and on all the vector backends.
package sparse
