package kernels

import (
	"slices"

	"github.com/ballast/ballast/internal/gen/asm"
)

// dotColumns is the most columns in a tile of dot products. Each takes five registers, for up to four sums and a vector
// of B, and one more register holds a vector of A.
func dotColumns(t asm.Target) int {
	vectors := t.Vecs * min(t.Width, sumWidth) / sumWidth
	return min(4, (vectors-1)/5)
}

// dots: C = alpha·A·B + beta·C for a strip of rows×n. The rows of A and the columns of B are contiguous, so each
// element of C is a dot product.
//
// For each cache line that it reads from a row of A, it prefetches the line ahead bytes further on, and ahead then
// grows by drift. There are too few registers for n, b and c, so they are updated in the argument frame.
func dots(rows int) func(builder) {
	return func(b builder) {
		ahead, most := b.IntArg("ahead"), dotColumns(b.Target)
		b = b.summing()
		again, done := b.NewLabel("tile"), b.NewLabel("done")
		// Repeat the widest tile while it fits. At most one narrower tile then takes the remaining columns.
		b.Place(again)
		for cols := most; cols >= 1; cols-- {
			narrower := b.NewLabel("narrower")
			b.Scope(func() {
				n := b.IntArg("n")
				b.BranchConst(n, asm.Less, cols, narrower)
				b.AddConst(n, -cols)
				b.StoreInt(b.Arg("n"), n, 8)
			})
			b.Scope(func() { b.dotTile(rows, cols, ahead) })
			b.Jump(map[bool]asm.Label{true: again, false: done}[cols == most])
			b.Place(narrower)
		}
		b.Place(done)
	}
}

// rowsFrom returns pointers to the first count rows of the matrix argument name. If moveOn is set, it also advances
// that argument to the row after them.
func (b builder) rowsFrom(name string, count int, moveOn bool) []asm.Reg {
	rows := []asm.Reg{b.IntArg(name)}
	for range count - 1 {
		rows = append(rows, b.Reg())
	}
	b.Scope(func() {
		stride := b.strideArg(name + "Stride")
		for i := 1; i < count; i++ {
			b.AddInt(rows[i], rows[i-1], stride)
		}
		if moveOn {
			b.AddInt(stride, stride, rows[count-1])
			b.StoreInt(b.Arg(name), stride, 8)
		}
	})
	return rows
}

// dotTile computes a tile of rows×cols dot products, writes it to C, and moves the arguments b and c to the next tile.
func (b builder) dotTile(rows, cols int, ahead asm.Reg) {
	sums := make([][]dotSum, cols)
	for j := range sums {
		sums[j] = b.newDotSums(rows, 1)
	}
	b.Scope(func() {
		left, right := b.rowsFrom("a", rows, false), b.rowsFrom("b", cols, true)
		k, drift := b.IntArg("k"), b.IntArg("drift")
		pointers, unroll := slices.Concat(left, right), cacheLine/b.Width
		if b.isHalved && rows > 1 {
			b.Unless(k, asm.Less, unroll*b.perVec(), func() { b.addPairedDots(sums, left, right, k, ahead, drift) })
			unroll = 1
		}
		b.sweep(k, unroll, pointers, func(s step) { s.addTileDots(sums, left, right, ahead, drift) })
	})
	b.AddInt(ahead, ahead, b.strideArg("k"))
	b.writeDots(sums)
}

// addTileDots adds left[i]·right[j] to sums[j][i], for the step's elements. It loads each row once.
func (s step) addTileDots(sums [][]dotSum, left, right []asm.Reg, ahead, drift asm.Reg) {
	var columns []operand
	for _, p := range right {
		columns = append(columns, operand{v: s.load(p)})
	}
	startsLine := s.part == asm.Whole && s.offset == 0
	for i, p := range left {
		if startsLine {
			s.PrefetchFar(asm.Indexed(p, ahead, 1))
		}
		s.Scope(func() {
			a := s.load(p)
			for j, column := range columns {
				s.addTerm(asm.MulAdd, sums[j][i], a, column)
			}
		})
	}
	if startsLine {
		s.AddInt(ahead, ahead, drift)
	}
}

