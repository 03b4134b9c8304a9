package mmchain

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/semaphore"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/account"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/mmchain/plan"
)

// recipe holds what differs between the constructors. Its construct method does what they share: it reports a bad
// option, and keeps the ranks in step if there are several.
type recipe[T blas.Float] struct {
	build   func(context.Context, settings) (*operator[T], error)
	source  plan.Layout // of an X that the caller holds
	path    string      // the block file, for Open
	streams bool        // the number of columns may come from the rows, as in FromRows
}

func (how recipe[T]) construct(ctx context.Context, s settings) (_ *operator[T], err error) {
	defer nameError(&err)
	if s.followed != nil && s.err == nil {
		s.err = s.adopt(s.followed, how.source, operand.Element[T]())
	}
	if s.team != nil {
		return buildAcross(ctx, s, how)
	}
	if s.err != nil {
		return nil, s.err
	}
	op, err := how.build(ctx, s)
	if s.followed != nil && errors.Is(err, plan.ErrNoFit) && !account.IsRefusal(err) {
		err = fmt.Errorf("%w: X needs more than its peak, as it may if a row is longer than LongestRow: %w", ErrPlan, err)
	}
	return op, err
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
	if err := op.checkFollowed(); err != nil {
		return nil, err
	}
	op.turns, op.replanning = newTurns(op.plannedTurns()), *semaphore.NewWeighted(1)
	op.cleanup = runtime.AddCleanup(op, func(h *holding) { _ = h.close() }, op.holding) // there is no one to tell
	return op, nil
}
