package mtx

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/textfile"
	"github.com/ballast/ballast/internal/triplet"
)

// progress is the state that carries over from line to line, and that each new entry is checked against.
type progress struct {
	count    int64 // of entries
	triangle int   // of a file with symmetry: +1 for the lower, -1 for the upper, 0 while that is unknown
}

// part is the result of parsing one piece of the text. entries and values are buffers that later pieces reuse. block
// and copied are their copies, which may be kept.
type part[T blas.Float] struct {
	progress
	entries        []triplet.Entry[T]
	block          triplet.Block[T]
	values, copied []T
}

// content is a file's header and the data read so far: blocks of a coordinate file, or runs of an array file's values.
type content[T blas.Float] struct {
	header
	seen   progress
	blocks []triplet.Block[T]
	runs   [][]T
}

// parse reads a whole file. elementBytes is as for [config.checkSize].
func parse[T blas.Float](r io.Reader, options []Option, elementBytes int) (*content[T], error) {
	c, err := newConfig(options)
	if err != nil {
		return nil, err
	}
	text, file := textfile.NewReader(r, c.text), new(content[T])
	if file.header, err = readHeader(text); err == nil {
		err = c.checkSize(file.header, elementBytes)
	}
	if err == nil {
		err = file.readData(text)
	}
	if err != nil {
		return nil, &ParseError{Line: text.Line(), Err: err}
	}
	return file, nil
}

func (c *content[T]) readData(text *textfile.Reader) error {
	for next, err := range textfile.Parse(text, c) {
		if err != nil {
			return err
		}
		c.seen = progress{c.seen.count + next.count, next.triangle}
		if c.array {
			c.runs = append(c.runs, next.copied)
		} else {
			c.blocks = append(c.blocks, next.block)
		}
	}
	if c.seen.count < c.entries {
		return fmt.Errorf("the file ends after %d of its %d entries: %w", c.seen.count, c.entries, io.ErrUnexpectedEOF)
	}
	return nil
}

func (c *content[T]) Fits(next *part[T]) bool {
	return next.count <= c.entries-c.seen.count && (c.seen.triangle == 0 || c.seen.triangle == next.triangle)
}

func (c *content[T]) Parse(lines *textfile.Scanner, out *part[T]) (err error) {
	out.progress = progress{triangle: c.seen.triangle}
	out.entries, out.values = out.entries[:0], out.values[:0]
	for room := c.entries - c.seen.count; lines.NextLine(); {
		first := lines.Field()
		switch {
		case first == "":
			continue
		case out.count == room:
			return fmt.Errorf("more entries than the %d that the header declares", c.entries)
		case c.array:
			err = c.parseElement(first, out)
		default:
			err = c.parseEntry(first, lines, out)
		}
		if err != nil {
			return err
		}
		if extra := lines.Field(); extra != "" {
			return fmt.Errorf("extra field %s: %s", textfile.Quote(extra), c.lineForm())
		}
		out.count++
	}
	out.block, out.copied = triplet.Pack(c.rows, out.entries), slices.Clone(out.values)
	return nil
}

func (h *header) lineForm() string {
	switch {
	case h.array:
		return "an array file has one value a line"
	case h.values == noValues:
		return "a pattern file has only a row and a column on each line"
	}
	return "a line holds a row, a column and one value"
}

func (c *content[T]) parseElement(field string, out *part[T]) error {
	value, err := parseValue[T](field, c.values)
	out.values = append(out.values, value)
	return err
}

func (c *content[T]) parseEntry(first string, line *textfile.Scanner, out *part[T]) (err error) {
	e := triplet.Entry[T]{Value: 1}
	if e.Row, err = parseIndex(first, "row", c.rows); err != nil {
		return err
	}
	if e.Col, err = parseIndex(line.Field(), "column", c.cols); err != nil {
		return err
	}
	if c.values != noValues {
		if e.Value, err = parseValue[T](line.Field(), c.values); err != nil {
			return err
		}
	}
	out.entries = append(out.entries, e)
	if c.symmetry == general {
		return nil
	}
	return c.addMirror(e, out)
}

func (c *content[T]) addMirror(e triplet.Entry[T], out *part[T]) error {
	triangle := cmp.Compare(e.Row, e.Col)
	switch out.triangle = cmp.Or(out.triangle, triangle); {
	case triangle == 0 && c.symmetry == skewSymmetric && e.Value != 0:
		return errors.New("a skew-symmetric matrix has only zeros on its diagonal")
	case triangle == 0:
		return nil
	case triangle != out.triangle:
		return fmt.Errorf("entry (%d, %d) is across the diagonal from those before it, but a file with symmetry holds one "+
			"triangle: if it holds the whole matrix, make the banner say general", e.Row+1, e.Col+1)
	}
	out.entries = append(out.entries, triplet.Entry[T]{Row: e.Col, Col: e.Row, Value: c.mirror(e.Value)})
	return nil
}

// mirror returns the value across the diagonal from v.
func (c *content[T]) mirror(v T) T {
	if c.symmetry == skewSymmetric {
		return -v
	}
	return v
}
