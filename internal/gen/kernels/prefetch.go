package kernels

import "github.com/ballast/ballast/internal/gen/asm"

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

// prefetchRows prefetches the CSR rows whose numbers are in selected: the first and last index and value of each, and
// the second cache line of its values. It skips a number that is out of range.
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
