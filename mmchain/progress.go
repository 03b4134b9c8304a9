package mmchain

import (
	"sync"
	"sync/atomic"
)

// Stage is a kind of long work.
type Stage string

// The stages.
const (
	Packing Stage = "packing"
	Opening Stage = "opening"
	Passing Stage = "passing"
	Saving  Stage = "saving"
)

// Status is how far one call has come.
type Status struct {
	Stage Stage
	// Rows have been dealt with, out of Total. Until [FromRows] has met the last row, its Total is zero.
	Rows, Total int
	// Done is set in the last report of a call that succeeds.
	Done bool
}

// meter counts one call's rows for its Progress option, if there is one.
type meter struct {
	report func(Status)
	stage  Stage
	total  int
	rows   atomic.Int64
	busy   sync.Mutex
}

// unwatched reports to no one.
var unwatched meter

// advance never waits for another thread's report.
func (m *meter) advance(rows int) {
	if m.report == nil {
		return
	}
	m.rows.Add(int64(rows))
	if m.busy.TryLock() {
		defer m.busy.Unlock()
		m.report(Status{Stage: m.stage, Rows: int(m.rows.Load()), Total: m.total})
	}
}

func (m *meter) finish(rows int) {
	if m.report != nil {
		m.report(Status{Stage: m.stage, Rows: rows, Total: rows, Done: true})
	}
}
