package libsvm

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ballast/ballast/blas"
)

// readRows yields the rows of r in one reused buffer. An error is the last thing it yields.
func readRows[T blas.Float](r io.Reader, c config) iter.Seq2[*row[T], error] {
	return func(yield func(*row[T], error) bool) {
		lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
		lines.Buffer(nil, c.maxLineBytes)
		lines.Split(splitLines())
		var current row[T]
		line := 1
		// After a failed read the scanner still offers the part of a line that it holds.
		for ; lines.Scan() && lines.Err() == nil; line++ {
			found, err := current.parse(lines.Bytes(), c.firstIndex)
			if err != nil {
				yield(nil, &ParseError{Line: line, Err: err})
				return
			}
			if found && !yield(&current, nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			if errors.Is(err, bufio.ErrTooLong) {
				err = fmt.Errorf("no line end within %d bytes: %w", c.maxLineBytes, err)
			}
			yield(nil, &ParseError{Line: line, Err: err})
		}
	}
}

// splitLines splits at LF, CRLF and CR. Unlike [bufio.ScanLines] it resumes its search where
// the last call stopped, so a long line that arrives in small reads takes linear time.
func splitLines() bufio.SplitFunc {
	searched, afterCR := 0, false
	return func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		start := 0
		if afterCR && len(data) > 0 && data[0] == '\n' {
			start = 1
		}
		for i := max(start, searched); i < len(data); i++ {
			if data[i] == '\n' || data[i] == '\r' {
				searched, afterCR = 0, data[i] == '\r'
				return i + 1, data[start:i], nil
			}
		}
		if atEOF && len(data) > start {
			return len(data), data[start:], bufio.ErrFinalToken
		}
		searched = len(data)
		return 0, nil, nil
	}
}
