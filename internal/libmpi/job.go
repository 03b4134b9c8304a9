//go:build mpi && cgo

package libmpi

import (
	"errors"
	"runtime"
)

// Built reports whether the library is linked.
const Built = true

// Job is this process's link to the ranks that were launched with it. Calls must not overlap, and every rank must make
// the same ones.
type Job struct {
	Place
	requests chan request
	results  chan error
	failure  error
}

type action int

const (
	gather action = iota
	sum
	finalize
	abort
)

// request describes one call for the thread that runs MPI. It is a struct, because a closure would allocate each time.
type request struct {
	action   action
	all, own []byte
	values   []float64
}

// Start joins the job. A process can do that once.
func Start() (*Job, error) {
	j := &Job{requests: make(chan request), results: make(chan error)}
	go j.serve()
	if err := <-j.results; err != nil {
		close(j.requests)
		return nil, err
	}
	return j, nil
}

func (j *Job) serve() {
	runtime.LockOSThread()
	var c comm
	var s summer
	err := keepingSignals(c.start)
	j.Place = c.Place
	j.results <- err
	for r := range j.requests {
		switch r.action {
		case gather:
			j.results <- c.allGather(r.all, r.own)
		case sum:
			j.results <- s.sum(&c, r.values)
		case finalize:
			j.results <- keepingSignals(c.finalize)
		case abort:
			j.results <- c.abort()
		}
	}
}

func (j *Job) do(r request) error {
	if j.failure == nil {
		j.requests <- r
		j.failure = <-j.results
	}
	return j.failure
}

// Gather sets all to the concatenation of every rank's own, in rank order. Those must be equally long, and under 2 GiB.
func (j *Job) Gather(all, own []byte) error { return j.do(request{action: gather, all: all, own: own}) }

// Sum replaces values, of one length on all ranks, with their totals: the same bits everywhere, added in rank order.
func (j *Job) Sum(values []float64) error { return j.do(request{action: sum, values: values}) }

// End leaves the job. After a failure it aborts the job instead, since other ranks may be waiting for this one.
func (j *Job) End() error {
	defer close(j.requests)
	if j.failure != nil {
		j.requests <- request{action: abort}
		return errors.Join(j.failure, <-j.results)
	}
	return j.do(request{action: finalize})
}
