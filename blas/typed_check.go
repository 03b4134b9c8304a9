package blas

import (
	"fmt"
	"strings"

	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/strided"
)

// The typed functions check what only they can get wrong, and leave all else to the routines that they call.

const (
	badShape = "blas: mismatched dimensions"
	badRow   = "blas: row index out of range"
	tooLarge = "blas: matrix too large"
)

// shape is an operand's dimensions, for a message.
type shape struct {
	name       string
	rows, cols int
}

func mismatch(operands ...shape) {
	var text strings.Builder
	for _, s := range operands {
		fmt.Fprintf(&text, ", %s is %d×%d", s.name, s.rows, s.cols)
	}
	panic(badShape + ":" + text.String()[1:])
}

// wrongLength panics for the first of x and y that does not have the length that the named matrix needs.
func wrongLength(matrix string, rows, cols, lenX, wantX, lenY, wantY int) {
	vector, length, short := "x", lenX, shortX
	if lenX == wantX {
		vector, length, short, wantX = "y", lenY, shortY, wantY
	}
	require(length > wantX, short)
	panic(fmt.Sprintf("%s: %s is %d×%d, %s has %d elements", badShape, matrix, rows, cols, vector, length))
}

// checkSquare checks the dimensions of a square A and its vectors.
func checkSquare(rows, cols, lenX, lenY int) {
	if rows != cols || lenX != rows || lenY != rows {
		notSquare(rows, cols, lenX, lenY)
	}
}

func notSquare(rows, cols, lenX, lenY int) {
	if rows != cols {
		panic(fmt.Sprintf("%s: A is %d×%d, and must be square", badShape, rows, cols))
	}
	wrongLength("A", rows, cols, lenX, rows, lenY, rows)
}

// part is the elements of a matrix that a routine uses: a triangle, whose diagonal is left out if it is Unit.
type part struct {
	ul Uplo
	d  Diag
}

// everything is the part of a general matrix.
var everything part

// asRow returns x as a row of the matrix beside it, if it is short enough to be one.
func asRow[T Number](x []T, beside *Matrix[T]) *Matrix[T] {
	return &Matrix[T]{Rows: 1, Cols: len(x), Data: x, Stride: max(len(x), beside.Stride)}
}

// requireApart panics if an output shares an element with a first input, or with a general second one, which may be nil.
// names has a letter for each. Callers first make the quick test that rules this out for operands in different arrays.
func requireApart[T Number](out *Matrix[T], written part, first *Matrix[T], read part, second *Matrix[T], names string) {
	for i, in := 1, first; in != nil; i, in, read, second = i+1, second, everything, nil {
		if memory.Intersect(out.Data, in.Data) && !sideBySide(out, in) && regionOf(out, written).Overlaps(regionOf(in, read)) {
			panic("blas: the output " + names[:1] + " shares elements with the input " + names[i:i+1])
		}
	}
}

// sideBySide reports whether two blocks of one array have no column in common. Blocked algorithms make many small calls
// on such blocks, so this is far cheaper than comparing them row by row, and short enough to be inlined.
func sideBySide[T Number](a, b *Matrix[T]) bool {
	return a.Stride == b.Stride && memory.InOtherColumns(a.Data, a.Cols, b.Data, b.Cols, a.Stride)
}

// regionOf returns nothing for a matrix that is not sound, whose fault the routine itself will name.
func regionOf[T Number](m *Matrix[T], p part) memory.Region {
	if strided.Check(m.Rows, m.Cols, m.Stride, len(m.Data)) != strided.Sound {
		return memory.Region{}
	}
	all := memory.RegionOf(m.Data, m.Rows, m.Cols, m.Stride)
	if p == everything {
		return all
	}
	return all.Triangle(p.ul == Upper, p.d != Unit)
}
