// Package mmchain computes matrix chains such as Xᵀ(w ⊙ Xv) in one pass over X, within a limit on memory.
//
// An [Operator] sees X as a list of row blocks. For each block it multiplies, rewrites that block's rows of the
// product, and accumulates while the block is still in cache, so X is read once and never transposed.
// [Operator.Apply] is that pass, and the other products are special cases of it.
//
// Operators and products reserve their memory before they allocate, in one ledger for the process. Blocks that do not
// fit go to disk, and if even that is not enough, the result is an error and not a dead process.
//
// [Calibrate] and [Follow] connect an operator with package plan. Package mpi spreads an operator's rows over several machines.
//
// [Product] multiplies any chain of dense, sparse and diagonal operands, in the best order that fits in memory.
//
// Blocks and the order of every sum depend only on the data, its layout, V's width and [MaxBlockRows]: a result has the same bits
// on any number of threads, in memory or from disk. float32 chains sum across blocks in float64. An absent sparse entry
// contributes nothing, even against Inf or NaN. A product over an empty dimension is zero.
package mmchain

import (
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/blockfile"
	"github.com/ballast/ballast/internal/packed"
)

// Operator is a matrix X prepared for chains. It is safe for concurrent use.
//
// It must come from a constructor. A nil or zero Operator gives [ErrShape], or a panic where a method returns no error.
type Operator[T blas.Float] struct {
	_      [0]func() // operators cannot be compared
	engine engine[T]
}

// operator is the implementation of an Operator. No exported function or method may name it; compiled.go says why.
type operator[T blas.Float] struct {
	rows, cols int
	source     source[T]
	sumStride  func(width int) int // the row stride of the source's sums
	layout     layout
	number     int64 // among the operators of its team of ranks, if it has one

	// A borrowed X has these.
	borrowed    blas.Matrix[T] // its values
	cutBorrowed cutter[T]
	// A packed one has a store, and one that was opened a file too.
	store *packed.Store[T]
	file  *blockfile.File

	settings settings
	holding  *holding
	cleanup  runtime.Cleanup // closes the holding of an operator that is lost
	turns    *semaphore.Weighted
	// A Replan holds replanning, and keeps the number of turns from growing.
	replanning  semaphore.Weighted
	turnsFrozen atomic.Bool

	calls  sync.RWMutex // read-locked by each call
	closed bool
}

// isBuilt reports whether a constructor made the operator.
func (op *Operator[T]) isBuilt() bool { return op != nil && op.engine != nil }

// Dims returns the dimensions of X.
func (op *Operator[T]) Dims() (rows, cols int) {
	if op == nil {
		panic(errNotBuilt)
	}
	if op.engine == nil {
		return 0, 0
	}
	return op.engine.Dims()
}

func (op *operator[T]) Dims() (rows, cols int) { return op.rows, op.cols }

// Close refuses new calls, waits for those that have begun, frees the operator's memory and files, and then releases its
// reservation. Closing again does nothing. It must not be called from one of the operator's own callbacks, which it
// would wait for. An operator that becomes unreachable is closed after a later garbage collection.
func (op *Operator[T]) Close() error {
	if !op.isBuilt() {
		return errNotBuilt
	}
	return op.engine.Close()
}

func (op *operator[T]) Close() error {
	op.calls.Lock()
	defer op.calls.Unlock()
	op.cleanup.Stop()
	op.closed, op.source, op.cutBorrowed, op.store = true, nil, nil, nil
	op.borrowed = blas.Matrix[T]{}
	return op.holding.close()
}
