package ledger

import (
	"slices"
	"sync"
	"sync/atomic"
)

// tree is what the budgets under one root share.
type tree struct {
	published atomic.Pointer[snapshot]
	process   *process // nil unless this is the default root's tree

	// Writers hold mu, and take no other lock and run no caller's code while they do. It guards all that follows.
	mu    sync.Mutex
	draft *snapshot // the copy that the current write edits
	line  line
	// The caches that have bytes: those that can be asked, and those whose holders have failed to give way.
	caches, stuck map[*Reservation]struct{}
	toWake        []*request // once the draft is published
	freeIDs       []int
}

// write applies a change to a copy of the snapshot, serves the requests that it allows, and publishes the copy.
func (t *tree) write(change func()) { t.writeFrom(user, change) }

// writer says whose goroutine writes. One of the ledger's own is in no synctest bubble, so it must ring no channel.
type writer bool

const user, watcher writer = false, true

func (t *tree) writeFrom(w writer, change func()) {
	var machine uint64
	if t.process != nil {
		machine = t.process.machine() // may read files
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	last := t.published.Load()
	t.draft = &snapshot{pages: slices.Clone(last.pages), room: last.room, version: last.version + 1}
	if t.process != nil { // measured under the lock, so that older figures never replace newer ones
		t.draft.room = t.process.measure(machine)
	}
	change()
	t.serve(w)
	t.published.Store(t.draft)
	for _, r := range t.toWake {
		r.bell.ring()
	}
	t.toWake = nil
}

// ownPage returns a page of the draft, which it first copies if the published snapshot shares it.
func (t *tree) ownPage(page int) *[]figures {
	own, shared := &t.draft.pages[page], t.published.Load().pages
	if page < len(shared) && &(*own)[0] == &shared[page][0] {
		*own = slices.Clone(*own)
	}
	return own
}

// edit returns a budget's figures in the draft.
func (t *tree) edit(id int) *figures { return &(*t.ownPage(id / pageSize))[id%pageSize] }

// add changes the sums of a budget and those above it.
func (t *tree) add(id int, change figures) {
	for id != noParent {
		f := t.edit(id)
		f.used, f.cached, f.waiting = f.used+change.used, f.cached+change.cached, f.waiting+change.waiting
		t.rerank(id)
		id = f.parent
	}
}

// open returns the id of a new budget.
func (t *tree) open(f figures) (id int) {
	if last := len(t.freeIDs) - 1; last >= 0 {
		id, t.freeIDs = t.freeIDs[last], t.freeIDs[:last]
		*t.edit(id) = f
		return id
	}
	last := len(t.draft.pages) - 1
	if id = last*pageSize + len(t.draft.pages[last]); id%pageSize == 0 {
		t.draft.pages = append(t.draft.pages, []figures{f})
	} else {
		page := t.ownPage(last)
		*page = append(*page, f)
	}
	return id
}

func (t *tree) forget(id int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.freeIDs = append(t.freeIDs, id)
}
