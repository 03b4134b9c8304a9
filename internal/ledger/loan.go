package ledger

import (
	"context"
	"sync/atomic"
)

// A write takes microseconds, and allocates. That is too much for each call of an operator, or for a small product. So
// under the default root they have two quicker ways to get memory, which need only an atomic counter.

// pocketBytes is shared by the whole process, outside the root's limit. It comes out of the sixteenth that the root leaves.
const pocketBytes = 8 << 20

var pocketSpent atomic.Int64

// TakePocket reports whether the pocket had so many bytes. They must go back through [ReturnPocket].
func TakePocket(bytes int64) bool {
	if bytes > pocketBytes {
		return false
	}
	if pocketSpent.Add(bytes) > pocketBytes {
		pocketSpent.Add(-bytes)
		return false
	}
	return true
}

// ReturnPocket gives back bytes from [TakePocket].
func ReturnPocket(bytes int64) { pocketSpent.Add(-bytes) }

// Loan is one call's working memory. If it is too large for the pocket it is reserved, and when the call ends it stays
// reserved for the next, until a request needs the room, a reservation is released, or garbage is collected.
type Loan struct {
	bytes             int64
	inPocket, running bool
}

// Borrow returns a loan from the default root. running says that the call will end without a user's help.
func Borrow(ctx context.Context, bytes int64, running bool, patience Patience) (Loan, error) {
	if TakePocket(bytes) {
		return Loan{bytes: bytes, inPocket: true}, nil
	}
	root := Default()
	if loan := (Loan{bytes: bytes, running: running}); loan.takeIdle(root.tree) {
		return loan, nil
	}
	r := &Reservation{budget: root, running: running}
	if err := r.Grow(ctx, bytes, patience); err != nil {
		return Loan{}, err
	}
	return Loan{bytes: bytes, running: running}, nil
}

// takeIdle never overtakes a request in line.
func (l Loan) takeIdle(t *tree) bool {
	p := t.process
	if t.line.length.Load() > 0 || p.idle.Load() < l.bytes {
		return false
	}
	l.countAsRunning(p, l.bytes) // first, so that nobody finds the bytes gone and no job to wait for
	for idle := p.idle.Load(); idle >= l.bytes; idle = p.idle.Load() {
		if p.idle.CompareAndSwap(idle, idle-l.bytes) {
			return true
		}
	}
	l.end(t)
	return false
}

// Return ends a loan. The zero Loan needs none, but may have one.
func (l Loan) Return() {
	switch {
	case l.inPocket:
		ReturnPocket(l.bytes)
	case l.bytes > 0:
		t := Default().tree
		t.process.idle.Add(l.bytes)
		l.end(t)
	}
}

func (l Loan) end(t *tree) {
	if l.countAsRunning(t.process, -l.bytes); t.line.length.Load() > 0 {
		t.write(func() {})
	}
}

func (l Loan) countAsRunning(p *process, bytes int64) {
	if l.running {
		p.running.Add(bytes)
	}
}

// recall gives the idle bytes back to the root.
func (t *tree) recall() {
	if t.process != nil && t.process.idle.Load() > 0 {
		t.add(rootID, figures{used: -t.process.idle.Swap(0)})
	}
}
