package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// summedRows is how many rows are summed in registers before they join the total. It keeps rounding errors small.
const summedRows = 64

// reflection emits householder. The first line of the argument work holds the factor that turns a column into its reflector.
// The rest is dots: the products Σ conj(row[j])·row of column j with all the others, over the rows below the diagonal.
type reflection struct {
	builder
	slabCursor
	work asm.Reg
}

// householder does QR on a slab of m > to rows, in one pass for each column. The pass that applies a reflector also finds the
// next column's dots, which are all that the next reflector needs. It stores each tau, and the line vᴴ·A in a row of gram.
//
// It stops at a column whose squares are near either end of the type's range, and returns the column that it reached.
func householder(b builder) {
	r := reflection{b, b.newSlabCursor(), b.IntArg("work")}
	first := func(offset asm.Reg) {
		r.sumRows(1, offset, r.column, func(row asm.Reg) line { return b.loadLine(lineOf(row, offset)) })
	}
	b.Scope(func() { first("") })
	b.eachLaterLine(first)
	b.eachColumn(r.slabCursor, func(stop asm.Label) {
		b.Scope(func() { r.reflectInLine(stop) })
		b.eachLaterLine(r.reflectLine)
	})
}

// lineOf returns the address of a line, whose offset may be the zero Reg.
func lineOf(row, offset asm.Reg) asm.Addr { return asm.Indexed(row, offset, 1) }

func (r reflection) dots(offset asm.Reg) asm.Addr { return lineOf(r.work, offset).Plus(cacheLine) }

// tau takes an integer register.
func (r reflection) tau() asm.Addr {
	at := r.CopyOf(r.j)
	r.ShiftLeft(at, log2(r.size()))
	r.Scope(func() { r.AddInt(at, at, r.IntArg("tau")) })
	return asm.At(at, 0)
}

// newReflector stores the factor and tau for the column x, and returns beta = ∓‖x‖, whose sign is opposite to that of re x[0].
// The factor is 1/(x[0] − beta), and tau is (beta − x[0])/beta.
func (r reflection) newReflector(stop asm.Label) (beta number) {
	beta = number{r.Zeros(1)[0], r.Zeros(1)[0]}
	r.Scope(func() {
		x, norm, size := r.numberAt(lineOf(r.top, r.column)), r.splat(r.dots(r.column)), r.Reg()
		check := func() {
			r.Bits(size, norm)
			r.dropSign(size)
			r.branchIfExtreme(size, map[int]int{4: 80, 8: 960}[r.lane], stop) // as SafeSquares in package kernel
		}
		check()
		for _, part := range []asm.Vec{x.re, x.im}[:r.parts] {
			r.Do(asm.MulAdd, norm, part, part)
		}
		check()
		r.Sqrt(norm, norm)
		sign := r.Vec()
		r.SplatBits(sign, 1<<(8*r.lane-1))
		r.Do(asm.And, sign, sign, x.re)
		r.Do(asm.Or, norm, norm, sign)
		r.Do(asm.Sub, beta.re, beta.re, norm)
		r.Do(asm.Add, x.re, x.re, norm)

		tau := number{r.Vec(), r.Vec()}
		if r.Do(asm.Div, tau.re, x.re, norm); r.isComplex() {
			r.Do(asm.Div, tau.im, x.im, norm)
		}
		r.invert(x)
		r.storeNumber(asm.At(r.work, 0), x)
		r.storeNumber(r.tau(), tau)
	})
	return beta
}

// reflectTop applies the reflector to one line of the top row. It returns w = conj(tau)·vᴴ·A for that line, which each other
// row loses v's element times. In the cursor's own line, which has no offset, only the later columns take part.
func (r reflection) reflectTop(offset asm.Reg) (w line) {
	w = r.loadLine(r.dots(offset))
	r.scaleLine(w, asm.At(r.work, 0), true)
	r.Scope(func() {
		top := r.loadLine(lineOf(r.top, offset))
		if r.combineLines(asm.Add, w, top); offset == "" {
			r.Scope(func() { r.storeGram(w) })
			r.clearUpToColumn(r.slabCursor, w)
		}
		r.scaleLine(w, r.tau(), true)
		r.combineLines(asm.Sub, top, w)
		r.storeLine(lineOf(r.top, offset), top)
	})
	return w
}

