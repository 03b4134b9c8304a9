package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// cholesky overwrites the upper triangle of an n×n slab with U, where A = UᴴU. Row j is
//
//	U[j] = (A[j] − Σ conj(U[k][j])·U[k]) / U[j][j], over k < j.
//
// It tests nothing: a pivot that is not positive leaves 0 or NaN on the diagonal.
func cholesky(b builder) {
	c := choleskyRow{builder: b, top: b.IntArg("a"), stride: b.strideArg("stride"), column: b.Reg(), offset: b.Reg(), signs: b.signs()}
	end := b.IntArg("rowBytes")
	b.SetInt(c.column, 0)
	b.Count(c.column, b.strideArg("n"), b.size(), func() {
		// The pivot has a sum of its own, in every lane, so that its root need not wait for a shuffle.
		diagonal := asm.Indexed(c.top, c.column, 1)
		pivot := b.splat(diagonal)
		b.MoveInt(c.offset, c.column)
		b.AndConst(c.offset, -cacheLine)
		b.Scope(func() {
			l := c.reduced(1, &pivot)
			b.Sqrt(pivot, pivot)
			c.finish(l, pivot)
		})
		b.Scope(func() { b.storeNumber(diagonal, number{pivot, b.Zeros(1)[0]}) })
		b.AddConst(c.offset, cacheLine)

		// The later lines go two at a time, since each sum must wait for its last term.
		b.AddConst(end, -cacheLine)
		b.Count(c.offset, end, 2*cacheLine, func() { c.finish(c.reduced(2, nil), pivot) })
		b.AddConst(end, cacheLine)
		b.Count(c.offset, end, cacheLine, func() { c.finish(c.reduced(1, nil), pivot) })
		b.AddInt(c.top, c.top, c.stride)
	})
}

// choleskyRow emits the work on the row at top. column is the offset of its diagonal element, and offset that of a line.
type choleskyRow struct {
	builder
	top, stride, column, offset asm.Reg
	signs                       asm.Vec
}

// reduced returns so many lines of A[j] − Σ conj(U[k][j])·U[k]. It also subtracts Σ |U[k][j]|² from pivot, unless that is nil.
func (c choleskyRow) reduced(lines int, pivot *asm.Vec) (sums line) {
	for i := range lines {
		sums = append(sums, c.loadLine(asm.Indexed(c.top, c.offset, 1).Plus(i*cacheLine))...)
	}
	c.Scope(func() {
		row, next, done := c.IntArg("a"), c.NewLabel("row"), c.NewLabel("done")
		c.Branch(row, asm.Equal, c.top, done)
		c.Place(next)
		x, v := c.numberAt(asm.Indexed(row, c.column, 1)), c.Vec()
		for _, part := range []asm.Vec{x.re, x.im}[:c.parts] {
			if pivot != nil {
				c.Do(asm.MulSub, *pivot, part, part)
			}
		}
		if c.isComplex() {
			c.Do(asm.Mul, x.im, x.im, c.signs)
		}
		for i, sum := range sums {
			c.Load(v, asm.Indexed(row, c.offset, 1).Plus(i*c.Width), asm.Whole)
			if c.Do(asm.MulSub, sum, x.re, v); c.isComplex() {
				c.SwapPairs(v, v)
				c.Do(asm.MulAdd, sum, x.im, v)
			}
		}
		c.AddInt(row, row, c.stride)
		c.Branch(row, asm.NotEqual, c.top, next)
		c.Place(done)
	})
	return sums
}

func (c choleskyRow) finish(sums line, root asm.Vec) {
	for _, sum := range sums {
		c.Do(asm.Div, sum, sum, root)
	}
	c.storeLine(asm.Indexed(c.top, c.offset, 1), sums)
}
