package example

import (
	"math"
	"math/cmplx"
)

type (
	float  interface{ float32 | float64 }
	number interface{ float | complex128 }
	nanos  float64
)

func use[T any](...T) {}

func fusable[T float](a, b, c T, d nanos) T {
	c += a * b         // want `write T\(…\)`
	c = T(c - (a * b)) // want `may be fused`
	c = -(a * b) + c   // want `may be fused`
	c = a/2 + c        // want `may be fused`
	product := a * b
	c *= product     // want `later sum`
	c /= 4           // want `later sum`
	use(d * d)       // want `write nanos\(…\)`
	use(any(a * b))  // want `may be fused`
	return a * b * c // want `may be fused`
}

func carried(a, b float64, p *float64) (result float64) {
	first := a * b // want `may be fused`
	second := -first
	total := a * b // want `may be fused`
	total += second
	pointed := a * b // want `may be fused`
	use(&pointed, &total)
	*p = a * b     // want `may be fused`
	result = a * b // want `may be fused`
	return
}

func hidden[T number](a, b T, z complex64) {
	use(T(a * b))      // want `complex operator \*`
	use(z / z)         // want `complex operator /`
	a *= b             // want `complex operator \*`
	use(math.Exp(1))   // want `math.Exp is not exact`
	use(math.Hypot)    // want `math.Hypot is not exact`
	use(cmplx.Abs(1i)) // want `cmplx.Abs is not exact`
}

func sound[T float](a, b, c T, x float64, n int, z complex128) bool {
	c += T(a * b)
	c += T(-(a * b * c))
	c += a * b / c
	c /= 3
	area := x * x
	area *= 2
	n += int(area)
	n += n*n + int(x*x)
	use(math.Sqrt(x*x)+max(x*x, 1), x+0.5*3)
	use(z+z, cmplx.Conj(z))
	use(x*x + 1) // fusion: only ever printed
	return a*b < c
}
