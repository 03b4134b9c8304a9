package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// cholesky overwrites the upper triangle of a slab's leading n×n square with U, where A = UᴴU. Row j is
//
//	U[j] = (A[j] − Σ conj(U[k][j])·U[k]) / U[j][j], over k < j.
//
// It tests nothing: a pivot that is not positive leaves 0 or NaN on the diagonal.
func cholesky(b builder) {
	n, a, signs, done := b.IntArg("n"), b.IntArg("a"), b.signs(), b.NewLabel("done")
	for j := range b.lineLength() {
		b.BranchConst(n, asm.Less, j+1, done)
		b.Scope(func() { b.choleskyRow(a, j, signs) })
	}
	b.Place(done)
}

func (b builder) choleskyRow(a asm.Reg, j int, signs asm.Vec) {
	element := func(i, j int) asm.Addr { return asm.At(a, i*cacheLine+j*b.size()) }
	// Vectors that lie wholly below the diagonal are left out.
	var starts []int
	var sums []asm.Vec
	for start := j &^ (b.perVec() - 1); start < b.lineLength(); start += b.perVec() {
		starts, sums = append(starts, start), append(sums, b.Vec())
		b.Load(sums[len(sums)-1], element(j, start), asm.Whole)
	}
	// The pivot has a sum of its own, in every lane, so that its root need not wait for a shuffle.
	pivot := b.splat(element(j, j))
	for k := range j {
		b.Scope(func() {
			x, v := b.numberAt(element(k, j)), b.Vec()
			b.Do(asm.MulSub, pivot, x.re, x.re)
			if b.isComplex() {
				b.Do(asm.MulSub, pivot, x.im, x.im)
				b.Do(asm.Mul, x.im, x.im, signs)
			}
			for i, sum := range sums {
				b.Load(v, element(k, starts[i]), asm.Whole)
				b.Do(asm.MulSub, sum, x.re, v)
				if b.isComplex() {
					b.SwapPairs(v, v)
					b.Do(asm.MulAdd, sum, x.im, v)
				}
			}
		})
	}
	b.Sqrt(pivot, pivot)
	for i, sum := range sums {
		b.Do(asm.Div, sum, sum, pivot)
		b.Store(element(j, starts[i]), sum, asm.Whole)
	}
	if b.isComplex() {
		b.Do(asm.ZipLow, pivot, pivot, b.Zeros(1)[0])
	}
	b.Store(element(j, j), pivot, asm.Part(b.size()))
}
