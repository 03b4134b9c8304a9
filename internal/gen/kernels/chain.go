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

// chainPacked: sums += Xᵀ·f(X·v), for a packed block of sparse rows. Its arithmetic is that of gather followed by
// scatter, on a single column.
func chainPacked(indexBytes int) func(builder) {
	return func(b builder) {
		k, v, sums := newSparseKernel(b, 0), b.IntArg("v"), b.IntArg("sums")
		k.eachPackedRow(indexBytes, mostUnrolledEntries, func(r packedRow) { r.chain(v, sums) })
	}
}

// chain adds xᵀ·f(x·v) to sums, for the row x.
func (r packedRow) chain(v, sums asm.Reg) {
	// Both products need the row's values, so an unrolled row holds as many as fit in registers.
	halves, spare := r.Zeros(2), r.Vec()
	held := make([]asm.Vec, min(r.unrolled, r.Vecs-4))
	for e := range held {
		held[e] = r.valueAt(e)
	}
	valueAt := func(distance int, fromHeld func(asm.Vec)) asm.Vec {
		if distance >= len(held) {
			return r.valueAt(distance)
		}
		fromHeld(held[distance])
		return held[distance]
	}

	// z = x·v.
	r.entries(false, func(distance, half int) {
		r.MulAddFrom(halves[half], valueAt(distance, func(asm.Vec) {}), r.selected(v, distance), asm.Whole, spare)
	})
	z := r.combine(asm.Add, halves, 1)

	// z = f(z), with the element of perRow that has the row's number.
	r.rewrite(z, func(int) asm.Addr {
		r.LoadInt(r.temp, r.Arg("perRow"), 8)
		at := asm.Indexed(r.temp, r.loadNumber(r.length), r.lane)
		r.PrefetchFar(at.Plus(perRowAhead))
		return at
	})

	// sums += z·xᵀ, in float64 whatever the element type.
	r.Lane, r.Width = 8, 8
	widen := func(x asm.Vec) {
		if r.lane < 8 {
			r.Widen(x, x)
		}
	}
	widen(z[0])
	r.entries(true, func(distance, _ int) {
		value, sum := valueAt(distance, widen), r.selected(sums, distance)
		r.Load(spare, sum, asm.Whole)
		r.Do(asm.MulAdd, spare, value, z[0])
		r.Store(sum, spare, asm.Whole)
	})
	r.Lane, r.Width = r.lane, r.lane
}

// chainRows: sums += Xᵀ·f(X·v), for a dense X. It takes rows i, gap+i, 2·gap+i and 3·gap+i together, for each i < m, so
// that memory is read as four long streams. Each of the two products prefetches two of the streams, which keeps memory
// busy during both.
func chainRows(b builder) {
	m, a, perRow, ahead := b.IntArg("m"), b.IntArg("a"), b.IntArg("perRow"), b.strideArg("stride")
	b.AddConst(ahead, denseAhead)
	unroll := max(2, cacheLine/b.Width)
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
		var factors []factor
		for _, z := range zs {
			b.Spread(z, z)
			factors = append(factors, factor{re: z})
		}
		b.Scope(func() {
			rows, n, y := b.spreadRows(a, b.strideArg("gap")), b.IntArg("n"), b.IntArg("sums")
			b.inPlace().sweep(n, unroll, append(rows, y), func(s step) {
				s.prefetchAhead(rows[2:], ahead)
				s.addRows(asm.MulAdd, factors, rows, y)
			})
		})

		b.AddInt(a, a, b.strideArg("stride"))
		b.AddConst(perRow, b.size())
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
