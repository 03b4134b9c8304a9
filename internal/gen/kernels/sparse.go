package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// sparseVectors is the most vectors that a sparse kernel keeps for one row of Z.
const sparseVectors = 4

// sparseKernel multiplies CSR rows with a panel that is vectors wide, the last of them masked.
// Zero vectors means a single contiguous column, in scalar arithmetic.
type sparseKernel struct {
	builder
	vectors int
	corrupt asm.Label
}

func newSparseKernel(b builder, vectors int) sparseKernel {
	if vectors == 0 {
		b.Width = b.Lane
	} else {
		b.Scope(func() { b.SetMask(b.IntArg("lastLanes"), 0) })
		b.Vec() // register 0 keeps the mask
	}
	return sparseKernel{b, vectors, b.NewLabel("corrupt")}
}

// gather: Z += X·V. The dense operand is V.
func gather(vectors int) func(builder) {
	return func(b builder) {
		k := newSparseKernel(b, vectors)
		k.eachRow(func(z asm.Addr, eachEntry entryLoop) {
			sums, spare := b.Vec(), b.Vec()
			row := []asm.Vec{sums}
			for range vectors - 1 {
				row = append(row, b.Vec())
			}
			for j, sum := range row {
				b.Load(sum, z.Plus(j*b.Width), k.part(j))
			}
			if vectors == 0 { // two sums, so that each addition need not wait for the one before
				halves := append(row, b.Zeros(1)...)
				eachEntry(func(distance int, value asm.Vec, v asm.Addr) {
					b.MulAddFrom(halves[distance%2], value, v, asm.Whole, spare)
				})
				b.Do(asm.Add, sums, sums, halves[1])
			} else {
				eachEntry(func(_ int, value asm.Vec, v asm.Addr) {
					for j, sum := range row {
						b.MulAddFrom(sum, value, v.Plus(j*b.Width), k.part(j), spare)
					}
				})
			}
			for j, sum := range row {
				b.Store(z.Plus(j*b.Width), sum, k.part(j))
			}
		})
	}
}

// scatter: S += Xᵀ·Z, in numbers of lane bytes. The dense operand is S, whose rows are padded to whole vectors.
func scatter(lane, vectors int) func(builder) {
	return func(b builder) {
		b.Lane = lane
		k := newSparseKernel(b, vectors)
		k.eachRow(func(z asm.Addr, eachEntry entryLoop) {
			row, sum := make([]asm.Vec, max(vectors, 1)), b.Vec()
			for j := range row {
				row[j] = b.Vec()
				b.Load(row[j], z.Plus(j*b.Width), k.part(j))
			}
			eachEntry(func(_ int, value asm.Vec, s asm.Addr) {
				for j := range row {
					b.Load(sum, s.Plus(j*b.Width), asm.Whole)
					b.Do(asm.MulAdd, sum, value, row[j])
					b.Store(s.Plus(j*b.Width), sum, asm.Whole)
				}
			})
		})
	}
}

// prefetchAt starts to load x[index[e]] for each e. A prefetch cannot fault, so the indices need no check.
func prefetchAt(b builder) {
	n, index, x, j := b.IntArg("n"), b.IntArg("index"), b.IntArg("x"), b.Reg()
	for _, entries := range unrolled(8) {
		b.Consume(n, entries, func() {
			for e := range entries {
				b.LoadInt(j, asm.At(index, 4*e), 4)
				b.Prefetch(asm.Indexed(x, j, b.lane))
			}
			b.AddConst(index, 4*entries)
		})
	}
}

// prefetchRows starts to load the ends of the CSR rows that selected names, and the second line of their values.
func prefetchRows(b builder) {
	n, selected, rows, rowPtr := b.IntArg("n"), b.IntArg("selected"), b.IntArg("rows"), b.IntArg("rowPtr")
	index, values, k, entry := b.IntArg("index"), b.IntArg("values"), b.Reg(), b.Reg()
	b.Consume(n, 1, func() {
		outside := b.NewLabel("outside")
		b.LoadInt(k, asm.At(selected, 0), 4)
		b.Branch(k, asm.NotBelow, rows, outside)
		b.LoadInt(entry, asm.Indexed(rowPtr, k, 8), 8)
		b.Prefetch(asm.Indexed(index, entry, 4))
		b.Prefetch(asm.Indexed(values, entry, b.lane))
		b.Prefetch(asm.Indexed(values, entry, b.lane).Plus(cacheLine))
		b.LoadInt(entry, asm.Indexed(rowPtr, k, 8).Plus(8), 8)
		b.AddConst(entry, -1)
		b.Prefetch(asm.Indexed(index, entry, 4))
		b.Prefetch(asm.Indexed(values, entry, b.lane))
		b.Place(outside)
		b.AddConst(selected, 4)
	})
}

