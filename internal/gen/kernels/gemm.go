package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// tile is the part of C that gemm holds in registers. A complex row counts as two: the products of B with the real
// and with the imaginary parts of A are summed apart, so the inner loop is the real one.
type tile struct{ rows, vectors int }

var tiles = map[string]tile{"avx2": {6, 2}, "avx512": {8, 3}, "neon": {8, 3}}

const cacheLine = 64

// gemm: C = alpha·A·B + real(beta)·C for a strip of rows×n, tile by tile. The last tile is narrower and masked.
func gemm(rows int) func(builder) {
	return func(b builder) {
		vectors := tiles[b.Name].vectors
		n, c, bTile := b.IntArg("n"), b.IntArg("c"), b.IntArg("b")
		b.Consume(n, vectors*b.perVec(), func() {
			gemmTile{b, rows, vectors, asm.Whole}.emit(c, bTile)
			b.AddConst(c, vectors*b.Width)
			b.AddInt(bTile, bTile, b.strideArg("bTileStride"))
		})
		for v := vectors; v >= 1; v-- {
			if before := (v - 1) * b.perVec(); before+1 < vectors*b.perVec() {
				b.Unless(n, asm.Less, before+1, func() {
					b.AddConst(n, -before)
					b.setMask(n)
					gemmTile{b, rows, v, asm.Masked}.emit(c, bTile)
					b.Return()
				})
			}
		}
	}
}

type gemmTile struct {
	builder
	rows, vectors int
	last          asm.Part // of the last vector in each row
}

func (t gemmTile) part(vector int) asm.Part {
	if vector == t.vectors-1 {
		return t.last
	}
	return asm.Whole
}

func (t gemmTile) emit(c, bTile asm.Reg) {
	t.Scope(func() {
		sums := make([][]asm.Vec, t.rows*t.parts)
		for i := range sums {
			sums[i] = t.Zeros(t.vectors)
		}
		t.eachRowOfC(c, func(_ int, row asm.Reg) {
			for offset := 0; offset < t.vectors*t.Width; offset += cacheLine {
				t.Prefetch(asm.At(row, offset))
			}
			t.Prefetch(asm.At(row, t.vectors*t.Width-1))
		})
		t.Scope(func() { t.multiply(sums, bTile) })
		t.write(sums, c)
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

// rowsOfA returns the address of each row's first element, and the registers that move them all.
// One register serves four rows, through three shared offsets.
func (t gemmTile) rowsOfA() (rows []asm.Addr, bases []asm.Reg) {
	offsets := []asm.Reg{"", t.strideArg("aRowStride")}
	for i := 2; i < min(t.rows, 4); i++ {
		offsets = append(offsets, t.Reg())
		t.AddInt(offsets[i], offsets[i-1], offsets[1])
	}
	bases = []asm.Reg{t.IntArg("a")}
	if t.rows > 4 {
		bases = append(bases, t.Reg())
		t.AddInt(bases[1], bases[0], offsets[3])
		t.AddInt(bases[1], bases[1], offsets[1])
	}
	for i := range t.rows {
		rows = append(rows, asm.Indexed(bases[i/4], offsets[i%4], 1))
	}
	return rows, bases
}

// multiply adds the k outer products of a column of A and a row of B to sums.
func (t gemmTile) multiply(sums [][]asm.Vec, bTile asm.Reg) {
	a, bases := t.rowsOfA()
	k, aStride, bRow, bStride := t.IntArg("k"), t.strideArg("aColStride"), t.Reg(), t.strideArg("bRowStride")
	t.MoveInt(bRow, bTile)
	unroll := 1
	if t.last == asm.Whole && len(sums) == tiles[t.Name].rows {
		unroll = 4
	}
	for _, steps := range unrolled(unroll) {
		t.Consume(k, steps, func() {
			for range steps {
				t.Scope(func() { t.outerProduct(sums, a, bRow) })
				t.AddInt(bRow, bRow, bStride)
				for _, base := range bases {
					t.AddInt(base, base, aStride)
				}
			}
		})
	}
}

func (t gemmTile) outerProduct(sums [][]asm.Vec, a []asm.Addr, bRow asm.Reg) {
	row := make([]asm.Vec, t.vectors)
	for j := range row {
		row[j] = t.Vec()
		t.Load(row[j], asm.At(bRow, j*t.Width), t.part(j))
	}
	element := t.Vec()
	for i := range sums {
		t.LoadFactor(element, a[i/t.parts].Plus(i%t.parts*t.lane))
		for j := range row {
			t.MulAddFactor(sums[i][j], row[j], element)
		}
	}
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
	readC := t.Reg()
	t.LoadInt(readC, t.Arg("readC"), 1)
	t.Unless(readC, asm.Equal, 0, func() {
		beta, spare := t.splat(t.realArg("beta")), t.Vec()
		each(func(sum asm.Vec, at asm.Addr, p asm.Part) { t.MulAddFrom(sum, beta, at, p, spare) })
	})
	each(func(sum asm.Vec, at asm.Addr, p asm.Part) { t.Store(at, sum, p) })
}

// joinParts turns the rows P = re(A)·B and Q = im(A)·B into the one row P + iQ.
func (t gemmTile) joinParts(sums [][]asm.Vec) (joined [][]asm.Vec) {
	t.Scope(func() {
		signs, plus := t.constant(-1), t.constant(1)
		t.Do(asm.ZipLow, signs, signs, plus)
		for i := 0; i < len(sums); i += 2 {
			for j, q := range sums[i+1] {
				t.SwapPairs(q, q)
				t.Do(asm.MulAdd, sums[i][j], q, signs)
			}
			joined = append(joined, sums[i])
		}
	})
	return joined
}
