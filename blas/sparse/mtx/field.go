package mtx

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/textfile"
)

// parseIndex returns the zero-based index of a row or a column, of which there are count.
func parseIndex(field, name string, count int) (int32, error) {
	index, err := strconv.Atoi(field)
	switch {
	case err == nil && 1 <= index && index <= count:
		return int32(index - 1), nil
	case field == "":
		return 0, fmt.Errorf("the line ends before the %s", name)
	case strings.Contains(field, ","):
		return 0, fmt.Errorf("%s %s: %w", name, textfile.Quote(field), textfile.ErrComma)
	}
	return 0, fmt.Errorf("%s %s: not an integer from 1 to %d", name, textfile.Quote(field), count)
}

func parseValue[T blas.Float](field string, kind valueKind) (value T, err error) {
	if kind == integerValues {
		value, err = parseInteger[T](field)
	} else {
		value, err = textfile.ParseFloat[T](field)
	}
	switch {
	case err == nil:
		return value, nil
	case field == "":
		return 0, errors.New("the line ends before the value")
	case kind == realValues && isPrintedNaN(field):
		return T(math.NaN()), nil
	}
	return 0, fmt.Errorf("value %s: %w", textfile.Quote(field), err)
}

// isPrintedNaN recognises what C's printf makes of a NaN, such as -nan and nan(ind).
func isPrintedNaN(field string) bool {
	if field[0] == '-' || field[0] == '+' {
		field = field[1:]
	}
	word, detail, hasDetail := strings.Cut(field, "(")
	return strings.EqualFold(word, "nan") && (!hasDetail || strings.HasSuffix(detail, ")"))
}

// parseInteger takes any spelling of an integer, such as 1E5. Below 2⁵³, parsing it as a float64 cannot have rounded it.
func parseInteger[T blas.Float](field string) (T, error) {
	number, err := textfile.ParseFloat[float64](field)
	switch {
	case err != nil:
		return 0, err
	case number != math.Trunc(number) || math.IsInf(number, 0):
		return 0, errors.New("not an integer, though the banner says integer")
	case math.Abs(number) >= 1<<53 || float64(T(number)) != number:
		return 0, fmt.Errorf("too large an integer to be exact in float%d: to round it, make the banner say real", textfile.Bits[T]())
	}
	return T(number), nil
}
