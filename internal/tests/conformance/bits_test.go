package conformance

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/tests/golden"
	"github.com/ballast/ballast/internal/tuning"
)

// Each routine has every flag on small shapes, a sweep of sizes for the vectors' tails, and special values.
func TestBitsAreTheSameOnEveryCPU(t *testing.T) {
	golden.Check(t, "blas", func(s *golden.Section) {
		for _, r := range routines {
			rng, turns := rand.New(rand.NewPCG(1, 2)), max(len(r.allFlags()), 4)
			s.Add(r.name+" flags", hashCalls(rng, r.randomCalls(rng, turns, r.geometry.small(), r.geometry.uniform(19)), nil))
			s.Add(r.name+" sizes", hashCalls(rng, r.randomCalls(rng, 1, append(r.geometry.sweep(rng, 29), r.geometry.threaded)...), nil))
			s.Add(r.name+" special", hashCalls(rng, r.randomCalls(rng, turns, r.geometry.uniform(11)), (*problem).addSpecialValues))
		}
		rng, h := rand.New(rand.NewPCG(1, 2)), sha256.New()
		for range 200 {
			a, b, x, y := rng.Float64(), rng.Float64(), rng.Float64(), rng.Float64()
			h.Write(fmt.Append(nil, fmt.Sprint(impl.Drotg(a, b)), fmt.Sprint(impl.Drotmg(a, b, x, y)),
				fmt.Sprint(impl.Srotg(float32(a), float32(b))), fmt.Sprint(impl.Srotmg(float32(a), float32(b), float32(x), float32(y)))))
		}
		s.Add("rotations", h)
	})
}

func TestLargeBitsAreTheSameOnEveryCPU(t *testing.T) {
	golden.CheckLarge(t, "blas", func(s *golden.Section) {
		for _, r := range routines {
			rng := rand.New(rand.NewPCG(1, 2))
			s.Add(r.name+" sizes", hashCalls(rng, r.randomCalls(rng, 1, r.geometry.sweep(rng, 5)...), nil))
			s.Add(r.name+" blocks", hashCalls(rng, r.randomCalls(rng, min(len(r.allFlags()), 2), r.geometry.large...), nil))
			if r.geometry == products || r.geometry == rankUpdates {
				s.Add(r.name+" deep", hashCalls(rng, r.randomCalls(rng, 1, r.geometry.crowded[0]), nil))
			}
			if r.geometry == products {
				s.Add(r.name+" thin", hashCalls(rng, r.randomCalls(rng, 4, thinProducts()...), nil))
			}
		}
		hashUncached[float32](s)
		hashUncached[float64](s)
		hashUncached[complex64](s)
		hashUncached[complex128](s)
	})
}

// thinProducts lie on both sides of the bounds for dot products, and for a B that is read in place.
func thinProducts() (shapes []shape) {
	for _, few := range []int{2, 3, 5, 8, 9, 10, 13, 18, 19, 24, 32, 33} {
		shapes = append(shapes, shape{70, few, 14 + few}, shape{21, few, 201}, shape{few, 270, 67})
	}
	return shapes
}

func hashCalls(rng *rand.Rand, calls []call, change func(*problem, *rand.Rand)) hash.Hash {
	h := sha256.New()
	for _, c := range calls {
		p := c.poisoned(rng).withFractions(rng)
		if change != nil {
			change(p, rng)
		}
		h.Write(fmt.Append(nil, p.bind(impl)()))
		for _, o := range p.each {
			if change != nil && p.partSize == 4 {
				dropPayloads(memory.As[float32](o.data))
			} else if change != nil {
				dropPayloads(memory.As[float64](o.data))
			}
			h.Write(o.data)
		}
	}
	return h
}

// dropPayloads replaces each NaN, whose bits may follow the CPU, by one number.
func dropPayloads[T blas.Float](parts []T) {
	for i, x := range parts {
		if x != x {
			parts[i] = 12345
		}
	}
}

// addSpecialValues replaces a few of the elements that the call reads, or makes them all so small that their products underflow.
func (p *problem) addSpecialValues(rng *rand.Rand) {
	tiny, negativeZero := byPrecision(p.element, 0x1p-72, 0x1p-535), math.Copysign(0, -1)
	value, special := fractions(rng), oneOf(rng.IntN, 0, negativeZero, math.Inf(1), math.NaN(), tiny, tiny*tiny, 1/tiny)
	p.fill(func() complex128 {
		switch v := value(); {
		case special == tiny:
			return complex(real(v)*tiny, imag(v)*tiny)
		case special == 0 && rng.IntN(4) > 0:
			return complex(special, special)
		case rng.IntN(20) == 0:
			return complex(special, imag(v))
		default:
			return v
		}
	})
}

// hashUncached has the kernels for vectors beyond any cache.
func hashUncached[T blas.Number](s *golden.Section) {
	rng, x := rand.New(rand.NewPCG(1, 2)), make([]T, 2*tuning.UncachedBytes/scalar.Size[T]()+7)
	const period = 1009
	for i, value := 0, fractions(rng); i < period; i++ {
		v := value()
		x[i] = scalar.Make[T](real(v), imag(v))
	}
	for done := period; done < len(x); done *= 2 {
		copy(x[done:], x[:done])
	}
	y := x[len(x)/2:]
	blas.Axpy(x[0], x[:len(x)/2], y[:len(x)/2])
	golden.Numbers(s, fmt.Sprintf("%T beyond the cache", x[0]), []T{blas.Dot(x[1:], x[:len(x)-1]), scalar.Make[T](blas.Asum(x), 0), scalar.Make[T](blas.Nrm2(x), 0)}, y[:period])
}
