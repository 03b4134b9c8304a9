package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// The offsets of a kernel.Term's fields, in bytes.
const termColumn, termRow, termValue = 0, 4, 8

// termsAhead is how many terms early the dense rows are prefetched.
const termsAhead = 24

// listedTerms is the rowLoop for a list of kernel.Term, each of which is a row with one entry. It returns false for a row or a
// column that is out of range.
func listedTerms(k sparseKernel, body func(asm.Addr, entryLoop)) {
	n, term, dense, z, temp := k.IntArg("n"), k.IntArg("terms"), k.IntArg("dense"), k.Reg(), k.Reg()
	rows, cols, corrupt, size := k.IntArg("rows"), k.IntArg("cols"), k.NewLabel("corrupt"), termValue+k.lane
	field := func(dst asm.Reg, later, offset int) asm.Reg {
		k.LoadInt(dst, asm.At(term, later*size+offset), 4)
		return dst
	}
	visit := func() {
		k.Branch(field(z, 0, termRow), asm.NotBelow, rows, corrupt)
		body(k.rowOfZ(z, temp), func(body func(int, asm.Vec, asm.Addr)) {
			k.Branch(field(temp, 0, termColumn), asm.NotBelow, cols, corrupt)
			body(0, k.value(asm.At(term, termValue)), k.rowOfDense(dense, temp))
		})
		k.AddConst(term, size)
	}

	// The last terms prefetch nothing, since what follows them is another thread's.
	k.Unless(n, asm.Less, termsAhead, func() {
		k.AddConst(n, -termsAhead)
		k.Consume(n, 1, func() {
			if k.prefetchRow(k.rowOfDense(dense, field(temp, termsAhead, termColumn))); k.vectors > 0 {
				k.prefetchRow(k.rowOfZ(field(z, termsAhead, termRow), temp))
			}
			visit()
		})
		k.SetInt(n, termsAhead)
	})
	k.Consume(n, 1, visit)
	k.returnBool(1)
	k.Return()
	k.Place(corrupt)
	k.returnBool(0)
}
