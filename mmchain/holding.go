package mmchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/ballast/ballast/internal/account"
	"github.com/ballast/ballast/internal/ledger"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// holding is all the memory and files of an operator, with its entries in the ledger: a firm account for its smallest
// plan, and a cache for the blocks beyond that. This file changes the plan, and placement.go moves the blocks.
//
// The ledger refers to a holding, but nothing here refers to the operator, so that can become unreachable.
type holding struct {
	terms atomic.Pointer[terms]

	// changing is held to publish new terms, or to load blocks. Its holder may ask the ledger for memory.
	changing sync.Mutex
	account  account.Account

	// moving is held while blocks move, by this operator or by a request that needs their room. Its holder never waits for
	// memory or for a user's code. So two operators that push out each other's blocks cannot deadlock.
	moving sync.Mutex
	cache  *ledger.Reservation
	store  blockStore // nil for a borrowed X, and after close
	room   int64      // the bytes of X that may be in memory, by the cache's size

	spare     memory.Spares // large accumulators, between calls
	kept      atomic.Int64  // the part of the cache that is for those
	resident  atomic.Int64  // the bytes of X in memory, if it is packed
	pushedOut atomic.Bool   // the budget, and not the limit, is why some blocks are on disk
}

// newHolding returns one that has nothing yet, and the terms that it must first change to. It takes X's shape, source and
// census from problem.
func newHolding(s *settings, problem plan.Problem, store blockStore) (*holding, terms) {
	h := &holding{account: account.Lasting(s.budget), store: store}
	h.cache = h.account.Budget().Cache(h)
	t := terms{problem: problem, keepsCalls: h.account.HasBudget(), building: true}
	t.problem.Census.Lanes = int64(sparseStride(2)) // first, since selecting the backend reads BALLAST_THREADS
	t.problem.Threads = cmp.Or(s.threads, pool.Threads())
	if p := s.followed; p != nil {
		t.problem.Rates, t.problem.Passes = p.Problem.Rates, p.Problem.Passes
	}
	t.problem.Limits = plan.Limits{Memory: plan.Unlimited, Disk: plan.Unlimited}
	t.resize(s.sizing)
	h.terms.Store(new(t))
	return h, t
}

// leeway is how far a change of plan may go to find its memory.
type leeway int

// Each includes the one before.
const (
	onlyFree     leeway = iota
	moveBlocks          // of this operator and others, to disk
	fewerThreads        // only while no call runs
	mayWait             // only while the operator is being built
)

// change reserves for new terms, moves blocks to disk to match, and publishes the terms. After an error the earlier ones
// hold. The caller holds h.changing, or is building the operator.
func (h *holding) change(ctx context.Context, next terms, how leeway) error {
	err := h.reserve(ctx, &next, how)
	h.moving.Lock()
	defer h.moving.Unlock()
	if err == nil {
		err = h.adopt(ctx, &next, how)
	}
	h.account.Trim(h.terms.Load().firm)
	h.trimCache()
	return err
}

var errBlocksWouldMove = errors.New("blocks would have to move")

func (h *holding) adopt(ctx context.Context, next *terms, how leeway) error {
	if h.store != nil {
		resident := h.store.ResidentBytes()
		room := h.cover(next, resident)
		if how == onlyFree && room != resident {
			return errBlocksWouldMove
		}
		if err := h.arrange(ctx, next, room); err != nil {
			return err
		}
	}
	h.terms.Store(next)
	return nil
}

// reserve completes t, and grows the firm account to it. It may lower t's threads.
func (h *holding) reserve(ctx context.Context, t *terms, how leeway) error {
	threads := &t.problem.Threads
	err := h.derive(t)
	for ; err != nil && how >= fewerThreads && *threads > 1; err = h.derive(t) {
		*threads = (*threads + 1) / 2
	}
	switch {
	case err != nil:
		return err
	case how == onlyFree:
		return h.account.TakeFree(t.firm)
	}
	err = h.take(ctx, t.firm)
	if account.IsRefusal(err) && t.keepsCalls && t.problem.Census.PanelBytes > 0 {
		t.isLean = true
		return h.reserve(ctx, t, how)
	}
	if !account.IsRefusal(err) || how < fewerThreads {
		return err
	}
	wanted := *t
	if *threads > 1 && t.keepsCalls {
		if *threads = 1; h.derive(t) != nil { // with fewer buffers, another plan is the smallest, and it is over the limit
			return err
		}
		err = h.take(ctx, t.firm)
	}
	if errors.Is(err, budget.ErrBusy) && how == mayWait && h.canWait(t) {
		if err = h.evictAll(ctx); err == nil {
			err = h.account.Await(ctx, t.firm)
		}
	}
	for ; err == nil && wanted.problem.Threads > *threads; wanted.problem.Threads /= 2 {
		if h.derive(&wanted) == nil && h.account.TakeFree(wanted.firm) == nil {
			*t = wanted
		}
	}
	return err
}

// take grows the firm account. If the budget is busy, as when another request waits, the operator can still trade its own
// blocks for the room.
func (h *holding) take(ctx context.Context, firm int64) error {
	err := h.account.Take(ctx, firm)
	if !errors.Is(err, budget.ErrBusy) {
		return err
	}
	h.moving.Lock()
	defer h.moving.Unlock()
	more := firm - h.account.Held()
	if more > h.cache.Bytes() {
		return err
	}
	defer h.trimCache()
	if spillErr := h.vacate(ctx, more); spillErr != nil {
		return fmt.Errorf("%w; %w", spillErr, err)
	}
	// Blocks go in batches. What that frees beyond the need serves the rows to come, for which the budget is still busy.
	h.account.TakeFrom(h.cache, h.cache.Bytes()-h.cacheNeed())
	return nil
}

// derive leaves it to a given budget to refuse what is too large, since its error names the budget.
func (h *holding) derive(t *terms) error {
	const panelShare = 4 // panels, which only add speed, get at most one part in so many of a budget
	bound := h.account.Budget().Bound()
	if t.keepsCalls {
		return t.derive(plan.Unlimited, bound/panelShare)
	}
	return t.derive(bound, bound/panelShare)
}

// canWait reports whether the operator may release its reservation and wait for a larger one, once its blocks are on
// disk. It may if what stays allocated meanwhile is next to nothing. That includes the caller's per-row vectors only
// when the rows come from an iterator, which may have been filling them.
func (h *holding) canWait(t *terms) bool {
	const nextToNothing = 4 << 20
	p, _ := t.price(t.leastResident)
	held := p.Memory.BlockIndex
	if t.problem.Source == "" {
		held += p.Memory.RowVectors
	}
	return h.account.HasBudget() && (h.account.Held() == 0 || held <= nextToNothing)
}

// plan returns the current plan, and takes no lock.
func (h *holding) plan() plan.Plan {
	t := h.terms.Load()
	resident := t.total()
	if t.problem.Census.Layout == plan.Packed {
		resident = h.resident.Load()
	}
	return t.report(resident, h.account.Budget().Status().Headroom)
}

// close frees the memory and the files, and then releases the reservations.
func (h *holding) close() error {
	h.moving.Lock()
	defer h.moving.Unlock()
	err := h.spare.Free()
	if h.store != nil {
		err = errors.Join(err, h.store.Close())
	}
	h.store = nil
	h.cache.Release()
	h.account.Close()
	return err
}
