package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// The offsets of a kernel.Row's fields, and its size, in bytes.
const rowNumber, rowStart, rowLength, rowSize = 0, 2, 4, 6

// lookahead is how many rows early a row's entries are prefetched. It must equal kernel.Lookahead.
const lookahead = 6

// listedRows is the rowLoop for a kernel.Rows: CSR arrays, and a list of the rows to visit. The arrays may be a user's,
// so it checks each column index, and makes the kernel return false at the first that is out of range.
func listedRows(k sparseKernel, body func(asm.Addr, entryLoop)) {
	rows, row, ahead, corrupt := k.IntArg("n"), k.IntArg("rows"), k.IntArg("ahead"), k.NewLabel("corrupt")
	index, values, cols, dense := k.IntArg("index"), k.IntArg("values"), k.IntArg("cols"), k.IntArg("dense")
	k.Consume(rows, 1, func() {
		z, entry, length, temp := k.Reg(), k.Reg(), k.Reg(), k.Reg()
		// Prefetch a little of the next block, and then the entries of the row that comes lookahead rows later.
		k.Prefetch(asm.Indexed(values, ahead, k.lane))
		k.Prefetch(asm.Indexed(values, ahead, k.lane).Plus(cacheLine))
		k.Prefetch(asm.Indexed(index, ahead, 4))
		k.LoadInt(temp, k.Arg("aheadStep"), 8)
		k.AddInt(ahead, ahead, temp)
		k.LoadInt(temp, asm.At(row, lookahead*rowSize+rowStart), 2)
		k.Prefetch(asm.Indexed(values, temp, k.lane))
		k.Prefetch(asm.Indexed(index, temp, 4))

		// Visit this row's entries, and stop at a column that is out of range.
		k.LoadInt(z, asm.At(row, rowNumber), 2)
		k.LoadInt(entry, asm.At(row, rowStart), 2)
		k.LoadInt(length, asm.At(row, rowLength), 2)
		k.AddConst(row, rowSize)
		body(k.rowOfZ(z, temp), func(body func(int, asm.Vec, asm.Addr)) {
			k.eachEntry(length, func(distance int) {
				k.LoadInt(temp, asm.Indexed(index, entry, 4).Plus(4*distance), 4)
				k.Branch(temp, asm.NotBelow, cols, corrupt)
				body(distance%2, k.value(asm.Indexed(values, entry, k.lane).Plus(k.lane*distance)), k.rowOfDense(dense, temp))
			}, func(entries int) { k.AddConst(entry, entries) })
		})
	})
	k.returnBool(1)
	k.Return()
	k.Place(corrupt)
	k.returnBool(0)
}

func (k sparseKernel) returnBool(value int) {
	k.Scope(func() {
		r := k.Reg()
		k.SetInt(r, value)
		k.StoreInt(k.Arg("ret"), r, 1)
	})
}
