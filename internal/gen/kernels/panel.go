package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// The level 2 kernels work on a panel of m rows and n columns, whose stride changes by growth from row to row.

// eachRowGroup runs body on the panel's rows, group at a time and then singly.
// The pointers in perRow move on by one element a row.
func (b builder) eachRowGroup(group int, perRow []asm.Reg, body func(rows []asm.Reg)) {
	m, next, stride := b.IntArg("m"), b.IntArg("a"), b.strideArg("stride")
	for _, count := range unrolled(group) {
		b.Consume(m, count, func() {
			rows := make([]asm.Reg, count)
			for i := range rows {
				rows[i] = b.Reg()
			}
			b.Scope(func() {
				growth := b.strideArg("growth")
				for _, row := range rows {
					b.MoveInt(row, next)
					b.AddInt(next, next, stride)
					b.AddInt(stride, stride, growth)
				}
			})
			body(rows)
			for _, p := range perRow {
				b.AddConst(p, count*b.size())
			}
		})
	}
}

// rowFactors returns the factors alpha·x[i] of a group of rows.
func (b builder) rowFactors(count int, x asm.Reg, conjugate bool) []factor {
	factors := make([]factor, count)
	for i := range factors {
		factors[i] = b.factor(b.scaledNumber("alpha", asm.At(x, i*b.size())), conjugate)
	}
	return factors
}

func (b builder) newDotSums(count, slots int) []dotSum {
	sums := make([]dotSum, count)
	for i := range sums {
		sums[i] = b.newDotSum(slots)
	}
	return sums
}

// addScaledSums: y[i] += alpha·sums[i].
func (b builder) addScaledSums(y asm.Reg, sums []dotSum) {
	alpha := b.factor(b.numberArg("alpha"), false)
	for i, sum := range sums {
		b.Scope(func() {
			at, out := asm.At(y, i*b.size()), b.Vec()
			b.Load(out, at, asm.Part(b.size()))
			b.mulAdd(out, alpha, b.finish(sum, false))
			b.Store(at, out, asm.Part(b.size()))
		})
	}
}

// dotRows: y += alpha·A·x.
func dotRows(b builder) {
	y := b.IntArg("y")
	b.eachRowGroup(4, []asm.Reg{y}, func(rows []asm.Reg) {
		slots := min(4, 8/b.parts/len(rows))
		sums := b.newDotSums(len(rows), slots)
		n, x := b.IntArg("n"), b.IntArg("x")
		b.sweep(n, slots, append(rows, x), func(s step) { s.addDots(sums, rows, s.load(x)) })
		b.addScaledSums(y, sums)
	})
}

// axpyRows: y += alpha·Aᵀ·x.
func axpyRows(b builder) {
	x := b.IntArg("x")
	b.eachRowGroup(4, []asm.Reg{x}, func(rows []asm.Reg) {
		factors := b.rowFactors(len(rows), x, false)
		n, y := b.IntArg("n"), b.IntArg("y")
		b.sweep(n, 4, append(rows, y), func(s step) {
			sum := s.load(y)
			for i, row := range rows {
				s.mulAddFrom(sum, factors[i], row)
			}
			s.store(y, sum)
		})
	})
}

// mirrorRows: y += alpha·A·x and yCols += alpha·Aᴴ·xRows, in one pass over A.
func mirrorRows(b builder) {
	xRows, y := b.IntArg("xRows"), b.IntArg("y")
	b.eachRowGroup(4/b.parts, []asm.Reg{xRows, y}, func(rows []asm.Reg) {
		slots := 2 / b.parts
		sums := b.newDotSums(len(rows), slots)
		b.Scope(func() {
			factors := b.rowFactors(len(rows), xRows, true)
			n, x, yCols := b.IntArg("n"), b.IntArg("x"), b.IntArg("yCols")
			b.sweep(n, slots, append(rows, x, yCols), func(s step) {
				b.Scope(func() { s.addDots(sums, rows, s.load(x)) })
				sum := s.load(yCols)
				for i, row := range rows {
					s.mulAddFrom(sum, factors[i], row)
				}
				s.store(yCols, sum)
			})
		})
		b.addScaledSums(y, sums)
	})
}

// updateRows: A += alpha·x·yᵀ.
func updateRows(b builder) {
	x := b.IntArg("x")
	b.eachRowGroup(2, []asm.Reg{x}, func(rows []asm.Reg) {
		factors := b.rowFactors(len(rows), x, false)
		n, y := b.IntArg("n"), b.IntArg("y")
		b.sweep(n, 4, append(rows, y), func(s step) {
			v := s.load(y)
			for i, row := range rows {
				b.Scope(func() {
					sum := s.load(row)
					b.mulAdd(sum, factors[i], v)
					s.store(row, sum)
				})
			}
		})
	})
}

// In a band, each row starts one column to the right of the one before.

// dotBand: y[i] += alpha·Σ A[i][j]·x[i+j].
func dotBand(b builder) {
	first, y := b.IntArg("x"), b.IntArg("y")
	b.eachRowGroup(1, []asm.Reg{first, y}, func(rows []asm.Reg) {
		sums := b.newDotSums(1, 1)
		n, x := b.IntArg("n"), b.Reg()
		b.MoveInt(x, first)
		b.sweep(n, 1, append(rows, x), func(s step) { s.addDots(sums, rows, s.load(x)) })
		b.addScaledSums(y, sums)
	})
}

// axpyBand: y[i+j] += alpha·x[i]·A[i][j].
func axpyBand(b builder) {
	x, first := b.IntArg("x"), b.IntArg("y")
	b.eachRowGroup(1, []asm.Reg{x, first}, func(rows []asm.Reg) {
		factor := b.rowFactors(1, x, false)[0]
		n, y := b.IntArg("n"), b.Reg()
		b.MoveInt(y, first)
		b.sweep(n, 1, append(rows, y), func(s step) {
			sum := s.load(y)
			s.mulAddFrom(sum, factor, rows[0])
			s.store(y, sum)
		})
	})
}
