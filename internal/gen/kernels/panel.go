package kernels

import (
	"slices"

	"github.com/ballast/ballast/internal/gen/asm"
)

// These level 2 kernels work on a panel: a rectangle of m rows and n columns. The stride from one row to the next
// changes by growth elements with each row. That is 0 in full storage, and lets a panel lie in a packed triangle.

// eachRowGroup runs body on the panel's rows, in groups of each of the heights in turn. The last height must be 1. perRow
// points into vectors that have an element for each row, and advances with the rows.
func (b builder) eachRowGroup(heights []int, perRow []asm.Reg, body func(rows []asm.Reg)) {
	m, next, stride := b.IntArg("m"), b.IntArg("a"), b.strideArg("stride")
	for _, count := range heights {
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

// eachSpreadGroup runs body on rows i, m+i, 2m+i and 3m+i of a panel of 4m rows, for each i < m. Memory is then read as
// four long streams, where short neighbouring rows would confuse the hardware's prefetcher. element(j) points at the
// jth of those rows' elements in the named vector.
func (b builder) eachSpreadGroup(vector string, body func(rows []asm.Reg, element func(i int) asm.Reg)) {
	m, a, first, gap := b.IntArg("m"), b.IntArg("a"), b.IntArg(vector), b.strideArg("m")
	b.Consume(m, 1, func() {
		rows, p := b.spreadRows(a, b.CopyOf(gap)), b.Reg()
		body(rows, func(i int) asm.Reg { // body must ask for i = 0, 1, 2, 3 in order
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

// spreadRows returns pointers to four evenly spaced rows, the first at a. gap holds their spacing in rows, multiplied
// by the size of an element, and is consumed.
func (b builder) spreadRows(a, gap asm.Reg) []asm.Reg {
	rows := []asm.Reg{b.CopyOf(a), gap, b.Reg(), b.Reg()}
	b.MulIntFrom(rows[1], b.Arg("stride"))
	b.AddInt(rows[2], rows[1], rows[1])
	b.AddInt(rows[1], rows[1], a)
	b.AddInt(rows[3], rows[1], rows[2])
	b.AddInt(rows[2], rows[2], a)
	return rows
}

// groupHeight is the most rows whose sums and factors fit in AVX2's registers with some to spare. It decides the order of sums.
func (b builder) groupHeight() int { return 4 / b.parts }

// rowFactors returns a factor for each of count rows. The ith maps v to alpha·x[i]·v, or to alpha·x[i]·conj(v).
func (b builder) rowFactors(count int, x asm.Reg, conjugate bool) []factor {
	return b.factorsOf(count, func(i int) number { return b.scaledNumber(false, asm.At(x, i*b.size())) }, conjugate)
}

// partnerFactors returns the factors for the second term of a Hermitian rank-2 update. The ith maps v to
// conj(alpha)·y[i]·conj(v).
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

// addRows: y += Σ factors[i]·rows[i], for the step's elements. If op is MulSub, it subtracts.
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

// mirror: sums[i] += rows[i]·x and y += Σ factors[i]·rows[i]. It does the work of addDots and addRows, but loads each
// row only once.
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

// update adds each term's factors[i]·vector to rows[i], for the step's elements. It skips a row that is the zero Reg.
// If finish is not nil, it may change each result before that is stored.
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

// dotRows: y += alpha·A·x. It takes the dot products of four rows at a time, which share the loads of x.
func dotRows(b builder) {
	b = b.summing()
	y, signs := b.IntArg("y"), b.signs()
	b.eachRowGroup(unrolled(4), []asm.Reg{y}, func(rows []asm.Reg) { b.addScaledSums(y, b.rowDots(rows), signs) })
}

// dotSpreadRows: y += alpha·A·x, like dotRows, but four distant rows at a time. It is for large matrices.
func dotSpreadRows(b builder) {
	b = b.summing()
	alpha := b.factor(b.numberArg("alpha"), false)
	b.eachSpreadGroup("y", func(rows []asm.Reg, y func(int) asm.Reg) {
		for i, sum := range b.rowDots(rows) {
			b.addToElement(y(i), alpha, b.finish(sum, false))
		}
	})
}

// rowDots returns each row's dot product with x, with its lanes still to be added up.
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

// axpyRows: y += alpha·Aᵀ·x, or alpha·Aᴴ·x. It adds four scaled rows at a time, which share a load and a store of y.
func axpyRows(conjugate bool) func(builder) {
	return func(b builder) {
		x := b.IntArg("x")
		b.eachRowGroup(unrolled(4), []asm.Reg{x}, func(rows []asm.Reg) { b.addRowsToY(b.rowFactors(len(rows), x, conjugate), rows) })
	}
}

// axpySpreadRows: y += alpha·Aᵀ·x, or alpha·Aᴴ·x, like axpyRows, but four distant rows at a time.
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

// mirrorRows: y += alpha·A·x and yCols += alpha·Aᴴ·xRows, in one pass over A. This is how a stored panel of a Hermitian
// matrix also stands for its mirror image across the diagonal.
//
// The more rows are read together, the faster a large matrix arrives. Six real or three complex ones fill every register, so the
// pointers xRows and y stay in their arguments.
func mirrorRows(b builder) {
	b = b.summing()
	b.eachRowGroup([]int{6 / b.parts, 4 / b.parts, 1}, nil, func(rows []asm.Reg) {
		sums := b.newDotSums(len(rows), 1)
		b.Scope(func() {
			n := b.takeElements("xRows", len(rows))
			factors := b.rowFactors(len(rows), n, true)
			b.LoadInt(n, b.Arg("n"), 8) // the register has served for the factors
			x, yCols := b.IntArg("x"), b.IntArg("yCols")
			b.inPlace().sweep(n, 2, append(rows, x, yCols), func(s step) {
				s.prefetchRows(rows)
				s.mirrorTightly(sums, factors, rows, x, yCols)
			})
		})
		for _, sum := range sums {
			for _, crossed := range sum.crossed {
				b.SwapPairs(crossed, crossed)
			}
		}
		signs := b.signs()
		for some := range slices.Chunk(sums, b.groupHeight()) {
			b.Scope(func() { b.addScaledSums(b.takeElements("y", len(some)), some, signs) })
		}
	})
}

// takeElements loads a pointer argument, and moves the argument itself on by count elements.
func (b builder) takeElements(name string, count int) asm.Reg {
	p := b.IntArg(name)
	b.Scope(func() {
		next := b.CopyOf(p)
		b.AddConst(next, count*b.size())
		b.StoreInt(b.Arg(name), next, 8)
	})
	return p
}

// mirrorTightly is mirror in three registers. A complex row is swapped in place, and x is not, so the lanes of each crossed
// sum come out swapped.
func (s step) mirrorTightly(sums []dotSum, factors []factor, rows []asm.Reg, x, y asm.Reg) {
	v, sum := s.load(x), s.load(y)
	for i, row := range rows {
		s.Scope(func() {
			a := s.load(row)
			s.Do(asm.MulAdd, sums[i].straight[0], a, v)
			s.Do(asm.MulAdd, sum, a, factors[i].re)
			if s.isComplex() {
				s.SwapPairs(a, a)
				s.Do(asm.MulAdd, sums[i].crossed[0], a, v)
				s.Do(asm.MulAdd, sum, a, factors[i].im)
			}
		})
	}
	s.store(y, sum)
}

// updateRows: A += alpha·x·yᵀ, or alpha·x·yᴴ. It keeps alpha·x[i] in registers for a few rows, and sweeps them
// together.
func updateRows(conjugate bool) func(builder) {
	return func(b builder) {
		x := b.IntArg("x")
		b.eachRowGroup(unrolled(4/b.parts), []asm.Reg{x}, func(rows []asm.Reg) {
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
	b.eachRowGroup(unrolled(b.groupHeight()), []asm.Reg{xRows, y}, func(rows []asm.Reg) {
		n, x, yCols := b.IntArg("n"), b.IntArg("x"), b.IntArg("yCols")
		terms := []term{{b.rowFactors(len(rows), xRows, true), yCols}, {b.partnerFactors(len(rows), y), x}}
		b.inPlace().sweep(n, 2, append(rows, x, yCols), func(s step) {
			s.prefetchRows(rows)
			s.update(terms, rows, nil)
		})
	})
}

// prefetchRows prefetches four cache lines ahead in each row. A longer distance slows the hardware's own prefetching.
// On Intel's cores any distance does, so there it emits nothing.
func (s step) prefetchRows(rows []asm.Reg) {
	if s.intel {
		return
	}
	for _, row := range rows {
		s.prefetch(row, 4*cacheLine)
	}
}

// shortRowBytes is the longest row that axpyShortRows takes. It must equal tuning.ShortRowBytes.
const shortRowBytes = 96

// axpyShortRows: y += alpha·Aᵀ·x, for a real A whose rows fill so many vectors, of which the last is masked. Four rows in turn have
// sums of their own, so that none waits for the one before, and y is touched only at the end.
func axpyShortRows(vectors int) func(builder) {
	return func(b builder) {
		k := newSparseKernel(b, vectors)
		m, a, stride, x := b.IntArg("m"), b.IntArg("a"), b.strideArg("stride"), b.IntArg("x")
		sums := make([][]asm.Vec, vectors)
		for j := range sums {
			sums[j] = b.Zeros(4)
		}
		for _, rows := range unrolled(4) {
			b.Consume(m, rows, func() {
				for i := range rows {
					b.Scope(func() {
						factor, spare := b.splat(asm.At(x, i*b.lane)), b.Vec()
						for j := range sums {
							b.MulAddFrom(sums[j][i], factor, asm.At(a, j*b.Width), k.part(j), spare)
						}
					})
					b.AddInt(a, a, stride)
				}
				b.AddConst(x, rows*b.lane)
			})
		}
		alpha, out, y := b.splat(b.Arg("alpha")), b.Vec(), b.IntArg("y")
		for j := range sums {
			b.Load(out, asm.At(y, j*b.Width), k.part(j))
			b.Do(asm.MulAdd, out, alpha, b.combine(asm.Add, sums[j], 1)[0])
			b.Store(asm.At(y, j*b.Width), out, k.part(j))
		}
	}
}
