package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// These kernels compute the chain sums += Xᵀ·f(X·v) in one pass over X. For each row x they take z = x·v, apply f to z,
// and add z·xᵀ to sums while x is still in registers or in cache.

const (
	// mostUnrolledEntries is the longest sparse row that gets code without loops. In a longer row the loops' overhead
	// is small.
	mostUnrolledEntries = 16
	// perRowAhead is how far ahead, in bytes, perRow is prefetched. A packed block visits its rows out of order, which
	// defeats the hardware's prefetcher, so the distance is chosen to reach past the block's own rows.
	perRowAhead = 32<<10 - cacheLine
	// denseAhead is how far ahead dense rows are prefetched: by one row, and this many bytes more.
	denseAhead = 20 * cacheLine
)

// rewrite applies the chain's f, a kernel.Rewrite, to the first element of each z. That is z·p if the argument weighs
// is set, or else z − p if subtracts is set, or else z. at(i) gives the address of p for zs[i], and is called in order
// of i.
func (b builder) rewrite(zs []asm.Vec, at func(i int) asm.Addr) {
	each := func(op asm.Op) func() {
		return func() {
			for i, z := range zs {
				b.Narrowed(narrowest, func() {
					operand := b.Vec()
					b.Load(operand, at(i), asm.Part(b.lane))
					b.Do(op, z, z, operand)
				})
			}
		}
	}
	b.If("weighs", each(asm.Mul), func() { b.If("subtracts", each(asm.Sub), nil) })
}

// chainedRow is a sparse row in either format, as a chain needs it.
type chainedRow interface {
	// fixedLength is the row's length if its code has no loop, and otherwise zero.
	fixedLength() int
	// entries runs body for each entry. isLast is set on the second of the two calls.
	entries(isLast bool, body func(distance, half int))
	valueAt(distance int) asm.Vec
	selected(dense asm.Reg, distance int) asm.Addr
	loadNumber(dst asm.Reg) asm.Reg
}

// chainPacked: sums += Xᵀ·f(X·v), for a packed block of sparse rows. Its arithmetic is that of gather followed by
// scatter, on a single column.
func chainPacked(indexBytes int, isPaired bool) func(builder) {
	return func(b builder) {
		k, v, sums := newSparseKernel(b, 0), b.IntArg("v"), b.IntArg("sums")
		if isPaired {
			k.pairedSums = sums
		}
		k.eachPackedRow(indexBytes, mostUnrolledEntries, func(r packedRow) { k.chain(r, v, sums, r.temp, r.length) })
	}
}

// chainListed is chainPacked for the rows of a CSR matrix. They are listed by rising length, so a loop for each short
// length comes in turn, and a general one takes the rest.
func chainListed(b builder) {
	k, v, sums := newSparseKernel(b, 0), b.IntArg("v"), b.IntArg("sums")
	k.walkList(func(r listedRow) {
		for length := 1; length <= mostUnrolledEntries+1; length++ {
			row, longer := sizedRow{r, length % (mostUnrolledEntries + 1)}, k.NewLabel("longer")
			k.Consume(r.rows, 1, func() {
				if r.loadField(r.length, 0, rowLength); row.unrolled > 0 {
					k.BranchConst(r.length, asm.NotEqual, length, longer)
					r.loadField(r.entry, 0, rowStart)
				}
				r.prefetchEntries(row.unrolled == 0)
				k.chain(row, v, sums, r.temp, r.length)
				k.AddConst(r.row, rowSize)
			})
			k.Place(longer)
		}
	})
}

// sizedRow is a listedRow whose length is unrolled, unless that is zero.
type sizedRow struct {
	listedRow
	unrolled int
}

func (r sizedRow) fixedLength() int { return r.unrolled }

func (r sizedRow) loadNumber(dst asm.Reg) asm.Reg { return r.loadField(dst, 0, rowNumber) }

func (r sizedRow) entries(_ bool, body func(distance, half int)) {
	for e := range r.unrolled {
		r.Scope(func() { body(e, halfOf(e, r.unrolled)) })
	}
	if r.unrolled == 0 {
		r.loadField(r.entry, 0, rowStart)
		r.loadField(r.length, 0, rowLength)
		r.eachOfRow(func(distance int) { body(distance, distance%2) })
	}
}

