package product

import (
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/mmchain/plan"
)

// A borrowed CSR was valid when it was made, but its owner can still write to its row pointers and indices.
// This file turns the discovery of such a change into sparse.ErrMalformed.

// checkStructure reads every row pointer and index of a sparse operand.
func checkStructure[T blas.Float](o *Operand[T]) error {
	if o.Layout != plan.CSR {
		return nil
	}
	_, cols := o.CSR.Dims()
	if rowPtr, index, _ := o.CSR.Raw(); !rowblock.Intact(rowPtr, index, cols) {
		return operand.ErrChanged
	}
	return nil
}

// checkRanges is the part of checkStructure that costs little beside a copy: it leaves out the order of the indices.
func checkRanges[T blas.Float](o *Operand[T]) error {
	if o.Layout != plan.CSR {
		return nil
	}
	_, cols := o.CSR.Dims()
	if _, index, _ := o.CSR.Raw(); !rowblock.InRange(index, cols) {
		return operand.ErrChanged
	}
	return checkPointers(o)
}

// checkPointers reads the row pointers of a sparse operand, which cost little beside a product with another.
func checkPointers[T blas.Float](o *Operand[T]) error {
	if rowPtr, index, _ := o.CSR.Raw(); !rowblock.PointersIntact(rowPtr, len(index)) {
		return operand.ErrChanged
	}
	return nil
}

// checkSelected is checkPointers for the right operand of a·b. If a selects few of its rows, it reads only their pointers.
func checkSelected[T blas.Float](a, b *Operand[T]) error {
	const pointersPerMiss = 32 // in order, take as long as one at a random place
	rowPtr, index, _ := b.CSR.Raw()
	_, selected, _ := a.CSR.Raw()
	if a.Transposed || b.Transposed || len(selected) > len(rowPtr)/pointersPerMiss {
		return checkPointers(b)
	}
	for _, k := range selected {
		if uint(k) >= uint(len(rowPtr)-1) || rowPtr[k] < 0 || rowPtr[k+1] < rowPtr[k] || rowPtr[k+1] > int64(len(index)) {
			return operand.ErrChanged
		}
	}
	return nil
}

// blameChange is deferred by work that reads the operands. Checking all their indices first would take as long as a
// product with a vector. So the work goes ahead, and panics if it meets a bad one. Only then are the operands checked.
// If none has changed, the panic has another cause, and goes on.
func blameChange[T blas.Float](operands []Operand[T], err *error) {
	failure := recover()
	if failure == nil {
		return
	}
	for i := range operands {
		if changed := checkStructure(&operands[i]); changed != nil {
			*err = fmt.Errorf("%s: %w", operands[i].label(i), changed)
			return
		}
	}
	panic(failure)
}
