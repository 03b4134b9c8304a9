package pool

// A Tracer sees how work is cut for any number of threads, while the caller alone does it. Jobs nest: one may begin within a
// piece of another. bench/scaling times the pieces with it.
type Tracer interface {
	// startsAfresh says that the job's helpers are new goroutines.
	BeginJob(helpers int, startsAfresh bool)
	EndPiece()
	EndJob()
	// Copied counts bytes that a driver has packed or copied for its own use.
	Copied(bytes int)
}

var tracer Tracer

// Trace runs f under t, while nothing else uses the pool. In a build without the tag scaling it does nothing, and returns false.
func Trace(t Tracer, f func()) bool {
	if canTrace {
		tracer = t
		defer func() { tracer = nil }()
		f()
	}
	return canTrace
}

func isTraced() bool { return canTrace && tracer != nil }

// NoteCopy tells the tracer of a copy, if there is one.
func NoteCopy(bytes int) {
	if isTraced() {
		tracer.Copied(bytes)
	}
}

func traced[J any, P Job[J]](job P, pieces, helpers int, startsAfresh bool) {
	engaged.Add(int32(helpers))
	tracer.BeginJob(helpers, startsAfresh)
	for piece := range pieces {
		job.Do(piece)
		tracer.EndPiece()
	}
	tracer.EndJob()
	engaged.Add(-int32(helpers))
}
