package kernels

import (
	"slices"

	"github.com/ballast/ballast/internal/gen/asm"
)

// tile is the shape of the part of C that gemm holds in registers: so many rows, of so many vectors each.
//
// A complex row takes two of those rows. The products of B with the real and with the imaginary parts of A are summed
// separately and joined at the end, so complex types run the same inner loop as real ones.
type tile struct{ rows, vectors int }

var tiles = map[string]tile{"avx2": {6, 2}, "avx512": {8, 3}, "neon": {8, 3}}

const cacheLine = 64

// gemm: C = alpha·A·B + real(beta)·C for a strip of rows×n. For complex types, conjA and conjB conjugate the operands.
func gemm(rows int) func(builder) {
	return func(b builder) {
		c, bTile, ahead := b.IntArg("c"), b.IntArg("b"), b.strideArg("aRowStride")
		// Prefetching starts 8 rows of A further down, or 4 for complex types, and goes one row further with each tile.
		b.ShiftLeft(ahead, 3-b.parts/2)
		b.eachTile(rows, func(t gemmTile) {
			// Sum the tile's k outer products in registers while C is on its way to the cache, and then update C once.
			sums := t.newSums()
			t.prefetchC(c)
			t.Scope(func() {
				at := t.newCursor(bTile)
				if t.isFull() && t.Arch == "amd64" {
					t.multiplyCompact(sums, at, ahead)
				}
				t.multiply(sums, at, ahead)
			})
			t.write(sums, c)
		}, func(bytes int) {
			b.AddConst(c, bytes)
			b.AddInt(ahead, ahead, b.strideArg("aRowStride"))
			b.AddInt(bTile, bTile, b.strideArg("bTileStride"))
		})
	}
}

// eachTile runs body on each tile of a strip of n columns, and calls advance with the width of each full one. The
// remaining columns make one narrower tile, whose last vector may be masked. The kernel returns after that tile.
func (b builder) eachTile(rows int, body func(gemmTile), advance func(bytes int)) {
	n, vectors := b.IntArg("n"), tiles[b.Name].vectors
	b.Consume(n, vectors*b.perVec(), func() {
		b.Scope(func() { body(gemmTile{b, rows, vectors, asm.Whole}) })
		advance(vectors * b.Width)
	})
	for v := vectors; v >= 1; v-- {
		if v < vectors && !b.CheapMasks {
			b.Unless(n, asm.NotEqual, v*b.perVec(), func() {
				body(gemmTile{b, rows, v, asm.Whole})
				b.Return()
			})
		}
		if before := (v - 1) * b.perVec(); b.perVec() > 1 {
			b.Unless(n, asm.Less, before+1, func() {
				b.AddConst(n, -before)
				b.setMask(n)
				body(gemmTile{b, rows, v, asm.Masked})
				b.Return()
			})
		}
	}
}

// gemmTile emits the code for a tile of one shape.
type gemmTile struct {
	builder
	rows, vectors int
	last          asm.Part // how much of each row's last vector belongs to the tile
}

func (t gemmTile) part(vector int) asm.Part {
	if vector == t.vectors-1 {
		return t.last
	}
	return asm.Whole
}

func (t gemmTile) newSums() [][]asm.Vec {
	sums := make([][]asm.Vec, t.rows*t.parts)
	for i := range sums {
		sums[i] = t.Zeros(t.vectors)
	}
	return sums
}

func (t gemmTile) isFull() bool {
	return t.last == asm.Whole && tiles[t.Name] == tile{t.rows * t.parts, t.vectors}
}

// prefetchC prefetches the tile of C. It skips that for a small k, where the product would end before C could arrive.
func (t gemmTile) prefetchC(c asm.Reg) {
	t.Scope(func() {
		t.Unless(t.IntArg("k"), asm.Less, 24, func() {
			t.eachRowOfC(c, func(_ int, row asm.Reg) {
				for offset := 0; offset < t.vectors*t.Width; offset += cacheLine {
					t.Prefetch(asm.At(row, offset))
				}
				t.Prefetch(asm.At(row, t.vectors*t.Width-1))
			})
		})
	})
}

