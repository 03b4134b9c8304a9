package textfile

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ballast/ballast/internal/scalar"
)

// ErrComma is the error for a number with a comma, which could be a decimal mark or either of two separators.
var ErrComma = errors.New("contains a comma: write a decimal point, no thousands separator, and spaces between fields")

// Bits returns the size of T in bits.
func Bits[T scalar.Float]() int { return 8 * scalar.Size[T]() }

// ParseFloat returns the T nearest to a field. A float32 is rounded once, not by way of float64.
func ParseFloat[T scalar.Float](field string) (T, error) {
	number, err := strconv.ParseFloat(field, Bits[T]())
	switch {
	case err == nil:
		return T(number), nil
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("too large for float%d", Bits[T]())
	case strings.Contains(field, ","):
		return 0, ErrComma
	}
	return 0, errors.New("not a number")
}

// AppendFloat appends the shortest text that [ParseFloat] turns back into v.
func AppendFloat[T scalar.Float](text []byte, v T) []byte {
	return strconv.AppendFloat(text, float64(v), 'g', -1, Bits[T]())
}

// Quote makes a field fit for a message, however long or unprintable it is.
func Quote(field string) string {
	const maxBytes = 40
	if len(field) > maxBytes {
		return strconv.Quote(field[:maxBytes]) + "..."
	}
	return strconv.Quote(field)
}
