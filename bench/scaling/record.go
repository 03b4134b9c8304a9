package main

import "time"

// task is what one thread does from start to end: stretches of its own work, each of which may lead to a job.
type task []step

type step struct {
	alone time.Duration
	job   *job // or nil
}

// job is pieces that a caller shares with up to so many helpers.
type job struct {
	helpers      int
	startsAfresh bool // its helpers are new goroutines
	pieces       []task
}

// recorder is a pool.Tracer that times a call as a task.
type recorder struct {
	// open has the whole call, and then the piece in progress of each job that has begun within it.
	open   []task
	last   time.Time
	copied int64
}

func newRecorder() *recorder { return &recorder{open: make([]task, 1), last: time.Now()} }

// endStep ends the current stretch. The clock starts again in resume, so that the recorder's own time is left out.
func (r *recorder) endStep(next *job) {
	current := &r.open[len(r.open)-1]
	*current = append(*current, step{time.Since(r.last), next})
}

func (r *recorder) resume() { r.last = time.Now() }

func (r *recorder) BeginJob(helpers int, startsAfresh bool) {
	r.endStep(&job{helpers: helpers, startsAfresh: startsAfresh})
	r.open = append(r.open, nil)
	r.resume()
}

func (r *recorder) EndPiece() {
	r.endStep(nil)
	caller, piece := r.open[len(r.open)-2], &r.open[len(r.open)-1]
	j := caller[len(caller)-1].job
	j.pieces, *piece = append(j.pieces, *piece), nil
	r.resume()
}

func (r *recorder) EndJob() {
	r.open = r.open[:len(r.open)-1]
	r.resume()
}

func (r *recorder) Copied(bytes int) { r.copied += int64(bytes) }

func (r *recorder) finish() task {
	r.endStep(nil)
	return r.open[0]
}

// times returns the time of all of a task's work, and of the part that is outside its jobs.
func (t task) times() (all, alone time.Duration) {
	for _, s := range t {
		alone += s.alone
		for i := 0; s.job != nil && i < len(s.job.pieces); i++ {
			piece, _ := s.job.pieces[i].times()
			all += piece
		}
	}
	return all + alone, alone
}
