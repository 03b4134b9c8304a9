package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// elimination emits eliminate. It keeps the row with the largest element of a column so far. That element's size is an
// integer: the bits of |re| + |im| without the sign. Those are in the same order as the numbers, with NaN above them all.
type elimination struct {
	builder
	slabCursor
	bestSize, bestRow asm.Reg
	magnitude         asm.Vec
}

// eliminate does Gaussian elimination with partial pivoting on a slab of m rows, and records each pivot's row. It stops
// before a pivot whose reciprocal is not safe to compute, and returns the column that it reached.
func eliminate(b builder) {
	e := elimination{builder: b, slabCursor: b.newSlabCursor(), bestSize: b.Reg(), bestRow: b.Reg()}
	if b.isComplex() {
		e.magnitude = b.magnitudeMask()
	}
	b.Scope(func() { e.search(0, e.column, func(asm.Reg) {}) })
	b.eachColumn(e.slabCursor, func(stop asm.Label) {
		b.branchIfExtreme(e.bestSize, b.exponentBias()/b.parts-4, stop) // a complex pivot is squared
		b.Scope(e.eliminateInLine)
		b.eachLaterLine(e.updateLine)
	})
}

// eachRow runs body on the rows from so many below the cursor's to the last.
func (e elimination) eachRow(below int, body func(i, row asm.Reg)) {
	i, row := e.CopyOf(e.j), e.CopyOf(e.top)
	for range below {
		e.AddConst(i, 1)
		e.AddInt(row, row, e.stride)
	}
	e.Count(i, e.IntArg("m"), 1, func() {
		body(i, row)
		e.AddInt(row, row, e.stride)
	})
}

// search is eachRow that runs change on a row, and then looks at its element in the given column.
func (e elimination) search(below int, column asm.Reg, change func(row asm.Reg)) {
	e.SetInt(e.bestSize, 0)
	e.eachRow(below, func(i, row asm.Reg) {
		e.Scope(func() { change(row) })
		size, src := e.Reg(), asm.Indexed(row, column, 1)
		if e.isComplex() {
			e.Narrowed(narrowest, func() {
				v := e.Vec()
				e.Load(v, src, asm.Part(e.size()))
				e.toSizes(v, e.magnitude)
				e.Bits(size, v)
			})
		} else {
			e.LoadInt(size, src, e.lane)
		}
		e.dropSign(size)
		e.KeepGreater(e.bestSize, e.bestRow, size, i)
	})
}

// eliminateInLine swaps the pivot's row to the top, and updates the cursor's line of the rows below, while it looks for the
// next pivot.
func (e elimination) eliminateInLine() {
	e.Scope(func() { e.StoreInt(asm.Indexed(e.IntArg("pivots"), e.j, 8), e.bestRow, 8) })
	pivotRow := e.bestRow // becomes an address
	e.MulIntFrom(pivotRow, e.Arg("stride"))
	e.ShiftLeft(pivotRow, log2(e.size()))
	e.Scope(func() { e.AddInt(pivotRow, pivotRow, e.IntArg("a")) })
	reciprocal, u := e.numberAt(asm.Indexed(pivotRow, e.column, 1)), e.loadLine(asm.At(pivotRow, 0))
	e.invert(reciprocal)
	e.Scope(func() { e.swapWithTop(pivotRow) })

	e.clearUpToColumn(e.slabCursor, u)
	keep := e.prepareToReplace(e.slabCursor, u)
	turned := e.timesI(u)
	e.search(1, e.following(e.slabCursor), func(row asm.Reg) {
		e.subtractMultiple(asm.At(row, 0), e.productWith(reciprocal, asm.Indexed(row, e.column, 1)), u, turned, keep)
	})
}

func (e elimination) swapWithTop(row asm.Reg) {
	offset, end := e.Reg(), e.IntArg("after")
	e.SetInt(offset, 0)
	e.SubInt(offset, e.IntArg("before"))
	e.AddConst(end, cacheLine)
	e.Count(offset, end, cacheLine, func() {
		first, second := asm.Indexed(e.top, offset, 1), asm.Indexed(row, offset, 1)
		x, y := e.loadLine(first), e.loadLine(second)
		e.storeLine(second, x)
		e.storeLine(first, y)
	})
}

// updateLine subtracts from a later line of each row its multiple of the top row's.
func (e elimination) updateLine(offset asm.Reg) {
	u := e.loadLine(asm.Indexed(e.top, offset, 1))
	turned := e.timesI(u)
	e.eachRow(1, func(_, row asm.Reg) {
		e.subtractMultiple(asm.Indexed(row, offset, 1), e.numberAt(asm.Indexed(row, e.column, 1)), u, turned, nil)
	})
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

// subtractMultiple subtracts x·u from a line, where turned is i·u. It first masks the line by keep, unless that is nil.
// The product is rounded, so that a row such as (1, 1) cancels against (3, 3), as it does by hand.
func (b builder) subtractMultiple(at asm.Addr, x number, u, turned, keep line) {
	v, product := b.Vec(), b.Vec()
	for i := range u {
		if b.Load(v, at.Plus(i*b.Width), asm.Whole); keep != nil {
			b.Do(asm.And, v, v, keep[i])
		}
		b.Do(asm.Mul, product, x.re, u[i])
		if b.isComplex() {
			b.Do(asm.MulAdd, product, x.im, turned[i])
		}
		b.Do(asm.Sub, v, v, product)
		b.Store(at.Plus(i*b.Width), v, asm.Whole)
	}
}
