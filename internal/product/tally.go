package product

import (
	"context"
	"runtime/debug"

	"github.com/ballast/ballast/internal/account"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/mmchain/plan"
)

// tally keeps a product within its limit and its account, by the real size of each thing that it makes.
type tally struct {
	ctx     context.Context
	account account.Account
	limit   int64
	live    int64
	garbage int64 // on the Go heap, and dead, but perhaps not yet collected
	refused int64 // the last total that the account could not grow to
}

// room returns the bytes that can be taken without asking for more, or collecting garbage.
func (t *tally) room() int64 { return t.account.Held() - t.live - t.garbage }

// hasFree reports whether so many bytes can be taken without collecting garbage, or any job giving way. It reserves them.
func (t *tally) hasFree(bytes int64) bool {
	all := footprint.Sum(t.live, t.garbage, bytes)
	return all <= t.limit && t.account.TakeFree(all) == nil
}

// makeRoom makes sure that so many bytes can be taken. It collects its own garbage only if no more memory is free.
func (t *tally) makeRoom(bytes int64) error {
	need := footprint.Sum(t.live, bytes)
	if need > t.limit {
		return &plan.NoFitError{Limit: t.limit, LeastMemory: need % plan.Unlimited}
	}
	if all := footprint.Sum(need, t.garbage); all > t.limit || t.account.TakeFree(all) != nil {
		if err := t.account.Take(t.ctx, need); err != nil {
			t.refused = need
			return err
		}
		if t.garbage > 0 {
			debug.FreeOSMemory()
			t.garbage = 0
		}
	}
	return memory.Probe(bytes)
}

func (t *tally) take(bytes int64) error {
	err := t.makeRoom(bytes)
	if err == nil {
		t.live += bytes
	}
	return err
}

// drop records that so many bytes of the Go heap are now garbage.
func (t *tally) drop(bytes int64) { t.live, t.garbage = t.live-bytes, t.garbage+bytes }

// working calls run, and counts so many bytes of workspace meanwhile.
func (t *tally) working(bytes int64, run func() error) error {
	if err := t.take(bytes); err != nil {
		return err
	}
	defer t.drop(bytes)
	return run()
}