// storeGram moves the argument gram on by a row.
func (r reflection) storeGram(l line) {
	gram := r.IntArg("gram")
	r.storeLine(asm.At(gram, 0), l)
	r.AddInt(gram, gram, r.strideArg("gramStride"))
	r.StoreInt(r.Arg("gram"), gram, 8)
}

// reflectInLine makes the reflector, and applies it to the cursor's line. The column below the diagonal is not yet v, so w
// takes the factor instead, and the update itself leaves v there.
func (r reflection) reflectInLine(stop asm.Label) {
	w := r.zeroLine()
	r.Scope(func() {
		beta := r.newReflector(stop)
		r.combineLines(asm.Or, w, r.reflectTop(""))
		r.storeNumber(lineOf(r.top, r.column), beta)
	})
	keep := r.prepareToReplace(r.slabCursor, w)
	r.scaleLine(w, asm.At(r.work, 0), false)
	r.updateRows("", w, keep)
}

func (r reflection) reflectLine(offset asm.Reg) { r.updateRows(offset, r.reflectTop(offset), nil) }

// updateRows subtracts row[j]·w from one line of each row below the top, and sums that line's dots for the next column.
// It first masks the line by keep, unless that is nil.
func (r reflection) updateRows(offset asm.Reg, w, keep line) {
	turned := r.timesI(w)
	update := func(row asm.Reg) line {
		l := r.loadLine(lineOf(row, offset))
		if keep != nil {
			r.combineLines(asm.And, l, keep)
		}
		r.Scope(func() {
			x := r.numberAt(lineOf(row, r.column))
			for i, v := range l {
				if r.Do(asm.MulSub, v, x.re, w[i]); r.isComplex() {
					r.Do(asm.MulSub, v, x.im, turned[i])
				}
			}
		})
		r.storeLine(lineOf(row, offset), l)
		return l
	}
	r.Scope(func() { // the next row holds the next diagonal element, and so has no part in the dots
		row := r.Reg()
		r.AddInt(row, r.top, r.stride)
		update(row)
	})
	r.sumRows(2, offset, r.following(r.slabCursor), update)
}

// sumRows sets one line of dots to Σ conj(row[column])·line, over the rows from so many below the top. fetch provides each
// line. There are two sums: of even and odd rows for real types, and for the two parts of row[column] for complex ones.
func (r reflection) sumRows(below int, offset, column asm.Reg, fetch func(row asm.Reg) line) {
	left, row, count := r.IntArg("m"), r.CopyOf(r.top), r.Reg()
	r.SubInt(left, r.j)
	r.AddConst(left, -below)
	for range below {
		r.AddInt(row, row, r.stride)
	}
	r.Scope(func() { r.storeLine(r.dots(offset), r.zeroLine()) })
	r.Unless(left, asm.Less, 1, func() {
		more := r.NewLabel("rows")
		r.Place(more)
		r.MoveInt(count, left)
		r.Unless(left, asm.Less, summedRows, func() { r.SetInt(count, summedRows) })
		r.SubInt(left, count)
		sums := []line{r.zeroLine(), r.zeroLine()}
		for _, rows := range unrolled(2 / r.parts) {
			r.Consume(count, rows, func() {
				for i := range rows {
					r.Scope(func() { r.addMultiples(sums[i:i+r.parts], fetch(row), lineOf(row, column)) })
					r.AddInt(row, row, r.stride)
				}
			})
		}
		if r.isComplex() {
			r.Scope(func() { r.subtractTimesI(sums[0], sums[1]) })
		} else {
			r.combineLines(asm.Add, sums[0], sums[1])
		}
		r.combineWith(asm.Add, sums[0], r.dots(offset))
		r.storeLine(r.dots(offset), sums[0])
		r.BranchConst(left, asm.AtLeast, 1, more)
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
