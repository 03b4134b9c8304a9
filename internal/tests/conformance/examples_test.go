package conformance

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas"
)

// The answers here are written out, so they hold the reference to account as well.
func TestKnownAnswers(t *testing.T) {
	type entries = [roles][]complex128
	inf := complex(math.Inf(1), 0)
	for _, example := range []struct {
		name     string
		routines string // part of each name
		shape    shape
		adjust   func(*call)
		in       entries // stored entries, row by row
		out      []complex128
		result   complex128
		goOnly   bool // a guarantee of the Go backends, and not a convention of all
	}{
		{
			name: "zero beta clears only the vector", routines: "gemv", shape: shape{1, 1},
			adjust: func(c *call) { c.tA, c.beta, c.spare = blas.Trans, 0, 1 },
			in:     entries{opA: {2}, opX: {3}, opY: {9}}, out: []complex128{6},
		},
		{
			name: "zero beta discards NaN", goOnly: true, routines: "syrk herk", shape: shape{1, 1},
			adjust: func(c *call) { c.uplo, c.tA, c.beta = blas.Lower, c.adjoint(), 0 },
			in:     entries{opA: {2}, opC: {nan}}, out: []complex128{4},
		},
		{
			name: "negative increment", routines: "ger", shape: shape{1, 2},
			adjust: func(c *call) { c.strides[opY] = -1 }, // y is [1 2] in memory
			in:     entries{opA: {0, 0}, opX: {1}, opY: {2, 1}}, out: []complex128{2, 1},
		},
		{
			name: "zero alpha discards NaN", goOnly: true, routines: "gemm", shape: shape{1, 1, 1},
			adjust: func(c *call) { c.alpha, c.beta = 0, 0 },
			in:     entries{opA: {nan}, opB: {1}, opC: {1}}, out: []complex128{0},
		},
		{
			name: "zero times NaN", goOnly: true, routines: "gemm", shape: shape{1, 1, 1},
			adjust: func(c *call) { c.beta = 0 },
			in:     entries{opA: {0}, opB: {nan}, opC: {1}}, out: []complex128{nan},
		},
		{
			name: "zero times infinity", goOnly: true, routines: "gemm symm hemm", shape: shape{1, 1, 1},
			in: entries{opA: {0}, opB: {inf}, opC: {1}}, out: []complex128{nan},
		},
		{
			name: "double subnormal divisor", goOnly: true, routines: "Dtrsm Ztrsm", shape: shape{1, 1},
			in: entries{opA: {1e-310}, opB: {1e-310}}, out: []complex128{1},
		},
		{
			name: "single subnormal divisor", goOnly: true, routines: "Strsm Ctrsm", shape: shape{1, 1},
			in: entries{opA: {1e-40}, opB: {1e-40}}, out: []complex128{1},
		},
		{
			name: "empty sum keeps its offset", routines: "Sdsdot", shape: shape{0},
			adjust: func(c *call) { c.reals[0] = 5 }, result: 5,
		},
		{
			name: "sum in double precision", routines: "Sdsdot Dsdot", shape: shape{2},
			in: entries{opX: {4097, -4096}, opY: {4097, 4098}}, result: 1,
		},
		{name: "two infinities", routines: "nrm2", shape: shape{3}, in: entries{opX: {1, -inf, -inf}}, result: inf},
		{name: "first of equals", routines: "amax", shape: shape{4}, in: entries{opX: {42, 42, 42, 42}}, result: 0},
		{name: "later NaN loses", routines: "amax", shape: shape{5}, in: entries{opX: {5, nan, inf, 8, 9}}, result: 2},
		{name: "first NaN wins", routines: "amax", shape: shape{3}, in: entries{opX: {nan, inf, 8}}, result: 0},
		{name: "no maximum", routines: "amax", shape: shape{0}, result: -1},
		{
			name: "scaling by zero writes zeros", routines: "scal", shape: shape{3},
			adjust: func(c *call) { c.alpha = 0 },
			in:     entries{opX: {nan, inf, 1}}, out: []complex128{0, 0, 0},
		},
		{
			name: "strided scaling by zero writes zeros", routines: "scal", shape: shape{3},
			adjust: func(c *call) { c.alpha, c.strides[opX] = 0, 2 },
			in:     entries{opX: {nan, inf, 1}}, out: []complex128{0, 0, 0},
		},
	} {
		t.Run(example.name, func(t *testing.T) {
			if example.goOnly {
				skipIfNative(t, "special values")
			}
			inTurn(t, routinesNamed(t, example.routines), func(t *testing.T, r *routine, rng *rand.Rand) {
				c := r.plainCall(plainFlags, example.shape)
				if example.adjust != nil {
					example.adjust(&c)
				}
				p := c.poisoned(rng)
				for name, o := range p.each {
					rest := example.in[name]
					o.fill(func() (v complex128) { v, rest = rest[0], rest[1:]; return v })
				}
				want := outcome{result: example.result}
				if example.out != nil {
					want = c.writes(&matrix{p.operands[c.output].band, example.out})
				}
				p.expect(t, want)
			})
		})
	}
}

// routinesNamed returns the routines whose names contain one of the given words.
func routinesNamed(t *testing.T, words string) (found []*routine) {
	for word := range strings.FieldsSeq(words) {
		matches := routinesWhere(func(r *routine) bool { return strings.Contains(r.name, word) })
		if len(matches) == 0 {
			t.Fatalf("no routine is named like %q", word)
		}
		found = append(found, matches...)
	}
	return found
}
