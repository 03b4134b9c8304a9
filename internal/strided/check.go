package strided

import "math/bits"

// Fault is what is wrong with the description of a matrix. Each package words it in its own way.
type Fault int

// The faults, in the order in which Check looks for them.
const (
	Sound Fault = iota
	NegativeSize
	NarrowStride
	ShortData
)

// Check returns the fault of a rows×cols matrix in a slice of the given length. One without elements may have any stride.
func Check(rows, cols, stride, length int) Fault {
	switch {
	case rows < 0 || cols < 0:
		return NegativeSize
	case rows == 0 || cols == 0:
		return Sound
	case stride < cols:
		return NarrowStride
	case !Fits(rows, cols, stride, length):
		return ShortData
	}
	return Sound
}

// Fits reports whether (rows−1)·stride + cols ≤ length, without overflow, or there are no rows.
func Fits(rows, cols, stride, length int) bool {
	high, low := bits.Mul(uint(rows-1), uint(stride))
	return rows == 0 || high == 0 && cols <= length && low <= uint(length-cols)
}
