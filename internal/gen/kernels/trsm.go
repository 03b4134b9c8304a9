package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// triangularHeights lists the heights of a triangular strip, which are powers of two.
func triangularHeights(t asm.Target, e element) (heights []int) {
	for rows := 1; rows*e.parts <= tiles[t.Name].rows; rows *= 2 {
		heights = append(heights, rows)
	}
	return heights
}

// triangularStrip computes rows [k, k+rows) of A·B, or of A⁻¹·B if solve is set, for a lower triangular A. The results
// overwrite those rows of B. The first k rows of B must hold their original values for a product, and their solutions
// for a solve.
//
// The argument a points at row k of A. For an upper triangle, the caller passes negative strides.
func triangularStrip(rows int) func(solve bool) func(builder) {
	return func(solve bool) func(builder) {
		return func(b builder) {
			bTile, signs := b.IntArg("b"), b.signs()
			if b.isComplex() {
				b.If("conjA", func() { b.SwapPairs(signs, signs) }, nil)
			}
			b.eachTile(rows,
				func(t gemmTile) { t.triangularTile(solve, bTile, signs) },
				func(bytes int) { b.AddConst(bTile, bytes) })
		}
	}
}

// triangularTile is triangularStrip for the columns of one tile.
func (t gemmTile) triangularTile(solve bool, bTile asm.Reg, signs asm.Vec) {
	// The first k columns of A and rows of B make an ordinary product.
	sums := t.newSums()
	at := t.newCursor(bTile)
	next := t.multiply(sums, at, "")

	// The cursor is now at the triangle on A's diagonal. Each of its columns finishes one row of B.
	for i := range t.rows {
		if solve {
			t.solveRow(sums[i*t.parts:], at.a[i:], at.b, signs)
		} else {
			t.multiplyRow(sums[i*t.parts:], at.a[i:], at.b, signs)
		}
		next()
	}
}

// solveRow solves one row of B: row = (row − sums[0]) / a[0], where a is a column of A from the diagonal down. It then
// adds a[i]·row to the sums of the rows below.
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

// multiplyRow adds a[i]·row to each row's sums, where a is a column of A from the diagonal down. That completes the
// first sum, which then replaces the row in B.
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
