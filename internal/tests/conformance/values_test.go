package conformance

import (
	"math"
	"math/rand/v2"
)

// smallIntegers draws parts from ±1, ±2 and ±3. Every sum in the tests then stays exact in
// float32, in any order, and no term can be dropped unnoticed.
func smallIntegers(rng *rand.Rand) func() complex128 {
	parts := [8]float64{1, -1, 2, -2, 3, -3, 1, -2}
	var bits, left uint64
	return func() complex128 {
		if bits >>= 6; left == 0 {
			bits, left = rng.Uint64(), 64/6
		}
		left--
		return complex(parts[bits%8], parts[bits/8%8])
	}
}

// fractions draws numbers of full precision and of modulus below 1.
func fractions(rng *rand.Rand) func() complex128 {
	part := func() float64 { return float64(1.4*rng.Float64()) - 0.7 } // not fused, so the same on every CPU
	return func() complex128 { return complex(part(), part()) }
}

func constant(v complex128) func() complex128 { return func() complex128 { return v } }

var nan = complex(math.NaN(), math.NaN())

// fill sets every entry that the call may read. The rest stays poisoned.
func (p *problem) fill(value func() complex128) *problem {
	for name, o := range p.each {
		if p.reads(name) {
			o.fill(value)
		}
	}
	return p
}

// withIntegers fills p so that the right answer involves no rounding.
func (p *problem) withIntegers(rng *rand.Rand) *problem {
	p.fill(smallIntegers(rng))
	switch {
	case p.solves && p.alpha != 0:
		p.setExactDivisors(rng)
		p.replaceSolutionByRightHandSide()
	case p.operation == firstMaximum && p.n > 0:
		// Without a peak the answer would always be among the first few elements.
		p.operands[opX].set(oneOf(rng.IntN, p.n-1, rng.IntN(p.n)), 0, -7+2i)
	}
	return p
}

// setExactDivisors gives A a diagonal whose reciprocals are exact.
func (p *problem) setExactDivisors(rng *rand.Rand) {
	divisors := []complex128{1, -1, 2, -2}
	if p.isComplex() {
		divisors = append(divisors, 1i, -1i, 2i, 1-1i)
	}
	if a := p.operands[opA]; !a.unitDiagonal {
		for i := range a.rows {
			a.set(i, i, oneOf(rng.IntN, divisors...))
		}
	}
}

func (p *problem) replaceSolutionByRightHandSide() {
	b := p.operands[p.output]
	product := p.multiply(p.operands[opA].expand(), b.expand())
	for i, j := range b.stored {
		b.set(i, j, *product.at(i, j))
	}
}

// withFractions fills p and sets its scalars so that nearly every operation rounds.
//
// Each result is then a sum of at most t terms of modulus below 1, where t is twice the largest
// dimension plus one, so in any order its error is below (t+8)·u·t. The factor 4 covers complex
// products and the reference's own error. A solve's matrix is made so dominant that the norm of its
// inverse is below 2, which keeps it within the same bound.
func (p *problem) withFractions(rng *rand.Rand) *problem {
	value := fractions(rng)
	scalar := func(old complex128) complex128 {
		if old == 0 || old == 1 {
			return old
		}
		v := value()
		return byPrecision(p.element, complex128(complex64(v)), v)
	}
	p.setScalars(scalar(p.alpha), scalar(p.beta))
	for i, old := range p.reals {
		p.reals[i] = real(scalar(complex(old, 0)))
	}
	p.fill(value)
	if a := p.operands[opA]; p.solves && p.alpha != 0 {
		shrink := complex(0.5/float64(a.width()), 0)
		for i, j := range a.stored {
			if i == j {
				a.set(i, j, a.get(i, j)+2)
			} else {
				a.set(i, j, a.get(i, j)*shrink)
			}
		}
	}
	roundoff := p.roundoff()
	if p.name == "Dsdot" {
		roundoff = 0x1p-53
	}
	terms := float64(2*max(p.m, p.n, p.k) + 1)
	p.tolerance = 4 * (terms + 8) * roundoff * terms
	return p
}
