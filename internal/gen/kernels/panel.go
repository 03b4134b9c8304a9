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

// eachSpreadGroup runs body on rows i, m+i, 2m+i and 3m+i of 4m, for each i, with their elements of a vector.
// Each of the four is then a long stream, where short neighbouring rows would confuse the hardware's prefetcher.
func (b builder) eachSpreadGroup(vector string, body func(rows []asm.Reg, element func(i int) asm.Reg)) {
	m, a, first, gap := b.IntArg("m"), b.IntArg("a"), b.IntArg(vector), b.strideArg("m")
	b.Consume(m, 1, func() {
		rows, p := b.spreadRows(a, b.CopyOf(gap)), b.Reg()
		body(rows, func(i int) asm.Reg { // in order
			if i == 0 {
				b.MoveInt(p, first)
			} else {
				b.AddInt(p, p, gap)
			}
			return p
		})
		b.AddInt(a, a, b.strideArg("stride"))
		b.AddConst(first, b.size())
	})
}

// spreadRows returns four rows from a on. It consumes gap, which is the count of rows between them, times an element's size.
func (b builder) spreadRows(a, gap asm.Reg) []asm.Reg {
	rows := []asm.Reg{b.CopyOf(a), gap, b.Reg(), b.Reg()}
	b.MulIntFrom(rows[1], b.Arg("stride"))
	b.AddInt(rows[2], rows[1], rows[1])
	b.AddInt(rows[1], rows[1], a)
	b.AddInt(rows[3], rows[1], rows[2])
	b.AddInt(rows[2], rows[2], a)
	return rows
}

// groupHeight is the most rows whose sums and factors fit in the registers together.
func (b builder) groupHeight() int {
	if b.isComplex() && b.Vecs <= 16 {
		return 2
	}
	return 4
}

// rowFactors returns the factors that multiply a vector, or its conjugate, by alpha·x[i] for a group of rows.
func (b builder) rowFactors(count int, x asm.Reg, conjugate bool) []factor {
	return b.factorsOf(count, func(i int) number { return b.scaledNumber(false, asm.At(x, i*b.size())) }, conjugate)
}

// partnerFactors is rowFactors for the second term of a Hermitian update, which has conj(alpha).
func (b builder) partnerFactors(count int, y asm.Reg) []factor {
	return b.factorsOf(count, func(i int) number { return b.scaledNumber(true, asm.At(y, i*b.size())) }, true)
}

func (b builder) factorsOf(count int, value func(i int) number, conjugate bool) []factor {
	factors := make([]factor, count)
	for i := range factors {
		factors[i] = b.factor(value(i), conjugate)
	}
	return factors
}

// addRows adds to y the rows times their factors, or subtracts them.
func (s step) addRows(op asm.Op, factors []factor, rows []asm.Reg, y asm.Reg) {
	sum := s.load(y)
	for i, row := range rows {
		if op == asm.MulAdd {
			s.mulAddFrom(sum, factors[i], row)
		} else {
			s.Scope(func() { s.apply(op, sum, factors[i], s.operand(s.load(row))) })
		}
	}
	s.store(y, sum)
}

// mirror is addDots and addRows, with one load of each row.
func (s step) mirror(sums []dotSum, factors []factor, rows []asm.Reg, x, y asm.Reg) {
	v, sum := s.operand(s.load(x)), s.load(y)
	for i, row := range rows {
		s.Scope(func() {
			a := s.load(row)
			s.addTerm(asm.MulAdd, sums[i], a, v)
			s.mulAdd(sum, factors[i], a)
		})
	}
	s.store(y, sum)
}

// term is an outer product: a factor for each row, and a vector.
type term struct {
	factors []factor
	vector  asm.Reg
}

// update adds the terms to the given rows, and passes each result through finish, if there is one.
func (s step) update(terms []term, rows []asm.Reg, finish func(row int, v asm.Vec)) {
	var operands []operand
	for _, t := range terms {
		operands = append(operands, s.operand(s.load(t.vector)))
	}
	for i, row := range rows {
		if row == "" {
			continue
		}
		s.Scope(func() {
			sum := s.load(row)
			for j, t := range terms {
				s.apply(asm.MulAdd, sum, t.factors[i], operands[j])
			}
			if finish != nil {
				finish(i, sum)
			}
			s.store(row, sum)
		})
	}
}

// dotRows: y += alpha·A·x.
func dotRows(b builder) {
	y, signs := b.IntArg("y"), b.signs()
	b.eachRowGroup(4, []asm.Reg{y}, func(rows []asm.Reg) { b.addScaledSums(y, b.rowDots(rows), signs) })
}

