package main

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// delays are what it costs threads to work together.
type delays struct {
	handOver time.Duration // for a spinning thread to see what another has done
	spin     time.Duration // after which an idle helper exits
	// Go wakes sleeping cores one after another: the first after wake, and each further one after nextWake.
	wake, nextWake time.Duration
}

var usualDelays = delays{handOver: time.Microsecond, spin: 300 * time.Microsecond, wake: 30 * time.Microsecond, nextWake: 10 * time.Microsecond}

// machine replays a task as package pool would run it. A caller works through its own range of a job's pieces, and then through
// what is left of the others'. Idle helpers join any open job that has a vacant seat. A caller that has run out waits, and helps nobody.
//
// A piece takes as long as it did alone, so the model knows nothing of shared caches or of memory's bandwidth.
type machine struct {
	delays
	now    time.Duration
	events []event         // the latest first
	idle   []time.Duration // since when each idle helper has been so, the most recent last
	open   []*batch
}

type event struct {
	at time.Duration
	do func()
}

// batch is a job in progress.
type batch struct {
	seats   [][]task // the pieces that are left in each
	vacant  int
	helping int
	closing func() // set once the caller waits for the helpers
}

// replay returns how long a task takes on so many cores. Its helpers are spinning at the start, as in a run of calls.
func replay(t task, cores int, d delays) (elapsed time.Duration) {
	m := machine{delays: d, idle: make([]time.Duration, cores-1)}
	m.run(t, func() { elapsed = m.now })
	for len(m.events) > 0 {
		next := m.events[len(m.events)-1]
		m.now, m.events = next.at, m.events[:len(m.events)-1]
		next.do()
	}
	return elapsed
}

func (m *machine) after(delay time.Duration, do func()) {
	at := m.now + delay
	m.events = slices.Insert(m.events, sort.Search(len(m.events), func(i int) bool { return m.events[i].at <= at }), event{at, do})
}

func (m *machine) run(t task, then func()) {
	if len(t) == 0 {
		then()
		return
	}
	m.after(t[0].alone, func() {
		if rest := func() { m.run(t[1:], then) }; t[0].job != nil {
			m.lead(t[0].job, rest)
		} else {
			rest()
		}
	})
}

func (m *machine) lead(j *job, then func()) {
	b, workers := &batch{vacant: j.helpers}, j.helpers+1
	for i := range workers {
		b.seats = append(b.seats, j.pieces[len(j.pieces)*i/workers:len(j.pieces)*(i+1)/workers])
	}
	m.open = append(m.open, b)
	var waking time.Duration
	for range min(j.helpers, len(m.idle)) {
		delay := m.handOver
		if j.startsAfresh || m.now-m.idle[len(m.idle)-1] > m.spin {
			waking = cmp.Or(waking, m.wake-m.nextWake) + m.nextWake
			delay = waking
		}
		m.idle = m.idle[:len(m.idle)-1]
		m.after(delay, m.help)
	}
	m.work(b, 0, func() {
		m.open = slices.DeleteFunc(m.open, func(other *batch) bool { return other == b })
		if b.closing = func() { m.after(m.handOver, then) }; b.helping == 0 {
			b.closing()
		}
	})
}

// help is a helper that looks for work.
func (m *machine) help() {
	i := slices.IndexFunc(m.open, func(b *batch) bool { return b.vacant > 0 })
	if i < 0 {
		m.idle = append(m.idle, m.now)
		return
	}
	b := m.open[i]
	b.vacant, b.helping = b.vacant-1, b.helping+1
	m.work(b, len(b.seats)-1-b.vacant, func() {
		if b.helping--; b.helping == 0 && b.closing != nil {
			b.closing()
		}
		m.help()
	})
}

func (m *machine) work(b *batch, first int, then func()) {
	for i := range b.seats {
		if seat := &b.seats[(first+i)%len(b.seats)]; len(*seat) > 0 {
			piece := (*seat)[0]
			*seat = (*seat)[1:]
			m.run(piece, func() { m.work(b, first, then) })
			return
		}
	}
	then()
}