// addPairedDots is the main loop for a machine whose registers hold two vectors. Each has the sums of two rows side by side,
// which it parts at the end. The sums must start as zeros, and k must be at least a cache line.
func (b builder) addPairedDots(sums [][]dotSum, left, right []asm.Reg, k, ahead, drift asm.Reg) {
	halves := b.Machine.(asm.HalfLoader)
	addPairs := func(offset int) {
		var columns []asm.Vec
		for j, p := range right {
			columns = append(columns, b.Vec())
			halves.LoadTwice(columns[j], asm.At(p, offset))
		}
		for i := 0; i < len(left); i += 2 {
			a := b.Vec()
			halves.LoadHalves(a, asm.At(left[i], offset), asm.At(left[i+1], offset))
			for j, column := range columns {
				b.atFullWidth(func() { b.Do(asm.MulAdd, sums[j][i].straight[0], a, column) })
			}
		}
	}
	b.Repeat(k, cacheLine/b.size(), func() {
		for _, p := range left {
			b.PrefetchFar(asm.Indexed(p, ahead, 1))
		}
		for offset := 0; offset < cacheLine; offset += sumWidth {
			b.Scope(func() { addPairs(offset) })
		}
		b.AddInt(ahead, ahead, drift)
		b.advance(slices.Concat(left, right), cacheLine)
	})
	for _, column := range sums {
		for i := 0; i < len(left); i += 2 {
			b.ShiftDown(column[i+1].straight[0], column[i].straight[0], sumWidth)
		}
	}
}

// writeDots sets a tile of C to alpha·sums + beta·C, and advances the argument c past it. It stores an element at a
// time, since C may be transposed.
func (b builder) writeDots(sums [][]dotSum) {
	column, rowStride, colStride := b.IntArg("c"), b.strideArg("cRowStride"), b.strideArg("cColStride")
	for _, ofColumn := range sums {
		b.Scope(func() {
			c := b.CopyOf(column)
			b.eachTotal(ofColumn, 0, func(s step, totals asm.Vec) { s.writeTotals(totals, c, rowStride) })
		})
		b.AddInt(column, column, colStride)
	}
	b.StoreInt(b.Arg("c"), column, 8)
}

// writeTotals writes alpha·totals + beta·C down a column of C, starting at c, and moves c past what it wrote.
func (s step) writeTotals(totals asm.Vec, c, rowStride asm.Reg) {
	s.Scope(func() { s.Do(asm.Mul, totals, totals, s.splat(s.Arg("alpha"))) })
	write := func(readC bool) {
		for i := range int(s.part) / s.lane {
			s.Scope(func() { s.writeLane(c, totals, i, readC) })
			s.AddInt(c, c, rowStride)
		}
	}
	s.If("readC", func() { write(true) }, func() { write(false) })
}

// writeLane sets the element at c to lane i of totals, plus beta times its old value if readC is set.
func (b builder) writeLane(c asm.Reg, totals asm.Vec, i int, readC bool) {
	v, one := b.Vec(), b.elementStep(0)
	b.takeLane(v, totals, i)
	if readC {
		b.Do(asm.MulAdd, v, b.splat(b.Arg("beta")), one.load(c))
	}
	one.store(c, v)
}

// takeLane moves lane i of a narrowest vector to the first lane of dst.
func (b builder) takeLane(dst, src asm.Vec, i int) {
	if i == 0 {
		b.Spread(dst, src)
	}
	for bytes := narrowest / 2; bytes >= b.lane; bytes /= 2 {
		if i*b.lane&bytes != 0 {
			b.ShiftDown(dst, src, bytes)
			src = dst
		}
	}
}
