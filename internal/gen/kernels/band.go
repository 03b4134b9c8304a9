package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// These kernels work on a band of an m×n matrix: in row i, the elements whose column lies in [from+i, to+i).

// eachBandRow runs body for each row of the band that is not empty. body gets the row's number i, the offset in bytes
// of its first column, a pointer to its first element, and its length n.
//
// The order is 0, step, 2·step, …, then 1, 1+step, and so on. Neighbouring rows update overlapping parts of a vector,
// and a load that partly overlaps a recent store must wait for it. In this order that store has reached the cache.
func (b builder) eachBandRow(body func(i, column, row, n asm.Reg)) {
	left, i, first, a := b.IntArg("m"), b.Reg(), b.Reg(), b.IntArg("a")
	b.SetInt(i, 0)
	b.SetInt(first, 0)
	b.Consume(left, 1, func() {
		// Clip the columns [from+i, to+i) to the matrix. Until it is needed, the register row holds the matrix's width.
		column, n, row := b.IntArg("from"), b.IntArg("to"), b.IntArg("n")
		b.AddInt(column, column, i)
		b.AddInt(n, n, i)
		b.Unless(column, asm.AtLeast, 0, func() { b.SetInt(column, 0) })
		b.UnlessLess(n, row, func() { b.MoveInt(n, row) })
		b.SubInt(n, column)
		b.Unless(n, asm.Less, 1, func() {
			b.MoveInt(row, i)
			b.MulIntFrom(row, b.Arg("stride"))
			b.AddInt(row, row, column)
			b.ShiftLeft(row, log2(b.size()))
			b.AddInt(row, row, a)
			b.ShiftLeft(column, log2(b.size()))
			body(i, column, row, n)
		})
		// Go step rows down. Past the last row, start again one row lower than before.
		b.AddInt(i, i, b.IntArg("step"))
		b.UnlessLess(i, b.IntArg("m"), func() {
			b.AddConst(first, 1)
			b.MoveInt(i, first)
		})
	})
}

// elementOf returns the address of element i of the vector that an argument names.
func (b builder) elementOf(name string, i asm.Reg) asm.Reg {
	p := b.CopyOf(i)
	b.ShiftLeft(p, log2(b.size()))
	return b.moved(p, name)
}

// moved adds the named argument to p, and returns p. It turns an offset in bytes into a pointer into that operand.
func (b builder) moved(p asm.Reg, name string) asm.Reg {
	b.Scope(func() { b.AddInt(p, p, b.IntArg(name)) })
	return p
}

// dotBand: y += alpha·A·x, by one dot product for each row.
func dotBand(b builder) {
	b = b.summing()
	alpha := b.factor(b.numberArg("alpha"), false)
	b.eachBandRow(func(i, column, row, n asm.Reg) {
		sums, x := b.newDotSums(1, 1), b.moved(column, "x")
		b.sweep(n, 1, []asm.Reg{row, x}, func(s step) { s.addDots(sums, []asm.Reg{row}, x) })
		b.addToElement(b.elementOf("y", i), alpha, b.finish(sums[0], false))
	})
}

// addToElement adds f·v[0] to the single element that y points to.
func (b builder) addToElement(y asm.Reg, f factor, v asm.Vec) {
	b.Narrowed(narrowest, func() {
		s := b.elementStep(0)
		out := s.load(y)
		b.mulAdd(out, f, v)
		s.store(y, out)
	})
}

// mirrorBand: y += alpha·A·x and yCols += alpha·Aᴴ·xRows, in one pass over A. This is how the stored half of a
// Hermitian band also stands for its mirror image across the diagonal.
func mirrorBand(b builder) {
	b = b.summing()
	alpha := b.factor(b.numberArg("alpha"), false)
	b.eachBandRow(func(i, column, row, n asm.Reg) {
		sums, factors := b.newDotSums(1, 1), b.rowFactors(1, b.elementOf("xRows", i), true)
		x := b.moved(b.CopyOf(column), "x")
		yCols := b.moved(column, "yCols")
		b.sweep(n, 1, []asm.Reg{row, x, yCols}, func(s step) { s.mirror(sums, factors, []asm.Reg{row}, x, yCols) })
		b.addToElement(b.elementOf("y", i), alpha, b.finish(sums[0], false))
	})
}

