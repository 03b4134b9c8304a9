package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// packTiles copies an m×n block of B into the layout that gemm reads fastest. The columns are cut into tiles, and each
// tile's m rows are stored one after another. The tiles start dstStride elements apart.
func packTiles(b builder) {
	vectors := tiles[b.Name].vectors
	m, src, srcStride := b.IntArg("m"), b.IntArg("src"), b.strideArg("srcStride")
	dst, tileStride := b.IntArg("dst"), b.strideArg("dstStride")
	ahead := b.Reg()
	b.MoveInt(ahead, srcStride)
	b.ShiftLeft(ahead, 2)
	b.Consume(m, 1, func() {
		n, from, to := b.IntArg("n"), b.Reg(), b.Reg()
		b.MoveInt(from, src)
		b.MoveInt(to, dst)
		move := func(s step) { s.store(to, s.load(from)) }
		// Copy the row into each full tile while prefetching four rows down. The sweep then copies what is left.
		b.Consume(n, vectors*b.perVec(), func() {
			for offset := 0; offset < vectors*b.Width; offset += cacheLine {
				b.Prefetch(asm.Indexed(from, ahead, 1).Plus(offset))
			}
			for slot := range vectors {
				move(step{b, slot, slot * b.Width, asm.Whole})
			}
			b.AddConst(from, vectors*b.Width)
			b.AddInt(to, to, tileStride)
		})
		b.sweep(n, 1, []asm.Reg{from, to}, move)
		b.AddInt(src, src, srcStride)
		b.AddConst(dst, vectors*b.Width)
	})
}

// copyRows: dst = src, for m ≥ 1 rows of n elements. Rows of exactly one cache line have a loop of their own.
func copyRows(b builder) {
	m, src, srcStride := b.IntArg("m"), b.IntArg("src"), b.strideArg("srcStride")
	dst, dstStride := b.IntArg("dst"), b.strideArg("dstStride")
	eachRow := func(copyRow func()) {
		b.Repeat(m, 1, func() {
			copyRow()
			b.AddInt(src, src, srcStride)
			b.AddInt(dst, dst, dstStride)
		})
	}
	b.Unless(b.IntArg("n"), asm.NotEqual, b.lineLength(), func() {
		eachRow(func() { b.storeLine(asm.At(dst, 0), b.loadLine(asm.At(src, 0))) })
		b.Return()
	})
	eachRow(func() {
		from, to := b.CopyOf(src), b.CopyOf(dst)
		b.sweep(b.IntArg("n"), 4, []asm.Reg{from, to}, func(s step) { s.store(to, s.load(from)) })
	})
}

// transpose: dst = srcᵀ. It transposes squares in registers, each one vector wide, and m and n must be multiples of
// that width. It takes enough squares at a time to write a cache line's worth of each row of dst, because a line that
// is half written may be evicted before the next visit.
func transpose(b builder) {
	side := b.perVec()
	m, src, srcStride := b.IntArg("m"), b.IntArg("src"), b.strideArg("srcStride")
	dst, dstStride := b.IntArg("dst"), b.strideArg("dstStride")
	for _, squares := range unrolled(cacheLine / b.Width) {
		b.Consume(m, squares*side, func() {
			b.transposeStrip(squares, src, srcStride, dst, dstStride)
			for range squares * side {
				b.AddInt(src, src, srcStride)
			}
			b.AddConst(dst, squares*b.Width)
		})
	}
}

// transposeStrip turns a strip of src, n columns wide and the given number of squares high, into columns of dst.
func (b builder) transposeStrip(squares int, src, srcStride, dst, dstStride asm.Reg) {
	n, from, to, srcRow, dstRow := b.IntArg("n"), b.CopyOf(src), b.CopyOf(dst), b.Reg(), b.Reg()
	b.Consume(n, b.perVec(), func() {
		// Squares that lie one below another in src lie side by side in dst.
		b.MoveInt(srcRow, from)
		for i := range squares {
			b.MoveInt(dstRow, to)
			b.Scope(func() { b.storeSquare(b.loadTransposed(srcRow, srcStride), dstRow, dstStride, i) })
		}
		b.MoveInt(to, dstRow)
		b.AddConst(from, b.Width)
	})
}

// storeSquare stores the vectors in successive rows, i vectors from their start, and moves row past them.
func (b builder) storeSquare(square []asm.Vec, row, stride asm.Reg, i int) {
	for _, v := range square {
		b.Store(asm.At(row, i*b.Width), v, asm.Whole)
		if b.intel && i == 0 { // on Intel's cores, stores to so many rows would miss the cache one after another
			b.PrefetchFar(asm.At(row, cacheLine))
		}
		b.AddInt(row, row, stride)
	}
}

// loadTransposed returns the columns of the square that starts at row, and moves row past it.
func (b builder) loadTransposed(row, stride asm.Reg) []asm.Vec {
	square := make([]asm.Vec, b.perVec())
	for i := range square {
		square[i] = b.Vec()
		b.Load(square[i], asm.At(row, 0), asm.Whole)
		b.AddInt(row, row, stride)
	}
	// Each stage swaps the off-diagonal quarters of every block of 2·gap rows and columns.
	spare := b.Vec()
	for gap := 1; gap < len(square); gap *= 2 {
		for i := range square {
			if i&gap == 0 {
				b.Exchange(spare, square[i], square[i+gap], gap*b.size())
				square[i], spare = spare, square[i]
			}
		}
	}
	return square
}
