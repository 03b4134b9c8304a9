package cases

import (
	"math/rand/v2"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
)

// Trial holds the data and results of one peer's run of one case. Its seed is fixed, so every peer gets the same data.
type Trial struct {
	Peer
	source   *rand.Rand
	results  []func() float64
	cleanUps []func()
}

// NewTrial starts a trial, which must be closed.
func NewTrial(p Peer) *Trial { return &Trial{Peer: p, source: rand.New(rand.NewPCG(1, 2))} }

// Checksum adds up what the case has computed, so that peers can be held to the same answer.
func (t *Trial) Checksum() (sum float64) {
	for _, result := range t.results {
		sum += result()
	}
	return sum
}

// Close frees what the case took outside the heap.
func (t *Trial) Close() {
	for _, cleanUp := range t.cleanUps {
		cleanUp()
	}
}

func (t *Trial) check(result func() float64) { t.results = append(t.results, result) }

// Random returns numbers with parts between −1 and 1. They repeat after a large prime count, which is quicker to make.
func Random[T blas.Number](t *Trial, n int) []T {
	const period = 100_003
	values := make([]T, n)
	for i := range min(n, period) {
		values[i] = scalar.Make[T](2*t.source.Float64()-1, 2*t.source.Float64()-1)
	}
	for i := period; i < n; i += period {
		copy(values[i:], values[:period])
	}
	return values
}

// output is Random for an operand that the call writes, and adds it to the checksum. A long operand is sampled at a few
// thousand elements.
func output[T blas.Number](t *Trial, n int) []T {
	values := Random[T](t, n)
	t.check(func() (sum float64) {
		for i := 0; i < n; i += n>>12 | 1 {
			sum += scalar.Abs1(values[i]) * float64(1+i%7)
		}
		return sum
	})
	return values
}

// result is a variable that counts towards the checksum.
func result[T blas.Number](t *Trial) *T { return &output[T](t, 1)[0] }

// nearIdentity returns a matrix very close to the identity, in length elements, with element (i, i) at diagonal(i). A
// benchmark can apply it, or its inverse, again and again without reaching overflow or subnormal numbers.
func nearIdentity[T blas.Number](t *Trial, order, length int, diagonal func(i int) int) []T {
	a := Random[T](t, length)
	blas.Scal(1e-10, a)
	for i := range order {
		a[diagonal(i)]++
	}
	return a
}

// routine returns the alternative whose type is F. Generic code uses it to choose among a routine's s, d, c and z
// versions.
func routine[F any](alternatives ...any) F {
	for _, alternative := range alternatives {
		if f, ok := alternative.(F); ok {
			return f
		}
	}
	panic("no routine for this type")
}
