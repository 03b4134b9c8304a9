package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// The factorisations end their recursion on a slab: a small or narrow matrix whose rows are whole cache lines. A line is
// one of those in registers. No slab kernel adds across lanes, so all instruction sets give the same bits.
//
// eliminate and householder do the columns [from, to), which lie in one line. a points at that line of the first row, and the
// rows go on for so many bytes before and after it.

type line []asm.Vec

// The argument masks has three tables. Each gives a line for column j, which starts j elements before these offsets.
const (
	afterColumn  = 1 * cacheLine // all bits are set in the elements after j
	exceptColumn = 3 * cacheLine // all bits are set in the elements other than j
	oneAtColumn  = 5 * cacheLine // element j is 1, and the others are 0
)

func (b builder) lineLength() int { return cacheLine / b.size() }

func (b builder) zeroLine() line { return b.Zeros(cacheLine / b.Width) }

func (b builder) loadLine(src asm.Addr) line {
	l := make(line, cacheLine/b.Width)
	for i := range l {
		l[i] = b.Vec()
		b.Load(l[i], src.Plus(i*b.Width), asm.Whole)
	}
	return l
}

func (b builder) storeLine(dst asm.Addr, l line) {
	for i, v := range l {
		b.Store(dst.Plus(i*b.Width), v, asm.Whole)
	}
}

// combineLines sets l = l op other.
func (b builder) combineLines(op asm.Op, l, other line) {
	for i, v := range l {
		b.Do(op, v, v, other[i])
	}
}

// combineWith sets l = l op (the line at src).
func (b builder) combineWith(op asm.Op, l line, src asm.Addr) {
	b.Scope(func() { b.combineLines(op, l, b.loadLine(src)) })
}

// timesI returns i·l, so that x·l = re(x)·l + im(x)·(i·l). Real types have no use for it.
func (b builder) timesI(l line) line {
	if !b.isComplex() {
		return nil
	}
	turned := make(line, len(l))
	for i, v := range l {
		turned[i] = b.operand(v).swapped
	}
	b.Scope(func() {
		signs := b.signs()
		for _, v := range turned {
			b.Do(asm.Mul, v, v, signs)
		}
	})
	return turned
}

// scaleLine sets l = x·l, where x is the element at src, or its conjugate.
func (b builder) scaleLine(l line, src asm.Addr, conjugate bool) {
	b.Scope(func() {
		x := b.factor(b.numberAt(src), false)
		if conjugate && b.isComplex() {
			b.SwapPairs(x.im, x.im)
		}
		for _, v := range l {
			b.mul(x, v)
		}
	})
}

// slabCursor is the place of the diagonal element that a kernel has reached.
type slabCursor struct {
	j, top asm.Reg // its index, and the address of its line
	column asm.Reg // its offset within that line
	stride asm.Reg
}

func (b builder) newSlabCursor() slabCursor {
	c := slabCursor{b.IntArg("from"), b.strideArg("from"), b.strideArg("from"), b.strideArg("stride")}
	b.MulIntFrom(c.top, b.Arg("stride"))
	b.Scope(func() { b.AddInt(c.top, c.top, b.IntArg("a")) })
	b.AndConst(c.column, cacheLine-1)
	return c
}

// eachColumn runs body on each column, and then returns to. body may branch to its label, to return the column instead.
func (b builder) eachColumn(c slabCursor, body func(stop asm.Label)) {
	next, stop := b.NewLabel("column"), b.NewLabel("stop")
	b.Place(next)
	b.Scope(func() { body(stop) })
	b.AddConst(c.j, 1)
	b.AddConst(c.column, b.size())
	b.AddInt(c.top, c.top, c.stride)
	b.Branch(c.j, asm.Less, b.IntArg("to"), next)
	b.Place(stop)
	b.StoreInt(b.Arg("ret"), c.j, 8)
}

// following returns the offset of the next column. After the line's last, it is harmlessly that of its first.
func (b builder) following(c slabCursor) asm.Reg {
	column := b.CopyOf(c.column)
	b.AddConst(column, b.size())
	b.AndConst(column, cacheLine-1)
	return column
}

// eachLaterLine runs body with the offset of each line after the cursor's.
func (b builder) eachLaterLine(body func(offset asm.Reg)) {
	b.Scope(func() {
		offset, next, done := b.Reg(), b.NewLabel("line"), b.NewLabel("done")
		b.SetInt(offset, 0)
		b.Place(next)
		b.Scope(func() { b.Branch(offset, asm.AtLeast, b.IntArg("after"), done) })
		b.AddConst(offset, cacheLine)
		b.Scope(func() { body(offset) })
		b.Jump(next)
		b.Place(done)
	})
}

// clearUpToColumn zeroes the elements of l up to the cursor's column, and that one too.
func (b builder) clearUpToColumn(c slabCursor, l line) {
	b.withMasks(c, func(masks asm.Reg) { b.combineWith(asm.And, l, asm.At(masks, afterColumn)) })
}

// prepareToReplace puts −1 in the cursor's column of l, where l has 0, and returns a mask for all other columns. Then
// (row and mask) − x·l updates a row and leaves x in that column, in one step.
func (b builder) prepareToReplace(c slabCursor, l line) (keep line) {
	keep = b.zeroLine()
	b.withMasks(c, func(masks asm.Reg) {
		b.combineWith(asm.Sub, l, asm.At(masks, oneAtColumn))
		b.combineWith(asm.Or, keep, asm.At(masks, exceptColumn))
	})
	return keep
}

func (b builder) withMasks(c slabCursor, body func(masks asm.Reg)) {
	b.Scope(func() {
		masks := b.IntArg("masks")
		b.SubInt(masks, c.column)
		body(masks)
	})
}

// branchIfExtreme branches unless a number lies within about 2^±reach. size has its bits, moved up past the sign.
func (b builder) branchIfExtreme(size asm.Reg, reach int, to asm.Label) {
	b.Scope(func() {
		exponent := b.CopyOf(size)
		b.ShiftRight(exponent, 64-b.exponentBits())
		b.AddConst(exponent, reach-b.exponentBias())
		b.BranchConst(exponent, asm.Above, 2*reach, to)
	})
}

func (b builder) exponentBits() int { return map[int]int{4: 8, 8: 11}[b.lane] }
func (b builder) exponentBias() int { return 1<<(b.exponentBits()-1) - 1 }

// dropSign moves the bits of a real number to the top of their register, and its sign out.
func (b builder) dropSign(bits asm.Reg) { b.ShiftLeft(bits, 65-8*b.lane) }

// invert sets x = 1/x. For complex types that is conj(x)/|x|².
func (b builder) invert(x number) {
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
}

// storeNumber stores x as one element.
func (b builder) storeNumber(dst asm.Addr, x number) {
	b.Scope(func() {
		v := x.re
		if b.isComplex() {
			v = b.Vec()
			b.Do(asm.ZipLow, v, x.re, x.im)
		}
		b.Store(dst, v, asm.Part(b.size()))
	})
}
