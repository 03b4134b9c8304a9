package mmchain

import (
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"

	"github.com/ballast/ballast/blas"
)

// recipe holds what differs between the constructors. Its follow method does what they share: it reports a bad
// option, and keeps the ranks in step if there are several.
type recipe[T blas.Float] struct {
	build   func(context.Context, settings) (*operator[T], error)
	path    string // the block file, for Open
	streams bool   // the number of columns may come from the rows, as in FromRows
}

func (how recipe[T]) follow(ctx context.Context, s settings) (_ *operator[T], err error) {
	defer nameError(&err)
	if s.team != nil {
		return buildAcross(ctx, s, how)
	}
	if s.err != nil {
		return nil, s.err
	}
	return how.build(ctx, s)
}

// construct runs build, and closes the operator if that fails or panics. build returns the operator's final terms.
func (op *operator[T]) construct(ctx context.Context, build func() (terms, error)) (built *operator[T], err error) {
	defer func() {
		if built == nil {
			_ = op.Close() // the first fault is the one to report
		}
	}()
	t, err := build()
	if err != nil {
		return nil, err
	}
	t.building = false
	if err := op.holding.change(ctx, t, fewerThreads); err != nil {
		return nil, err
	}
	op.turns, op.replanning = newTurns(op.plannedTurns()), *semaphore.NewWeighted(1)
	op.cleanup = runtime.AddCleanup(op, func(h *holding) { _ = h.close() }, op.holding) // there is no one to tell
	return op, nil
}
