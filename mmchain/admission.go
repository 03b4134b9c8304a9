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
	shape                       *footprint.Pass
	isGram, isMoments, fromDisk bool
	// threads is what the work would repay, within mostThreads unless that is zero.
	threads, mostThreads int
	// schedule is the answer, for the threads and the memory that the pass gets.
	schedule footprint.Schedule
	// endsByItself says that it runs no user's code and waits for no other rank, so other jobs can safely wait for it.
	endsByItself bool
	// isAlone says that no other call of the operator is running.
	isAlone bool
}

// admit finds the memory for a pass, and lowers its threads if need be. The loan must be returned when the pass ends.
func (h *holding) admit(ctx context.Context, d *demand) (loan ledger.Loan, err error) {
	t := h.terms.Load()
	width, sums := int(d.shape.Width), int(d.shape.Sums)
	if most := t.sizing.rightColumns; most > 0 && width > max(most, t.problem.RightColumns) { // a solver plans for its own calls
		return loan, fmt.Errorf("%w: the call has %d right-hand columns, but MaxRightColumns is %d", ErrShape, width, most)
	}
	if most := t.sizing.sums; most > 0 && sums > max(most, t.problem.Sums) {
		return loan, fmt.Errorf("%w: the call has %d sums, but MaxSums is %d", ErrShape, sums, most)
	}
	if t.isTooNarrow(d) || d.threads > t.problem.Threads {
		switch err := h.planFor(ctx, d); {
		case err != nil && d.isGram:
			return loan, fmt.Errorf("for a Gram matrix of order %d, %w", d.shape.Cols, err)
		case err != nil:
			return loan, fmt.Errorf("for a call with %d right-hand columns and %d sums, %w", width, sums, err)
		}
		t = h.terms.Load()
		d.threads = min(d.threads, t.problem.Threads)
	}
	if d.arrange(t.callRoom); t.keepsCalls {
		return loan, nil
	}
	return h.borrow(ctx, t, d)
}

// arrange sets the schedule, for so many bytes of accumulators and extras.
func (d *demand) arrange(room int64) {
	if d.isGram {
		d.schedule = d.shape.GramSchedule(int64(d.threads))
	} else {
		d.schedule = d.shape.Schedule(int64(d.threads), room, d.fromDisk)
	}
	// The slots of Moments are twice those of a solver's other passes. It is rare, so it takes more waves, and not more memory.
	const slotsForEachThread = 16
	if d.isMoments {
		d.schedule.Slots = min(d.schedule.Slots, slotsForEachThread*int64(d.threads))
	}
}

func (t *terms) isTooNarrow(d *demand) bool {
	p, s := &t.problem, d.shape
	return d.isGram && !p.Gram || s.Width > int64(p.RightColumns) || s.Sums > max(int64(p.Sums), footprint.LeastSums(int64(p.RightColumns)))
}

// planFor grows the plan to a call's width and sums, or to a Gram matrix, for which blocks may go to disk. It adds threads only if their memory
// is free.
func (h *holding) planFor(ctx context.Context, d *demand) error {
	h.changing.Lock()
	defer h.changing.Unlock()
	if next := *h.terms.Load(); next.isTooNarrow(d) {
		p, how := &next.problem, moveBlocks
		p.RightColumns, p.Sums = max(p.RightColumns, int(d.shape.Width)), max(p.Sums, int(d.shape.Sums))
		if p.Gram = p.Gram || d.isGram; d.isAlone {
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

// borrow takes a pass's working memory from the default root. If that is refused, it does without its extras, and then
// halves the threads until their memory is free. Only for the last thread does it have room made again.
func (h *holding) borrow(ctx context.Context, t *terms, d *demand) (ledger.Loan, error) {
	loan, err := ledger.Borrow(ctx, t.workingBytes(d), d.endsByItself, ledger.RunningJobs)
	if account.IsRefusal(err) && d.schedule.HasExtras() {
		d.arrange(0)
		loan, err = ledger.Borrow(ctx, t.workingBytes(d), d.endsByItself, ledger.RunningJobs)
	}
	for d.threads > 1 && account.IsRefusal(err) {
		patience := ledger.Nothing
		if d.threads /= 2; d.threads == 1 {
			patience = ledger.RunningJobs
		}
		d.arrange(0)
		loan, err = ledger.Borrow(ctx, t.workingBytes(d), d.endsByItself, patience)
	}
	if err != nil {
		return loan, fmt.Errorf("for the call's working memory, %w", h.account.Explain(err, t.workingBytes(d)))
	}
	return loan, nil
}

// workingBytes is the plan's accumulators, scratch and buffers, for one call.
func (t *terms) workingBytes(d *demand) int64 {
	s, threads := &d.schedule, int64(d.threads)
	perThread, workers := footprint.GramScratch(d.shape.Cols), threads
	if !d.isGram {
		perThread = footprint.ThreadScratch(d.shape.BlockRows, d.shape.Width, d.shape.Sums, d.shape.ElementBytes)
	}
	if !d.isGram && s.Runs+s.Batch == 0 {
		workers = min(threads, max(s.Partitions, 1))
	}
	if t.leastResident == 0 { // blocks can go to disk at any time
		perThread = footprint.Sum(perThread, d.shape.BlockBytes)
	}
	return footprint.Sum(s.Footprint(), footprint.Product(workers, perThread))
}
