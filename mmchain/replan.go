package mmchain

import (
	"context"
	"errors"
	"fmt"

	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/mmchain/plan"
)

// Plan returns the memory that the operator and its calls may take, where its blocks are now, and what a pass costs.
func (op *Operator[T]) Plan() plan.Plan {
	if !op.isBuilt() {
		panic(errNotBuilt)
	}
	return op.engine.Plan()
}

func (op *operator[T]) Plan() plan.Plan { return op.holding.plan() }

// Replan changes [MemoryLimit], [CallerMemory], [MaxRightColumns], [MaxSums] or [MaxCalls], such as when the rows have
// shown how many classes there are, and moves blocks to or from disk to match. No result changes. It waits for running
// calls, but not for a [Budget]. After an error the earlier options hold.
func (op *Operator[T]) Replan(ctx context.Context, options ...Option) error {
	if !op.isBuilt() {
		return errNotBuilt
	}
	return op.engine.Replan(ctx, options...)
}

func (op *operator[T]) Replan(ctx context.Context, options ...Option) error {
	return op.together(ctx, "Replan", "", func(ctx context.Context) error { return op.replanAlone(ctx, options) })
}

func (op *operator[T]) replanAlone(ctx context.Context, options []Option) (err error) {
	defer nameError(&err)
	if given, err := defaultSettings().with(options); err != nil {
		return err
	} else if given.construction != defaultSettings().construction || given.progress != nil {
		return fmt.Errorf("%w: Replan takes only MemoryLimit, CallerMemory, MaxRightColumns, MaxSums and MaxCalls", ErrOption)
	}
	if !op.enter() {
		return ErrClosed
	}
	defer op.leave()
	return op.alone(ctx, func() error { return op.holding.replan(ctx, options) })
}

func (h *holding) replan(ctx context.Context, options []Option) error {
	h.changing.Lock()
	defer h.changing.Unlock()
	before := *h.terms.Load()
	s, _ := settings{sizing: before.sizing}.with(options)
	next := before
	s.threads, s.gram, s.strategy, s.mostResident = 0, false, "", 0 // a followed plan no longer binds
	next.resize(s.sizing)
	next.problem.Threads = max(next.problem.Threads, pool.Threads())
	h.kept.Store(0)
	if err := h.spare.Free(); err != nil {
		return err
	}
	if err := h.change(ctx, next, fewerThreads); err != nil {
		return err
	}
	if err := h.fill(ctx, &unwatched); err != nil {
		return errors.Join(err, h.change(context.WithoutCancel(ctx), before, fewerThreads))
	}
	return nil
}
