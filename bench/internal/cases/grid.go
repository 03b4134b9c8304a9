package cases

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
)

// lister collects the BLAS cases of the type T, whose real type is R.
type lister[T blas.Number, R blas.Float] struct {
	group string
	cases []Case
	turn  int
}

func grid[T blas.Number, R blas.Float]() []Case {
	var l lister[T, R]
	l.level1()
	l.level2()
	l.level3()
	return l.cases
}

// letter returns the index of T's BLAS prefix in "sdcz".
func letter[T blas.Number]() int {
	return slices.Index([]string{"float32", "float64", "complex64", "complex128"}, fmt.Sprintf("%T", T(0)))
}

// add appends a case. terms is its number of multiply-adds, and elements the number of elements in its operands.
func (l *lister[T, R]) add(name, flags string, sizes []int, terms, elements float64, prepare func(*Trial) func()) {
	flops := 2 * terms
	if scalar.IsComplex[T]() {
		flops *= 4
	}
	dimensions := strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", "x")
	l.cases = append(l.cases, Case{
		Group: l.group, Routine: name, Variant: fmt.Sprintf("%c/%s/%s", "sdcz"[letter[T]()], flags, dimensions),
		Longest: slices.Max(sizes), Flops: flops, Bytes: elements * float64(scalar.Size[T]()), Prepare: prepare,
	})
}

// flags are a routine's options. They change from size to size and from type to type, so that all are timed.
type flags struct {
	side blas.Side
	uplo blas.Uplo
	op   blas.Transpose
}

func (l *lister[T, R]) nextFlags() flags {
	turn := l.turn + 3*letter[T]()
	l.turn++
	f := flags{blas.Left, blas.Upper, blas.NoTrans}
	if turn&1 != 0 {
		f.uplo = blas.Lower
	}
	if turn&2 != 0 {
		f.op = adjoint[T]()
	}
	if turn&4 != 0 {
		f.side = blas.Right
	}
	return f
}

func adjoint[T blas.Number]() blas.Transpose {
	if scalar.IsComplex[T]() {
		return blas.ConjTrans
	}
	return blas.Trans
}

func transposes[T blas.Number]() []blas.Transpose {
	return slices.Compact([]blas.Transpose{blas.NoTrans, blas.Trans, adjoint[T]()})
}

func spell(letters ...byte) string { return string(letters) }

// order returns the side of a square matrix of about so many megabytes, rounded to an odd number.
func order[T blas.Number](megabytes float64) int {
	return int(math.Sqrt(megabytes*1e6/float64(scalar.Size[T]()))) | 1
}

// symmetricOr names a routine that is symmetric for real types and Hermitian for complex ones.
func symmetricOr[T blas.Number](symmetric, hermitian string) string {
	if scalar.IsComplex[T]() {
		return hermitian
	}
	return symmetric
}
