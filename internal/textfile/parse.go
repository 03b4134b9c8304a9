package textfile

import (
	"iter"

	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/tuning"
)

// Parser turns pieces of a text into parts of type P. A piece is a run of whole lines that one thread parses, and a
// part is the result.
//
// Pieces are parsed concurrently, so the parser has not yet seen all the lines before a piece. The parts are then taken
// in order, and a piece that failed, or whose part does not fit, is parsed again with that knowledge. So the first
// error is the one that a sequential reader would find.
type Parser[P any] interface {
	// Parse replaces *part with the content of the lines. At a bad line it stops, leaves the scanner there, and returns
	// the error. It runs concurrently, and must not change the parser.
	Parse(lines *Scanner, part *P) error
	// Fits reports whether a part is still right, given the parts that have been yielded since it was parsed.
	Fits(part *P) bool
}

// Parse yields the rest of the text in order, as parts that it reuses. The loop's body may change the parser.
// An error comes last, after the part that holds the lines before it.
func Parse[P any](r *Reader, parser Parser[P]) iter.Seq2[*P, error] {
	return func(yield func(*P, error) bool) {
		r.findFault = func(start []byte) error {
			lines := Scanner{text: start, comment: r.config.Comment}
			if err := parser.Parse(&lines, new(P)); lines.at < len(start) { // else the rest of the line might cure it
				return err
			}
			return nil
		}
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
			// The job reads from the user's io.Reader, and a job that runs user code needs helpers of its own.
			pool.Run(&job, 1+len(job.pieces), pool.PlanIsolated(float64(tuning.NanosPerByteParsed*float64(len(r.current.lines)))))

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

// batchJob parses the pieces of one batch, and meanwhile reads the next batch. Index 0 is the read.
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
