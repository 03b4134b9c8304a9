package libsvm

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/textfile"
)

const queryPrefix = "qid:"

var errNotFinite = errors.New("not a finite number")

func isFinite[T blas.Float](v T) bool { return math.Abs(float64(v)) <= math.MaxFloat64 }

func parseFinite[T blas.Float](text string) (T, error) {
	number, err := textfile.ParseFloat[T](text)
	if !isFinite(number) {
		return 0, errNotFinite
	}
	return number, err
}

func parseLabel[T blas.Float](field string) (T, error) {
	label, err := parseFinite[T](field)
	switch {
	case err == nil:
		return label, nil
	case strings.Contains(field, ":"):
		return 0, errors.New("not a number: a line starts with its label, then a space")
	case errors.Is(err, textfile.ErrComma):
		return 0, errors.New("contains a comma: write one label, with a decimal point, and spaces between fields")
	}
	return 0, err
}

func parseFeature[T blas.Float](field string, firstIndex int64) (col int32, value T, err error) {
	colon := strings.IndexByte(field, ':')
	switch colon {
	case -1:
		return 0, 0, errors.New("not of the form index:value")
	case len(field) - 1:
		return 0, 0, errors.New("no value after the colon")
	}
	if col, err = parseColumn(field[:colon], firstIndex); err != nil {
		return 0, 0, err
	}
	value, err = parseFinite[T](field[colon+1:])
	return col, value, err
}

func parseColumn(text string, firstIndex int64) (int32, error) {
	lastIndex := firstIndex + math.MaxInt32 - 1
	index, err := strconv.Atoi(text)
	switch {
	case err == nil && firstIndex <= int64(index) && int64(index) <= lastIndex:
		return int32(int64(index) - firstIndex), nil
	case err == nil && index == 0:
		return 0, ErrZeroIndex
	case text == "qid":
		return 0, errors.New("a qid belongs directly after the label")
	}
	return 0, fmt.Errorf("the index is not an integer from %d to %d", firstIndex, lastIndex)
}
