package factor

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// lookAhead is one step of an LU or a QR. One job applies a panel to the columns after it, in chunks, and its first piece goes on to
// factorise the next panel. So the other threads need not wait for that.
type lookAhead struct {
	panel, next, rest span.Span
	chunks            int
	// With many threads the first piece would end last. So they all apply the panel to the next one first, before the job.
	isNextAhead bool
}

// advance moves on by a panel, in a matrix with n columns, of which so many steps are to be factorised.
func (s *lookAhead) advance(width, steps, n int) {
	s.panel, s.next = s.next, span.Of(s.next.To, min(s.next.To+width, steps))
	s.rest = span.Of(s.next.To, n)
}

// cut chooses the chunks for a team.
func (s *lookAhead) cut(width int, team pool.Team) {
	workers := team.Helpers + 1
	s.chunks = span.CeilDiv(s.rest.Len(), tuning.ChunkColumns(width))
	if s.isNextAhead = workers > 2 && s.chunks < 2*workers; s.isNextAhead {
		s.chunks = max(s.chunks, min(3*team.Helpers, s.rest.Len()/tuning.LeastChunkColumns))
	}
}

// chunkOf returns one of so many nearly equal parts of cols, which meet at the edges of slabs.
func chunkOf[T scalar.Number](cols span.Span, chunk, chunks int) span.Span {
	return cols.Part(kernel.LineLength[T](), chunk, chunks)
}