// addDiagonal: y[i] += alpha·real(a[i·stride])·x[i].
func addDiagonal(b builder) {
	b.Narrowed(narrowest, func() {
		n, a, stride, x, y := b.IntArg("n"), b.IntArg("a"), b.strideArg("stride"), b.IntArg("x"), b.IntArg("y")
		alpha := b.factor(b.numberArg("alpha"), false)
		b.Consume(n, 1, func() {
			v := b.elementStep(0).load(x)
			b.Do(asm.Mul, v, v, b.splat(asm.At(a, 0)))
			b.addToElement(y, alpha, v)
			b.AddInt(a, a, stride)
			b.advance([]asm.Reg{x, y}, b.size())
		})
	})
}

// axpyBand: y += alpha·Aᵀ·x, or alpha·Aᴴ·x. It adds each row i, times alpha·x[i], to y.
func axpyBand(conjugate bool) func(builder) {
	return func(b builder) {
		b.eachBandRow(func(i, column, row, n asm.Reg) {
			factors, y := b.rowFactors(1, b.elementOf("x", i), conjugate), b.moved(column, "y")
			b.sweep(n, 1, []asm.Reg{row, y}, func(s step) { s.addRows(asm.MulAdd, factors, []asm.Reg{row}, y) })
		})
	}
}

// mergeBand: A = src + real(beta)·A, without reading A unless readA is set.
func mergeBand(b builder) {
	beta := b.splat(b.realArg("beta"))
	b.eachBandRow(func(i, column, row, n asm.Reg) {
		// Point src at the same row and column as row.
		src := b.CopyOf(i)
		b.MulIntFrom(src, b.Arg("srcStride"))
		b.ShiftLeft(src, log2(b.size()))
		b.AddInt(src, src, b.moved(column, "src"))
		b.If("readA", func() { b.mergeRow(n, row, src, beta, true) }, func() { b.mergeRow(n, row, src, beta, false) })
	})
}

// mergeRow sets n elements of row to src + beta·row if read is set, and otherwise to src.
func (b builder) mergeRow(n, row, src asm.Reg, beta asm.Vec, read bool) {
	b.sweep(n, 1, []asm.Reg{row, src}, func(s step) {
		v := s.load(src)
		if read {
			b.MulAddFrom(v, beta, s.at(row), s.part, b.Vec())
		}
		s.store(row, v)
	})
}

// substitute: x = A⁻¹·x, an element at a time, for a triangular band with k diagonals beside the main one.
//
// Three strides, which may be negative, cover the upper, lower and transposed cases. rowStride leads from one diagonal
// element to the next, termStride from one term of a row to the next, and inc from one unknown to the next. A row's sum
// takes the newest unknown last, so that the other terms need not wait for its division.
func substitute(b builder) {
	b.Narrowed(narrowest, func() {
		n, first, x, signs := b.IntArg("n"), b.IntArg("a"), b.IntArg("x"), b.signs()
		rowStride, termStride, inc := b.strideArg("rowStride"), b.strideArg("termStride"), b.strideArg("inc")
		s, terms := b.elementStep(0), b.Reg()
		b.SetInt(terms, 0)
		// first and x stay at the first term of the row, which has one more term each time, up to k.
		b.Consume(n, 1, func() {
			// Sum the terms of the unknowns that are already solved.
			left, a, unknown, sums := b.CopyOf(terms), b.CopyOf(first), b.CopyOf(x), b.newDotSums(1, 1)
			b.Consume(left, 1, func() {
				s.addDots(sums, []asm.Reg{a}, unknown)
				b.AddInt(a, a, termStride)
				b.AddInt(unknown, unknown, inc)
			})
			// x[i] = (x[i] − sum) / A[i,i].
			v := s.load(unknown)
			b.Do(asm.Sub, v, v, b.firstElement(sums[0], false))
			b.If("unit", nil, func() { b.divide([]asm.Vec{v}, s.at(a), signs) })
			s.store(unknown, v)
			// Move down the diagonal. Until rows have k terms, the next one also reaches one term further back.
			b.AddInt(first, first, rowStride)
			b.AddInt(x, x, inc)
			full := b.NewLabel("full")
			b.Branch(terms, asm.Equal, b.IntArg("k"), full)
			b.AddConst(terms, 1)
			b.SubInt(first, termStride)
			b.SubInt(x, inc)
			b.Place(full)
		})
	})
}