func dotSpreadRows(b builder) {
	alpha := b.factor(b.numberArg("alpha"), false)
	b.eachSpreadGroup("y", func(rows []asm.Reg, y func(int) asm.Reg) {
		for i, sum := range b.rowDots(rows) {
			b.addToElement(y(i), alpha, b.finish(sum, false))
		}
	})
}

func (b builder) rowDots(rows []asm.Reg) []dotSum {
	slots := min(4, 8/b.parts/len(rows))
	sums := b.newDotSums(len(rows), slots)
	b.Scope(func() {
		n, x := b.IntArg("n"), b.IntArg("x")
		b.sweepDots(sums, n, slots, append(rows, x), func(s step) {
			s.prefetchRows(rows)
			s.addDots(sums, rows, x)
		})
	})
	return sums
}

// axpyRows: y += alpha·Aᵀ·x, or alpha·Aᴴ·x.
func axpyRows(conjugate bool) func(builder) {
	return func(b builder) {
		x := b.IntArg("x")
		b.eachRowGroup(4, []asm.Reg{x}, func(rows []asm.Reg) { b.addRowsToY(b.rowFactors(len(rows), x, conjugate), rows) })
	}
}

func axpySpreadRows(conjugate bool) func(builder) {
	return func(b builder) {
		b.eachSpreadGroup("x", func(rows []asm.Reg, x func(int) asm.Reg) {
			b.addRowsToY(b.factorsOf(len(rows), func(i int) number { return b.scaledNumber(false, asm.At(x(i), 0)) }, conjugate), rows)
		})
	}
}

func (b builder) addRowsToY(factors []factor, rows []asm.Reg) {
	n, y := b.IntArg("n"), b.IntArg("y")
	b.inPlace().sweep(n, 2, append(rows, y), func(s step) {
		s.prefetchRows(rows)
		s.addRows(asm.MulAdd, factors, rows, y)
	})
}

// mirrorRows: y += alpha·A·x and yCols += alpha·Aᴴ·xRows, in one pass over A.
func mirrorRows(b builder) {
	xRows, y, signs := b.IntArg("xRows"), b.IntArg("y"), b.signs()
	b.eachRowGroup(b.groupHeight(), []asm.Reg{xRows, y}, func(rows []asm.Reg) {
		sums := b.newDotSums(len(rows), 1)
		b.Scope(func() {
			factors := b.rowFactors(len(rows), xRows, true)
			n, x, yCols := b.IntArg("n"), b.IntArg("x"), b.IntArg("yCols")
			b.inPlace().sweep(n, 2, append(rows, x, yCols), func(s step) {
				s.prefetchRows(rows)
				s.mirror(sums, factors, rows, x, yCols)
			})
		})
		b.addScaledSums(y, sums, signs)
	})
}

// updateRows: A += alpha·x·yᵀ, or alpha·x·yᴴ.
func updateRows(conjugate bool) func(builder) {
	return func(b builder) {
		x := b.IntArg("x")
		b.eachRowGroup(4/b.parts, []asm.Reg{x}, func(rows []asm.Reg) {
			n, y := b.IntArg("n"), b.IntArg("y")
			terms := []term{{b.rowFactors(len(rows), x, conjugate), y}}
			b.inPlace().sweep(n, 2, append(rows, y), func(s step) {
				s.prefetchRows(rows)
				s.update(terms, rows, nil)
			})
		})
	}
}

// updateRowsTwice: A += alpha·xRows·yColsᴴ + conj(alpha)·y·xᴴ.
func updateRowsTwice(b builder) {
	xRows, y := b.IntArg("xRows"), b.IntArg("y")
	b.eachRowGroup(b.groupHeight(), []asm.Reg{xRows, y}, func(rows []asm.Reg) {
		n, x, yCols := b.IntArg("n"), b.IntArg("x"), b.IntArg("yCols")
		terms := []term{{b.rowFactors(len(rows), xRows, true), yCols}, {b.partnerFactors(len(rows), y), x}}
		b.inPlace().sweep(n, 2, append(rows, x, yCols), func(s step) {
			s.prefetchRows(rows)
			s.update(terms, rows, nil)
		})
	})
}

// prefetchRows looks only a little way ahead. Any further, and it slows the hardware's own prefetching.
// On Intel's cores any distance does.
func (s step) prefetchRows(rows []asm.Reg) {
	if s.intel {
		return
	}
	for _, row := range rows {
		s.prefetch(row, 4*cacheLine)
	}
}
