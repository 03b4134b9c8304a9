package conformance

import (
	"math"

	"gonum.org/v1/gonum/blas"
)

type (
	layouts  = [roles]layout
	matrices = [roles]*matrix
)

// An outcome is what a call returns and writes. Operands that it must leave alone are nil.
type outcome struct {
	result  complex128
	written matrices
}

// An operation is the mathematics that routines share across types and storage schemes.
type operation struct {
	layouts func(c *call) layouts
	formula func(c *call, in matrices) outcome
	output  role // the operand that β scales or the result replaces
	inPlace bool // α scales the output
	solves  bool
}

func oneVector(c *call) layouts  { return layouts{opX: vector(c.n)} }
func twoVectors(c *call) layouts { return layouts{opX: vector(c.n), opY: vector(c.n)} }

// triangle returns the layout of the routine's symmetric, Hermitian or triangular matrix.
func (c *call) triangle(order int) layout {
	l := layout{band: full(order, order), scheme: dense, structure: c.structure, unitDiagonal: c.diag == blas.Unit}
	switch {
	case c.takes("ap"):
		l.scheme = packed
	case c.geometry == squareBands:
		l.scheme, l.below, l.above = banded, c.k, c.k
	}
	if c.uplo == blas.Upper {
		l.below = 0
	} else {
		l.above = 0
	}
	return l
}

// sideOrder returns the order of a matrix that multiplies an m×n one from the call's side.
func (c *call) sideOrder() int {
	if c.side == blas.Right {
		return c.n
	}
	return c.m
}

// multiply returns op(a)·b or b·op(a), by the call's side.
func (c *call) multiply(a, b *matrix) *matrix {
	if c.side == blas.Right {
		return b.times(a.op(c.tA))
	}
	return a.op(c.tA).times(b)
}

func (c *call) writes(m *matrix) (o outcome) {
	o.written[c.output] = m
	return o
}

// accumulates writes α·product + β·output.
func (c *call) accumulates(product *matrix, in matrices) outcome {
	return c.writes(combine(c.alpha, product, c.beta, in[c.output]))
}

// reduction is an operation on one vector, which counts as empty if its increment is negative.
func reduction(reduce func(x []complex128) float64) *operation {
	return &operation{layouts: oneVector, formula: func(c *call, in matrices) outcome {
		x := in[opX].values
		if c.strides[opX] < 0 {
			x = nil
		}
		return outcome{result: complex(reduce(x), 0)}
	}}
}

func abs1(v complex128) float64 { return math.Abs(real(v)) + math.Abs(imag(v)) }

// rotate applies the 2×2 matrix h to each pair (xᵢ, yᵢ).
func rotate(h11, h12, h21, h22 float64, in matrices) outcome {
	x, y := newMatrix(in[opX].band), newMatrix(in[opY].band)
	for i := range x.values {
		xi, yi := real(in[opX].values[i]), real(in[opY].values[i])
		x.values[i], y.values[i] = complex(h11*xi+h12*yi, 0), complex(h21*xi+h22*yi, 0)
	}
	return outcome{written: matrices{opX: x, opY: y}}
}

// rotmMatrix returns the matrix that rotm's flag and column-major H stand for.
func rotmMatrix(flag blas.Flag, h [4]float64) (h11, h12, h21, h22 float64) {
	switch flag {
	case blas.Identity:
		return 1, 0, 0, 1
	case blas.OffDiagonal:
		return 1, h[2], h[1], 1
	case blas.Diagonal:
		return h[0], 1, -1, h[3]
	}
	return h[0], h[2], h[1], h[3]
}

// Level 1.
var (
	dotProduct = &operation{layouts: twoVectors, formula: func(c *call, in matrices) outcome {
		sum := *in[opX].op(c.adjoint()).times(in[opY]).at(0, 0)
		if c.takes("offset") {
			sum += complex(c.reals[0], 0)
		}
		return outcome{result: sum}
	}}
	euclideanNorm = reduction(func(x []complex128) float64 {
		var largest, sum float64
		for _, v := range x {
			largest = max(largest, math.Abs(real(v)), math.Abs(imag(v)))
		}
		_, exponent := math.Frexp(largest) // scaling by a power of two is exact
		for _, v := range x {
			re, im := math.Ldexp(real(v), -exponent), math.Ldexp(imag(v), -exponent)
			sum += re*re + im*im
		}
		return math.Ldexp(math.Sqrt(sum), exponent)
	})
	absoluteSum = reduction(func(x []complex128) (sum float64) {
		for _, v := range x {
			sum += abs1(v)
		}
		return sum
	})
	firstMaximum = reduction(func(x []complex128) float64 {
		best := -1
		for i, v := range x {
			if i == 0 || abs1(v) > abs1(x[best]) {
				best = i
			}
		}
		return float64(best)
	})
	swapping = &operation{layouts: twoVectors, formula: func(_ *call, in matrices) outcome {
		return outcome{written: matrices{opX: in[opY], opY: in[opX]}}
	}}
	copying = &operation{layouts: twoVectors, output: opY, formula: func(c *call, in matrices) outcome {
		return c.writes(in[opX])
	}}
	scaledAddition = &operation{layouts: twoVectors, output: opY, formula: func(c *call, in matrices) outcome {
		return c.accumulates(in[opX], in)
	}}
	scaling = &operation{layouts: oneVector, output: opX, inPlace: true, formula: func(c *call, in matrices) outcome {
		if c.strides[opX] < 0 {
			return outcome{}
		}
		return c.writes(scaled(c.alpha, in[opX]))
	}}
	rotation = &operation{layouts: twoVectors, formula: func(c *call, in matrices) outcome {
		cos, sin := c.reals[0], c.reals[1]
		return rotate(cos, sin, -sin, cos, in)
	}}
	modifiedRotation = &operation{layouts: twoVectors, formula: func(c *call, in matrices) outcome {
		if c.rotm == blas.Identity {
			return outcome{}
		}
		h11, h12, h21, h22 := rotmMatrix(c.rotm, c.reals)
		return rotate(h11, h12, h21, h22, in)
	}}
)

