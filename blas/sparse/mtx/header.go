package mtx

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast/ballast/internal/textfile"
)

type valueKind int8

const (
	realValues valueKind = iota
	integerValues
	noValues
)

type symmetry int8

const (
	general symmetry = iota
	symmetric
	skewSymmetric
)

// The words that a banner may use. "double" and "unsigned-integer" are not in the specification, but SciPy accepts
// them.
var (
	valueKinds = map[string]valueKind{
		"real": realValues, "double": realValues, "integer": integerValues, "unsigned-integer": integerValues, "pattern": noValues,
	}
	symmetries = map[string]symmetry{
		"general": general, "symmetric": symmetric, "skew-symmetric": skewSymmetric,
		"hermitian": symmetric, // which is the same for real values, and complex ones are refused
	}
)

// header is what the banner and the size line say.
type header struct {
	array      bool
	values     valueKind
	symmetry   symmetry
	rows, cols int
	entries    int64 // the lines of data that follow
}

func readHeader(text *textfile.Reader) (h header, err error) {
	fields, err := nextFields(text, "its %%MatrixMarket banner")
	if err != nil {
		return h, err
	}
	if err := h.parseBanner(fields); err != nil {
		return h, err
	}
	for fields[0][0] == '%' {
		if fields, err = nextFields(text, "its size line"); err != nil {
			return h, err
		}
	}
	if comment := slices.IndexFunc(fields, func(field string) bool { return field[0] == '%' }); comment >= 0 {
		fields = fields[:comment]
	}
	return h, h.parseSizes(fields)
}

// nextFields returns the first few fields of the next line that is not blank. wanted names that line, for the error if
// the file ends first.
func nextFields(text *textfile.Reader, wanted string) ([]string, error) {
	const enough = 6 // to see that a banner has too many
	for {
		switch fields, ok, err := text.Fields(enough); {
		case err != nil || len(fields) > 0:
			return fields, err
		case !ok:
			return nil, fmt.Errorf("the file ends before %s: %w", wanted, io.ErrUnexpectedEOF)
		}
	}
}

func (h *header) parseBanner(fields []string) error {
	words := make([]string, len(fields))
	for i, field := range fields {
		words[i] = strings.ToLower(field)
	}
	if words[0] != "%%matrixmarket" && words[0] != "%matrixmarket" {
		return fmt.Errorf("the file starts with %s, not with %%%%MatrixMarket", textfile.Quote(fields[0]))
	}
	if len(words) != 5 {
		return errors.New("the banner must have five words, as in %%MatrixMarket matrix coordinate real general")
	}
	var knownValues, knownSymmetry bool
	h.array = words[2] == "array"
	h.values, knownValues = valueKinds[words[3]]
	h.symmetry, knownSymmetry = symmetries[words[4]]
	switch {
	case words[1] != "matrix":
		return fmt.Errorf("object %s: not matrix", textfile.Quote(fields[1]))
	case !h.array && words[2] != "coordinate":
		return fmt.Errorf("format %s: not coordinate or array", textfile.Quote(fields[2]))
	case words[3] == "complex":
		return fmt.Errorf("%s %s: %w", textfile.Quote(fields[3]), textfile.Quote(fields[4]), ErrComplex)
	case !knownValues:
		return fmt.Errorf("field %s: not real, integer or pattern", textfile.Quote(fields[3]))
	case !knownSymmetry:
		return fmt.Errorf("symmetry %s: not general, symmetric, skew-symmetric or hermitian", textfile.Quote(fields[4]))
	case h.values == noValues && (h.array || h.symmetry == skewSymmetric):
		return errors.New("a pattern has no values, so it cannot be an array or skew-symmetric")
	}
	return nil
}

func (h *header) parseSizes(fields []string) error {
	switch {
	case h.array && len(fields) != 2:
		return errors.New("the size line of an array file must hold two numbers: rows and columns")
	case !h.array && len(fields) != 3:
		return errors.New("the size line of a coordinate file must hold three numbers: rows, columns and entries")
	}
	var sizes [3]int64
	for i, field := range fields {
		size, err := strconv.ParseInt(field, 10, 64)
		switch {
		case size == math.MaxInt64:
			return fmt.Errorf("%w: size %s", ErrTooLarge, textfile.Quote(field))
		case err != nil || size < 0:
			return fmt.Errorf("size %s: not a whole number", textfile.Quote(field))
		}
		sizes[i] = size
	}
	rows, cols := sizes[0], sizes[1]
	switch {
	case max(rows, cols) > math.MaxInt32:
		return fmt.Errorf("%w: %d×%d, but a dimension is at most %d", ErrTooLarge, rows, cols, math.MaxInt32)
	case h.symmetry != general && rows != cols:
		return fmt.Errorf("%d×%d, but a matrix with symmetry is square", rows, cols)
	case !h.array:
		h.entries = sizes[2]
	case h.symmetry == general:
		h.entries = rows * cols
	case h.symmetry == symmetric:
		h.entries = rows * (rows + 1) / 2
	default:
		h.entries = rows * (rows - 1) / 2
	}
	h.rows, h.cols = int(rows), int(cols)
	return nil
}
