package conformance

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas"
)

// mixedCalls returns small calls with every combination of flags, and a few threaded ones.
func (r *routine) mixedCalls(rng *rand.Rand, threaded int) []call {
	var shapes []shape
	for range max(len(r.allFlags()), 4) * byEffort(1, 2, 8) {
		shapes = append(shapes, within(oneOf(rng.IntN, r.geometry.boxes...), 1, rng.IntN))
	}
	calls := r.randomCalls(rng, 1, shapes...)
	calls = append(calls, r.randomCalls(rng, len(r.allFlags()), r.geometry.small())...)
	return append(calls, r.randomCalls(rng, threaded, r.geometry.threaded)...)
}

// One NaN must reach exactly the results whose formula contains it, even if all it meets is zeros.
func TestNaNReachesItsResultsAndNoOthers(t *testing.T) {
	skipIfNative(t, "special values")
	inParallel(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		for _, c := range r.mixedCalls(rng, byEffort(0, 1, 4)) {
			for name := range c.unplaced().each {
				p := c.poisoned(rng).fill(constant(0))
				if p.solves {
					p.setExactDivisors(rng)
				}
				o := p.operands[name]
				i := rng.IntN(min(o.rows, o.cols+o.below))
				first, end := o.span(i)
				o.set(i, first+rng.IntN(end-first), nan)
				p.check(t)
			}
		}
	})
}

// The reciprocal of a subnormal overflows, and so does the squared modulus of a huge complex number.
// Scaling equations by a power of two leaves the solution, and every step towards it, exact.
func TestSolvesWithExtremeDiagonals(t *testing.T) {
	skipIfNative(t, "special values")
	solvers := routinesWhere(func(r *routine) bool { return r.solves })
	inParallel(t, solvers, func(t *testing.T, r *routine, rng *rand.Rand) {
		subnormal, huge := byPrecision(r.element, 0x1p-140, 0x1p-1060), byPrecision(r.element, 0x1p100, 0x1p1000)
		for _, c := range r.mixedCalls(rng, byEffort(0, 2, 8)) {
			c.diag = blas.NonUnit
			equationsAreRows := (c.side == blas.Left) == (c.tA == blas.NoTrans)
			for _, scale := range []complex128{complex(subnormal, 0), complex(huge, 0)} {
				p := c.poisoned(rng).fill(smallIntegers(rng))
				p.setExactDivisors(rng)
				a := p.operands[opA]
				chosen, all := rng.IntN(a.rows), a.rows < 20 && rng.IntN(2) == 0
				for i, j := range a.stored {
					if all || equationsAreRows && i == chosen || !equationsAreRows && j == chosen {
						a.set(i, j, scale*a.get(i, j))
					}
				}
				want := c.writes(scaled(c.alpha, p.operands[c.output].expand()))
				p.replaceSolutionByRightHandSide()
				p.expect(t, want)
			}
		}
	})
}

// vectorOf returns a problem for a routine of one vector.
func (r *routine) vectorOf(rng *rand.Rand, n, increment int, value func() complex128) *problem {
	c := r.plainCall(plainFlags, shape{n})
	c.strides[opX] = increment
	return c.poisoned(rng).fill(value)
}

func TestNormOfOneElementIsExact(t *testing.T) {
	inParallel(t, routinesOf(euclideanNorm), func(t *testing.T, r *routine, rng *rand.Rand) {
		directions := []complex128{1, -1}
		if r.isComplex() {
			directions = append(directions, 1i, -1i)
		}
		extremes := byPrecision(r.element, []float64{2e20, 2e-28, 1e-40}, []float64{2e20, 2e-28, 2e200, 2e-200, 1e-310})
		for _, size := range append(extremes, r.smallest(), r.largest()) {
			for _, direction := range directions {
				for increment := 1; increment <= 2; increment++ {
					p := r.vectorOf(rng, 1, increment, constant(direction*complex(size, 0)))
					want := complex(abs1(p.operands[opX].get(0, 0)), 0)
					if got := p.bind(impl)(); got != want {
						t.Errorf("%v of %v = %v, want %v", p, p.operands[opX].get(0, 0), got, want)
					}
				}
			}
		}
	})
}

