package budget

import (
	"context"

	"github.com/ballast/ballast/internal/ledger"
)

// Reservation is some bytes of a budget. They stay reserved until [Reservation.Release].
// It must come from [Budget.Reserve] or [Budget.TryReserve]: a nil or zero Reservation panics.
type Reservation ledger.Reservation

// Reserve waits until it is granted bytes, or ctx ends. A request that can never fit fails at once with [ErrTooLarge].
// To rule out deadlock, do not call it while holding a reservation in the same tree: use [Reservation.TryGrow].
func (b *Budget) Reserve(ctx context.Context, bytes int64) (*Reservation, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return b.reserve(ctx, bytes, ledger.Anyone)
}

// TryReserve is [Budget.Reserve] that fails with [ErrBusy] instead of waiting for a release. It does wait while blocks
// are moved to disk to make room.
func (b *Budget) TryReserve(bytes int64) (*Reservation, error) {
	return b.reserve(context.Background(), bytes, ledger.Room)
}

func (b *Budget) reserve(ctx context.Context, bytes int64, patience ledger.Patience) (*Reservation, error) {
	r := b.books().Empty()
	if err := r.Grow(ctx, bytes, patience); err != nil {
		return nil, exposed(err)
	}
	return (*Reservation)(r), nil
}

// Bytes returns the size of the reservation, which is zero after its release.
func (r *Reservation) Bytes() int64 {
	if r == nil {
		panic(unmadeReservation)
	}
	return (*ledger.Reservation)(r).Bytes()
}

// TryGrow adds more bytes, on the terms of [Budget.TryReserve]. After an error the reservation is as it was.
func (r *Reservation) TryGrow(more int64) error {
	if more < 0 {
		return ErrNegative
	}
	return exposed(r.books().Grow(context.Background(), more, ledger.Room))
}

// ShrinkTo gives back what the reservation holds beyond bytes.
func (r *Reservation) ShrinkTo(bytes int64) { r.books().ShrinkTo(bytes) }

// Release gives back everything. Releasing again does nothing.
func (r *Reservation) Release() { r.books().Release() }
