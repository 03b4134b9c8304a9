package mmchain

import (
	"context"
	"fmt"

	"github.com/ballast/ballast/internal/account"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/ledger"
)

// demand is what decides the working memory of one pass.
type demand struct {
	width, sums, threads   int
	slotLength, partitions int64 // of its accumulators
	elementBytes           int64
	// endsByItself says that it runs no user's code and waits for no other rank, so other jobs can safely wait for it.
	endsByItself bool
	// isAlone says that no other call of the operator is running.
	isAlone bool
}

// admit finds the memory for a pass, and lowers its threads if need be. The loan must be returned when the pass ends.
func (h *holding) admit(ctx context.Context, d *demand) (loan ledger.Loan, err error) {
	t := h.terms.Load()
	if most := t.sizing.rightColumns; most > 0 && d.width > most {
		return loan, fmt.Errorf("%w: the call has %d right-hand columns, but MaxRightColumns is %d", ErrShape, d.width, most)
	}
	if most := t.sizing.sums; most > 0 && d.sums > most {
		return loan, fmt.Errorf("%w: the call has %d sums, but MaxSums is %d", ErrShape, d.sums, most)
	}
	if t.isTooNarrow(d) || d.threads > t.problem.Threads {
		if err := h.planFor(ctx, d); err != nil {
			return loan, fmt.Errorf("for a call with %d right-hand columns and %d sums, %w", d.width, d.sums, err)
		}
		t = h.terms.Load()
		d.threads = min(d.threads, t.problem.Threads)
	}
	if t.keepsCalls {
		return loan, nil
	}
	return h.borrow(ctx, t, d)
}

func (t *terms) isTooNarrow(d *demand) bool {
	p := &t.problem
	return d.width > p.RightColumns || d.sums > p.Sums && int64(d.sums) > footprint.LeastSums(int64(p.RightColumns))
}

// planFor grows the plan to a call's width and sums, for which blocks may go to disk. It adds threads only if their memory
// is free.
func (h *holding) planFor(ctx context.Context, d *demand) error {
	h.changing.Lock()
	defer h.changing.Unlock()
	if next := *h.terms.Load(); next.isTooNarrow(d) {
		p, how := &next.problem, moveBlocks
		if p.RightColumns, p.Sums = max(p.RightColumns, d.width), max(p.Sums, d.sums); d.isAlone {
			p.Calls, how = max(next.sizing.calls, 1), fewerThreads
		}
		if err := h.change(ctx, next, how); err != nil {
			return err
		}
	}
	for threads := d.threads; threads > h.terms.Load().problem.Threads; threads /= 2 {
		next := *h.terms.Load()
		next.problem.Threads = threads
		_ = h.change(ctx, next, onlyFree) // without the memory, the call runs on fewer threads
	}
	return nil
}

// borrow takes a pass's working memory from the default root. If that is refused it halves the threads until their memory
// is free. Only for the last thread does it have room made again.
func (h *holding) borrow(ctx context.Context, t *terms, d *demand) (ledger.Loan, error) {
	loan, err := ledger.Borrow(ctx, t.workingBytes(d, d.threads), d.endsByItself, ledger.RunningJobs)
	for d.threads > 1 && account.IsRefusal(err) {
		patience := ledger.Nothing
		if d.threads /= 2; d.threads == 1 {
			patience = ledger.RunningJobs
		}
		loan, err = ledger.Borrow(ctx, t.workingBytes(d, d.threads), d.endsByItself, patience)
	}
	if err != nil {
		return loan, fmt.Errorf("for the call's working memory, %w", h.account.Explain(err, t.workingBytes(d, d.threads)))
	}
	return loan, nil
}

// workingBytes is the plan's accumulators, scratch and buffers, for one call.
func (t *terms) workingBytes(d *demand, threads int) int64 {
	c := &t.problem.Census
	perThread := footprint.ThreadScratch(c.BlockRows, int64(d.width), int64(d.sums), d.elementBytes)
	if t.leastResident == 0 { // blocks can go to disk at any time
		perThread = footprint.Sum(perThread, c.BlockBytes)
	}
	return footprint.Sum(footprint.Accumulators(d.slotLength, d.partitions, int64(threads)),
		footprint.Product(min(int64(threads), max(d.partitions, 1)), perThread))
}