func (t gemmTile) eachRowOfC(c asm.Reg, body func(i int, row asm.Reg)) {
	t.Scope(func() {
		row, stride := t.Reg(), t.strideArg("cStride")
		t.MoveInt(row, c)
		for i := range t.rows {
			body(i, row)
			if i < t.rows-1 {
				t.AddInt(row, row, stride)
			}
		}
	})
}

// rowsOfA returns the address of the first element in each of the tile's rows of A. To save registers, up to four rows
// share a base register, and differ by multiples of the stride. Advancing the bases moves all the rows along.
func (t gemmTile) rowsOfA() (rows []asm.Addr, bases []asm.Reg) {
	offsets := []asm.Addr{{}, {Index: t.strideArg("aRowStride"), Scale: 1}}
	for i := 2; i < min(t.rows, 4); i++ {
		stride := offsets[1].Index
		if i == 2 && t.Arch == "amd64" { // amd64 is short of registers, and can scale an index for free
			offsets = append(offsets, asm.Addr{Index: stride, Scale: 2})
			continue
		}
		multiple := t.CopyOf(stride)
		for range i - 1 {
			t.AddInt(multiple, multiple, stride)
		}
		offsets = append(offsets, asm.Addr{Index: multiple, Scale: 1})
	}
	bases = []asm.Reg{t.IntArg("a")}
	if t.rows > 4 {
		bases = append(bases, t.Reg())
		t.AddInt(bases[1], bases[0], offsets[3].Index)
		t.AddInt(bases[1], bases[1], offsets[1].Index)
	}
	for i := range t.rows {
		rows = append(rows, asm.Indexed(bases[i/4], offsets[i%4].Index, offsets[i%4].Scale))
	}
	return rows, bases
}

// cursor is the inner loop's position: the current column of A, the matching row of B, and how many of the k are left.
type cursor struct {
	a       []asm.Addr
	bases   []asm.Reg // the registers that the addresses in a are relative to
	b, left asm.Reg
}

func (t gemmTile) newCursor(bTile asm.Reg) cursor {
	a, bases := t.rowsOfA()
	return cursor{a, bases, t.CopyOf(bTile), t.IntArg("k")}
}

// multiply is the inner loop: for each remaining position of the cursor, sums += (column of A)·(row of B). It returns a
// function that emits one more advance of the cursor.
//
// A full tile is unrolled four times, and prefetches unless ahead is the zero Reg.
func (t gemmTile) multiply(sums [][]asm.Vec, at cursor, ahead asm.Reg) (next func()) {
	aStride, bStride := t.strideArg("aColStride"), t.strideArg("bRowStride")
	next = func() {
		t.AddInt(at.b, at.b, bStride)
		for _, base := range at.bases {
			t.AddInt(base, base, aStride)
		}
	}
	unroll := 1
	if t.isFull() {
		unroll = 4
	}
	for _, steps := range unrolled(unroll) {
		prefetches := steps > 1 && ahead != ""
		t.Consume(at.left, steps, func() {
			if prefetches {
				t.prefetchA(at, ahead, steps)
			}
			for range steps {
				if prefetches {
					t.prefetchB(asm.At(at.b, 0))
				}
				t.Scope(func() { t.outerProduct(sums, at.a, t.loadRow(asm.At(at.b, 0))) })
				next()
			}
		})
	}
	return next
}

// multiplyCompact is a faster inner loop for the usual case, in which A's rows are contiguous and B's tile is packed.
// The strides are then constants, so it needs fewer integer additions, which compete with the products for execution
// ports. It takes eight steps at a time and leaves the rest, or in any other case all of them, to multiply.
func (t gemmTile) multiplyCompact(sums [][]asm.Vec, at cursor, ahead asm.Reg) {
	const steps = 8
	rowBytes := t.vectors * t.Width
	body := func() {
		t.prefetchA(at, ahead, steps)
		for step := range steps {
			var a []asm.Addr
			for _, row := range at.a {
				a = append(a, row.Plus(step*t.size()))
			}
			bRow := asm.At(at.b, step*rowBytes)
			t.prefetchB(bRow)
			t.Scope(func() { t.outerProduct(sums, a, t.loadRow(bRow)) })
		}
		t.AddConst(at.b, steps*rowBytes)
		for _, base := range at.bases {
			t.AddConst(base, steps*t.size())
		}
	}
	t.Scope(func() {
		t.Unless(t.strideArg("bRowStride"), asm.NotEqual, rowBytes, func() {
			t.Unless(t.IntArg("aColStride"), asm.NotEqual, 1, func() { t.Consume(at.left, steps, body) })
		})
	})
}