func TestNormNeitherOverflowsNorUnderflows(t *testing.T) {
	inParallel(t, routinesOf(euclideanNorm), func(t *testing.T, r *routine, rng *rand.Rand) {
		// Around half the exponent range the squares fit, but their sum or their last bits do not.
		exponents := byPrecision(r.element,
			[]int{-149, -135, -100, -76, -74, -70, -64, 54, 55, 56, 60, 62, 64, 100, 116},
			[]int{-1074, -1040, -800, -539, -537, -530, -512, 502, 503, 504, 508, 510, 512, 800, 1012})
		for _, n := range byEffort([]int{2, 37, 300}, []int{2, 37, 300, 4097, 70001}, []int{2, 3, 37, 300, 4097, 32769, 140001}) {
			for _, exponent := range exponents {
				for _, increment := range []int{1, 3} {
					integer, scale := smallIntegers(rng), complex(math.Ldexp(1, exponent), 0)
					p := r.vectorOf(rng, n, increment, func() complex128 { return scale * integer() })
					if increment == oneOf(rng.IntN, 1, 3) { // an element of another magnitude
						p.operands[opX].set(rng.IntN(n), 0, complex(math.Ldexp(1, oneOf(rng.IntN, exponents...)), 0))
					}
					want := p.reference()
					// A sum of 2n squares loses at most 2n·u and its root half of that. A subnormal root rounds again.
					p.tolerance = float64(n)*p.roundoff()*real(want.result) + p.smallest()
					p.expect(t, want)
				}
			}
		}
	})
}

// A pair of elements is planted on both sides of the boundaries between vectors and between chunks.
func TestReductionsAcrossBoundaries(t *testing.T) {
	inf := complex(math.Inf(1), 0)
	pairs := [][2]complex128{{9, -9}, {9, 10}, {nan, 9}, {9, nan}, {inf, -inf}, {inf, nan}, {nan, inf}}
	places := []struct{ n, first, second int }{
		{40, 0, 39}, {40, 3, 4}, {40, 7, 8}, {40, 15, 16}, {40, 16, 17}, {40, 17, 32}, {40, 38, 39},
		{300, 1, 128}, {300, 127, 128}, {300, 128, 129}, {300, 130, 257}, {300, 256, 299},
		{70001, 32768, 32769}, // -short stops here
		{70001, 0, 65536}, {70001, 32767, 32768}, {70001, 5, 70000}, {70001, 65536, 65537},
		{9000, 4095, 4096}, {9000, 4096, 4097}, {9000, 8192, 8999}, {33000, 16384, 16385},
	}
	reductions := routinesWhere(func(r *routine) bool { return r.operation == firstMaximum || r.operation == euclideanNorm })
	inParallel(t, reductions, func(t *testing.T, r *routine, rng *rand.Rand) {
		for _, at := range byEffort(places[:13], places, places) {
			for increment := 1; increment <= byEffort(1, 2, 3); increment++ {
				p := r.vectorOf(rng, at.n, increment, smallIntegers(rng))
				for _, pair := range pairs {
					p.operands[opX].set(at.first, 0, pair[0])
					p.operands[opX].set(at.second, 0, pair[1])
					p.check(t)
				}
			}
		}
	})
}

func TestMaximumOfEqualElementsIsTheFirst(t *testing.T) {
	inParallel(t, routinesOf(firstMaximum), func(t *testing.T, r *routine, rng *rand.Rand) {
		for _, v := range []complex128{0, 42, nan, complex(r.largest(), r.largest())} {
			for _, n := range []int{1, 17, 300, 70001} {
				r.vectorOf(rng, n, oneOf(rng.IntN, 1, 1, 2), constant(v)).expect(t, outcome{result: 0})
			}
		}
	})
}
