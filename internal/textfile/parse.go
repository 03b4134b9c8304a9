package textfile

import (
	"iter"

	"github.com/ballast/ballast/internal/pool"
)

const nanosPerByte = 3

// Parser turns pieces of a text into parts of type P.
//
// Pieces are parsed ahead of their turn, so the parser does not yet know all that precedes them. When its turn comes,
// a piece that failed or does not fit is parsed again. So the first error is the one a reading in order would find.
type Parser[P any] interface {
	// Parse replaces *part with what the lines hold, up to the first that is wrong, on which it leaves the scanner.
	// It runs concurrently, and must not change the parser.
	Parse(lines *Scanner, part *P) error
	// Fits reports whether Parse would give the same part now, after those yielded since.
	Fits(part *P) bool
}

// Parse yields the rest of the text in order, as parts that it reuses. The loop's body may change the parser.
// An error comes last, after the part that holds the lines before it.
func Parse[P any](r *Reader, parser Parser[P]) iter.Seq2[*P, error] {
	return func(yield func(*P, error) bool) {
		var pieces []*piece[P]
		for {
			job := batchJob[P]{reader: r, parser: parser}
			for text := r.current.lines; len(text) > 0; {
				count := len(job.pieces)
				if count == len(pieces) {
					pieces = append(pieces, new(piece[P]))
				}
				pieces[count].text, text = cutLines(text, r.config.PieceBytes)
				job.pieces = pieces[:count+1]
			}
			// The source is the user's code.
			pool.Run(&job, 1+len(job.pieces), pool.PlanIsolated(float64(nanosPerByte*float64(len(r.current.lines)))))

			for _, p := range job.pieces {
				if p.err != nil || !parser.Fits(&p.part) {
					job.parse(p)
				}
				r.line += p.scanner.lines
				if !yield(&p.part, nil) {
					return
				}
				if p.err != nil {
					yield(nil, p.err)
					return
				}
			}
			if r.current.last {
				if err := r.stop(); err != nil {
					yield(nil, err)
				}
				return
			}
			r.advance()
		}
	}
}

type piece[P any] struct {
	text    []byte
	scanner Scanner
	part    P
	err     error
	_       [64]byte // keeps the next piece off this one's cache lines
}

// batchJob parses one batch and reads the next.
type batchJob[P any] struct {
	reader *Reader
	parser Parser[P]
	pieces []*piece[P]
}

func (j *batchJob[P]) Do(index int) {
	switch {
	case index > 0:
		j.parse(j.pieces[index-1])
	case !j.reader.current.last:
		j.reader.readNext()
	}
}

func (j *batchJob[P]) parse(p *piece[P]) {
	p.scanner = Scanner{text: p.text, comment: j.reader.config.Comment}
	p.err = j.parser.Parse(&p.scanner, &p.part)
}
