package pool

import (
	"runtime"

	"github.com/ballast/ballast/internal/tuning"
)

// Crew is a team for a run of short jobs. Isolated helpers would end with each job, and take longer to start again than the
// job does. A crew's stay for the next, until they have been idle for a while or it is dismissed.
//
// Meanwhile they count against the process's helpers, so a job on any other team gets few or none.
type Crew struct {
	Team
	kept *batch // nil if the helpers are shared ones, which stay anyway
}

// Keep returns a crew, which must be dismissed.
func (t Team) Keep() Crew {
	c := Crew{Team: t}
	if t.isolated && t.Helpers > 0 {
		c.kept = batches.Get().(*batch)
		c.kept.isKept = true
	}
	return c
}

// Or returns who is to do a job that t was planned for: t itself, unless the crew's own helpers stand in its way.
func (c Crew) Or(t Team) Crew {
	if c.kept == nil || t.Helpers == 0 {
		return Crew{Team: t}
	}
	c.nanos = t.nanos
	return c
}

// Dismiss returns when the crew's own helpers have left.
func (c Crew) Dismiss() {
	if c.kept != nil {
		c.kept.isKept = false
		c.kept.sendAway()
		batches.Put(c.kept)
	}
}

// RunWith is [Run] on a crew.
func RunWith[J any, P Job[J]](job P, pieces int, c Crew) { runOn(job, pieces, c.Team, c.kept) }

// serveOwn is the life of an isolated helper.
func (b *batch) serveOwn() {
	defer b.depart()
	defer helpers.Add(-1)
	for stays := true; stays; {
		seen := b.round.Load()
		b.help(true)
		stays = b.awaitRound(seen)
	}
}

// awaitRound reports whether a crew's next job began before the helper should exit.
func (b *batch) awaitRound(seen uint32) bool {
	for range tuning.LeastIdleRounds {
		for range tuning.IdleRounds / tuning.LeastIdleRounds * tuning.PollsPerRound / 2 {
			if !b.lingers.Load() {
				return false
			}
			if b.round.Load() != seen {
				return true
			}
		}
		runtime.Gosched()
	}
	return false
}

// sendAway returns when all the isolated helpers have left a batch that is closed.
func (b *batch) sendAway() {
	for b.lingers.Store(false); b.expected.Load() > 0; {
		runtime.Gosched()
	}
}
