package libsvm

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/ballast/ballast/blas"
)

var errComma = errors.New("contains a comma: write a decimal point, no thousands separator, and spaces between fields")

// parseNumber returns the finite T nearest to text. A float32 is rounded once, not by way of float64.
func parseNumber[T blas.Float](text []byte) (T, error) {
	bits := reflect.TypeFor[T]().Bits()
	number, err := strconv.ParseFloat(string(text), bits)
	switch {
	case err == nil && (math.IsNaN(number) || math.IsInf(number, 0)):
		return 0, errors.New("not a finite number")
	case err == nil:
		return T(number), nil
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("too large for float%d", bits)
	case bytes.ContainsRune(text, ','):
		return 0, errComma
	}
	return 0, errors.New("not a number")
}

// isInteger64 reports whether text is an int64 or a uint64.
func isInteger64(text []byte) bool {
	if _, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return true
	}
	_, err := strconv.ParseUint(string(text), 10, 64)
	return err == nil
}
