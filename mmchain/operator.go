// Package mmchain computes matrix chains such as Xᵀ(w ⊙ Xv) in one pass over X.
//
// An [Operator] sees X as a list of row blocks. For each block it multiplies, rewrites that block's rows of the
// product, and accumulates while the block is still in cache, so X is read once and never transposed.
// [Operator.Apply] is that pass, and the other products are special cases of it.
//
// Blocks and the order of every sum depend only on the data and the options: a result has the same bits on any number
// of threads. float32 chains sum across blocks in float64. An absent sparse entry contributes nothing, even against
// Inf or NaN. A product over an empty dimension is zero.
package mmchain

import (
	"errors"
	"sync"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
)

// The errors that this package wraps. A call that fails with one of them has written nothing.
// After any other error, such as a context's, the outputs are unspecified. Either way the operator stays usable.
var (
	// ErrShape means that an operand's dimensions do not match X, or do not fit its own slice.
	ErrShape = errors.New("mismatched dimensions")
	// ErrOverlap means that an output shares memory with another operand.
	ErrOverlap = errors.New("operands overlap")
	// ErrClosed means that Close has been called.
	ErrClosed = errors.New("operator is closed")
	// ErrOption means that an option has an impossible value.
	ErrOption = errors.New("bad option")
)

// Operator is a matrix X prepared for chains. It is safe for concurrent use.
type Operator[T blas.Float] struct {
	rows, cols int
	source     source[T]
	layout     layout
	borrowed   memory.Region // X's values

	calls  sync.RWMutex // read-locked by each call
	closed bool
	passes sync.Pool // of *pass[T]
	spare  spareBlocks
}

// Dims returns the dimensions of X.
func (op *Operator[T]) Dims() (rows, cols int) { return op.rows, op.cols }

// Close refuses new calls, waits for running ones, and frees the operator's memory. Closing again does nothing.
// It must not be called from the f of one of the operator's own calls, which it would wait for.
func (op *Operator[T]) Close() error {
	op.calls.Lock()
	defer op.calls.Unlock()
	op.closed, op.source = true, nil
	return op.spare.free()
}

// enter admits a call, which must then call leave. It never waits: only Close takes the write lock.
func (op *Operator[T]) enter() bool {
	if !op.calls.TryRLock() {
		return false
	}
	if op.closed {
		op.leave()
		return false
	}
	return true
}

func (op *Operator[T]) leave() { op.calls.RUnlock() }
