package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// triangularHeights lists the heights of a triangular strip, which are powers of two.
func triangularHeights(t asm.Target, e element) (heights []int) {
	for rows := 1; rows*e.parts <= tiles[t.Name].rows; rows *= 2 {
		heights = append(heights, rows)
	}
	return heights
}

// triangularStrip overwrites the rows of B that follow its first k, with their part of A·B or of A⁻¹·B, for a lower
// triangular A. The argument a is the first of the strip's rows. Negative strides make an upper triangle a lower one.
func triangularStrip(rows int) func(solve bool) func(builder) {
	return func(solve bool) func(builder) {
		return func(b builder) {
			bTile, signs := b.IntArg("b"), b.signs()
			if b.isComplex() {
				b.If("conjA", func() { b.SwapPairs(signs, signs) }, nil)
			}
			b.eachTile(rows, func(t gemmTile) {
				sums := t.newSums()
				at := t.newCursor(bTile)
				next := t.multiply(sums, at, "")
				for i := range rows {
					if solve {
						t.solveRow(sums[i*t.parts:], at.a[i:], at.b, signs)
					} else {
						t.multiplyRow(sums[i*t.parts:], at.a[i:], at.b, signs)
					}
					next()
				}
			}, func(bytes int) { b.AddConst(bTile, bytes) })
		}
	}
}

// solveRow finishes the first of the rows, and adds its terms to the others' sums.
func (t gemmTile) solveRow(sums [][]asm.Vec, a []asm.Addr, row asm.Reg, signs asm.Vec) {
	own := sums[0]
	if t.isComplex() {
		t.join(own, sums[1], signs)
	}
	t.Scope(func() {
		for j, v := range t.loadRow(asm.At(row, 0)) {
			t.Do(asm.Sub, own[j], v, own[j])
		}
	})
	t.If("unit", nil, func() { t.divide(own, a[0], signs) })
	t.storeRow(row, own)
	t.outerProduct(sums[t.parts:], a[1:], own)
}

// multiplyRow adds the terms of the first of the rows to all the sums, and replaces that row with its own.
func (t gemmTile) multiplyRow(sums [][]asm.Vec, a []asm.Addr, row asm.Reg, signs asm.Vec) {
	t.Scope(func() {
		old := t.loadRow(asm.At(row, 0))
		t.outerProduct(sums[t.parts:], a[1:], old)
		t.If("unit", func() {
			for j, v := range old {
				t.Do(asm.Add, sums[0][j], sums[0][j], v)
			}
		}, func() { t.outerProduct(sums[:t.parts], a, old) })
	})
	if t.isComplex() {
		t.join(sums[0], sums[1], signs)
	}
	t.storeRow(row, sums[0])
}

func (t gemmTile) storeRow(p asm.Reg, row []asm.Vec) {
	for j, v := range row {
		t.Store(asm.At(p, j*t.Width), v, t.part(j))
	}
}
