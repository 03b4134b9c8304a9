// Package matvec puts a product of slices behind gonum's MulVecTo.
package matvec

import (
	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// Fit gives an empty dst the length rows, and reports whether dst and x then suit a rows×cols matrix.
func Fit(dst *mat.VecDense, rows, cols int, x mat.Vector) bool {
	if dst.IsEmpty() && rows > 0 {
		dst.ReuseAsVec(rows)
	}
	return dst.Len() == rows && x.Len() == cols
}

// Apply calls product with the elements of dst, which it must overwrite, and those of x. The two may overlap.
// Contiguous float64 vectors that do not are passed without a copy.
func Apply[T scalar.Float](dst *mat.VecDense, x mat.Vector, product func(y, x []T)) {
	in, shared := elements[T](x)
	if !shared {
		in = scratch.Get[T](x.Len())
		defer scratch.Put(in)
		for i := range in {
			in[i] = T(x.AtVec(i))
		}
	}
	if out, ok := elements[T](dst); ok && (len(in) == 0 || len(out) == 0 || !memory.Intersect(in, out)) {
		product(out, in)
		return
	}
	out := scratch.Get[T](dst.Len())
	defer scratch.Put(out)
	product(out, in)
	for i, value := range out {
		dst.SetVec(i, float64(value))
	}
}

// elements returns v's own memory, if that is a []T.
func elements[T scalar.Float](v mat.Vector) ([]T, bool) {
	if dense, ok := v.(mat.RawVectorer); ok {
		raw := dense.RawVector()
		if data, ok := any(&raw.Data).(*[]T); ok && raw.Inc == 1 {
			return (*data)[:raw.N], true
		}
	}
	return nil, false
}
