package mmchain

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/ballast/ballast/internal/pool"
)

const (
	mostTurns = 1 << 62
	// leastDefaultCalls lets a few calls overlap even on one thread, where a slow f would otherwise hold up all.
	leastDefaultCalls = 4
)

// A turn is the right to run one pass or Save. There are as many as the calls that the plan has memory for.
// newTurns returns a semaphore with that many free. A semaphore cannot grow, so it is made huge, and the rest is taken.
func newTurns(calls int64) *semaphore.Weighted {
	turns := semaphore.NewWeighted(mostTurns)
	turns.TryAcquire(mostTurns - calls)
	return turns
}

// enter admits a call, which must then call leave. It never waits: only Close takes the write lock.
func (op *operator[T]) enter() bool {
	if !op.calls.TryRLock() {
		return false
	}
	if op.closed {
		op.leave()
		return false
	}
	return true
}

func (op *operator[T]) leave() { op.calls.RUnlock() }

// takeTurn waits until the plan has room for one more call. The caller must release one of op.turns.
func (op *operator[T]) takeTurn(ctx context.Context) error {
	if err := ctx.Err(); err != nil || op.turns.TryAcquire(1) || op.addTurn() {
		return err
	}
	return op.turns.Acquire(ctx, 1)
}

// addTurn tries to grow the plan by one call, whose turn then belongs to the caller.
func (op *operator[T]) addTurn() bool {
	if op.turnsFrozen.Load() { // checked first, since a Replan may hold the lock for a long time
		return false
	}
	h := op.holding
	h.changing.Lock()
	defer h.changing.Unlock()
	next := *h.terms.Load()
	next.problem.Calls++
	return next.sizing.calls == 0 && !op.turnsFrozen.Load() && next.problem.Calls <= max(pool.Threads(), leastDefaultCalls) &&
		h.change(context.Background(), next, onlyFree) == nil
}

// alone waits for every turn, so that no call is running, and runs change. It then releases as many turns as the
// changed plan has calls.
func (op *operator[T]) alone(ctx context.Context, change func() error) error {
	if err := op.replanning.Acquire(ctx, 1); err != nil {
		return err
	}
	defer op.replanning.Release(1)
	op.turnsFrozen.Store(true)
	defer op.turnsFrozen.Store(false)
	if err := op.turns.Acquire(ctx, op.plannedTurns()); err != nil {
		return err
	}
	defer func() { op.turns.Release(op.plannedTurns()) }()
	return change()
}

// plannedTurns takes the lock so as to wait for an addTurn that is under way.
func (op *operator[T]) plannedTurns() int64 {
	h := op.holding
	h.changing.Lock()
	defer h.changing.Unlock()
	return min(int64(h.terms.Load().problem.Calls), mostTurns)
}
