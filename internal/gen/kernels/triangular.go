package kernels

import (
	"slices"

	"github.com/ballast/ballast/internal/gen/asm"
)

// These kernels overwrite x. A product walks the triangle in the direction that reads each element of x before it
// changes, and a solve in the direction that finds each unknown before it is needed. If the argument unit is set, the
// diagonal is taken to be ones, and is not read.

// multiplyTriangle: x = A·x.
func multiplyTriangle(upper bool) func(builder) {
	return func(b builder) {
		b = b.summing()
		t, x, signs := b.walk(upper, false), b.IntArg("x"), b.signs()
		t.eachGroup([]asm.Reg{x}, func(g triangle) {
			// Take each row's dot product with x: first in the corner, and then in the common columns.
			rows, sums := g.rows(true), b.newDotSums(g.height, 1)
			b.Narrowed(narrowest, func() { g.multiplyCorner(sums, rows, x) })
			g.common(rows, []asm.Reg{x}, func(s step, v []asm.Reg) { s.addDots(sums, rows, v[0]) })
			g.replaceWithTotals(x, sums, signs)
		})
	}
}

// multiplyCorner adds the product of the corner and x to sums. It leaves out a unit diagonal.
func (t triangle) multiplyCorner(sums []dotSum, rows []asm.Reg, x asm.Reg) {
	for j := 1; j < t.height; j++ {
		t.column(j).addDots(sums[:j], rows, x)
	}
	t.If("unit", nil, func() {
		for j := range rows {
			t.column(j).addDots(sums[j:j+1], rows[j:], x)
		}
	})
}

// replaceWithTotals stores the sums in the group's elements of x. With a unit diagonal, it adds them to those elements.
func (t triangle) replaceWithTotals(x asm.Reg, sums []dotSum, signs asm.Vec) {
	lowest := t.CopyOf(x)
	if t.direction < 0 { // the totals are stored as vectors, so they must be in the order of memory
		slices.Reverse(sums)
		t.AddConst(lowest, (1-t.height)*t.size())
	}
	t.eachTotal(sums, signs, func(s step, totals asm.Vec) {
		t.If("unit", func() { t.Do(asm.Add, totals, totals, s.load(lowest)) }, nil)
		s.store(lowest, totals)
	})
}

// multiplyTransposedTriangle: x = Aᵀ·x.
func multiplyTransposedTriangle(upper bool) func(builder) {
	return func(b builder) {
		t, x := b.inPlace().walk(upper, true), b.IntArg("x")
		t.eachGroup([]asm.Reg{x}, func(g triangle) {
			// Keep the group's elements of x in registers, since the corner overwrites them.
			rows := g.rows(true)
			factors := b.factorsOf(g.height, func(i int) number { return b.numberAt(g.column(i).at(x)) }, false)
			for j := range rows {
				b.Narrowed(narrowest, func() { g.multiplyColumn(factors, rows, x, j) })
			}
			// In the common columns, add each row times its element of x.
			g.common(rows, []asm.Reg{x}, func(s step, v []asm.Reg) { s.addRows(asm.MulAdd, factors, rows, v[0]) })
		})
	}
}

// multiplyColumn sets x[j] = Σ A[i,j]·factors[i], over the rows i ≥ j of the corner.
func (t triangle) multiplyColumn(factors []factor, rows []asm.Reg, x asm.Reg, j int) {
	s, sum := t.column(j), t.Vec()
	t.If("unit", func() { t.Load(sum, s.at(x), s.part) }, func() {
		t.Load(sum, s.at(rows[j]), s.part)
		t.mul(factors[j], sum)
	})
	for i := j + 1; i < t.height; i++ {
		s.mulAddFrom(sum, factors[i], rows[i])
	}
	s.store(x, sum)
}

// solveTriangle: x = A⁻¹·x.
func solveTriangle(upper bool) func(builder) {
	return func(b builder) {
		b = b.summing()
		t, x, signs := b.walk(upper, true), b.IntArg("x"), b.signs()
		t.eachGroup([]asm.Reg{x}, func(g triangle) {
			// The common columns belong to unknowns that are already solved. Sum their terms, then solve the corner.
			sums := b.newDotSums(g.height, 1)
			b.Scope(func() {
				rows := g.rows(false)
				g.common(rows, []asm.Reg{x}, func(s step, v []asm.Reg) { s.addDots(sums, rows, v[0]) })
			})
			var known []asm.Vec
			for _, sum := range sums {
				known = append(known, b.finish(sum, false))
			}
			g.solveCorner(g.rows(true), x, known, signs)
		})
	}
}

// solveTransposedTriangle: x = A⁻ᵀ·x.
func solveTransposedTriangle(upper bool) func(builder) {
	return func(b builder) {
		t, x, signs := b.inPlace().walk(upper, false), b.IntArg("x"), b.signs()
		t.eachGroup([]asm.Reg{x}, func(g triangle) {
			// Solve the corner, then subtract its solutions' terms from the unknowns that remain.
			rows := g.rows(true)
			factors := g.solveCorner(rows, x, nil, signs)
			for _, f := range factors {
				if !b.isComplex() {
					b.Spread(f.re, f.re)
				}
			}
			g.common(rows, []asm.Reg{x}, func(s step, v []asm.Reg) { s.addRows(asm.MulSub, factors, rows, v[0]) })
		})
	}
}

// solveCorner solves for the group's elements of x by substitution in the corner, and stores them. If known is not nil,
// it first subtracts known[i] from x[i]. A growing walk solves with the corner, and a shrinking one with its transpose.
//
// It returns the solutions as factors. For real types only their first lane is set.
func (t triangle) solveCorner(rows []asm.Reg, x asm.Reg, known []asm.Vec, signs asm.Vec) (factors []factor) {
	for i := range rows {
		s := t.column(i)
		v := s.load(x)
		t.Narrowed(narrowest, func() {
			if known != nil {
				t.Do(asm.Sub, v, v, known[i])
			}
			for j, f := range factors {
				t.Scope(func() {
					element, row := t.column(j), rows[i]
					if !t.growing {
						element, row = s, rows[j]
					}
					t.apply(asm.MulSub, v, f, t.operand(element.load(row)))
				})
			}
			t.If("unit", nil, func() { t.divide([]asm.Vec{v}, s.at(rows[i]), signs) })
			s.store(x, v)
		})
		f := factor{v, t.operand(v).swapped}
		if t.isComplex() {
			t.Spread(f.re, f.re)
			t.Spread(f.im, f.im)
			t.Do(asm.Mul, f.im, f.im, signs)
		}
		factors = append(factors, f)
	}
	return factors
}
