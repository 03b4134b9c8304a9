package mmchain

import (
	"context"
	"errors"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/mmchain/plan"
)

// This file moves a holding's blocks between memory and disk. That may happen during a pass, and changes no result.

// blockStore is what a holding needs of a packed.Store, whatever its element type.
type blockStore interface {
	ResidentBytes() int64
	NextToLoad() (rows int, bytes int64)
	Load() error
	Evict(ctx context.Context, keep int64) error
	Settle() error
	Close() error
}

// cover grows the cache for up to wanted bytes of X, from memory that is free. It returns how many may then be in memory.
// It needs h.moving, as do arrange, loadNext, trimCache and cacheNeed.
func (h *holding) cover(t *terms, wanted int64) int64 {
	withinLimit := t.mostResident(wanted, plan.Unlimited)
	need := t.cacheBytes(withinLimit) + h.kept.Load()
	if need > h.cache.Bytes() {
		h.cache.Fill(need - h.cache.Bytes())
	}
	if need <= h.cache.Bytes() {
		return withinLimit
	}
	h.pushedOut.Store(true)
	return t.mostResident(withinLimit, h.cache.Bytes()-h.kept.Load())
}

// arrange evicts the blocks beyond room, and loads those that t keeps in memory in any case.
func (h *holding) arrange(ctx context.Context, t *terms, room int64) error {
	err := h.store.Evict(ctx, room)
	for loaded := true; loaded && err == nil && t.leastResident > 0; {
		loaded, _, err = h.loadNext(t.leastResident)
	}
	h.room = h.store.ResidentBytes()
	h.resident.Store(h.room)
	return err
}

// loadNext brings one more block into memory, unless that would pass room, or the system refuses the mapping.
func (h *holding) loadNext(room int64) (loaded bool, rows int, err error) {
	rows, bytes := h.store.NextToLoad()
	if bytes == 0 || h.store.ResidentBytes()+bytes > room {
		return false, 0, nil
	}
	if err = h.store.Load(); errors.Is(err, memory.ErrRefused) {
		return false, 0, nil
	}
	h.resident.Store(h.store.ResidentBytes())
	return err == nil, rows, err
}

// trimCache gives back what neither the blocks in memory nor the spare accumulators need.
func (h *holding) trimCache() {
	if h.store != nil {
		h.room = h.store.ResidentBytes()
	}
	h.cache.ShrinkTo(h.cacheNeed())
}

func (h *holding) cacheNeed() int64 {
	if h.store == nil {
		return h.kept.Load()
	}
	return h.kept.Load() + h.terms.Load().cacheBytes(h.store.ResidentBytes())
}

// GiveWay implements the ledger's Holder.
func (h *holding) GiveWay(ctx context.Context, bytes int64) error {
	h.moving.Lock()
	defer h.moving.Unlock()
	defer h.trimCache()
	return h.vacate(ctx, bytes)
}

// vacate frees so many bytes of the cache, and leaves its reservation as it is. It needs h.moving.
func (h *holding) vacate(ctx context.Context, bytes int64) error {
	keep := h.cache.Bytes() - bytes
	h.kept.Store(0)
	err := h.spare.Free()
	if t := h.terms.Load(); h.store != nil && t.leastResident == 0 {
		room := t.mostResident(h.store.ResidentBytes(), keep)
		if room < max(h.room, h.store.ResidentBytes()) {
			h.pushedOut.Store(true)
		}
		err = errors.Join(err, h.arrange(ctx, t, room))
	}
	return err
}

// evictAll leaves nothing in memory, for a wait with nothing reserved.
func (h *holding) evictAll(ctx context.Context) error {
	h.moving.Lock()
	defer h.moving.Unlock()
	if h.store == nil {
		return nil
	}
	defer h.trimCache()
	return h.arrange(ctx, &terms{}, 0)
}

// tidyFor collects garbage if that might let a new operator keep all of X in memory. Lost operators may be what fills the cache.
func (h *holding) tidyFor(t *terms) {
	if room := h.cache.Room(); !h.pushedOut.Load() && room < 2*t.total() &&
		t.cacheBytes(t.mostResident(t.total(), plan.Unlimited))-h.cache.Bytes() > room {
		h.account.Budget().Tidy()
	}
}

// fill loads as many blocks as the limit and the free memory allow. The caller holds h.changing, or is building the operator.
func (h *holding) fill(ctx context.Context, loaded *meter) (err error) {
	locked := func(step func()) {
		h.moving.Lock()
		defer h.moving.Unlock()
		step()
	}
	if h.store == nil {
		return nil
	}
	t := h.terms.Load()
	if h.pushedOut.Store(false); t.building {
		h.tidyFor(t)
	}
	locked(func() { h.room = h.cover(t, t.total()) })
	defer locked(func() {
		err = errors.Join(err, h.store.Settle())
		h.trimCache()
	})
	// The lock is taken for each block, so a request can take the room back at any time, and the meter reports without it.
	for more, rows := true, 0; ; loaded.advance(rows) {
		if err := ctx.Err(); err != nil {
			h.pushedOut.Store(true)
			return err
		}
		if locked(func() { more, rows, err = h.loadNext(h.room) }); !more {
			return err
		}
	}
}

// use is called before each pass. It brings back blocks that were pushed out, if there is room for enough of them.
func (h *holding) use(ctx context.Context) error {
	if h.cache.Bytes() > 0 {
		h.cache.Touch()
	}
	if !h.pushedOut.Load() || !h.changing.TryLock() {
		return nil
	}
	defer h.changing.Unlock()
	t := h.terms.Load()
	// The second figure is more than mostResident's steps leave unused.
	enough := min(2*(t.total()-h.resident.Load()), t.total()/32+2*(t.problem.Census.BlockBytes+footprint.LeastChunkBytes))
	if h.cache.Room() < enough {
		h.account.Budget().TidyAfterJobs()
	}
	if h.cache.Room() < enough {
		return nil
	}
	return h.fill(ctx, &unwatched)
}

// keepSpares is called after a pass that borrowed its memory. Its accumulators stay for the next one only as a cache.
func (h *holding) keepSpares() error {
	if h.spare.Bytes() <= h.kept.Load() {
		return nil
	}
	if !h.moving.TryLock() {
		return h.spare.Free()
	}
	defer h.moving.Unlock()
	more, before := h.spare.Bytes()-h.kept.Load(), h.cache.Bytes()
	if more <= 0 {
		return nil
	}
	if h.cache.Fill(more); h.cache.Bytes() < before+more {
		h.cache.ShrinkTo(before)
		return h.spare.Free()
	}
	h.kept.Add(more)
	return nil
}
