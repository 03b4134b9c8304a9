package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// The offsets of a kernel.Row's fields, and its size, in bytes.
const rowNumber, rowStart, rowLength, rowSize = 0, 2, 4, 6

// lookahead is how many rows early a row's entries are prefetched. It must equal kernel.Lookahead.
const lookahead = 6

// entriesAhead is how early, within a long row, a dense row is prefetched.
const entriesAhead = 40

// entriesFetched is how much of the next block one turn prefetches. It must equal kernel.MaxAheadStep.
const entriesFetched = 16

// listedRow has the registers that walk a kernel.Rows: CSR arrays, and a list of the rows to visit. The arrays may be a
// user's, so each column index is checked whenever it is read, and one that is out of range makes the kernel return false.
type listedRow struct {
	sparseKernel
	rows, row, ahead, index, values, cols asm.Reg
	entry, length, temp                   asm.Reg
	corrupt                               asm.Label
}

// walkList runs loops, which must visit the rows, and then returns whether every index was in range.
func (k sparseKernel) walkList(loops func(listedRow)) {
	r := listedRow{
		sparseKernel: k, rows: k.IntArg("n"), row: k.IntArg("rows"), ahead: k.IntArg("ahead"), index: k.IntArg("index"),
		values: k.IntArg("values"), cols: k.IntArg("cols"), entry: k.Reg(), length: k.Reg(), temp: k.Reg(), corrupt: k.NewLabel("corrupt"),
	}
	loops(r)
	k.returnBool(1)
	k.Return()
	k.Place(r.corrupt)
	k.returnBool(0)
}

// prefetchNext prefetches entriesFetched entries at ahead, and advances that by aheadStep.
func (r listedRow) prefetchNext() {
	r.Prefetch(asm.Indexed(r.values, r.ahead, r.lane))
	r.Prefetch(asm.Indexed(r.values, r.ahead, r.lane).Plus(cacheLine))
	r.Prefetch(asm.Indexed(r.index, r.ahead, 4))
	r.LoadInt(r.temp, r.Arg("aheadStep"), 8)
	r.AddInt(r.ahead, r.ahead, r.temp)
}

// prefetchEntries prefetches about as much of the next block as this row has, by the register length, and the entries of
// the row that comes lookahead rows later. Rows of more than 64 entries are in their own order, which the hardware follows.
func (r listedRow) prefetchEntries(mayBeLong bool) {
	r.prefetchNext()
	enough := r.NewLabel("enough")
	for fetched := entriesFetched; mayBeLong && fetched < 4*entriesFetched; fetched += entriesFetched {
		r.BranchConst(r.length, asm.Less, fetched+entriesFetched/2, enough)
		r.prefetchNext()
	}
	r.Place(enough)
	r.loadField(r.temp, lookahead, rowStart)
	r.Prefetch(asm.Indexed(r.values, r.temp, r.lane))
	r.Prefetch(asm.Indexed(r.index, r.temp, 4))
}

// loadField loads a field of the kernel.Row that comes so many rows later.
func (r listedRow) loadField(dst asm.Reg, later, field int) asm.Reg {
	r.LoadInt(dst, asm.At(r.row, later*rowSize+field), 2)
	return dst
}

// selected returns the address of the dense operand's row for the column of an entry, which it checks.
func (r listedRow) selected(dense asm.Reg, distance int) asm.Addr {
	r.LoadInt(r.temp, asm.Indexed(r.index, r.entry, 4).Plus(4*distance), 4)
	r.Branch(r.temp, asm.NotBelow, r.cols, r.corrupt)
	return r.rowOfDense(dense, r.temp)
}

func (r listedRow) valueAt(distance int) asm.Vec {
	return r.value(asm.Indexed(r.values, r.entry, r.lane).Plus(r.lane * distance))
}

// eachOfRow runs body for each entry of the current row. It consumes entry and length.
func (r listedRow) eachOfRow(body func(distance int)) {
	r.eachEntry(r.length, body, func(entries int) { r.AddConst(r.entry, entries) })
}

// laterIndices returns a pointer p such that p[entry] is the column of an entry that will come some tens of entries
// later. Rows are listed by length, so that is in the same place of a later row, unless this row is long. Where those
// indices would lie past the readable ones, it returns the row's own.
func (r listedRow) laterIndices() asm.Reg {
	const mediumRow, longRow, shortRowsAhead = 20, 64, 4
	later, readable := r.Reg(), r.NewLabel("readable")
	r.loadField(later, shortRowsAhead, rowStart)
	r.Unless(r.length, asm.Less, mediumRow, func() { r.loadField(later, 1, rowStart) })
	r.Unless(r.length, asm.Less, longRow, func() {
		r.MoveInt(later, r.entry)
		r.AddConst(later, entriesAhead)
	})
	r.LoadInt(r.temp, r.Arg("readable"), 8)
	r.SubInt(r.temp, r.length)
	r.Branch(r.temp, asm.AtLeast, later, readable)
	r.MoveInt(later, r.entry)
	r.Place(readable)
	r.SubInt(later, r.entry)
	r.ShiftLeft(later, 2)
	r.AddInt(later, later, r.index)
	return later
}

// listedRows is the rowLoop for a kernel.Rows.
func listedRows(k sparseKernel, body func(asm.Addr, entryLoop)) {
	dense, z := k.IntArg("dense"), k.Reg()
	k.walkList(func(r listedRow) {
		k.nearOrFar(func(k sparseKernel) {
			r.sparseKernel = k
			k.Consume(r.rows, 1, func() { r.visit(dense, z, body) })
		})
	})
}

// visit runs body on the current row, and moves to the next.
func (r listedRow) visit(dense, z asm.Reg, body func(asm.Addr, entryLoop)) {
	r.loadField(r.entry, 0, rowStart)
	r.loadField(r.length, 0, rowLength)
	r.prefetchEntries(true)
	var later asm.Reg
	if r.vectors > 0 { // Z may be in main memory, and the hardware cannot follow the rows' order
		r.prefetchRow(r.rowOfZ(r.loadField(z, lookahead, rowNumber), r.temp))
	}
	if r.far {
		later = r.laterIndices()
	}
	body(r.rowOfZ(r.loadField(z, 0, rowNumber), r.temp), func(body func(int, asm.Vec, asm.Addr)) {
		r.eachOfRow(func(distance int) {
			if r.far { // a prefetch cannot fault, so this index needs no check
				r.LoadInt(r.temp, asm.Indexed(later, r.entry, 4).Plus(4*distance), 4)
				r.prefetchRow(r.rowOfDense(dense, r.temp))
			}
			body(distance%2, r.valueAt(distance), r.selected(dense, distance))
		})
	})
	r.AddConst(r.row, rowSize)
}

func (k sparseKernel) returnBool(value int) {
	k.Scope(func() {
		r := k.Reg()
		k.SetInt(r, value)
		k.StoreInt(k.Arg("ret"), r, 1)
	})
}
