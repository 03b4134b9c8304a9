package mmchain

import (
	"errors"
	"fmt"

	"github.com/ballast/ballast/internal/blockfile"
	"github.com/ballast/ballast/internal/diskfile"
	"github.com/ballast/ballast/internal/operand"
)

// The errors for a caller's mistake. A call that fails with one of them has written nothing.
// After any other error, such as a context's, the outputs are unspecified. Either way the operator stays usable.
var (
	// ErrShape means that an operand's dimensions do not match X, or do not fit its own slice.
	ErrShape = operand.ErrShape
	// ErrOverlap means that an output shares memory with another operand.
	ErrOverlap = errors.New("operands overlap")
	// ErrClosed means that Close has been called.
	ErrClosed = errors.New("operator is closed")
	// ErrOption means that an option is nil, or has an impossible value.
	ErrOption = errors.New("bad option")
	// ErrPlan means that the operator would not be the one that the plan of [Follow] describes.
	ErrPlan = errors.New("the plan cannot be followed")
	// ErrName means that a vector's name is unknown, or cannot be saved.
	ErrName = errors.New("bad vector name")
)

// The errors of files, beside those of package os. Those of memory match plan.ErrNoFit or budget.ErrBusy.
var (
	// ErrFormat means that a file is not a block file, or holds the other element type.
	ErrFormat = blockfile.ErrFormat
	// ErrVersion means that a block file needs a later Ballast.
	ErrVersion = blockfile.ErrVersion
	// ErrCorrupt means that a block file or a spill file is truncated or has been changed.
	ErrCorrupt = blockfile.ErrCorrupt
	// ErrSpillInMemory means that blocks must be spilled, but the [SpillDir] is itself memory.
	ErrSpillInMemory = diskfile.ErrInMemory
)

// The mistakes of using a value that no constructor made.
var (
	errNotBuilt   = fmt.Errorf("mmchain: %w: the Operator is nil or zero, so it has no X; get one from FromCSR, FromDense, FromRows or Open", ErrShape)
	errNoOperator = errors.New("mmchain: the Adapter has no operator; get one from the Adapter or NormalAdapter method of an Operator")
)

// nameError is deferred by the exported functions that build and save, to say where their errors come from.
func nameError(err *error) {
	if *err != nil {
		*err = fmt.Errorf("mmchain: %w", *err)
	}
}