// chain adds xᵀ·f(x·v) to sums, for the row x. It overwrites the registers temp and number between the two products.
func (k sparseKernel) chain(x chainedRow, v, sums, temp, number asm.Reg) {
	// Both products need the row's values, so an unrolled row holds as many as fit in registers.
	halves, spare := k.Zeros(2), k.Vec()
	held := make([]asm.Vec, min(x.fixedLength(), k.Vecs-4))
	for e := range held {
		held[e] = x.valueAt(e)
	}
	valueAt := func(distance int, fromHeld func(asm.Vec)) asm.Vec {
		if distance >= len(held) {
			return x.valueAt(distance)
		}
		fromHeld(held[distance])
		return held[distance]
	}

	// z = x·v.
	x.entries(false, func(distance, half int) {
		k.MulAddFrom(halves[half], valueAt(distance, func(asm.Vec) {}), x.selected(v, distance), asm.Whole, spare)
	})
	z := k.combine(asm.Add, halves, 1)

	// z = f(z), with the element of perRow that has the row's number.
	k.rewrite(z, func(int) asm.Addr {
		k.LoadInt(temp, k.Arg("perRow"), 8)
		at := asm.Indexed(temp, x.loadNumber(number), k.lane)
		k.PrefetchFar(at.Plus(perRowAhead))
		return at
	})

	// sums += z·xᵀ, in float64 whatever the element type.
	k.Lane, k.Width = 8, 8
	widen := func(value asm.Vec) {
		if k.lane < 8 {
			k.Widen(value, value)
		}
	}
	widen(z[0])
	x.entries(true, func(distance, _ int) {
		value, sum := valueAt(distance, widen), x.selected(sums, distance)
		k.Load(spare, sum, asm.Whole)
		k.Do(asm.MulAdd, spare, value, z[0])
		k.Store(sum, spare, asm.Whole)
	})
	k.Lane, k.Width = k.lane, k.lane
}

// chainRows: sums += Xᵀ·f(X·v), for a dense X. It takes rows i, gap+i, 2·gap+i and 3·gap+i together, for each i < m, so
// that memory is read as four long streams. Each of the two products prefetches two of the streams, which keeps memory
// busy during both.
func chainRows(b builder) {
	b = b.summing()
	m, a, perRow, ahead := b.IntArg("m"), b.IntArg("a"), b.IntArg("perRow"), b.strideArg("stride")
	b.AddConst(ahead, denseAhead)
	const unroll = 2
	b.Consume(m, 1, func() {
		// z = x·v, for each of the four rows x.
		sums := b.newDotSums(4, 2)
		b.Scope(func() {
			rows, n, v := b.spreadRows(a, b.strideArg("gap")), b.IntArg("n"), b.IntArg("v")
			b.sweepDots(sums, n, unroll, append(rows, v), func(s step) {
				s.prefetchAhead(rows[:2], ahead)
				s.addDots(sums, rows, v)
			})
		})
		var zs []asm.Vec
		for _, sum := range sums {
			zs = append(zs, b.finish(sum, false))
		}

		// z = f(z).
		b.Scope(func() { b.rewriteSpread(zs, perRow) })

		// sums += z·xᵀ, while the rows are still in cache.
		b.atFullWidth(func() { b.Scope(func() { b.addChainedRows(zs, a, ahead, unroll) }) })

		b.AddInt(a, a, b.strideArg("stride"))
		b.AddConst(perRow, b.size())
	})
}

// addChainedRows adds each of four rows, times the first element of its z, to the argument sums.
func (b builder) addChainedRows(zs []asm.Vec, a, ahead asm.Reg, unroll int) {
	var factors []factor
	for _, z := range zs {
		b.Spread(z, z)
		factors = append(factors, factor{re: z})
	}
	rows, n, y := b.spreadRows(a, b.strideArg("gap")), b.IntArg("n"), b.IntArg("sums")
	b.inPlace().sweep(n, unroll, append(rows, y), func(s step) {
		s.prefetchAhead(rows[2:], ahead)
		s.addRows(asm.MulAdd, factors, rows, y)
	})
}

// rewriteSpread is rewrite for rows that are gap apart. perRow points at the first row's operand.
func (b builder) rewriteSpread(zs []asm.Vec, perRow asm.Reg) {
	p, gap := b.CopyOf(perRow), b.strideArg("gap")
	b.rewrite(zs, func(i int) asm.Addr {
		if i > 0 {
			b.AddInt(p, p, gap)
		}
		return asm.At(p, 0)
	})
}

// prefetchAhead prefetches the memory that lies ahead bytes past the step in each row, once for each cache line.
func (s step) prefetchAhead(rows []asm.Reg, ahead asm.Reg) {
	if s.offset%cacheLine != 0 {
		return
	}
	for _, row := range rows {
		s.PrefetchFar(asm.Indexed(row, ahead, 1).Plus(s.offset))
	}
}
