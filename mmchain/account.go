package mmchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// Without a Budget, an operator's first bytes are not reserved, so that small ones work however full the heap is.
const unreservedBytes = 16 << 20

func defaultShare() int64 { return unreservedBytes + budget.Default().Headroom()/4*3 }

// account keeps an operator's plan within its limits, and its reservation as large as its plan.
// It does only the arithmetic: its owner moves the blocks to match.
type account struct {
	problem     plan.Problem // with no limits of its own
	limit       int64        // on the peak
	share       int64        // on the peak without the caller's X
	unreserved  int64
	saving      int64 // beyond the plan, while a borrowed X is packed into a file
	budget      *budget.Budget
	waits       bool
	reservation *budget.Reservation
}

// newAccount takes X's shape, source and census from problem.
func newAccount(s *settings, problem plan.Problem) *account {
	a := &account{problem: problem, budget: s.budget, waits: true, share: plan.Unlimited}
	if a.budget == nil {
		a.budget, a.waits, a.unreserved = budget.Default(), false, unreservedBytes
		a.share = defaultShare()
	}
	a.problem.Threads, a.problem.Census.Lanes = pool.Threads(), int64(sparseStride(2))
	a.problem.Limits = plan.Limits{Memory: plan.Unlimited, Disk: plan.Unlimited}
	a.resize(s)
	a.reservation, _ = a.budget.TryReserve(0) // a request for zero bytes cannot fail
	return a
}

// resize applies the options that Replan can change. Unless an option sets them, the width and the number of sums stay
// at the most that any call has needed.
func (a *account) resize(s *settings) {
	p := &a.problem
	a.limit, p.BytesPerRow, p.BytesPerColumn = s.memoryLimit, s.bytesPerRow, s.bytesPerColumn
	p.RightColumns, p.Sums, p.Calls = cmp.Or(s.rightColumns, p.RightColumns, 1), cmp.Or(s.sums, p.Sums), max(s.calls, 1)
}

func (a *account) candidate(strategy plan.Strategy) plan.Candidate {
	return plan.Candidate{Method: plan.Fused, Layout: cmp.Or(a.problem.Census.Layout, a.problem.Source), Strategy: strategy}
}

func (a *account) strategy() plan.Strategy {
	switch c := &a.problem.Census; c.ResidentBytes {
	case c.Matrix.Total():
		return plan.InMemory
	case 0:
		return plan.OnDisk
	}
	return plan.PartlyOnDisk
}

func (a *account) price() (plan.Plan, error) { return plan.Price(a.problem, a.candidate(a.strategy())) }

// ceiling returns the limit on p's peak.
func (a *account) ceiling(p *plan.Plan) int64 {
	return min(a.limit, footprint.Sum(a.share, p.SourceBytes))
}

func (a *account) need(p *plan.Plan) int64 {
	return max(p.PeakBytes+a.saving-p.SourceBytes-a.unreserved, 0)
}

// cover grows the reservation to the plan as it stands, without waiting.
func (a *account) cover() error {
	p, err := a.price()
	if err != nil {
		return err
	}
	if ceiling := a.ceiling(&p); p.PeakBytes+a.saving > ceiling {
		return &plan.NoFitError{Limit: ceiling, LeastMemory: p.PeakBytes + a.saving}
	}
	held := a.reservation.Bytes()
	more := a.need(&p) - held
	if more <= 0 || more < held/64 && a.reservation.TryGrow(held/64) == nil { // at least 1/64 more, to ask seldom
		return nil
	}
	return a.refusal(&p, a.reservation.TryGrow(more))
}

// refusal adds the least memory that would do to a budget's error, if the request can never be granted.
func (a *account) refusal(p *plan.Plan, err error) error {
	if refused, ok := errors.AsType[*budget.Error](err); ok && errors.Is(err, budget.ErrTooLarge) {
		return fmt.Errorf("%w; %w", &plan.NoFitError{Limit: refused.Available, LeastMemory: a.need(p)}, err)
	}
	return err
}

// try makes a change to the account, and undoes it unless it can be covered.
func (a *account) try(change func()) error {
	before := *a
	change()
	err := a.cover()
	if err != nil {
		*a = before
	}
	a.trim()
	return err
}

// smallest returns the plan with the least peak: on disk, unless X is smaller than the buffers for that.
func (a *account) smallest() (plan.Plan, error) {
	p, err := plan.Price(a.problem, a.candidate(plan.InMemory))
	if onDisk, diskErr := plan.Price(a.problem, a.candidate(plan.OnDisk)); diskErr == nil && onDisk.PeakBytes < p.PeakBytes {
		return onDisk, nil
	}
	return p, err
}

// fit lowers the census's resident bytes until the plan is covered. If none is, it leaves the smallest plan.
func (a *account) fit() error {
	if a.cover() == nil {
		return nil
	}
	smallest, err := a.smallest()
	if err != nil {
		return err
	}
	c := &a.problem.Census
	for smallest.DiskBytes > 0 && c.ResidentBytes > 0 {
		c.ResidentBytes = max(0, c.ResidentBytes-c.ResidentBytes/64-footprint.LeastChunkBytes)
		if a.cover() == nil {
			return nil
		}
	}
	if smallest.DiskBytes == 0 {
		c.ResidentBytes = c.Matrix.Total()
	}
	return a.cover()
}

// whyNot returns the error for an X that did not fit. It prices X again, now that all its blocks have been counted.
func (a *account) whyNot() error {
	a.problem.Census.ResidentBytes = 0
	return cmp.Or(a.fit(), error(plan.ErrNoFit))
}

// mayWait reports whether the operator may release its reservation and wait for a larger one, once its blocks are on
// disk. It may if what stays allocated meanwhile is next to nothing. That includes the caller's per-row vectors only
// when the rows come from an iterator, which may have been filling them.
func (a *account) mayWait() bool {
	const nextToNothing = 4 << 20
	p, err := a.price()
	held := p.Memory.BlockIndex
	if a.problem.Source == "" {
		held += p.Memory.RowVectors
	}
	return a.waits && err == nil && (a.reservation.Bytes() == 0 || held <= nextToNothing)
}

// wait gives up the reservation, and waits for one that covers the plan.
func (a *account) wait(ctx context.Context) error {
	p, err := a.price()
	if err != nil {
		return err
	}
	a.reservation.Release()
	granted, err := a.budget.Reserve(ctx, a.need(&p))
	if err != nil {
		return a.refusal(&p, err)
	}
	a.reservation = granted
	return nil
}

// trim gives back what the plan does not need.
func (a *account) trim() {
	if p, err := a.price(); err == nil {
		a.reservation.ShrinkTo(a.need(&p))
	}
}

// releaseWhenLost ends the reservation of an operator that is never closed, as the collector frees its blocks.
func (a *account) releaseWhenLost() {
	runtime.AddCleanup(a, (*budget.Reservation).Release, a.reservation)
}

// report returns the plan under the limits that shaped it.
func (a *account) report() plan.Plan {
	p, _ := a.price() // cover has already priced this problem without error
	problem := a.problem
	problem.Limits.Memory = max(p.PeakBytes, min(a.ceiling(&p), footprint.Sum(p.PeakBytes, a.budget.Headroom())))
	p, _ = plan.Price(problem, p.Candidate)
	if p.DiskBytes > 0 {
		whole, _ := plan.Price(problem, a.candidate(plan.InMemory))
		p.Rejected = []plan.Rejection{{Candidate: whole.Candidate, Reason: plan.OverMemory, PeakBytes: whole.PeakBytes, LeastMemory: whole.PeakBytes}}
	}
	return p
}
