package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// packTiles copies an m×n block of B, row by row, into tiles that are each m rows of one tile's width.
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

// transpose: dst = srcᵀ, in squares of one vector a side. m and n are multiples of that side.
// It takes enough squares at a time to fill lines of dst, which may not stay in cache for a second visit.
func transpose(b builder) {
	side := b.perVec()
	m, src, srcStride := b.IntArg("m"), b.IntArg("src"), b.strideArg("srcStride")
	dst, dstStride := b.IntArg("dst"), b.strideArg("dstStride")
	for _, squares := range unrolled(cacheLine / b.Width) {
		b.Consume(m, squares*side, func() {
			n, from, to, srcRow, dstRow := b.IntArg("n"), b.CopyOf(src), b.CopyOf(dst), b.Reg(), b.Reg()
			b.Consume(n, side, func() {
				b.MoveInt(srcRow, from)
				for i := range squares {
					b.Scope(func() {
						b.MoveInt(dstRow, to)
						for _, v := range b.loadTransposed(srcRow, srcStride) {
							b.Store(asm.At(dstRow, i*b.Width), v, asm.Whole)
							if b.intel && i == 0 { // whose stores to so many rows would miss one after another
								b.PrefetchFar(asm.At(dstRow, cacheLine))
							}
							b.AddInt(dstRow, dstRow, dstStride)
						}
					})
				}
				b.MoveInt(to, dstRow)
				b.AddConst(from, b.Width)
			})
			for range squares * side {
				b.AddInt(src, src, srcStride)
			}
			b.AddConst(dst, squares*b.Width)
		})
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
