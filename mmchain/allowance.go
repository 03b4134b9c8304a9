package mmchain

import (
	"context"
	"runtime/debug"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// allowance keeps a product within its limits, by the real size of each thing that it makes.
type allowance struct {
	*settings
	reservation *budget.Reservation // nil without a Budget
	granted     int64
	live        int64
	garbage     int64 // on the Go heap, and dead, but perhaps not yet collected
}

// newAllowance waits for the planned peak, if there is a budget.
func newAllowance(ctx context.Context, s *settings, peak int64) (a allowance, err error) {
	a = allowance{settings: s, granted: s.productLimit(peak)}
	if peak > a.granted {
		return a, &plan.NoFitError{Limit: a.granted, LeastMemory: peak}
	}
	if s.budget != nil {
		a.granted = max(peak, 0)
		a.reservation, err = s.budget.Reserve(ctx, a.granted)
	}
	return a, err
}

func (a *allowance) close() {
	if a.reservation != nil {
		a.reservation.Release()
	}
}

// room returns the bytes that can be taken without asking for more, or collecting garbage.
func (a *allowance) room() int64 { return a.granted - a.live - a.garbage }

// makeRoom makes sure that so many bytes can be taken. It asks for a larger grant first, and collects the garbage only
// if that is refused.
func (a *allowance) makeRoom(bytes int64) error {
	if bytes <= a.room() || a.grow(footprint.Sum(a.live, a.garbage, bytes)) == nil {
		return nil
	}
	if need := footprint.Sum(a.live, bytes); need > a.granted {
		if err := a.grow(need); err != nil {
			return err
		}
	}
	if a.garbage > 0 {
		debug.FreeOSMemory()
		a.garbage = 0
	}
	return nil
}

func (a *allowance) grow(total int64) error {
	limit := a.productLimit(total)
	switch {
	case total > limit:
		return &plan.NoFitError{Limit: limit, LeastMemory: total % plan.Unlimited}
	case a.reservation == nil:
		a.granted = limit
		return nil
	}
	err := a.reservation.TryGrow(total - a.granted)
	if err == nil {
		a.granted = total
	}
	return err
}

func (a *allowance) take(bytes int64) error {
	err := a.makeRoom(bytes)
	if err == nil {
		a.live += bytes
	}
	return err
}

// drop records that so many bytes of the Go heap are now garbage.
func (a *allowance) drop(bytes int64) { a.live, a.garbage = a.live-bytes, a.garbage+bytes }
