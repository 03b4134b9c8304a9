package main

import (
	"slices"
	"testing"
	"time"
)

func piecesOf(times ...time.Duration) (pieces []task) {
	for _, t := range times {
		pieces = append(pieces, task{{alone: t}})
	}
	return pieces
}

func TestReplayGivesTimesWorkedOutByHand(t *testing.T) {
	even := &job{3, false, piecesOf(slices.Repeat([]time.Duration{100}, 8)...)}
	inner := task{{job: &job{3, false, piecesOf(100, 100, 100)}}}
	for name, c := range map[string]struct {
		task   task
		cores  int
		delays delays
		want   time.Duration
	}{
		"one core":                      {task{{5, even}, {7, nil}}, 1, delays{}, 812},
		"Amdahl's law":                  {task{{5, even}, {7, nil}}, 4, delays{}, 212},
		"more cores than helpers":       {task{{0, even}}, 16, delays{}, 200},
		"a long piece, and stealing":    {task{{0, &job{1, false, piecesOf(500, 100, 100, 100)}}}, 2, delays{}, 500},
		"a long piece that starts last": {task{{0, &job{1, false, piecesOf(100, 100, 100, 500)}}}, 2, delays{}, 600},
		"idle helpers join inner jobs":  {task{{0, &job{1, false, []task{{{100, nil}}, inner}}}}, 4, delays{}, 100},
		"a waiting caller does not":     {task{{0, &job{1, false, []task{{{1, nil}}, inner}}}}, 2, delays{}, 300},
		"handing over, out and back":    {task{{0, even}}, 4, delays{handOver: 3, spin: 1000}, 206},
		"new helpers must wake too":     {task{{0, &job{3, true, even.pieces}}}, 4, delays{spin: 1000, wake: 30, nextWake: 10}, 250},
		"cores wake one by one":         {task{{50, even}}, 4, delays{spin: 10, wake: 30, nextWake: 10}, 300},
	} {
		if got := replay(c.task, c.cores, c.delays); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestRecorderKeepsNestedJobs(t *testing.T) {
	r := newRecorder()
	r.BeginJob(1, false)
	r.EndPiece()
	r.BeginJob(2, false)
	for range 3 {
		r.Copied(8)
		r.EndPiece()
	}
	r.EndJob()
	r.EndPiece()
	r.EndJob()
	whole := r.finish()
	outer := whole[0].job
	if len(whole) != 2 || len(outer.pieces) != 2 || len(outer.pieces[0]) != 1 || r.copied != 24 {
		t.Fatalf("got %v with the job %v, and %d bytes", whole, outer, r.copied)
	}
	if inner := outer.pieces[1][0].job; inner.helpers != 2 || len(inner.pieces) != 3 {
		t.Errorf("the inner job is %v", inner)
	}
	if all, _ := whole.times(); replay(whole, 1, delays{}) != all {
		t.Errorf("one core does not take the %v of all the work", all)
	}
}
