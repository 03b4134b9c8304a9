package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// These kernels multiply a block X of sparse rows with dense matrices. Z has a row for each row of X. The other one,
// called the dense operand, has a row for each column of X, so each entry of X selects one of its rows.

// sparseVectors is the most vector registers that a kernel uses for one row of Z.
const sparseVectors = 4

// sparseKernel emits a kernel for dense rows that fill the given number of vectors, of which the last is masked. Zero
// vectors means that the dense matrices are single contiguous columns, and the arithmetic is scalar.
type sparseKernel struct {
	builder
	vectors int
	// far is set while emitting the loops for a dense operand that outgrows the cache, which prefetch its rows.
	far bool
	// pairedSums is set for a chain whose v and sums lie in pairs, each pairBytes long. It points at the first sum.
	pairedSums asm.Reg
}

const pairBytes = 16

func newSparseKernel(b builder, vectors int) sparseKernel {
	if vectors == 0 {
		b.Width = b.Lane
	} else {
		b.Scope(func() { b.SetMask(b.IntArg("lastLanes"), 0) })
		b.Vec() // register 0 keeps the mask
	}
	return sparseKernel{builder: b, vectors: vectors}
}

// nearOrFar emits loops twice, and the argument far chooses between them. A single column has only one form.
func (k sparseKernel) nearOrFar(loops func(sparseKernel)) {
	if k.vectors == 0 {
		loops(k)
		return
	}
	prefetching := k
	prefetching.far = true
	k.If("far", func() { loops(prefetching) }, func() { loops(k) })
}

// takesFours reports whether the loop over a row's entries is unrolled. Otherwise its branch is hidden by its arithmetic.
func (k sparseKernel) takesFours() bool { return k.vectors == 0 || k.far }

// prefetchRow prefetches the part of a dense row that the kernel uses. Unless that is whole cache lines, the row may
// start anywhere in a line, and so end in one more.
func (k sparseKernel) prefetchRow(row asm.Addr) {
	bytes := max(k.vectors, 1) * k.Width
	for offset := 0; offset < bytes; offset += cacheLine {
		k.Prefetch(row.Plus(offset))
	}
	if bytes%cacheLine != 0 && bytes > cacheLine/2 {
		k.Prefetch(row.Plus(bytes - k.Width))
	}
}

// gather: Z += X·V, or Z = X·V if the argument fresh is set. The dense operand is V.
func gather(vectors int, eachRow rowLoop) func(builder) {
	return func(b builder) {
		k := newSparseKernel(b, vectors)
		eachRow(k, func(z asm.Addr, eachEntry entryLoop) {
			// Load the row of Z, add each entry's value times the row of V that it selects, and store the row again.
			sums, spare := b.Vec(), b.Vec()
			row := []asm.Vec{sums}
			for range vectors - 1 {
				row = append(row, b.Vec())
			}
			b.If("fresh", func() {
				for _, sum := range row {
					b.Zero(sum)
				}
			}, func() {
				for j, sum := range row {
					b.Load(sum, z.Plus(j*b.Width), k.part(j))
				}
			})
			if vectors == 0 { // two sums, so that each addition need not wait for the one before
				halves := append(row, b.Zeros(1)...)
				eachEntry(func(half int, value asm.Vec, v asm.Addr) {
					b.MulAddFrom(halves[half], value, v, asm.Whole, spare)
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

// scatter: S += Xᵀ·Z. The dense operand is S, whose rows are padded to whole vectors. lane is the size in bytes of the
// numbers in S and Z, which may be float64 for a float32 X.
func scatter(lane, vectors int, eachRow rowLoop) func(builder) {
	return func(b builder) {
		b.Lane = lane
		k := newSparseKernel(b, vectors)
		eachRow(k, func(z asm.Addr, eachEntry entryLoop) {
			// Load the row of Z, and add it, times each entry's value, to the row of S that the entry selects.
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

func (k sparseKernel) part(vector int) asm.Part {
	if vector == k.vectors-1 {
		return asm.Masked
	}
	return asm.Whole
}

// entryLoop runs body for each entry of a row. body gets the entry's value and the dense operand's row that it selects.
// half is 0 or 1, for a body that alternates between two partial sums.
type entryLoop func(body func(half int, value asm.Vec, dense asm.Addr))

// rowLoop runs body for each row of a block, with the matching row of Z and a loop over the row's entries. There is one
// for each storage format: listedRows and groupedRows.
type rowLoop func(k sparseKernel, body func(z asm.Addr, eachEntry entryLoop))

// rowOfZ turns a row's number into its address in Z.
func (k sparseKernel) rowOfZ(number, temp asm.Reg) asm.Addr {
	if k.vectors > 0 {
		k.MulIntFrom(number, k.Arg("zStride"))
	}
	k.ShiftLeft(number, log2(k.Lane))
	k.LoadInt(temp, k.Arg("z"), 8)
	k.AddInt(number, number, temp)
	return asm.At(number, 0)
}

// rowOfDense turns a column into the address of its row of the dense operand.
func (k sparseKernel) rowOfDense(dense, column asm.Reg) asm.Addr {
	if k.vectors > 0 {
		k.MulIntFrom(column, k.Arg("denseStride"))
	}
	if k.pairedSums != "" {
		k.ShiftLeft(column, log2(pairBytes/k.Lane))
	}
	return asm.Indexed(dense, column, k.Lane)
}

// eachEntry runs body for length entries. It calls advance to move the pointers after each run of entries, and distance
// is an entry's place within its run.
//
// If the loop is unrolled, the runs are one entry if length is odd, two if its next bit is set, and then four at a time.
func (k sparseKernel) eachEntry(length asm.Reg, body func(distance int), advance func(entries int)) {
	run := func(entries int) func() {
		return func() {
			for distance := range entries {
				k.Scope(func() { body(distance) })
			}
			advance(entries)
		}
	}
	if !k.takesFours() {
		k.Consume(length, 1, run(1))
		return
	}
	k.IfSet(length, 0, run(1))
	k.IfSet(length, 1, run(2))
	k.Consume(length, 4, run(4))
}

// halfOf returns which of two partial sums takes an entry of a row, as the runs of eachEntry decide it.
func halfOf(entry, length int) int { return max(0, entry-length%2) % 2 }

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
