package mmchain

import (
	"context"
	"errors"
	"fmt"

	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// Plan returns the memory that the operator and its calls may take, where its blocks are, and what a pass costs.
func (op *Operator[T]) Plan() plan.Plan {
	if !op.isBuilt() {
		panic(errNotBuilt)
	}
	return op.engine.Plan()
}

func (op *operator[T]) Plan() plan.Plan {
	op.planning.Lock()
	defer op.planning.Unlock()
	return op.account.report()
}

// Replan changes [MemoryLimit], [CallerMemory], [MaxRightColumns], [MaxSums] or [MaxCalls], such as when the rows have
// shown how many classes there are, and moves blocks to or from disk to match. No result changes. It waits for running
// calls, but not for memory. After an error the earlier options hold.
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
	return op.alone(ctx, func() error { return op.replan(ctx, options) })
}

func (op *operator[T]) replan(ctx context.Context, options []Option) (err error) {
	a, before := op.account, *op.account
	s, _ := op.settings.with(options)
	a.resize(&s)
	a.problem.Census.ResidentBytes = a.problem.Census.Matrix.Total()
	if err = op.spare.Free(); err == nil {
		err = op.place(ctx, false, &unwatched)
	}
	if err == nil {
		op.settings.sizing = s.sizing
	} else {
		*a = before
		err = errors.Join(err, op.evict(context.WithoutCancel(ctx)))
	}
	return errors.Join(err, op.settle())
}

// place reserves memory for as many blocks as it can, up to the resident bytes of the census. It then moves blocks to
// or from disk to match. Only while building may it wait for a budget.
func (op *operator[T]) place(ctx context.Context, building bool, loaded *meter) error {
	a := op.account
	wanted := a.problem.Census.ResidentBytes
	err := a.fit()
	if errors.Is(err, budget.ErrBusy) && building && a.mayWait() {
		if err := op.evict(ctx); err != nil {
			return err
		}
		if err := op.settleStore(); err != nil {
			return err
		}
		if err := a.wait(ctx); err != nil {
			return err
		}
		a.problem.Census.ResidentBytes = wanted
		err = a.fit()
	}
	if err != nil || op.store == nil {
		return err
	}
	if err := op.evict(ctx); err != nil {
		return err
	}
	for {
		block, size := op.store.NextToLoad()
		if size == 0 || op.store.ResidentBytes()+size > a.problem.Census.ResidentBytes {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := op.store.Load(); err != nil {
			return err
		}
		loaded.advance(op.store.FirstRows[block+1] - op.store.FirstRows[block])
	}
}

func (op *operator[T]) evict(ctx context.Context) error {
	if op.store == nil {
		return nil
	}
	return op.store.Evict(ctx, op.account.problem.Census.ResidentBytes)
}

func (op *operator[T]) settleStore() error {
	if op.store == nil {
		return nil
	}
	return op.store.Settle()
}

// settle gives back the memory and the reservation that the blocks turned out not to need.
func (op *operator[T]) settle() error {
	err := op.settleStore()
	if op.store != nil {
		op.account.problem.Census.ResidentBytes = op.store.ResidentBytes()
	}
	op.account.trim()
	return err
}