// y = α·op(A)·x + β·y, unless A is empty.
var matrixVector = &operation{
	output: opY,
	layouts: func(c *call) layouts {
		l := layouts{opA: rectangle(blas.NoTrans, c.m, c.n), opX: vector(c.n), opY: vector(c.m)}
		if c.takes("kL") {
			l[opA] = layout{band: band{c.m, c.n, c.kL, c.kU}, scheme: banded}
		}
		if c.takes("uplo") {
			l[opA] = c.triangle(c.n)
		}
		if c.tA != blas.NoTrans {
			l[opX], l[opY] = l[opY], l[opX]
		}
		return l
	},
	formula: func(c *call, in matrices) outcome {
		if c.m == 0 || c.n == 0 {
			return outcome{}
		}
		return c.accumulates(c.multiply(in[opA], in[opX]), in)
	},
}

// C = α·op(A)·op(B) + β·C, or with a symmetric or Hermitian A on either side of B.
var matrixMatrix = &operation{
	output: opC,
	layouts: func(c *call) layouts {
		result := rectangle(blas.NoTrans, c.m, c.n)
		if c.takes("side") {
			return layouts{opA: c.triangle(c.sideOrder()), opB: result, opC: result}
		}
		return layouts{opA: rectangle(c.tA, c.m, c.k), opB: rectangle(c.tB, c.k, c.n), opC: result}
	},
	formula: func(c *call, in matrices) outcome {
		return c.accumulates(c.multiply(in[opA], in[opB].op(c.tB)), in)
	},
}

// A += α·x·yᵀ or α·x·yᴴ.
var outerProduct = &operation{
	output: opA,
	layouts: func(c *call) layouts {
		return layouts{opA: rectangle(blas.NoTrans, c.m, c.n), opX: vector(c.m), opY: vector(c.n)}
	},
	formula: func(c *call, in matrices) outcome {
		return c.accumulates(in[opX].times(in[opY].op(c.adjoint())), in)
	},
}

var (
	vectorUpdate = symmetricUpdate(opA, opX, opY, func(c *call) layout { return vector(c.n) })
	matrixUpdate = symmetricUpdate(opC, opA, opB, func(c *call) layout { return rectangle(c.tA, c.n, c.k) })
)

// symmetricUpdate is C = α·P·Pᵀ + β·C, or C = α·P·Qᵀ + α·Q·Pᵀ + β·C if the routine takes Q.
// A Hermitian C has ᴴ for ᵀ and conjugates the second α.
func symmetricUpdate(output, first, second role, factor func(*call) layout) *operation {
	return &operation{
		output: output,
		layouts: func(c *call) (l layouts) {
			l[output], l[first] = c.triangle(c.n), factor(c)
			if c.takes(second.String()) {
				l[second] = factor(c)
			}
			return l
		},
		formula: func(c *call, in matrices) outcome {
			p := in[first].op(c.tA)
			if c.beta == 1 && (c.alpha == 0 || p.cols == 0) {
				return outcome{} // even the imaginary parts of the diagonal stay
			}
			if in[second] == nil {
				return c.accumulates(p.times(p.op(c.adjoint())), in)
			}
			half := scaled(c.alpha, p.times(in[second].op(c.tA).op(c.adjoint())))
			return c.writes(combine(1, combine(1, half, 1, half.op(c.adjoint())), c.beta, in[output]))
		},
	}
}

var (
	vectorProduct = triangularOperation(opX, false)
	vectorSolve   = triangularOperation(opX, true)
	matrixProduct = triangularOperation(opB, false)
	matrixSolve   = triangularOperation(opB, true)
)

// triangularOperation multiplies α·output by op(A) or its inverse, from the call's side.
func triangularOperation(output role, solves bool) *operation {
	return &operation{
		output: output, inPlace: true, solves: solves,
		layouts: func(c *call) layouts {
			if output == opX {
				return layouts{opA: c.triangle(c.n), opX: vector(c.n)}
			}
			return layouts{opA: c.triangle(c.sideOrder()), opB: rectangle(blas.NoTrans, c.m, c.n)}
		},
		formula: func(c *call, in matrices) outcome {
			a, b := in[opA], in[output]
			switch {
			case !solves:
				b = c.multiply(a, b)
			case c.side == blas.Left:
				b = a.op(c.tA).solve(b)
			default: // X·A = B is Aᵀ·Xᵀ = Bᵀ
				b = a.op(c.tA).op(blas.Trans).solve(b.op(blas.Trans)).op(blas.Trans)
			}
			return c.writes(scaled(c.alpha, b))
		},
	}
}
