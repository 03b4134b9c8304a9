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

func asRow[T Number](x []T) *Matrix[T] {
	return &Matrix[T]{Rows: 1, Cols: len(x), Data: x, Stride: len(x)}
}

// requireApart panics if an output shares an element with a first input, or with a general second one, which may be nil.
// Callers first make the quick test that rules this out for operands in different arrays.
func requireApart[T Number](out *Matrix[T], written part, first *Matrix[T], read part, second *Matrix[T], outName, firstName, secondName string) {
	if mayShare(out, first) && regionOf(out, written).Overlaps(regionOf(first, read)) {
		overlap(outName, firstName)
	}
	if second != nil && mayShare(out, second) && regionOf(out, written).Overlaps(regionOf(second, everything)) {
		overlap(outName, secondName)
	}
}

func overlap(output, input string) {
	panic("blas: the output " + output + " shares elements with the input " + input)
}

// mayShare is false for most blocks that lie side by side in one array, and costs far less than comparing their regions.
func mayShare[T Number](a, b *Matrix[T]) bool {
	stride := a.Stride
	if a.Rows == 1 {
		stride = b.Stride
	}
	isOneGrid := stride == b.Stride || b.Rows == 1
	return memory.Intersect(a.Data, b.Data) && !(isOneGrid && memory.InOtherColumns(a.Data, a.Cols, b.Data, b.Cols, stride))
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
