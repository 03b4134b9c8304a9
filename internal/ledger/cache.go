package ledger

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
)

// Holder keeps memory that it can do without, such as blocks that could be on disk.
type Holder interface {
	// GiveWay frees so many bytes of its cache, or all of it, and shrinks the reservation to match. It is called with no
	// lock held. It must not wait for a user's code, or for memory.
	GiveWay(ctx context.Context, bytes int64) error
}

// Cache returns a reservation of no bytes, which takes only free memory, and gives it back when a request needs it.
// The tree refers to the holder for as long as the cache has bytes.
func (b *Budget) Cache(holder Holder) *Reservation { return &Reservation{budget: b, holder: holder} }

// Touch records that a cache has been used.
func (r *Reservation) Touch() { r.lastUse.Store(r.budget.tree.published.Load().version) }

// Room returns about how much a cache could grow by, as of the last write.
func (r *Reservation) Room() int64 {
	t := r.budget.tree
	s := t.published.Load()
	ceiling := s.room.cache()
	if t.process != nil {
		ceiling += t.process.idle.Load()
	}
	return s.headroom(r.budget.id, ceiling)
}

// Fill grows a cache by as much of more as is free. It may overtake waiting requests, which can always have the memory
// back, but not one for which room is being made.
func (r *Reservation) Fill(more int64) {
	t, id := r.budget.tree, r.budget.id
	t.write(func() {
		if head := t.line.head(); r.released || head != nil && head.errand != (errand{}) {
			return
		}
		if more > t.draft.headroom(id, t.draft.room.cache()) {
			t.recall()
		}
		r.lastUse.Store(t.draft.version)
		t.resize(r, r.Bytes()+min(more, t.draft.headroom(id, t.draft.room.cache())))
	})
}

// MoveTo hands some bytes of a cache, which its holder has freed, to another reservation in the same budget. Since no more
// is used than before, that overtakes nobody.
func (r *Reservation) MoveTo(other *Reservation, bytes int64) {
	t := r.budget.tree
	t.write(func() {
		t.resize(r, r.Bytes()-bytes)
		t.resize(other, other.Bytes()+bytes)
	})
}

func (t *tree) setStuck(r *Reservation, stuck bool) {
	bytes := r.Bytes()
	t.resize(r, 0)
	r.stuck = stuck
	t.resize(r, bytes)
}

// list keeps a cache in its set for as long as it has bytes.
func (t *tree) list(r *Reservation) {
	set := t.caches
	if r.stuck {
		set = t.stuck
	}
	if r.Bytes() == 0 {
		delete(set, r)
	} else {
		set[r] = struct{}{}
	}
}

// errand is a slow step that makes room: a collection, or asking one cache for bytes. The zero errand is none.
type errand struct {
	collect bool
	cache   *Reservation
	bytes   int64
}

// errandFor returns the next step for a request that does not fit. It sends no block to disk in vain: if the request
// would not fit even with every cache empty, there is none.
func (t *tree) errandFor(r *request) errand {
	s := t.draft
	if p := t.process; p != nil && r.collected != p.ended.Load() && r.bytes > s.headroom(rootID, s.room.resident) {
		r.collected = p.ended.Load()
		return errand{collect: true}
	}
	if !r.retried { // the disk may have room by now
		r.retried = true
		for _, cache := range slices.Collect(maps.Keys(t.stuck)) {
			t.setStuck(cache, false)
		}
	}
	nearest, bytes := noParent, int64(0)
	for id := r.reservation.budget.id; id != noParent; id = s.of(id).parent {
		free := s.limit(id, s.room.resident) - s.of(id).used
		if r.bytes > free+s.of(id).cached {
			return errand{}
		}
		if r.bytes > free && nearest == noParent { // what is freed there counts for those above too
			nearest, bytes = id, r.bytes-free
		}
	}
	return errand{cache: t.leastValued(nearest), bytes: bytes}
}

// leastValued returns the first cache to ask in a budget and those under it: the one with the lowest priority, and then
// the longest unused. There must be one.
func (t *tree) leastValued(within int) (least *Reservation) {
	var leastPriority int
	var leastUse int64
	for r := range t.caches {
		priority, use := t.draft.of(r.budget.id).priority, r.lastUse.Load()
		isLess := least == nil || cmp.Or(cmp.Compare(priority, leastPriority), cmp.Compare(use, leastUse)) < 0
		if isLess && t.draft.isWithin(r.budget.id, within) {
			least, leastPriority, leastUse = r, priority, use
		}
	}
	return least
}

// run does an errand, outside any write. A holder that fails, as on a full disk, keeps its memory until another request asks.
func (t *tree) run(ctx context.Context, w writer, e errand) {
	if e.collect {
		t.process.collect()
		return
	}
	if w == watcher {
		e.cache.askedByWatcher.Store(true)
		defer e.cache.askedByWatcher.Store(false)
	}
	if err := e.cache.holder.GiveWay(ctx, e.bytes); err != nil && ctx.Err() == nil {
		t.writeFrom(w, func() { t.setStuck(e.cache, true) })
	}
}

// excess returns how much the caches in a budget should give back, for it to be within its limit.
func (s *snapshot) excess(id int) int64 {
	return min(s.of(id).used-s.limit(id, s.room.grown), s.of(id).cached)
}

// shed has caches give way until b is within its limit, or they are empty.
func (b *Budget) shed(w writer) {
	defer runtime.KeepAlive(b)
	for t := b.tree; t.published.Load().excess(b.id) > 0; {
		var e errand
		t.writeFrom(w, func() {
			t.recall()
			if excess := t.draft.excess(b.id); excess > 0 {
				e = errand{cache: t.leastValued(b.id), bytes: excess}
			}
		})
		if e.cache != nil {
			t.run(context.Background(), w, e)
		}
	}
}
