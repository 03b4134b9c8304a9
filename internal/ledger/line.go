package ledger

import (
	"cmp"
	"container/heap"
	"container/list"
	"sync/atomic"
)

// line is the requests of a tree that have not been answered. Each budget's are in a queue of their own, by arrival, and
// the queues are ranked in a heap. So no step depends on how many wait, beyond a logarithm.
type line struct {
	// brief has the requests with patience for [RunningJobs]. They go before all others, which may wait for ever.
	brief    queue
	queues   map[int]*queue // by Budget.id, if not empty
	ranking  ranking
	hasty    map[*request]struct{} // those that wait only while room is being made
	arrivals uint64
	length   atomic.Int64
}

type queue struct {
	requests list.List
	place    int // in the ranking
	rank     rank
}

func (q *queue) first() *request { return q.requests.Front().Value.(*request) }

// rank is a request's place in the order: highest priority first, then the least-used budget, then arrival.
// It is a copy of the figures, so it cannot change while ranks are compared.
type rank struct {
	priority int
	used     int64
	arrival  uint64
}

func (a rank) precedes(b rank) bool {
	return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.used, b.used), cmp.Compare(a.arrival, b.arrival)) < 0
}

func (t *tree) rankOf(id int, arrival uint64) rank {
	f := t.draft.of(id)
	return rank{f.priority, f.used, arrival}
}

// rerank follows a change in a budget's priority, its use, or its first request.
func (t *tree) rerank(id int) {
	if q := t.line.queues[id]; q != nil {
		q.rank = t.rankOf(id, q.first().arrival)
		heap.Fix(&t.line.ranking, q.place)
	}
}

// head returns the first request in line, or nil.
func (l *line) head() *request {
	switch {
	case l.brief.requests.Len() > 0:
		return l.brief.first()
	case len(l.ranking) > 0:
		return l.ranking[0].first()
	}
	return nil
}

// wouldLead reports whether a new request would be the head.
func (t *tree) wouldLead(id int, patience Patience) bool {
	switch head := t.line.head(); {
	case head == nil:
		return true
	case head.patience == RunningJobs:
		return false
	}
	return patience == RunningJobs || t.rankOf(id, t.line.arrivals).precedes(t.line.ranking[0].rank)
}

func (t *tree) join(r *request) {
	l, id := &t.line, r.reservation.budget.id
	if l.queues == nil {
		l.queues, l.hasty = map[int]*queue{}, map[*request]struct{}{}
	}
	switch r.queue = l.queues[id]; {
	case r.patience == RunningJobs:
		r.queue = &l.brief
	case r.queue == nil:
		r.queue = new(queue)
		l.queues[id] = r.queue
		heap.Push(&l.ranking, r.queue)
	}
	r.arrival, r.element = l.arrivals, r.queue.requests.PushBack(r)
	l.arrivals++
	l.length.Add(1)
	if r.patience == Room {
		l.hasty[r] = struct{}{}
		t.rerank(id)
	} else {
		t.add(id, figures{waiting: 1})
	}
}

// leave takes a request out of the line, with its answer.
func (t *tree) leave(r *request, err error) {
	l, id, q := &t.line, r.reservation.budget.id, r.queue
	if q.requests.Remove(r.element); q.requests.Len() == 0 && q != &l.brief {
		heap.Remove(&l.ranking, q.place)
		delete(l.queues, id)
	}
	r.queue, r.err, t.toWake = nil, err, append(t.toWake, r)
	l.length.Add(-1)
	if r.patience == Room {
		delete(l.hasty, r)
		t.rerank(id)
	} else {
		t.add(id, figures{waiting: -1})
	}
}

// ranking is a [heap.Interface].
type ranking []*queue

func (r ranking) Len() int           { return len(r) }
func (r ranking) Less(i, j int) bool { return r[i].rank.precedes(r[j].rank) }

func (r ranking) Swap(i, j int) {
	r[i], r[j] = r[j], r[i]
	r[i].place, r[j].place = i, j
}

func (r *ranking) Push(x any) {
	q := x.(*queue)
	q.place, *r = len(*r), append(*r, q)
}

func (r *ranking) Pop() any {
	last := len(*r) - 1
	q := (*r)[last]
	(*r)[last], *r = nil, (*r)[:last]
	return q
}
