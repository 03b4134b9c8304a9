package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// These float64 kernels serve the secular equation of divide and conquer. They measure each pole x from another, the origin,
// as (x − origin)·(slope·x + offset). That is x − origin, or x² − origin² without cancellation.
//
// Each has a division for every element, which takes longer than all the rest, so they are not unrolled.

type poleMeasure struct {
	builder
	origin, slope, offset asm.Vec
}

func (b builder) newPoleMeasure() poleMeasure {
	return poleMeasure{b, b.splat(b.Arg("origin")), b.splat(b.Arg("slope")), b.splat(b.Arg("offset"))}
}

// distance returns that of the poles at p.
func (m poleMeasure) distance(load func(asm.Reg) asm.Vec, p asm.Reg) asm.Vec {
	x := load(p)
	m.Scope(func() {
		factor := m.Vec()
		m.Do(asm.Mul, factor, x, m.slope)
		m.Do(asm.Add, factor, factor, m.offset)
		m.Do(asm.Sub, x, x, m.origin)
		m.Do(asm.Mul, x, x, factor)
	})
	return x
}

// eachPole runs body on whole vectors, and then on the last elements one at a time. It gives those in every lane, since an
// idle lane could divide by zero. In between, it folds the accumulators by op, so that their first lanes end with the results.
func (b builder) eachPole(op asm.Op, accumulators []asm.Vec, pointers []asm.Reg, body func(load func(asm.Reg) asm.Vec, part asm.Part)) {
	n := b.IntArg("n")
	b.Consume(n, b.perVec(), func() {
		body(step{builder: b}.load, asm.Whole)
		b.advance(pointers, b.Width)
	})
	for i := range accumulators {
		b.fold(op, accumulators[i:i+1], b.lane)
	}
	b.Narrowed(narrowest, func() {
		b.Consume(n, 1, func() {
			body(func(p asm.Reg) asm.Vec { return b.splat(asm.At(p, 0)) }, asm.Part(b.lane))
			b.advance(pointers, b.lane)
		})
	})
}

// secularSums stores Σ y/(distance − shift), and then Σ y/(distance − shift)².
func secularSums(b builder) {
	b = b.summing()
	x, y, m, shift, one, sums := b.IntArg("x"), b.IntArg("y"), b.newPoleMeasure(), b.splat(b.Arg("shift")), b.constant(1), b.Zeros(2)
	b.eachPole(asm.Add, sums, []asm.Reg{x, y}, func(load func(asm.Reg) asm.Vec, _ asm.Part) {
		inverse, term := m.distance(load, x), load(y)
		b.Do(asm.Sub, inverse, inverse, shift)
		b.Do(asm.Div, inverse, one, inverse)
		b.Do(asm.Mul, term, term, inverse)
		b.Do(asm.Add, sums[0], sums[0], term)
		b.Do(asm.MulAdd, sums[1], term, inverse)
	})
	out := b.IntArg("sums")
	for i, sum := range sums {
		b.Store(asm.At(out, i*b.lane), sum, asm.Part(b.lane))
	}
}

// secularVector sets v = y/(distance − shift), and returns Σ v².
func secularVector(b builder) {
	b = b.summing()
	x, y, v, m, shift, sum := b.IntArg("x"), b.IntArg("y"), b.IntArg("v"), b.newPoleMeasure(), b.splat(b.Arg("shift")), b.Zeros(1)
	b.eachPole(asm.Add, sum, []asm.Reg{x, y, v}, func(load func(asm.Reg) asm.Vec, part asm.Part) {
		element := m.distance(load, x)
		b.Do(asm.Sub, element, element, shift)
		b.Do(asm.Div, element, load(y), element)
		b.Store(asm.At(v, 0), element, part)
		b.Do(asm.MulAdd, sum[0], element, element)
	})
	b.returnFloat64(sum[0])
}

// secularProduct returns Π (the distance of origins + shifts)/(the distance of x).
func secularProduct(b builder) {
	b = b.summing()
	x, origins, shifts, m, product := b.IntArg("x"), b.IntArg("origins"), b.IntArg("shifts"), b.newPoleMeasure(), b.constant(1)
	b.eachPole(asm.Mul, []asm.Vec{product}, []asm.Reg{x, origins, shifts}, func(load func(asm.Reg) asm.Vec, _ asm.Part) {
		ratio := m.distance(load, origins)
		b.Do(asm.Add, ratio, ratio, load(shifts))
		b.Do(asm.Div, ratio, ratio, m.distance(load, x))
		b.Do(asm.Mul, product, product, ratio)
	})
	b.returnFloat64(product)
}
