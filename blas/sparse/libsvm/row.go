package libsvm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ballast/ballast/blas"
)

type feature[T blas.Float] struct {
	col   int32
	value T
}

// row is one line's label, and its features in increasing order of column.
type row[T blas.Float] struct {
	label    T
	features []feature[T]
}

// parse replaces r with the row on a line. found is false for a blank line or a comment.
func (r *row[T]) parse(line []byte, firstIndex int64) (found bool, err error) {
	line, _, _ = bytes.Cut(line, []byte("#"))
	field, line := nextField(line)
	if len(field) == 0 {
		return false, nil
	}
	if r.label, err = parseLabel[T](field); err != nil {
		return false, fmt.Errorf("label %s: %w", quote(field), err)
	}

	field, line = nextField(line)
	if id, ok := bytes.CutPrefix(field, []byte("qid:")); ok {
		if !isInteger64(id) {
			return false, fmt.Errorf("qid %s: not a 64-bit integer", quote(id))
		}
		field, line = nextField(line)
	}

	r.features = r.features[:0]
	for ; len(field) > 0; field, line = nextField(line) {
		f, err := parseFeature[T](field, firstIndex)
		if err != nil {
			return false, fmt.Errorf("feature %s: %w", quote(field), err)
		}
		r.features = append(r.features, f)
	}
	return true, r.sortFeatures(firstIndex)
}

func (r *row[T]) sortFeatures(firstIndex int64) error {
	slices.SortFunc(r.features, func(a, b feature[T]) int { return cmp.Compare(a.col, b.col) })
	for k := 1; k < len(r.features); k++ {
		if col := r.features[k].col; col == r.features[k-1].col {
			return fmt.Errorf("index %d appears more than once", int64(col)+firstIndex)
		}
	}
	return nil
}

// nextField returns the first field of text, which is empty if there is none, and what follows it.
func nextField(text []byte) (field, rest []byte) {
	start := 0
	for start < len(text) && isSpace(text[start]) {
		start++
	}
	end := start
	for end < len(text) && !isSpace(text[end]) {
		end++
	}
	return text[start:end], text[end:]
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' }

func parseLabel[T blas.Float](field []byte) (T, error) {
	label, err := parseNumber[T](field)
	switch {
	case err == nil:
		return label, nil
	case bytes.ContainsRune(field, ':'):
		return 0, errors.New("not a number: a line starts with its label, then a space")
	case errors.Is(err, errComma):
		return 0, errors.New("contains a comma: write one label, with a decimal point, and spaces between fields")
	}
	return 0, err
}

func parseFeature[T blas.Float](field []byte, firstIndex int64) (f feature[T], err error) {
	index, value, ok := bytes.Cut(field, []byte(":"))
	switch {
	case !ok:
		return f, errors.New("not of the form index:value")
	case len(value) == 0:
		return f, errors.New("no value after the colon")
	}
	if f.col, err = parseColumn(index, firstIndex); err != nil {
		return f, err
	}
	f.value, err = parseNumber[T](value)
	return f, err
}

func parseColumn(text []byte, firstIndex int64) (int32, error) {
	lastIndex := firstIndex + math.MaxInt32 - 1
	index, err := strconv.ParseInt(string(text), 10, 64)
	switch {
	case err == nil && firstIndex <= index && index <= lastIndex:
		return int32(index - firstIndex), nil
	case err == nil && index == 0:
		return 0, ErrZeroIndex
	case string(text) == "qid":
		return 0, errors.New("a qid belongs directly after the label")
	}
	return 0, fmt.Errorf("the index is not an integer from %d to %d", firstIndex, lastIndex)
}
