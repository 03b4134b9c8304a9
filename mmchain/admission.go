package mmchain

import (
	"context"
	"fmt"

	"golang.org/x/sync/semaphore"

	"github.com/ballast/ballast/internal/footprint"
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
	op.planning.Lock()
	defer op.planning.Unlock()
	p := &op.account.problem
	return op.settings.calls == 0 && !op.turnsFrozen.Load() && p.Calls < max(pool.Threads(), leastDefaultCalls) &&
		op.account.try(func() { p.Calls++ }) == nil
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
	op.planning.Lock()
	defer op.planning.Unlock()
	return change()
}

func (op *operator[T]) plannedTurns() int64 {
	op.planning.Lock()
	defer op.planning.Unlock()
	return min(int64(op.account.problem.Calls), mostTurns)
}

// planFor grows the plan, if need be, to cover a call of the given width and sums. It returns how many of the threads
// the call may use.
func (op *operator[T]) planFor(width, sums, threads int) (int, error) {
	op.planning.Lock()
	defer op.planning.Unlock()
	a, p := op.account, &op.account.problem
	if most := op.settings.rightColumns; most > 0 && width > most {
		return 0, fmt.Errorf("mmchain: %w: the call has %d right-hand columns, but MaxRightColumns is %d", ErrShape, width, most)
	}
	if most := op.settings.sums; most > 0 && sums > most {
		return 0, fmt.Errorf("mmchain: %w: the call has %d sums, but MaxSums is %d", ErrShape, sums, most)
	}
	if width > p.RightColumns || sums > p.Sums && int64(sums) > footprint.LeastSums(int64(p.RightColumns)) {
		if err := a.try(func() { p.RightColumns, p.Sums = max(p.RightColumns, width), max(p.Sums, sums) }); err != nil {
			return 0, fmt.Errorf("mmchain: a call with %d right-hand columns and %d sums needs MaxRightColumns or MaxSums; "+
				"with the blocks where they are, %w", width, sums, err)
		}
	}
	if threads > p.Threads {
		_ = a.try(func() { p.Threads = threads }) // without the memory, the call runs on fewer threads
	}
	return min(threads, p.Threads), nil
}
