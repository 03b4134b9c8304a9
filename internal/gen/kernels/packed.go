package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// The offsets of a kernel.Group's fields, and its size, in bytes. A packed block stores its rows in groups of equal
// length.
const groupRows, groupLength, groupSize = 0, 4, 8

// indicesAhead is how many entries early an index is read for prefetching. It must equal kernel.IndicesAhead.
const indicesAhead = 48

// packedRow has the registers that point at the current row of a kernel.Packed, whose indices take indexBytes each.
type packedRow struct {
	sparseKernel
	indexBytes int
	// unrolled is the row's length if its code has no loop, and otherwise zero.
	unrolled                                       int
	group, number, index, values, ahead, aheadStep asm.Reg
	indices                                        asm.Reg // those that have been loaded and not yet used
	length, temp                                   asm.Reg // scratch: the caller may use them between loops over the entries
}

// eachPackedRow runs body for each row of the block, group by group. body must leave the pointers at the next row, by
// calling entries with isLast set. Each row length from 1 to mostUnrolled gets its own copy of body, without loops.
func (k sparseKernel) eachPackedRow(indexBytes, mostUnrolled int, body func(packedRow)) {
	groups, rows := k.IntArg("n"), k.Reg()
	r := packedRow{
		sparseKernel: k, indexBytes: indexBytes, group: k.IntArg("groups"), number: k.IntArg("numbers"), index: k.IntArg("index"),
		values: k.IntArg("values"), ahead: k.IntArg("ahead"), aheadStep: k.IntArg("aheadStep"), length: k.Reg(), temp: k.Reg(),
		indices: groups, // no register is left, so the count of groups waits in its argument
	}
	eachRow := func(r packedRow) {
		k.Consume(rows, 1, func() {
			r.prefetchNext()
			body(r)
			k.AddConst(r.number, 2)
		})
	}
	k.Consume(groups, 1, func() {
		done := k.NewLabel("done")
		k.StoreInt(k.Arg("n"), groups, 8)
		k.LoadInt(rows, asm.At(r.group, groupRows), 4)
		r.loadLength()
		for short := r; short.unrolled < mostUnrolled; {
			short.unrolled++
			k.Unless(r.length, asm.NotEqual, short.unrolled, func() {
				eachRow(short)
				k.Jump(done)
			})
		}
		eachRow(r)
		k.Place(done)
		k.LoadInt(groups, k.Arg("n"), 8)
		k.AddConst(r.group, groupSize)
	})
}

func (r packedRow) fixedLength() int { return r.unrolled }

func (r packedRow) loadLength() { r.LoadInt(r.length, asm.At(r.group, groupLength), 4) }

func (r packedRow) loadNumber(dst asm.Reg) asm.Reg {
	r.LoadInt(dst, asm.At(r.number, 0), 2)
	return dst
}

// prefetchNext prefetches the line at ahead, and advances that by aheadStep. Calls are spread over a block's work.
func (r packedRow) prefetchNext() {
	r.PrefetchFar(asm.At(r.ahead, 0))
	r.AddInt(r.ahead, r.ahead, r.aheadStep)
}

func (r packedRow) advance(entries int) {
	r.AddConst(r.index, r.indexBytes*entries)
	r.AddConst(r.values, r.lane*entries)
}

// entries runs body for each entry of the row. distance counts entries from the index and values pointers. half is 0 or
// 1, and says which of two partial sums takes the entry. It is the same with and without unrolling, so both round
// alike.
//
// If isLast is set, the pointers end at the next row and the loop prefetches. Otherwise they end where they began.
func (r packedRow) entries(isLast bool, body func(distance, half int)) {
	if r.unrolled > 0 {
		for e := range r.unrolled {
			r.Scope(func() { body(e, halfOf(e, r.unrolled)) })
			if isLast && e%4 == 3 {
				r.prefetchNext()
			}
		}
		if isLast {
			r.advance(r.unrolled)
		}
		return
	}
	r.loadLength()
	r.eachEntry(r.length, func(distance int) { body(distance, distance%2) }, func(entries int) {
		if r.advance(entries); isLast && (entries == 4 || !r.takesFours()) {
			r.prefetchNext()
		}
	})
	if !isLast {
		r.rewind(r.index, r.indexBytes)
		r.rewind(r.values, r.lane)
	}
}

func (r packedRow) rewind(p asm.Reg, entryBytes int) {
	r.loadLength()
	r.ShiftLeft(r.length, log2(entryBytes))
	r.SubInt(p, r.length)
}

// selected returns the address of the dense operand's row for an entry's column. If that operand is far, the row for a
// later entry is prefetched too. Four-byte indices imply that of a single column. A paired sum has come with its v.
func (r packedRow) selected(dense asm.Reg, distance int) asm.Addr {
	if r.far || r.indexBytes == 4 && r.vectors == 0 && dense != r.pairedSums {
		r.LoadInt(r.temp, asm.At(r.index, r.indexBytes*(indicesAhead+distance)), r.indexBytes)
		r.prefetchRow(r.rowOfDense(dense, r.temp))
	}
	r.loadIndex(distance)
	return r.rowOfDense(dense, r.temp)
}

// loadIndex sets temp to an entry's column. A single column's product is bound by its loads, so it loads eight bytes of short
// indices at once and shifts them out. The distances must come in order, from zero.
func (r packedRow) loadIndex(distance int) {
	at := asm.At(r.index, r.indexBytes*distance)
	if r.vectors > 0 || r.unrolled == 1 || r.indexBytes == 4 {
		r.LoadInt(r.temp, at, r.indexBytes)
		return
	}
	if at.Offset%8 == 0 {
		r.LoadInt(r.indices, at, 8)
	} else {
		r.ShiftRight(r.indices, 8*r.indexBytes)
	}
	r.Truncate(r.temp, r.indices, r.indexBytes)
}

func (r packedRow) valueAt(distance int) asm.Vec { return r.value(asm.At(r.values, r.lane*distance)) }

// groupedRows is the rowLoop for a kernel.Packed. It does not check the indices.
func groupedRows(indexBytes int) rowLoop {
	return func(k sparseKernel, body func(asm.Addr, entryLoop)) {
		dense, z := k.IntArg("dense"), k.Reg()
		visit := func(r packedRow) {
			if r.vectors > 0 { // Z may be in main memory, and the hardware cannot follow the rows' order
				r.LoadInt(z, asm.At(r.number, 2*lookahead), 2)
				r.prefetchRow(r.rowOfZ(z, r.temp))
			}
			body(r.rowOfZ(r.loadNumber(z), r.temp), func(body func(int, asm.Vec, asm.Addr)) {
				r.entries(true, func(distance, half int) { body(half, r.valueAt(distance), r.selected(dense, distance)) })
			})
		}
		k.nearOrFar(func(k sparseKernel) { k.eachPackedRow(indexBytes, 0, visit) })
	}
}
