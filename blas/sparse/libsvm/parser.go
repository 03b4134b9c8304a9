package libsvm

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/textfile"
	"github.com/ballast/ballast/internal/triplet"
)

// queryUse says whether rows have a qid. The first row decides.
type queryUse int8

const (
	undecided queryUse = iota
	withQueries
	withoutQueries
)

// run holds consecutive rows. Their features lie end to end in colIdx and values.
type run[T blas.Float] struct {
	labels   []T
	queryIDs []int64
	lengths  []rowLength
	colIdx   []int32
	values   []T
}

type rowLength struct{ kept, dropped int32 }

// part is the result of parsing one piece of the text. Its buffers are reused for later pieces.
type part[T blas.Float] struct {
	run[T]
	copied  run[T] // a copy of run that may be kept, made only if parser.keeps is set
	queries queryUse
	sorter  triplet.Sorter[T]
}

// parser is the [textfile.Parser] for this format. If keeps is set, it copies each part's rows for the caller to keep.
type parser[T blas.Float] struct {
	config
	keeps   bool
	queries queryUse
}

// parts yields the rows of r in order. An error is the last thing it yields.
func (p *parser[T]) parts(r io.Reader) iter.Seq2[*part[T], error] {
	return func(yield func(*part[T], error) bool) {
		text := textfile.NewReader(r, p.text)
		for next, err := range textfile.Parse(text, p) {
			if err != nil {
				yield(nil, &ParseError{Line: text.Line(), Err: err})
				return
			}
			p.queries = cmp.Or(p.queries, next.queries)
			if !yield(next, nil) {
				return
			}
		}
	}
}

func (p *parser[T]) Fits(next *part[T]) bool {
	return p.queries == undecided || p.queries == next.queries
}

func (p *parser[T]) Parse(lines *textfile.Scanner, out *part[T]) error {
	out.run = run[T]{out.labels[:0], out.queryIDs[:0], out.lengths[:0], out.colIdx[:0], out.values[:0]}
	out.queries = p.queries
	for lines.NextLine() {
		if err := p.parseRow(lines, out); err != nil {
			return err
		}
	}
	if p.keeps {
		out.copied = run[T]{
			slices.Clone(out.labels), slices.Clone(out.queryIDs), slices.Clone(out.lengths),
			slices.Clone(out.colIdx), slices.Clone(out.values),
		}
	}
	return nil
}

// parseRow appends the row on a line, if there is one. It appends the label and the length last, so a row that fails
// leaves neither, and callers do not see it.
func (p *parser[T]) parseRow(line *textfile.Scanner, out *part[T]) error {
	field := line.Field()
	if field == "" {
		return nil
	}
	label, err := parseLabel[T](field)
	if err != nil {
		return fmt.Errorf("label %s: %w", textfile.Quote(field), err)
	}

	field = line.Field()
	queries := withoutQueries
	if text, ok := strings.CutPrefix(field, queryPrefix); ok {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return fmt.Errorf("qid %s: not a signed 64-bit integer", textfile.Quote(text))
		}
		out.queryIDs, queries, field = append(out.queryIDs, id), withQueries, line.Field()
	}

	length, err := p.parseFeatures(field, line, out)
	if err != nil {
		return err
	}
	switch out.queries = cmp.Or(out.queries, queries); queries {
	case out.queries:
	case withQueries:
		return errors.New("a qid, but the rows before have none")
	default:
		return errors.New("no qid, but the rows before have one")
	}
	out.lengths, out.labels = append(out.lengths, length), append(out.labels, label)
	return nil
}

// parseFeatures appends a row's features from field on, in order and without those beyond the last column.
// It stops soon after the first fault: repeats show only in a sorted row, so a long one is sorted as it grows.
func (p *parser[T]) parseFeatures(field string, line *textfile.Scanner, out *part[T]) (rowLength, error) {
	start, nextSort := len(out.colIdx), 1<<10
	for ; field != ""; field = line.Field() {
		col, value, err := parseFeature[T](field, p.firstIndex)
		if err != nil {
			return rowLength{}, cmp.Or(p.sort(out, start), fmt.Errorf("feature %s: %w", textfile.Quote(field), err))
		}
		if int(col) >= p.cols && !p.dropExtra {
			return rowLength{}, cmp.Or(p.sort(out, start), p.checkLastColumn(col))
		}
		if out.colIdx, out.values = append(out.colIdx, col), append(out.values, value); len(out.colIdx)-start == nextSort {
			if err := p.sort(out, start); err != nil {
				return rowLength{}, err
			}
			nextSort *= 4
		}
	}
	if err := p.sort(out, start); err != nil {
		return rowLength{}, err
	}
	all, end := len(out.colIdx), len(out.colIdx)
	for end > start && int(out.colIdx[end-1]) >= p.cols {
		end--
	}
	out.colIdx, out.values = out.colIdx[:end], out.values[:end]
	return rowLength{int32(end - start), int32(all - end)}, nil
}

// sort orders the features from start on, and reports a repeated index.
func (p *parser[T]) sort(out *part[T], start int) error {
	cols := out.colIdx[start:]
	out.sorter.Sort(cols, out.values[start:])
	for k := 1; k < len(cols); k++ {
		if cols[k] == cols[k-1] {
			return fmt.Errorf("index %d appears more than once", int64(cols[k])+p.firstIndex)
		}
	}
	return nil
}
