package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// A chain adds xᵀ·f(x·v) to a sum for each row x, while that row is in registers or in the nearest cache.

const (
	// A longer sparse row pays for its loops.
	mostUnrolledEntries = 16
	// perRowAhead is past the end of a packed block, whose rows come in no order.
	perRowAhead = 32<<10 - cacheLine
	// denseAhead is how far past the start of its next row a stream is prefetched.
	denseAhead = 20 * cacheLine
)

// rewrite applies a kernel.Rewrite to the first element of each z. at is called for each of them, in order.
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

// chainPacked has the arithmetic of gather and then scatter, for a single column.
func chainPacked(indexBytes int) func(builder) {
	return func(b builder) {
		k, v, sums := newSparseKernel(b, 0), b.IntArg("v"), b.IntArg("sums")
		k.eachPackedRow(indexBytes, mostUnrolledEntries, func(r packedRow) {
			halves, spare := b.Zeros(2), b.Vec()
			held := make([]asm.Vec, min(r.unrolled, b.Vecs-4))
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
			r.entries(false, func(distance, half int) {
				b.MulAddFrom(halves[half], valueAt(distance, func(asm.Vec) {}), r.selected(v, distance), asm.Whole, spare)
			})
			z := b.combine(asm.Add, halves, 1)
			b.rewrite(z, func(int) asm.Addr {
				b.LoadInt(r.temp, b.Arg("perRow"), 8)
				at := asm.Indexed(r.temp, r.loadNumber(r.length), b.lane)
				b.PrefetchFar(at.Plus(perRowAhead))
				return at
			})

			b.Lane, b.Width = 8, 8
			widen := func(x asm.Vec) {
				if b.lane < 8 {
					b.Widen(x, x)
				}
			}
			widen(z[0])
			r.entries(true, func(distance, _ int) {
				value, sum := valueAt(distance, widen), r.selected(sums, distance)
				b.Load(spare, sum, asm.Whole)
				b.Do(asm.MulAdd, spare, value, z[0])
				b.Store(sum, spare, asm.Whole)
			})
			b.Lane, b.Width = b.lane, b.lane
		})
	}
}

// chainRows takes rows i, gap+i, 2·gap+i and 3·gap+i together, for each i < m. Each of its two sweeps prefetches two of
// those streams, so that memory is never idle.
func chainRows(b builder) {
	m, a, perRow, ahead := b.IntArg("m"), b.IntArg("a"), b.IntArg("perRow"), b.strideArg("stride")
	b.AddConst(ahead, denseAhead)
	sweepRows := func(vector string, prefetched int, sweep func(n asm.Reg, rows []asm.Reg, x asm.Reg, prefetch func(step))) {
		b.Scope(func() {
			rows := b.spreadRows(a, b.strideArg("gap"))
			sweep(b.IntArg("n"), rows, b.IntArg(vector), func(s step) {
				for _, row := range rows[prefetched:][:2] {
					if s.offset%cacheLine == 0 {
						b.PrefetchFar(asm.Indexed(row, ahead, 1).Plus(s.offset))
					}
				}
			})
		})
	}
	unroll := max(2, cacheLine/b.Width)
	b.Consume(m, 1, func() {
		sums := b.newDotSums(4, 2)
		sweepRows("v", 0, func(n asm.Reg, rows []asm.Reg, v asm.Reg, prefetch func(step)) {
			b.sweepDots(sums, n, unroll, append(rows, v), func(s step) {
				prefetch(s)
				s.addDots(sums, rows, v)
			})
		})
		var zs []asm.Vec
		for _, sum := range sums {
			zs = append(zs, b.finish(sum, false))
		}
		b.Scope(func() {
			p, gap := b.CopyOf(perRow), b.strideArg("gap")
			b.rewrite(zs, func(i int) asm.Addr {
				if i > 0 {
					b.AddInt(p, p, gap)
				}
				return asm.At(p, 0)
			})
		})
		var factors []factor
		for _, z := range zs {
			b.Spread(z, z)
			factors = append(factors, factor{re: z})
		}
		sweepRows("sums", 2, func(n asm.Reg, rows []asm.Reg, y asm.Reg, prefetch func(step)) {
			b.inPlace().sweep(n, unroll, append(rows, y), func(s step) {
				prefetch(s)
				s.addRows(asm.MulAdd, factors, rows, y)
			})
		})
		b.AddInt(a, a, b.strideArg("stride"))
		b.AddConst(perRow, b.size())
	})
}
