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
			eachEntry(func(value asm.Vec, v asm.Addr) {
				for j, sum := range row {
					b.MulAddFrom(sum, value, v.Plus(j*b.Width), k.part(j), spare)
				}
			})
			for j, sum := range row {
				b.Store(z.Plus(j*b.Width), sum, k.part(j))
			}
		})
	}
}

// scatter: S += Xᵀ·Z in float64. The dense operand is S, whose rows are padded to whole vectors.
func scatter(vectors int) func(builder) {
	return func(b builder) {
		b.Lane = 8
		k := newSparseKernel(b, vectors)
		k.eachRow(func(z asm.Addr, eachEntry entryLoop) {
			row, sum := make([]asm.Vec, max(vectors, 1)), b.Vec()
			for j := range row {
				row[j] = b.Vec()
				b.Load(row[j], z.Plus(j*b.Width), k.part(j))
			}
			eachEntry(func(value asm.Vec, s asm.Addr) {
				for j := range row {
					b.Load(sum, s.Plus(j*b.Width), asm.Whole)
					b.Do(asm.MulAdd, sum, value, row[j])
					b.Store(s.Plus(j*b.Width), sum, asm.Whole)
				}
			})
		})
	}
}

func (k sparseKernel) part(vector int) asm.Part {
	if vector == k.vectors-1 {
		return asm.Masked
	}
	return asm.Whole
}

// entryLoop runs body for each entry of a row, with its value and the row of the dense operand that it selects.
type entryLoop func(body func(value asm.Vec, dense asm.Addr))

// eachRow runs body for the rows in order, and returns whether every pointer and index was in range.
func (k sparseKernel) eachRow(body func(z asm.Addr, eachEntry entryLoop)) {
	rows, order, ahead := k.IntArg("rows"), k.IntArg("order"), k.IntArg("ahead")
	index, values, cols, dense := k.IntArg("index"), k.IntArg("values"), k.IntArg("cols"), k.IntArg("dense")
	k.Consume(rows, 1, func() {
		z, entry, end, temp := k.Reg(), k.Reg(), k.Reg(), k.Reg()
		arg := func(name string) asm.Reg {
			k.LoadInt(temp, k.Arg(name), 8)
			return temp
		}
		k.Prefetch(asm.Indexed(values, ahead, k.lane))
		k.Prefetch(asm.Indexed(values, ahead, k.lane).Plus(cacheLine))
		k.Prefetch(asm.Indexed(index, ahead, 4))
		k.AddInt(ahead, ahead, arg("aheadStep"))

		k.LoadInt(z, asm.At(order, 0), 2)
		k.AddConst(order, 2)
		k.LoadInt(entry, asm.Indexed(arg("rowPtr"), z, 8), 8)
		k.LoadInt(end, asm.Indexed(temp, z, 8).Plus(8), 8)
		k.Branch(end, asm.Above, arg("entries"), k.corrupt)
		k.Branch(entry, asm.NotBelow, end, k.corrupt)
		if k.vectors > 0 {
			k.MulInt(z, arg("zStride"))
		}
		k.ShiftLeft(z, log2(k.Lane))
		k.AddInt(z, z, arg("z"))
		body(asm.At(z, 0), func(body func(asm.Vec, asm.Addr)) {
			k.eachEntry(entry, end, func() {
				k.LoadInt(temp, asm.Indexed(index, entry, 4), 4)
				k.Branch(temp, asm.NotBelow, cols, k.corrupt)
				if k.vectors > 0 {
					k.MulInt(temp, k.IntArg("denseStride"))
				}
				body(k.value(asm.Indexed(values, entry, k.lane)), asm.Indexed(dense, temp, k.Lane))
			})
		})
	})
	k.returnBool(1)
	k.Return()
	k.Place(k.corrupt)
	k.returnBool(0)
}

// eachEntry emits: do { body; entry++ } while entry != end. A single column's body is too short to pay for a taken
// branch each time, so it is repeated with exits between.
func (k sparseKernel) eachEntry(entry, end asm.Reg, body func()) {
	loop, done := k.NewLabel("entry"), k.NewLabel("done")
	k.Place(loop)
	if k.vectors == 0 {
		for range 3 {
			k.Scope(body)
			k.AddConst(entry, 1)
			k.Branch(entry, asm.Equal, end, done)
		}
	}
	k.Scope(body)
	k.AddConst(entry, 1)
	k.Branch(entry, asm.NotEqual, end, loop)
	k.Place(done)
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
