package mpi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ballast/ballast/internal/libmpi"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/ranks"
)

// team is the [ranks.Team] of a job. Every call starts with a roll call, in which each rank sends all the others one
// answer. An answer has the same size whatever the rank is doing, so a roll call completes even if the ranks disagree.
// They exchange anything else only when all the answers match.
type team struct {
	job   *libmpi.Job
	turn  sync.Mutex
	entry sync.Mutex // so that of two calls at once, the later is the one refused
	// begun counts calls, refused ones too. Ranks that have made different numbers can never add up different calls.
	begun atomic.Int64

	number    int64    // of the running call
	answers   []answer // by rank
	own       []answer // just one, apart from these pointers, as cgo requires
	answered  bool     // in this turn
	closed    bool
	operators int64
}

// answer is a rank's part of a roll call.
type answer struct {
	state state
	step
}

// step is what must be the same on all ranks.
type step struct {
	number int64
	call   ranks.Call
}

type state int64

const (
	ready state = iota
	working
	failed
)

var (
	closing     = ranks.Named("World.Close", 0)
	errPanicked = errors.New("a panic, or runtime.Goexit, ended the call")
)

func newTeam(job *libmpi.Job) *team {
	return &team{job: job, answers: make([]answer, job.Size), own: make([]answer, 1)}
}

func (t *team) Begin() error {
	t.entry.Lock()
	defer t.entry.Unlock()
	number := t.begun.Add(1)
	if !t.turn.TryLock() {
		return t.Blame(t.job.Rank, ErrConcurrent)
	}
	if t.closed {
		t.turn.Unlock()
		return ErrClosed
	}
	t.number, t.answered = number, false
	return nil
}

func (t *team) End(err error) error {
	defer t.turn.Unlock()
	if t.answered {
		return err
	}
	return t.agree(ranks.Call{}, cmp.Or(err, errPanicked))
}

func (t *team) Agree(call ranks.Call) error {
	if t.begun.Load() != t.number { // other ranks may have begun with the call that this one refused
		return t.agree(call, ErrConcurrent)
	}
	return t.agree(call, nil)
}

// agree answers roll calls until no rank is at work.
func (t *team) agree(call ranks.Call, fault error) error {
	own := answer{ready, step{t.number, call}}
	if fault != nil {
		own.state = failed
	}
	for {
		if err := t.rollCall(own); err != nil {
			return err
		}
		if t.firstIn(working) < 0 {
			break
		}
	}
	if culprit := t.firstIn(failed); culprit >= 0 {
		return t.shareFault(culprit, fault)
	}
	return t.checkStep()
}

func (t *team) rollCall(own answer) error {
	t.own[0], t.answered = own, true
	return t.job.Gather(memory.BytesOf(t.answers), memory.BytesOf(t.own))
}

func (t *team) firstIn(s state) (rank int) {
	return slices.IndexFunc(t.answers, func(a answer) bool { return a.state == s })
}

func (t *team) inStep() bool {
	return !slices.ContainsFunc(t.answers, func(a answer) bool { return a.step != t.answers[0].step })
}

func (t *team) checkStep() error {
	if t.inStep() {
		return nil
	}
	odd, usual := ranks.Odd(t.answers)
	if left := slices.Index(t.answers, answer{ready, step{0, closing}}); left >= 0 {
		return t.Blame(left, fmt.Errorf("%w: it has called %v", ErrOutOfStep, closing))
	}
	if a, b := t.answers[odd].number, t.answers[usual].number; a != b {
		return t.Blame(odd, fmt.Errorf("%w for good: with those that overlapped, it has made %d calls, but rank %d has made %d", ErrOutOfStep, a, usual, b))
	}
	a, b := t.answers[odd].call, t.answers[usual].call
	if a.String() == b.String() {
		return t.Blame(odd, fmt.Errorf("%w: in %v, its v differs from that of rank %d", ErrOutOfStep, a, usual))
	}
	return t.Blame(odd, fmt.Errorf("%w: it called %v; but rank %d called %v", ErrOutOfStep, a, usual, b))
}

func (t *team) shareFault(culprit int, fault error) error {
	own := ""
	if culprit == t.job.Rank {
		own = encodeFault(fault)
	}
	texts, err := t.Gather(own)
	if err != nil {
		return err
	}
	if culprit != t.job.Rank {
		fault = decodeFault(texts[culprit])
	}
	return t.Blame(culprit, fault)
}

func (t *team) Gather(text string) ([]string, error) {
	lengths := make([]int64, t.job.Size)
	if err := t.job.Gather(memory.BytesOf(lengths), memory.BytesOf([]int64{int64(len(text))})); err != nil {
		return nil, err
	}
	longest := int(slices.Max(lengths))
	all, own, texts := make([]byte, longest*t.job.Size), make([]byte, longest), make([]string, t.job.Size)
	copy(own, text)
	if err := t.job.Gather(all, own); err != nil {
		return nil, err
	}
	for rank, length := range lengths {
		texts[rank] = string(all[rank*longest:][:length])
	}
	return texts, nil
}

func (t *team) Sum(values []float64) error { return t.job.Sum(values) }

func (t *team) Rank() int { return t.job.Rank }

func (t *team) Blame(rank int, err error) error { return &RankError{Rank: rank, Err: err} }

func (t *team) NextOperator() int64 {
	t.operators++
	return t.operators
}

func (t *team) close() error {
	t.turn.Lock()
	defer t.turn.Unlock()
	if t.closed {
		return nil
	}
	t.closed, t.number = true, 0
	for {
		if _, othersGoOn := errors.AsType[*RankError](t.agree(closing, nil)); !othersGoOn {
			return t.job.End()
		}
	}
}
