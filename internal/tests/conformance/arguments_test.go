package conformance

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// mistakes returns the ways to make one parameter of a valid problem bad.
func (p *problem) mistakes(param string) (all []func(*problem)) {
	add := func(mistake func(*problem)) { all = append(all, mistake) }
	if name, ok := sliceParams[param]; ok {
		for _, n := range []int{0, max(0, p.operands[name].length()-1)} {
			short := *p.operands[name]
			short.data = short.data[:n*short.size]
			add(func(q *problem) { q.operands[name] = &short })
		}
	}
	if name, ok := strideParams[param]; ok {
		add(func(q *problem) { q.strides[name] = 0 })
		if o := p.operands[name]; o.scheme != strided {
			add(func(q *problem) { q.strides[name] = o.minLeadingDimension() - 1 })
			add(func(q *problem) { q.strides[name] = -o.stride })
		}
	}
	if p.dimension(param) != nil {
		add(func(q *problem) { *q.dimension(param) = -1 })
	}
	for _, letter := range []byte{0, 'A', 'C', 'T', 'n'} {
		badTranspose := !slices.Contains(p.transposes(), blas.Transpose(letter))
		switch {
		case param == "tA" && badTranspose:
			add(func(q *problem) { q.tA = blas.Transpose(letter) })
		case param == "tB" && badTranspose:
			add(func(q *problem) { q.tB = blas.Transpose(letter) })
		case param == "uplo":
			add(func(q *problem) { q.uplo = blas.Uplo(letter) })
		case param == "diag":
			add(func(q *problem) { q.diag = blas.Diag(letter) })
		case param == "side":
			add(func(q *problem) { q.side = blas.Side(letter) })
		}
	}
	return all
}

// expectPanic makes the call, which must panic with one of the messages before it writes anything.
func (p *problem) expectPanic(t *testing.T, messages ...string) {
	t.Helper()
	before := p.snapshot()
	_, panicked := p.try(impl)
	if message, ok := panicked.(string); !ok || !slices.Contains(messages, message) {
		t.Fatalf("%v panicked with %#v, want one of %q", p, panicked, messages)
	}
	if err := p.differenceFrom(before); err != nil {
		t.Fatalf("%v wrote before it panicked: %v", p, err)
	}
}

// forEachMistake visits copies of the call's problem that have one bad argument each.
func forEachMistake(c call, rng *rand.Rand, visit func(*problem)) {
	if c.ignoresBackwardVector() {
		c.strides[opX] = max(c.strides[opX], -c.strides[opX])
	}
	valid := c.poisoned(rng).withIntegers(rng)
	for _, param := range c.params {
		for _, mistake := range valid.mistakes(param) {
			p := *valid
			mistake(&p)
			visit(&p)
		}
	}
}

func TestBadArgumentsPanicLikeGonum(t *testing.T) {
	inParallel(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		for i, c := range r.randomCalls(rng, byEffort(2, 2*len(r.allFlags())+1, 6*len(r.allFlags())), r.geometry.small()) {
			if i%3 == 1 {
				c.setScalars(0, 1) // nothing to do is no excuse
			}
			forEachMistake(c, rng, func(p *problem) {
				_, panicked := p.try(gonum.Implementation{})
				message, ok := panicked.(string)
				if !ok {
					t.Fatalf("gonum's %v panicked with %#v, want a message", p, panicked)
				}
				p.expectPanic(t, message)
			})
		}
	})
}

// An empty problem still has its flags and strides checked, but not the length of its slices.
func TestEmptyProblemsAreCheckedLikeGonum(t *testing.T) {
	inParallel(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		for i := range r.geometry.small() {
			s := r.geometry.small()
			s[i] = 0
			for _, c := range r.randomCalls(rng, byEffort(1, len(r.allFlags()), len(r.allFlags())), s) {
				forEachMistake(c, rng, func(p *problem) {
					_, want := p.try(gonum.Implementation{})
					if _, got := p.try(impl); got != want {
						t.Fatalf("%v panicked with %#v, want %#v", p, got, want)
					}
				})
			}
		}
	})
}

func (p *problem) tooShort(name role) string {
	if p.operands[name].scheme == packed {
		return "blas: insufficient length of ap"
	}
	return fmt.Sprint("blas: insufficient length of ", name)
}

// With five rows the last one starts at 4·stride, which wraps to a small or negative number.
func TestOverflowingStridesPanic(t *testing.T) {
	const quarter = 1 << (bits.UintSize - 2)
	inParallel(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		for _, c := range r.randomCalls(rng, len(r.allFlags()), r.geometry.uniform(5)) {
			valid := c.poisoned(rng).withIntegers(rng)
			for name, o := range valid.each {
				strides := []int{quarter / 2, quarter, quarter + 1, math.MaxInt, math.MaxInt / 4}
				switch {
				case o.scheme == packed:
					continue
				case o.scheme == strided && !r.ignoresBackwardVector():
					strides = append(strides, -quarter/2, -quarter, -math.MaxInt, math.MinInt)
				}
				for _, stride := range strides {
					p := *valid
					p.strides[name] = stride
					p.expectPanic(t, p.tooShort(name))
				}
			}
		}
	})
}

// Several operands are too short at once here, and the panic may name any of them.
func TestOverflowingDimensionsPanic(t *testing.T) {
	const root = 1 << (bits.UintSize / 2) // its square wraps to 0
	inParallel(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		for _, f := range r.allFlags() {
			valid := r.plainCall(f, r.geometry.small()).poisoned(rng).withIntegers(rng)
			var messages []string
			for name := range valid.each {
				messages = append(messages, valid.tooShort(name))
			}
			for _, n := range []int{root - 1, root, root + 1, math.MaxInt/2 + 2, math.MaxInt} {
				s := r.geometry.uniform(n)
				switch r.geometry {
				case generalBands:
					s[2], s[3] = 1, 2
				case squareBands:
					s[1] = 3
				}
				p := *valid
				p.call = r.plainCall(f, s)
				p.strides[opX], p.strides[opY] = 4, -4
				p.expectPanic(t, messages...)
			}
		}
	})
}

// On a 32-bit machine n(n+1)/2 wraps to n/2 for an n at which the vectors still fit in memory.
func TestOverflowingPackedOrderPanics(t *testing.T) {
	const n = 1 << 16
	inParallel(t, routinesWhere(func(r *routine) bool { return r.takes("ap") }), func(t *testing.T, r *routine, _ *rand.Rand) {
		p := r.plainCall(plainFlags, shape{n}).unplaced()
		for _, o := range p.each {
			o.allocate(n, 0)
		}
		p.expectPanic(t, p.tooShort(opA))
	})
}

// The width of a band, kL+kU+1 or k+1, must not wrap and pass for less than lda.
func TestOverflowingBandwidthsPanic(t *testing.T) {
	bandRoutines := routinesWhere(func(r *routine) bool { return r.geometry == generalBands || r.geometry == squareBands })
	inParallel(t, bandRoutines, func(t *testing.T, r *routine, rng *rand.Rand) {
		for _, c := range r.randomCalls(rng, len(r.allFlags()), r.geometry.small()) {
			p := c.poisoned(rng).withIntegers(rng)
			for _, widths := range [][2]int{{math.MaxInt, 0}, {0, math.MaxInt}, {math.MaxInt, math.MaxInt}} {
				for _, lda := range []int{c.strides[opA], math.MaxInt} {
					p.k, p.kL, p.kU, p.strides[opA] = math.MaxInt, widths[0], widths[1], lda
					p.expectPanic(t, "blas: bad leading dimension of A")
				}
			}
		}
	})
}
