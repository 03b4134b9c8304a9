// Package kernels describes each of Ballast's kernels once, for every instruction set and element type. Their contracts
// are in package internal/kernel, beside the portable versions.
//
// The functions here compute nothing themselves: they emit the assembly that does. A Go loop or condition is decided
// during generation, and so unrolls or specialises the code. The loops and branches that the kernel runs come from
// methods of [asm.Func], such as Consume, Unless and If. Start with axpy in vector.go, and then read sweep.go.
//
// These terms recur:
//
//   - A lane is one real number in a vector register. A complex element takes two lanes.
//   - A sweep is a vectorised loop over n elements, and a step is its work on one vector.
//   - A tile is the part of a result that is held in registers, and a strip is a row of tiles.
//   - A function that consumes a register overwrites it, so its caller must not use the old value again.
package kernels

import (
	"math/bits"

	"github.com/ballast/ballast/internal/gen/asm"
)

// element is one of the four BLAS types.
type element struct {
	name, field string // the Go type, and its field in kernel.Family
	lane        int    // bytes in one real number
	parts       int    // 1 for real, 2 for complex
}

var elements = []element{
	{"float32", "Float32", 4, 1}, {"float64", "Float64", 8, 1},
	{"complex64", "Complex64", 4, 2}, {"complex128", "Complex128", 8, 2},
}

func (e element) size() int       { return e.lane * e.parts }
func (e element) isComplex() bool { return e.parts == 2 }

// builder writes one kernel for one element type.
type builder struct {
	*asm.Func
	element
	// strided makes a sweep go one element at a time, by the arguments incX and incY.
	strided bool
	// unmasked makes a sweep finish without masked loads and stores. See inPlace.
	unmasked bool
	// sums says that the kernel adds across lanes, and isHalved that it therefore uses half of each register. See summing.
	sums, isHalved bool
	// intel asks for the prefetches that suit Intel's cores, and may change nothing else.
	intel bool
}

func log2(n int) int { return bits.TrailingZeros(uint(n)) }

// perVec is the number of elements in a vector.
func (b builder) perVec() int { return b.Width / b.size() }

// strideArg loads a stride given in elements, as bytes.
func (b builder) strideArg(name string) asm.Reg {
	r := b.IntArg(name)
	b.ShiftLeft(r, log2(b.size()))
	return r
}

// setMask makes asm.Masked mean the first count elements. It consumes count and takes a vector register.
func (b builder) setMask(count asm.Reg) {
	if b.isComplex() {
		b.ShiftLeft(count, 1)
	}
	b.SetMask(count, b.Vec())
}

// unrolled lists the step sizes for an unrolled loop: unroll for the main loop, and then 1 for the remainder.
func unrolled(unroll int) []int {
	if unroll == 1 {
		return []int{1}
	}
	return []int{unroll, 1}
}

// narrowest is the vector width, in bytes, that every instruction set has. Shuffles within it are cheap.
const narrowest = 16

// combine merges the second half of vs into the first by op, until at most count vectors are left, and returns those.
func (b builder) combine(op asm.Op, vs []asm.Vec, count int) []asm.Vec {
	for len(vs) > count {
		half := len(vs) / 2
		for i := range half {
			b.Do(op, vs[i], vs[i], vs[i+half])
		}
		vs = vs[:half]
	}
	return vs
}

// fold reduces all the lanes of vs by op, and returns vs[0], whose lowest bytes hold the result. With bytes the size of
// a complex element, real and imaginary parts stay apart.
func (b builder) fold(op asm.Op, vs []asm.Vec, bytes int) asm.Vec {
	b.requireSumming(op)
	b.combine(op, vs, 1)
	for n := b.Width / 2; n >= bytes; n /= 2 {
		b.Narrowed(max(n, narrowest), func() {
			high := b.Vec()
			b.ShiftDown(high, vs[0], n)
			b.Do(op, vs[0], vs[0], high)
		})
	}
	return vs[0]
}
