package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// pivotSearch is the largest element of a column so far. Its size is an integer: the bits of |re| + |im|, moved up past
// the sign. Those are in the same order as the numbers, with NaN above them all.
type pivotSearch struct{ size, row asm.Reg }

// eliminate does Gaussian elimination with partial pivoting on columns [from, to) of a slab of m rows, and records each
// pivot's row. It stops before a pivot whose reciprocal is not safe to compute, and returns the column that it reached.
func eliminate(b builder) {
	j, top, end, masks := b.IntArg("from"), b.IntArg("from"), b.IntArg("m"), b.IntArg("masks")
	column, best := b.strideArg("from"), pivotSearch{b.Reg(), b.Reg()} // column is in bytes
	b.Scope(func() {
		a := b.IntArg("a")
		for _, row := range []asm.Reg{top, end} {
			b.ShiftLeft(row, log2(cacheLine))
			b.AddInt(row, row, a)
		}
	})
	b.SubInt(masks, column)
	var magnitude asm.Vec
	if b.isComplex() {
		magnitude = b.magnitudeMask()
	}
	// search runs change on each row from top down, and then looks at that row's element in the given column.
	search := func(column asm.Reg, change func(row asm.Reg)) {
		row, loop := b.CopyOf(top), b.NewLabel("row")
		b.SetInt(best.size, 0)
		b.MoveInt(best.row, top)
		b.UnlessAtLeast(row, end, func() {
			b.Place(loop)
			b.Scope(func() { change(row) })
			b.KeepGreater(best.size, best.row, b.sizeBits(asm.Indexed(row, column, 1), magnitude), row)
			b.AddConst(row, cacheLine)
			b.Branch(end, asm.Above, row, loop)
		})
	}
	b.Scope(func() { search(column, func(asm.Reg) {}) })

	next, done := b.NewLabel("column"), b.NewLabel("done")
	b.Place(next)
	b.branchIfExtreme(best.size, done)
	b.Scope(func() { b.recordPivot(j, best.row) })
	b.Scope(func() {
		// Swap the pivot's row to the top.
		reciprocal, u := b.reciprocal(asm.Indexed(best.row, column, 1)), b.loadLine(asm.At(best.row, 0))
		b.Scope(func() { b.storeLine(asm.At(best.row, 0), b.loadLine(asm.At(top, 0))) })
		b.storeLine(asm.At(top, 0), u)
		b.AddConst(top, cacheLine)

		// With u = (0, …, 0, −1, the rest of that row), one subtraction updates a row and leaves its multiplier in column j.
		b.combineWith(asm.And, u, asm.At(masks, afterColumn))
		b.combineWith(asm.Sub, u, asm.At(masks, oneAtColumn))
		turned, keep, following := b.timesI(u), b.loadLine(asm.At(masks, exceptColumn)), b.CopyOf(column)
		b.AddConst(following, b.size())
		b.AndConst(following, cacheLine-1)
		search(following, func(row asm.Reg) {
			b.subtractMultiple(row, b.productWith(reciprocal, asm.Indexed(row, column, 1)), u, turned, keep)
		})
	})
	b.AddConst(j, 1)
	b.AddConst(column, b.size())
	b.AddConst(masks, -b.size())
	b.Branch(j, asm.Less, b.IntArg("to"), next)
	b.Place(done)
	b.StoreInt(b.Arg("ret"), j, 8)
}

// sizeBits returns the size of the element at src, as a pivotSearch holds it.
func (b builder) sizeBits(src asm.Addr, magnitude asm.Vec) asm.Reg {
	size := b.Reg()
	if b.isComplex() {
		b.Narrowed(narrowest, func() {
			v := b.Vec()
			b.Load(v, src, asm.Part(b.size()))
			b.toSizes(v, magnitude)
			b.Bits(size, v)
		})
	} else {
		b.LoadInt(size, src, b.lane)
	}
	b.ShiftLeft(size, 65-8*b.lane)
	return size
}

// branchIfExtreme branches unless a number of that size and its reciprocal are normal, and for complex types its square.
func (b builder) branchIfExtreme(size asm.Reg, to asm.Label) {
	exponentBits := map[int]int{4: 8, 8: 11}[b.lane]
	bias := 1<<(exponentBits-1) - 1
	reach := bias/b.parts - 4
	b.Scope(func() {
		exponent := b.CopyOf(size)
		b.ShiftRight(exponent, 64-exponentBits)
		b.AddConst(exponent, reach-bias)
		b.BranchConst(exponent, asm.Above, 2*reach, to)
	})
}

// recordPivot sets pivots[j] to the index of the slab's row at the given address.
func (b builder) recordPivot(j, row asm.Reg) {
	index := b.CopyOf(row)
	b.SubInt(index, b.IntArg("a"))
	b.ShiftRight(index, log2(cacheLine))
	b.StoreInt(asm.Indexed(b.IntArg("pivots"), j, 8), index, 8)
}

// reciprocal returns 1/x for the x at src. For complex types that is conj(x)/|x|².
func (b builder) reciprocal(src asm.Addr) number {
	x := b.numberAt(src)
	b.Scope(func() {
		if !b.isComplex() {
			b.Do(asm.Div, x.re, b.constant(1), x.re)
			return
		}
		square, negated := b.Vec(), b.Zeros(1)[0]
		b.Do(asm.Mul, square, x.re, x.re)
		b.Do(asm.MulAdd, square, x.im, x.im)
		b.Do(asm.Sub, negated, negated, x.im)
		b.Do(asm.Div, x.re, x.re, square)
		b.Do(asm.Div, x.im, negated, square)
	})
	return x
}

// productWith returns x·(the element at src).
func (b builder) productWith(x number, src asm.Addr) number {
	y := b.numberAt(src)
	if !b.isComplex() {
		b.Do(asm.Mul, y.re, y.re, x.re)
		return y
	}
	re := b.Vec()
	b.Do(asm.Mul, re, y.re, x.re)
	b.Do(asm.MulSub, re, y.im, x.im)
	b.Do(asm.Mul, y.im, y.im, x.re)
	b.Do(asm.MulAdd, y.im, y.re, x.im)
	return number{re, y.im}
}

// subtractMultiple sets row = (row and keep) − x·u, where turned is i·u. The product is rounded first, so that a row such
// as (1, 1) cancels against (3, 3), as it does by hand.
func (b builder) subtractMultiple(row asm.Reg, x number, u, turned, keep line) {
	v, product := b.Vec(), b.Vec()
	for i := range u {
		b.Load(v, asm.At(row, i*b.Width), asm.Whole)
		b.Do(asm.And, v, v, keep[i])
		b.Do(asm.Mul, product, x.re, u[i])
		if b.isComplex() {
			b.Do(asm.MulAdd, product, x.im, turned[i])
		}
		b.Do(asm.Sub, v, v, product)
		b.Store(asm.At(row, i*b.Width), v, asm.Whole)
	}
}
