// Fusion reports arithmetic whose result could differ between CPUs, because the compiler is free to fuse a·b + c into
// one operation with a single rounding. It does so on arm64 and with GOAMD64=v3, even across statements and inlined
// calls. Only an explicit conversion stops it, so the rules are:
//
//   - A real product is converted, as in float64(a*b), unless its function shows that it reaches no sum.
//     A division by a power of two counts as a product, because the compiler makes it one.
//   - Complex numbers are multiplied and divided by scalar.Mul and scalar.Div, since the operators hide sums of products.
//   - Only the exact functions of package math are used. The others are compiled with fusion, or are assembly for one CPU.
//
// It follows the language's specification, not one compiler's habits, and so also covers generic code that nothing
// instantiates yet. Test files are exempt. A line that ends in "// fusion: reason" is too.
//
// Usage, from the root of the repository:
//
//	go build -C internal/tests/fusion -o /tmp/fusion . && /tmp/fusion [-fix] ./blas/...
package main

import "golang.org/x/tools/go/analysis/singlechecker"

func main() { singlechecker.Main(analyzer) }
