package conformance

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
)

// A role names an operand.
type role int

const (
	opA role = iota
	opB
	opC
	opX
	opY
	roles
)

func (o role) String() string { return "abcxy"[o : o+1] }

var (
	sliceParams  = map[string]role{"a": opA, "ap": opA, "b": opB, "c": opC, "x": opX, "y": opY}
	strideParams = map[string]role{"lda": opA, "ldb": opB, "ldc": opC, "incX": opX, "incY": opY}
)

type flags struct {
	tA, tB blas.Transpose
	uplo   blas.Uplo
	diag   blas.Diag
	side   blas.Side
	rotm   blas.Flag
}

// plainFlags also stands in for the flags that a routine does not take.
var plainFlags = flags{blas.NoTrans, blas.NoTrans, blas.Upper, blas.NonUnit, blas.Left, blas.Rescaling}

// A call is a routine with all its arguments but the slices.
// An α or β that the routine does not take is 1.
type call struct {
	*routine
	flags
	m, n, k, kL, kU int
	alpha, beta     complex128
	reals           [4]float64 // rot's cosine and sine, rotm's H or sdsdot's offset
	strides         [roles]int
	spare           int // elements in each slice beyond those needed
}

// dimension returns the size parameter of that name, or nil.
func (c *call) dimension(param string) *int {
	switch param {
	case "m":
		return &c.m
	case "n":
		return &c.n
	case "k":
		return &c.k
	case "kL":
		return &c.kL
	case "kU":
		return &c.kU
	}
	return nil
}

// plainCall returns a call with α = β = 1 and the smallest strides.
func (r *routine) plainCall(f flags, s shape) call {
	c := call{routine: r, flags: f, alpha: 1, beta: 1}
	for _, param := range r.params {
		if d := c.dimension(param); d != nil {
			*d, s = s[0], s[1:]
		}
	}
	if !r.takes("m") {
		c.m = c.n
	}
	if f.side == blas.Right {
		c.m, c.n = c.n, c.m
	}
	for o, l := range r.layouts(&c) {
		c.strides[o] = l.minLeadingDimension()
	}
	return c
}

// A chooser returns a number in [0, n).
type chooser func(n int) int

func oneOf[T any](choose chooser, values ...T) T { return values[choose(len(values))] }

// variedCall returns a call with chosen strides and scalars. α is not 0, so the call does its work.
func (r *routine) variedCall(f flags, s shape, choose chooser) call {
	c := r.plainCall(f, s)
	c.setScalars(oneOf(choose, 1, -1, 0.5, 2-1i, -3+2i), oneOf(choose, 0, 1, -1, 0, 1, 1+2i, -2+1i, 3i))
	if r.takes("cos") || r.takes("h") || r.takes("offset") {
		for i := range c.reals {
			c.reals[i] = oneOf(choose, 2, -3, 0.5, -1, 1, 0)
		}
	}
	c.spare = oneOf(choose, 0, 0, 3)
	contiguous := choose(2) == 0
	for o, l := range r.layouts(&c) {
		switch {
		case l.scheme == strided && !contiguous:
			c.strides[o] = oneOf(choose, 1, 2, -1, 3, -2, 5)
		case l.scheme != dense && l.scheme != banded:
		case l.rows <= 600 && choose(16) == 15:
			// Rows a multiple of 4 KiB apart conflict in the cache, which can change how they are packed.
			page := 4096 / r.size
			c.strides[o] = (c.strides[o] + page - 1) / page * page
		default:
			c.strides[o] += oneOf(choose, 0, 0, 1, 3, 8)
		}
	}
	return c
}

// setScalars sets those of α and β that the routine takes, as far as their types allow.
func (c *call) setScalars(alpha, beta complex128) {
	set := func(param string, scalar *complex128, v complex128) {
		if i := slices.Index(c.params, param); i >= 0 {
			*scalar = v
			if !elementOf(c.method.Type.In(1 + i)).isComplex() {
				*scalar = complex(real(v), 0)
			}
		}
	}
	set("alpha", &c.alpha, alpha)
	set("beta", &c.beta, beta)
}

// reads reports whether the result may depend on what operand o holds.
func (c *call) reads(o role) bool {
	switch {
	case o != c.output:
		return c.alpha != 0
	case c.operation == copying:
		return false
	case c.inPlace:
		return c.alpha != 0
	}
	return c.beta != 0
}

// transposes returns the values of tA that the routine accepts.
func (r *routine) transposes() []blas.Transpose {
	if r.takes("ldc") && r.takes("uplo") && r.isComplex() {
		return []blas.Transpose{blas.NoTrans, r.adjoint()}
	}
	return []blas.Transpose{blas.NoTrans, blas.Trans, blas.ConjTrans}
}

// allFlags returns every valid combination of the routine's flags.
func (r *routine) allFlags() []flags {
	all := []flags{plainFlags}
	for _, param := range r.params {
		switch param {
		case "tA":
			all = cross(all, func(f *flags) *blas.Transpose { return &f.tA }, r.transposes()...)
		case "tB":
			all = cross(all, func(f *flags) *blas.Transpose { return &f.tB }, r.transposes()...)
		case "uplo":
			all = cross(all, func(f *flags) *blas.Uplo { return &f.uplo }, blas.Upper, blas.Lower)
		case "diag":
			all = cross(all, func(f *flags) *blas.Diag { return &f.diag }, blas.NonUnit, blas.Unit)
		case "side":
			all = cross(all, func(f *flags) *blas.Side { return &f.side }, blas.Left, blas.Right)
		case "h":
			all = cross(all, func(f *flags) *blas.Flag { return &f.rotm },
				blas.Rescaling, blas.OffDiagonal, blas.Diagonal, blas.Identity)
		}
	}
	return all
}

func cross[T any](all []flags, field func(*flags) *T, values ...T) (crossed []flags) {
	for _, f := range all {
		for _, v := range values {
			*field(&f) = v
			crossed = append(crossed, f)
		}
	}
	return crossed
}

// randomCalls returns varied calls, turns of them for each shape.
// The flags are dealt in a shuffled cycle, so no combination repeats before all have come up.
func (r *routine) randomCalls(rng *rand.Rand, turns int, shapes ...shape) (calls []call) {
	all := r.allFlags()
	rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	for _, s := range shapes {
		for range turns {
			calls = append(calls, r.variedCall(all[len(calls)%len(all)], s, rng.IntN))
		}
	}
	return calls
}