func (k sparseKernel) part(vector int) asm.Part {
	if vector == k.vectors-1 {
		return asm.Masked
	}
	return asm.Whole
}

// entryLoop runs body for each entry of a row, with its value and the row of the dense operand that it selects.
type entryLoop func(body func(distance int, value asm.Vec, dense asm.Addr))

// The fields of a kernel.Row, in bytes.
const rowNumber, rowStart, rowLength, rowSize = 0, 2, 4, 6

// lookahead is kernel.Lookahead.
const lookahead = 6

// eachRow runs body for the listed rows, and returns whether every index was in range.
func (k sparseKernel) eachRow(body func(z asm.Addr, eachEntry entryLoop)) {
	rows, row, ahead, zFirst := k.IntArg("n"), k.IntArg("rows"), k.IntArg("ahead"), k.IntArg("z")
	index, values, cols, dense := k.IntArg("index"), k.IntArg("values"), k.IntArg("cols"), k.IntArg("dense")
	k.Consume(rows, 1, func() {
		z, entry, length, temp := k.Reg(), k.Reg(), k.Reg(), k.Reg()
		k.Prefetch(asm.Indexed(values, ahead, k.lane))
		k.Prefetch(asm.Indexed(values, ahead, k.lane).Plus(cacheLine))
		k.Prefetch(asm.Indexed(index, ahead, 4))
		k.LoadInt(temp, k.Arg("aheadStep"), 8)
		k.AddInt(ahead, ahead, temp)
		k.LoadInt(temp, asm.At(row, lookahead*rowSize+rowStart), 2)
		k.Prefetch(asm.Indexed(values, temp, k.lane))
		k.Prefetch(asm.Indexed(index, temp, 4))

		k.LoadInt(z, asm.At(row, rowNumber), 2)
		k.LoadInt(entry, asm.At(row, rowStart), 2)
		k.LoadInt(length, asm.At(row, rowLength), 2)
		k.AddConst(row, rowSize)
		if k.vectors > 0 {
			k.MulIntFrom(z, k.Arg("zStride"))
		}
		body(asm.Indexed(zFirst, z, k.Lane), func(body func(int, asm.Vec, asm.Addr)) {
			k.eachEntry(entry, length, func(distance int) {
				k.LoadInt(temp, asm.Indexed(index, entry, 4).Plus(4*distance), 4)
				k.Branch(temp, asm.NotBelow, cols, k.corrupt)
				if k.vectors > 0 {
					k.MulIntFrom(temp, k.Arg("denseStride"))
				}
				body(distance, k.value(asm.Indexed(values, entry, k.lane).Plus(k.lane*distance)), asm.Indexed(dense, temp, k.Lane))
			})
		})
	})
	k.returnBool(1)
	k.Return()
	k.Place(k.corrupt)
	k.returnBool(0)
}

// eachEntry runs body for length entries from entry on, with each one's distance from entry. A single column's body is
// too short to pay for a branch each time, so its entries go one, two, and then four at a time.
func (k sparseKernel) eachEntry(entry, length asm.Reg, body func(distance int)) {
	run := func(entries int) func() {
		return func() {
			for distance := range entries {
				k.Scope(func() { body(distance) })
			}
			k.AddConst(entry, entries)
		}
	}
	if k.vectors > 0 {
		k.Consume(length, 1, run(1))
		return
	}
	k.IfSet(length, 0, run(1))
	k.IfSet(length, 1, run(2))
	k.Consume(length, 4, run(4))
}

// value loads one entry into every lane, converting float32 where the arithmetic is in float64.
func (k sparseKernel) value(src asm.Addr) asm.Vec {
	if k.lane == k.Lane {
		return k.splat(src)
	}
	width := k.Width
	k.Lane, k.Width = k.lane, width/2
	v := k.splat(src)
	k.Lane, k.Width = 8, width
	k.Widen(v, v)
	return v
}

func (k sparseKernel) returnBool(value int) {
	k.Scope(func() {
		r := k.Reg()
		k.SetInt(r, value)
		k.StoreInt(k.Arg("ret"), r, 1)
	})
}
