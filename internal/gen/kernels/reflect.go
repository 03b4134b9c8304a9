package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// These kernels do Householder QR on a slab in one pass for each column. The pass that applies a reflector also finds the
// next column's dot products with all the others, which are all that the next reflector needs.

// summedRows is how many rows are summed in registers before they join the total. It keeps rounding errors small.
const summedRows = 64

// firstDots: dots = Σ conj(row[0])·row, over m rows of a slab.
func firstDots(b builder) {
	column := b.Reg()
	b.SetInt(column, 0)
	b.sumRows(b.IntArg("m"), b.IntArg("a"), column, b.loadLine)
}

// reflect applies I − conj(tau)·v·vᴴ to the columns after j, and leaves v below the diagonal of column j. v is 1 in row j,
// at which a points, and scale times column j in the m ≥ 1 rows below.
//
// On entry, dots = Σ conj(row[j])·row over those rows. On return it is the same for j+1, and gram is vᴴ·(the old slab).
func reflect(b builder) {
	m, row, column, masks := b.IntArg("m"), b.IntArg("a"), b.strideArg("j"), b.IntArg("masks")
	b.SubInt(masks, column)

	// w = conj(tau)·vᴴ·A, in the columns after j.
	w := b.loadLine(asm.At(b.IntArg("dots"), 0))
	b.scaleLine(w, "scale", true)
	b.Scope(func() {
		top := b.loadLine(asm.At(row, 0))
		b.combineLines(asm.Add, w, top)
		b.storeLine(asm.At(b.IntArg("gram"), 0), w)
		b.scaleLine(w, "tau", true)
		b.combineWith(asm.And, w, asm.At(masks, afterColumn))
		b.combineLines(asm.Sub, top, w)
		b.storeLine(asm.At(row, 0), top)
	})

	// With −1 in its column j, and times scale, one subtraction of row[j]·w updates a row and leaves v's element in it.
	b.combineWith(asm.Sub, w, asm.At(masks, oneAtColumn))
	b.scaleLine(w, "scale", false)
	turned, keep := b.timesI(w), b.loadLine(asm.At(masks, exceptColumn))
	update := func(at asm.Addr) line {
		l := b.loadLine(at)
		b.combineLines(asm.And, l, keep)
		b.Scope(func() {
			x := b.numberAt(asm.Indexed(row, column, 1).Plus(at.Offset))
			for i, v := range l {
				b.Do(asm.MulSub, v, x.re, w[i])
				if b.isComplex() {
					b.Do(asm.MulSub, v, x.im, turned[i])
				}
			}
		})
		b.storeLine(at, l)
		return l
	}

	// Row j+1 holds the next diagonal element, and so has no part in the dots.
	b.Scope(func() { update(asm.At(row, cacheLine)) })
	b.AddConst(row, 2*cacheLine)
	b.AddConst(m, -1)
	following := b.CopyOf(column)
	b.AddConst(following, b.size())
	b.AndConst(following, cacheLine-1)
	b.sumRows(m, row, following, update)
}

// sumRows sets the argument dots to Σ conj(row[column])·row over m rows, each of which fetch provides. It consumes m and
// row. There are two sums: of even and odd rows for real types, and for the two parts of row[column] for complex ones.
func (b builder) sumRows(m, row, column asm.Reg, fetch func(asm.Addr) line) {
	dots, count := asm.At(b.IntArg("dots"), 0), b.Reg()
	b.Scope(func() { b.storeLine(dots, b.zeroLine()) })
	b.Unless(m, asm.Less, 1, func() {
		more := b.NewLabel("rows")
		b.Place(more)
		b.MoveInt(count, m)
		b.Unless(m, asm.Less, summedRows, func() { b.SetInt(count, summedRows) })
		b.SubInt(m, count)
		sums := []line{b.zeroLine(), b.zeroLine()}
		for _, rows := range unrolled(2 / b.parts) {
			b.Consume(count, rows, func() {
				for i := range rows {
					b.Scope(func() {
						l := fetch(asm.At(row, i*cacheLine))
						b.addMultiples(sums[i:i+b.parts], l, asm.Indexed(row, column, 1).Plus(i*cacheLine))
					})
				}
				b.AddConst(row, rows*cacheLine)
			})
		}
		if b.isComplex() {
			b.Scope(func() { b.subtractTimesI(sums[0], sums[1]) })
		} else {
			b.combineLines(asm.Add, sums[0], sums[1])
		}
		b.combineWith(asm.Add, sums[0], dots)
		b.storeLine(dots, sums[0])
		b.BranchConst(m, asm.AtLeast, 1, more)
	})
}

// addMultiples adds l times each part of the element at src to that part's sum.
func (b builder) addMultiples(sums []line, l line, src asm.Addr) {
	x := b.Vec()
	for part, sum := range sums {
		b.LoadFactor(x, src.Plus(part*b.lane))
		for i, v := range l {
			b.MulAddFactor(sum[i], v, x)
		}
	}
}

// subtractTimesI sets p = p − i·q, and overwrites q.
func (b builder) subtractTimesI(p, q line) {
	signs := b.signs()
	for i, v := range q {
		b.SwapPairs(v, v)
		b.Do(asm.MulSub, p[i], v, signs)
	}
}
