package kernels

import (
	"slices"

	"github.com/ballast/ballast/internal/gen/asm"
)

// dotSum is a dot product in progress, with an accumulator for each slot of a sweep. straight sums a·x lane by lane.
// For complex elements that gives re·re and im·im, and crossed sums a·swap(x), which gives re·im and im·re.
type dotSum struct{ straight, crossed []asm.Vec }

func (b builder) newDotSums(count, slots int) []dotSum {
	sums := make([]dotSum, count)
	for i := range sums {
		sums[i] = dotSum{b.Zeros(slots), b.Zeros(slots * (b.parts - 1))}
	}
	return sums
}

// sweepDots is sweepInto for a body that adds to sums. Afterwards sums lists only the accumulators that are still in
// use.
func (b builder) sweepDots(sums []dotSum, n asm.Reg, unroll int, pointers []asm.Reg, body func(step)) {
	var lists [][]asm.Vec
	for _, sum := range sums {
		lists = append(lists, sum.straight, sum.crossed)
	}
	b.sweepInto(asm.Add, lists, n, unroll, pointers, body)
	for i, sum := range sums {
		sums[i] = dotSum{spare(sum.straight), spare(sum.crossed)}
	}
}

// spare returns the accumulators that are left after sweepInto.
func spare(list []asm.Vec) []asm.Vec { return list[:min(len(list), spareSlots)] }

// addTerm adds a·x to sum, or subtracts it.
func (s step) addTerm(op asm.Op, sum dotSum, a asm.Vec, x operand) {
	s.Do(op, sum.straight[s.slot%len(sum.straight)], a, x.v)
	if s.isComplex() {
		s.Do(op, sum.crossed[s.slot%len(sum.crossed)], a, x.swapped)
	}
}

// addDots: sums[i] += rows[i]·x, for the step's elements.
func (s step) addDots(sums []dotSum, rows []asm.Reg, x asm.Reg) {
	s.Scope(func() {
		v := s.operand(s.load(x))
		for i, sum := range sums {
			s.Scope(func() {
				if s.isComplex() {
					s.addTerm(asm.MulAdd, sum, s.load(rows[i]), v)
				} else {
					s.MulAddFrom(sum.straight[s.slot%len(sum.straight)], v.v, s.at(rows[i]), s.part, s.Vec())
				}
			})
		}
	})
}

// finish returns Σ a·x, or Σ conj(a)·x, in the first element of a register.
func (b builder) finish(sum dotSum, conjugate bool) asm.Vec {
	if b.isComplex() {
		b.fold(asm.Add, sum.crossed, b.size())
	}
	b.fold(asm.Add, sum.straight, b.size())
	return b.firstElement(sum, conjugate)
}

// firstElement is finish for a sum that needs no folding, because only the first element of its first accumulator is
// used. For complex types, it combines the four real products into a real and an imaginary part.
func (b builder) firstElement(sum dotSum, conjugate bool) asm.Vec {
	if !b.isComplex() {
		return sum.straight[0]
	}
	re, im, reOp, imOp := sum.straight[0], sum.crossed[0], asm.Sub, asm.Add
	if conjugate {
		reOp, imOp = imOp, reOp
	}
	b.Narrowed(narrowest, func() {
		swapped := b.Vec()
		b.SwapPairs(swapped, re)
		b.Do(reOp, re, re, swapped)
		b.SwapPairs(swapped, im)
		b.Do(imOp, im, im, swapped)
		b.Do(asm.ZipLow, re, re, im)
	})
	return re
}

// eachTotal adds up the lanes of 1, 2 or 4 sums, and packs the totals side by side into 16-byte vectors. It runs body
// on each vector, with a step whose offset and size match those totals' place in a contiguous result.
//
// Each stage interleaves two vectors and adds the low result to the high one, which folds two sums with one addition.
// For complex types, the last stage multiplies by signs, to form re·re − im·im and re·im + im·re.
func (b builder) eachTotal(sums []dotSum, signs asm.Vec, body func(s step, totals asm.Vec)) {
	var vs []asm.Vec
	for _, sum := range sums {
		vs = slices.Concat(vs, b.combine(asm.Add, sum.straight, 1), b.combine(asm.Add, sum.crossed, 1))
	}
	for bytes := b.lane; bytes < narrowest; bytes *= 2 {
		for pair := range slices.Chunk(vs, 2) {
			b.Scope(func() {
				high := b.Vec()
				b.Lane = bytes
				b.Do(asm.ZipHigh, high, pair[0], pair[len(pair)-1])
				b.Do(asm.ZipLow, pair[0], pair[0], pair[len(pair)-1])
				if b.Lane = b.lane; b.isComplex() && 2*bytes == narrowest {
					b.Do(asm.MulAdd, pair[0], high, signs)
				} else {
					b.Do(asm.Add, pair[0], pair[0], high)
				}
			})
		}
		var firsts []asm.Vec
		for pair := range slices.Chunk(vs, 2) {
			firsts = append(firsts, pair[0])
		}
		vs = firsts
	}
	for i := range vs {
		totals := b.fold(asm.Add, vs[i:i+1], narrowest)
		b.Narrowed(narrowest, func() { body(step{b, 0, i * narrowest, asm.Part(min(narrowest, len(sums)*b.size()))}, totals) })
	}
}

// addScaledSums: y[i] += alpha·sums[i].
func (b builder) addScaledSums(y asm.Reg, sums []dotSum, signs asm.Vec) {
	b.Scope(func() {
		alpha := b.factor(b.numberArg("alpha"), false)
		b.eachTotal(sums, signs, func(s step, totals asm.Vec) {
			out := s.load(y)
			b.mulAdd(out, alpha, totals)
			s.store(y, out)
		})
	})
}