// prefetchA prefetches the elements for so many steps, ahead bytes past each base register of the cursor.
func (t gemmTile) prefetchA(at cursor, ahead asm.Reg, steps int) {
	for _, base := range at.bases {
		for offset := 0; offset < steps*t.size(); offset += cacheLine {
			t.PrefetchFar(asm.Indexed(base, ahead, 1).Plus(offset))
		}
	}
}

// prefetchB prefetches four rows ahead in a packed tile of B, on Intel's cores only.
func (t gemmTile) prefetchB(row asm.Addr) {
	for offset := 0; t.intel && offset < t.vectors*t.Width; offset += cacheLine {
		t.Prefetch(row.Plus(4*t.vectors*t.Width + offset))
	}
}

func (t gemmTile) loadRow(p asm.Addr) []asm.Vec {
	row := make([]asm.Vec, t.vectors)
	for j := range row {
		row[j] = t.Vec()
		t.Load(row[j], p.Plus(j*t.Width), t.part(j))
	}
	return row
}

// outerProduct: sums[i] += a[i]·row. A complex a[i] has two rows of sums, one for each of its parts.
func (t gemmTile) outerProduct(sums [][]asm.Vec, a []asm.Addr, row []asm.Vec) {
	t.Scope(func() {
		element := t.Vec()
		for i := range sums {
			at := a[i/t.parts].Plus(i % t.parts * t.lane)
			if len(row) == 1 {
				t.MulAddSplat(sums[i][0], row[0], at, element)
				continue
			}
			t.LoadFactor(element, at)
			for j := range row {
				t.MulAddFactor(sums[i][j], row[j], element)
			}
		}
	})
}

// write: C = alpha·sums + real(beta)·C, without reading C unless readC is set.
func (t gemmTile) write(sums [][]asm.Vec, c asm.Reg) {
	if t.isComplex() {
		sums = t.joinParts(sums)
	}
	each := func(body func(sum asm.Vec, at asm.Addr, p asm.Part)) {
		t.eachRowOfC(c, func(i int, row asm.Reg) {
			for j, sum := range sums[i] {
				body(sum, asm.At(row, j*t.Width), t.part(j))
			}
		})
	}
	t.Scope(func() {
		alpha := t.factor(t.numberArg("alpha"), false)
		for _, row := range sums {
			for _, sum := range row {
				t.mul(alpha, sum)
			}
		}
	})
	t.If("readC", func() {
		beta, spare := t.splat(t.realArg("beta")), t.Vec()
		each(func(sum asm.Vec, at asm.Addr, p asm.Part) { t.MulAddFrom(sum, beta, at, p, spare) })
	}, nil)
	each(func(sum asm.Vec, at asm.Addr, p asm.Part) { t.Store(at, sum, p) })
}

// joinParts turns the rows P = re(A)·B and Q = im(A)·B into the one row P + iQ, or P − iQ for a conjugated A.
func (t gemmTile) joinParts(sums [][]asm.Vec) (joined [][]asm.Vec) {
	t.Scope(func() {
		signs := t.signs()
		t.If("conjB", func() {
			conjugating := t.Vec()
			t.SwapPairs(conjugating, signs)
			for _, v := range slices.Concat(sums...) {
				t.Do(asm.Mul, v, v, conjugating)
			}
		}, nil)
		t.If("conjA", func() { t.SwapPairs(signs, signs) }, nil)
		for i := 0; i < len(sums); i += 2 {
			t.join(sums[i], sums[i+1], signs)
			joined = append(joined, sums[i])
		}
	})
	return joined
}

// join sets p = p + i·q, or p − i·q if signs has been negated. It overwrites q.
func (t gemmTile) join(p, q []asm.Vec, signs asm.Vec) {
	for j := range q {
		t.SwapPairs(q[j], q[j])
		t.Do(asm.MulAdd, p[j], q[j], signs)
	}
}
