// Package textfile has what the text formats share: lines, fields and numbers, parsing on all cores, and safe saving.
package textfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ballast/ballast/internal/pool"
)

// Config says how to read a text.
type Config struct {
	Comment      byte // '#' or '%', which hides the rest of its line
	MaxLineBytes int  // not counting the line end
	PieceBytes   int  // of text that one thread parses at a time
}

// NewConfig returns the defaults.
func NewConfig(comment byte) Config {
	return Config{Comment: comment, MaxLineBytes: 256 << 20, PieceBytes: 256 << 10}
}

// Check reports a setting that makes no sense.
func (c Config) Check() error {
	if c.MaxLineBytes < 1 {
		return fmt.Errorf("MaxLineBytes(%d): the limit must be positive", c.MaxLineBytes)
	}
	return nil
}

// LongLine is the error for a line over the limit.
func (c Config) LongLine() error {
	return fmt.Errorf("no line end within %d bytes, the limit that the MaxLineBytes option sets: %w", c.MaxLineBytes, bufio.ErrTooLong)
}

// A batch is the text that is read at one time. Batches start small and double in size, so that a small file, or an
// early error, costs little.
const (
	firstBatchBytes = 4 << 10
	piecesPerThread = 8
	mostPieces      = 256
)

// Reader reads text in batches of whole lines. It has two buffers, so that one is filled while the other is parsed.
type Reader struct {
	config Config
	source io.Reader
	line   int

	current, next batch
	size          int // of the next batch
	// findFault, once Parse has set it, returns the error for a line that is bad however it goes on from the given start.
	findFault func(start []byte) error
}

// batch is some whole lines, and what follows them.
type batch struct {
	buffer  []byte
	lines   []byte // those not yet taken
	partial []byte // the start of the next line
	afterCR bool   // the buffer ends in CR, so an LF at the start of the next batch completes a CRLF
	last    bool   // no lines follow
	err     error  // why no lines follow, or nil at the normal end of the text
}

// NewReader returns a reader of UTF-8, or UTF-16 with a byte-order mark, which may be compressed by gzip or bzip2.
func NewReader(source io.Reader, config Config) *Reader {
	r := &Reader{config: config, size: min(firstBatchBytes, config.PieceBytes)}
	r.source, r.current.err = decode(source)
	r.current.last = r.current.err != nil
	return r
}

// Line returns the number, from 1, of the line at fault after an error, and otherwise of the last line taken.
func (r *Reader) Line() int { return max(r.line, 1) }

// Fields takes one line and returns up to limit of its fields, comments included. ok is false if there is none.
func (r *Reader) Fields(limit int) (fields []string, ok bool, err error) {
	for len(r.current.lines) == 0 {
		if r.current.last {
			return nil, false, r.stop()
		}
		r.readNext()
		r.advance()
	}
	s := Scanner{comment: '\n'}
	s.text, r.current.lines = cutLines(r.current.lines, 0)
	r.line++
	for field := s.Field(); field != "" && len(fields) < limit; field = s.Field() {
		fields = append(fields, strings.Clone(field))
	}
	return fields, true, nil
}

// stop returns the error that ended the text, if any, and attributes it to the line after the last complete one.
func (r *Reader) stop() error {
	if r.current.err != nil {
		r.line++
	}
	return r.current.err
}

func (r *Reader) advance() {
	r.current, r.next = r.next, r.current
	pieces := min(piecesPerThread*pool.Threads(), mostPieces)
	r.size = min(2*r.size, pieces*r.config.PieceBytes)
}

// readNext fills the next batch with at least one line, unless the text ends or fails first.
func (r *Reader) readNext() {
	var b batch
	text := append(r.next.buffer[:0], r.current.partial...)
	whole, limit, line := 0, r.config.MaxLineBytes, longLine{nextCheck: longLineBytes}
	for whole == 0 && !b.last && len(text)+line.dropped <= limit {
		if text, b.err = line.shorten(r, text); b.err != nil {
			whole, b.last = len(text), true // parsing this much meets the same fault, in its turn
			break
		}
		searched := len(text)
		text, b.last, b.err = r.readMore(text, max(r.size, min(searched, limit-searched+1)))
		if length := wholeLines(text[searched:]); length > 0 {
			whole = searched + length
		}
	}
	if b.last && b.err == nil {
		whole = len(text)
	}
	start := findLongLine(text, limit)
	if line.dropped > 0 && findLongLine(text, limit-line.dropped) == 0 {
		start = 0
	}
	if start >= 0 {
		whole, b.last, b.err = start, true, r.config.LongLine()
	}
	b.buffer, b.lines, b.partial, b.afterCR = text, text[:whole], text[whole:], bytes.HasSuffix(text, []byte("\r"))
	if r.current.afterCR {
		b.lines = bytes.TrimPrefix(b.lines, []byte("\n"))
	}
	r.next = b
}

// readMore appends up to count bytes to text, and fewer only if the source ends or fails. [io.ReadFull] would not do:
// it reports a normal end as io.ErrUnexpectedEOF, which is also how gzip reports a truncated stream.
func (r *Reader) readMore(text []byte, count int) (_ []byte, ended bool, _ error) {
	end := len(text) + count
	text = slices.Grow(text, count)
	for len(text) < end {
		n, err := r.source.Read(text[len(text):end])
		text = text[:len(text)+n]
		if err == io.EOF {
			return text, true, nil
		}
		if err != nil {
			return text, true, err
		}
	}
	return text, false, nil
}
