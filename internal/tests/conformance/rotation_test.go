package conformance

import (
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/blas"
	"pgregory.net/rapid"
)

// rotationBuilders holds the properties of the routines that take only scalars.
var rotationBuilders = map[string]func(*rapid.T){
	"Srotg":  rotgProperty(impl.Srotg),
	"Drotg":  rotgProperty(impl.Drotg),
	"Srotmg": rotmgProperty(srotmg),
	"Drotmg": rotmgProperty(impl.Drotmg),
}

type float interface{ float32 | float64 }

type rotmgFunc[T float] func(d1, d2, x, y T) (p blas.DrotmParams, newD1, newD2, newX T)

// srotmg widens Srotmg's parameters, so that both precisions have one signature.
func srotmg(d1, d2, x, y float32) (wide blas.DrotmParams, newD1, newD2, newX float32) {
	p, newD1, newD2, newX := impl.Srotmg(d1, d2, x, y)
	wide.Flag = p.Flag
	for i, h := range p.H {
		wide.H[i] = float64(h)
	}
	return wide, newD1, newD2, newX
}

func TestRotationBuilders(t *testing.T) {
	for name, property := range rotationBuilders {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			for range 20 {
				property(t)
			}
		}))
	}
}

// drawScaled draws an integer of ten bits times 2ᵉ, with |e| at most maxExponent.
func drawScaled[T float](t *rapid.T, label string, least, maxExponent int) T {
	exponent := rapid.IntRange(-maxExponent, maxExponent).Draw(t, label+" exponent")
	return T(math.Ldexp(float64(rapid.IntRange(least, 1023).Draw(t, label)), exponent))
}

// rotgProperty: r = ±√(a² + b²) with the sign of the larger input, c = a/r, s = b/r, and z encodes both.
func rotgProperty[T float](rotg func(a, b T) (c, s, r, z T)) func(*rapid.T) {
	e := elementOf(reflect.TypeFor[T]())
	return func(t *rapid.T) {
		scale := T(1)
		if !native() { // squares overflow or underflow at these scales
			scale = T(rapid.SampledFrom(byPrecision(e, []float64{1, 0x1p90, 0x1p-90}, []float64{1, 0x1p900, 0x1p-900})).Draw(t, "scale"))
		}
		a, b := float64(scale*drawScaled[T](t, "a", -1023, 12)), float64(scale*drawScaled[T](t, "b", -1023, 12))
		var c, s, r, z float64
		switch {
		case b == 0:
			c, r = 1, a
		case a == 0:
			s, r, z = 1, b, 1
		case math.Abs(a) > math.Abs(b):
			r = math.Copysign(math.Hypot(a, b), a)
			c, s, z = a/r, b/r, b/r
		default:
			r = math.Copysign(math.Hypot(a, b), b)
			c, s, z = a/r, b/r, r/a
		}
		var got [4]T
		got[0], got[1], got[2], got[3] = rotg(T(a), T(b))
		want := [4]float64{c, s, r, z}
		for i := range want {
			// Neither side rounds more than eight times.
			if !(math.Abs(float64(got[i])-want[i]) <= 16*e.roundoff()*math.Abs(want[i])) {
				t.Fatalf("rotg(%v, %v) = %v, want %v", a, b, got, want)
			}
		}
	}
}

// rotmgProperty: H·(x, y) = (x′, 0) and Hᵀ·D′·H = D, for positive weights D.
func rotmgProperty[T float](rotmg rotmgFunc[T]) func(*rapid.T) {
	e := elementOf(reflect.TypeFor[T]())
	return func(t *rapid.T) {
		// Weights beyond 2^±24 are rescaled.
		d1, d2 := drawScaled[T](t, "d1", 1, 36), drawScaled[T](t, "d2", 1, 36)
		x, y := drawScaled[T](t, "x", -1023, 4), drawScaled[T](t, "y", -1023, 4)
		p, newD1, newD2, newX := rotmg(d1, d2, x, y)
		h11, h12, h21, h22 := rotmMatrix(p.Flag, p.H)
		w1, w2 := float64(newD1), float64(newD2)
		for _, equation := range []struct {
			name              string
			first, second, is float64
		}{
			{"x′", h11 * float64(x), h12 * float64(y), float64(newX)},
			{"y′", h21 * float64(x), h22 * float64(y), 0},
			{"d1", w1 * h11 * h11, w2 * h21 * h21, float64(d1)},
			{"d2", w1 * h12 * h12, w2 * h22 * h22, float64(d2)},
			{"the off-diagonal", w1 * h11 * h12, w2 * h21 * h22, 0},
		} {
			// No term has been through more than sixteen roundings.
			bound := 16 * e.roundoff() * (math.Abs(equation.first) + math.Abs(equation.second))
			if sum := equation.first + equation.second; !(math.Abs(sum-equation.is) <= bound) {
				t.Fatalf("rotmg(%v, %v, %v, %v) = %v, %v, %v, %v: %s comes out as %v, want %v",
					d1, d2, x, y, p, newD1, newD2, newX, equation.name, sum, equation.is)
			}
		}
	}
}

// A rescaling loop that never ends shows as the test binary's timeout.
func TestRotmgEnds(t *testing.T) {
	t.Run("Srotmg", func(t *testing.T) { testRotmgEnds(t, srotmg) })
	t.Run("Drotmg", func(t *testing.T) { testRotmgEnds(t, impl.Drotmg) })
}

func testRotmgEnds[T float](t *testing.T, rotmg rotmgFunc[T]) {
	if p, d1, d2, x := rotmg(4, -1, 2, 4); p != (blas.DrotmParams{Flag: blas.Rescaling}) || d1 != 0 || d2 != 0 || x != 0 {
		t.Errorf("rotmg(4, -1, 2, 4) = %v, %v, %v, %v, want the rescaling flag and zeros", p, d1, d2, x)
	}
	e := elementOf(reflect.TypeFor[T]())
	values := []T{0, T(math.NaN())}
	for _, v := range []float64{1, e.smallest(), e.largest(), math.Inf(1)} {
		values = append(values, T(v), T(-v))
	}
	for _, d1 := range values {
		for _, d2 := range values {
			for _, x := range values {
				for _, y := range values {
					if p, _, _, _ := rotmg(d1, d2, x, y); p.Flag < blas.Identity || p.Flag > blas.Diagonal {
						t.Fatalf("rotmg(%v, %v, %v, %v) has flag %d", d1, d2, x, y, p.Flag)
					}
				}
			}
		}
	}
}
