package mmchain

import (
	"context"
	"fmt"

	"golang.org/x/sync/semaphore"

	"github.com/ballast/ballast/internal/pool"
)

const (
	mostTurns = 1 << 62
	// leastDefaultCalls lets a few calls overlap even on one thread, such as one made from another's f.
	leastDefaultCalls = 4
)

// newTurns returns a semaphore with a turn for each planned call. It holds back the rest, for a plan that grows.
func newTurns(calls int) *semaphore.Weighted {
	turns := semaphore.NewWeighted(mostTurns)
	turns.TryAcquire(max(mostTurns-int64(calls), 0))
	return turns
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

// takeTurn waits until the plan has room for one more call. The caller must release one of op.turns.
func (op *Operator[T]) takeTurn(ctx context.Context) error {
	if err := ctx.Err(); err != nil || op.turns.TryAcquire(1) || op.addTurn() {
		return err
	}
	return op.turns.Acquire(ctx, 1)
}

func (op *Operator[T]) addTurn() bool {
	if op.replans.Load() > 0 { // which may hold the lock for long
		return false
	}
	op.planning.Lock()
	defer op.planning.Unlock()
	p := &op.account.problem
	return op.settings.calls == 0 && op.replans.Load() == 0 && p.Calls < max(pool.Threads(), leastDefaultCalls) &&
		op.account.try(func() { p.Calls++ }) == nil
}

// takeAllTurns waits until no call runs, and returns what returnAllTurns needs.
func (op *Operator[T]) takeAllTurns(ctx context.Context) (int64, error) {
	op.replans.Add(1)
	op.planning.Lock()
	turns := min(int64(op.account.problem.Calls), mostTurns)
	op.planning.Unlock()
	err := op.turns.Acquire(ctx, turns)
	if err != nil {
		op.replans.Add(-1)
	}
	return turns, err
}

func (op *Operator[T]) returnAllTurns(turns int64) {
	op.turns.Release(turns)
	op.replans.Add(-1)
}

// planFor makes the plan hold a call of the given width and sums. It returns how many of the threads the call may use.
func (op *Operator[T]) planFor(width, sums, threads int) (int, error) {
	op.planning.Lock()
	defer op.planning.Unlock()
	a, p := op.account, &op.account.problem
	if most := op.settings.rightColumns; most > 0 && width > most {
		return 0, fmt.Errorf("mmchain: %w: the call has %d right-hand columns, but MaxRightColumns is %d", ErrShape, width, most)
	}
	if width > p.RightColumns || sums > p.Sums {
		if err := a.try(func() { a.widen(width, sums) }); err != nil {
			return 0, fmt.Errorf("mmchain: a call with %d right-hand columns and %d sums is beyond the plan (see MaxRightColumns): %w", width, sums, err)
		}
	}
	if threads > p.Threads {
		_ = a.try(func() { p.Threads = threads }) // or else it makes do
	}
	return min(threads, p.Threads), nil
}
