// Package account is one job's dealings with the ledger. Operators and general products both reserve through it.
//
// A job that was given a budget waits for it like any other request. One that was not reserves from the default root, and
// waits only for jobs that will end by themselves, so that it cannot deadlock a program that never thought about budgets.
package account

import (
	"context"
	"errors"
	"fmt"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/ledger"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// Account is the memory that a job cannot do without. It is for one goroutine at a time.
type Account struct {
	given       *ledger.Budget      // or nil
	reservation *ledger.Reservation // nil until it is needed
	// A brief job under the default root starts with the process's pocket, and others may wait for it.
	isBrief bool
	pocket  int64
}

// Lasting returns the account of a job that ends when its user says so. b may be nil.
func Lasting(b *budget.Budget) Account { return Account{given: (*ledger.Budget)(b)} }

// Brief returns the account of a job that ends by itself, and runs none of the user's code. b may be nil.
func Brief(b *budget.Budget) Account { return Account{given: (*ledger.Budget)(b), isBrief: b == nil} }

// HasBudget reports whether the job was given one.
func (a *Account) HasBudget() bool { return a.given != nil }

// Budget returns the one that the job reserves from.
func (a *Account) Budget() *ledger.Budget {
	if a.given != nil {
		return a.given
	}
	return ledger.Default()
}

// Held returns the bytes that the job may use.
func (a *Account) Held() int64 {
	if a.reservation == nil {
		return a.pocket
	}
	return a.pocket + a.reservation.Bytes()
}

// Attainable returns the most that a job which holds nothing should plan on. need is what it would like. If that is small,
// the default root is not measured, and the answer is a fixed amount that covers it.
func (a *Account) Attainable(need int64) int64 {
	const small = 1 << 20
	switch {
	case a.given != nil:
		if need > a.given.Ceiling() && need <= a.given.Bound() {
			a.given.Collect()
		}
		return a.given.Ceiling()
	case need <= small:
		return small
	}
	return ledger.Attainable(need)
}

// TakeFree grows the account to total, if that much is free.
func (a *Account) TakeFree(total int64) error {
	return a.grow(context.Background(), total, ledger.Nothing)
}

// Take grows the account to total, for a job that may hold memory already. Blocks go to disk to make room. It waits for no
// job that could be waiting for this one.
func (a *Account) Take(ctx context.Context, total int64) error {
	if a.given != nil || a.isBrief {
		return a.grow(ctx, total, ledger.Room)
	}
	return a.grow(ctx, total, ledger.RunningJobs)
}

// TakeFrom grows the account with bytes of the job's own cache, which it has freed.
func (a *Account) TakeFrom(cache *ledger.Reservation, bytes int64) {
	if a.reservation == nil {
		a.reservation = a.Budget().Empty()
	}
	cache.MoveTo(a.reservation, bytes)
}

// Await gives back all that the account holds, and waits for total.
func (a *Account) Await(ctx context.Context, total int64) error {
	if a.Trim(0); a.given != nil {
		return a.grow(ctx, total, ledger.Anyone)
	}
	return a.grow(ctx, total, ledger.RunningJobs)
}

func (a *Account) grow(ctx context.Context, total int64, patience ledger.Patience) error {
	more := total - a.Held()
	switch {
	case more <= 0:
		return nil
	case a.isBrief && ledger.TakePocket(more):
		a.pocket += more
		return nil
	case a.reservation != nil:
	case a.isBrief:
		a.reservation = ledger.Running()
	default:
		a.reservation = a.Budget().Empty()
	}
	return a.Explain(a.reservation.Grow(ctx, more, patience), total)
}

// Explain turns the ledger's refusal of a job that needs total bytes into the errors that users know. It is a
// [*plan.NoFitError] too, unless the job's own budget could grant the request at another time.
func (a *Account) Explain(err error, total int64) error {
	refused, ok := errors.AsType[*ledger.Error](err)
	if !ok {
		return err
	}
	public := (*budget.Error)(refused)
	if a.given != nil && errors.Is(err, ledger.ErrBusy) {
		return public
	}
	limit := footprint.Sum(refused.Available, total-refused.Requested)
	return fmt.Errorf("%w; %w", &plan.NoFitError{Limit: limit, LeastMemory: total % plan.Unlimited}, public)
}

// IsRefusal reports whether an error is a budget's.
func IsRefusal(err error) bool {
	return errors.Is(err, ledger.ErrBusy) || errors.Is(err, ledger.ErrTooLarge)
}

// Trim gives back what the account holds beyond total.
func (a *Account) Trim(total int64) {
	if a.reservation != nil {
		a.reservation.ShrinkTo(total - a.pocket)
	}
	if excess := a.pocket - total; excess > 0 {
		ledger.ReturnPocket(excess)
		a.pocket = total
	}
}

// Close gives back everything.
func (a *Account) Close() {
	if a.reservation != nil {
		a.reservation.Release()
	}
	a.Trim(0)
}
