package plan

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
)

// Diagonal is the layout of a square [Factor] of which only the diagonal is stored.
const Diagonal Layout = "diagonal"

// ErrMismatch means that one factor's columns are not the next one's rows. It also matches [ErrInvalid].
var ErrMismatch = fmt.Errorf("%w: mismatched factors", ErrInvalid)

// Factor is one operand of a general product. Its numbers describe the matrix as it is held.
type Factor struct {
	// Name is for plans and errors. The default is "#1" for the first factor, and so on.
	Name string `json:"name,omitempty"`
	// Layout is [Dense], [CSR] or [Diagonal].
	Layout Layout `json:"layout"`
	Rows   int64  `json:"rows"`
	Cols   int64  `json:"cols"`
	// NonZeros is the stored entries of a CSR matrix.
	NonZeros int64 `json:"nonZeros,omitempty"`
	// Transposed means that the factor is the transpose of what is held.
	Transposed bool `json:"transposed,omitempty"`
	// Matrix, unless it is zero, is the same for factors that hold the same matrix.
	Matrix int `json:"matrix,omitempty"`
	// RowCounts and ColCounts, if they are known, are the entries in each row and each column of a CSR matrix.
	// Without them the entries are taken to be spread at random.
	RowCounts []int32 `json:"rowCounts,omitempty"`
	ColCounts []int32 `json:"colCounts,omitempty"`
}

// Dims returns the dimensions of the factor, which are those of the held matrix unless it is transposed.
func (f *Factor) Dims() (rows, cols int64) {
	if f == nil {
		panic("plan: the Factor is nil")
	}
	if f.Transposed {
		return f.Cols, f.Rows
	}
	return f.Rows, f.Cols
}

func (f *Factor) counts() (ofRows, ofCols []int32) {
	switch {
	case f.Layout != CSR:
		return nil, nil
	case f.Transposed:
		return f.ColCounts, f.RowCounts
	}
	return f.RowCounts, f.ColCounts
}

// isTransposeOf reports whether two factors are one matrix, in both orientations.
func (f *Factor) isTransposeOf(g *Factor) bool {
	return f.Matrix != 0 && f.Matrix == g.Matrix && f.Transposed != g.Transposed &&
		f.Layout == g.Layout && f.Rows == g.Rows && f.Cols == g.Cols
}

// label names factor i.
func label(factors []Factor, i int) string {
	name := cmp.Or(factors[i].Name, "#"+strconv.Itoa(i+1))
	if factors[i].Transposed {
		name += "ᵀ"
	}
	return name
}

// Chain is a product of any factors, and the memory for it.
type Chain struct {
	Factors []Factor `json:"factors"`
	Element Element  `json:"element,omitempty"`
	// DenseResult asks for a dense result. Without it, that is dense only if some factor is.
	DenseResult bool `json:"denseResult,omitempty"`
	// Memory limits all that is alive at once, beyond the factors themselves: intermediates, workspace and the result.
	// Zero allows nothing, and [Unlimited] anything.
	Memory  int64 `json:"memory"`
	Threads int   `json:"threads,omitempty"`
	// Rates rank the orders, for so many Threads, if they have Timings. Otherwise one core of a typical server does, so that
	// neither the machine nor the thread count changes the order.
	Rates Rates `json:"rates,omitzero"`
}

func (c *Chain) validate() error {
	return cmp.Or(validateFactors(c.Factors), Shape{Element: c.Element}.validate(),
		c.Rates.validate(), notNegative("Memory", c.Memory), notNegative("Threads", c.Threads))
}

func validateFactors(factors []Factor) error {
	if len(factors) == 0 {
		return invalid("a product needs at least one factor")
	}
	for i := range factors {
		if err := factors[i].validate(); err != nil {
			return invalid("%s: %v", label(factors, i), err)
		}
		if i == 0 {
			continue
		}
		leftRows, leftCols := factors[i-1].Dims()
		if rows, cols := factors[i].Dims(); rows != leftCols {
			return fmt.Errorf("%w: %s is %d×%d, but %s after it is %d×%d",
				ErrMismatch, label(factors, i-1), leftRows, leftCols, label(factors, i), rows, cols)
		}
	}
	return nil
}

func (f *Factor) validate() error {
	switch {
	case f.Layout != Dense && f.Layout != CSR && f.Layout != Diagonal:
		return fmt.Errorf("its layout is %q, and not %s, %s or %s", string(f.Layout), Dense, CSR, Diagonal)
	case f.Rows < 0 || f.Cols < 0 || f.NonZeros < 0:
		return errors.New("a size is negative")
	case f.Layout == Diagonal && f.Rows != f.Cols:
		return fmt.Errorf("it is diagonal, but %d×%d", f.Rows, f.Cols)
	case f.Layout != CSR:
		return nil
	case float64(f.NonZeros) > float64(f.Rows)*float64(f.Cols):
		return fmt.Errorf("it is %d×%d, but has %d non-zeros", f.Rows, f.Cols, f.NonZeros)
	}
	return cmp.Or(validateCounts("RowCounts", f.RowCounts, f.Rows, f.NonZeros), validateCounts("ColCounts", f.ColCounts, f.Cols, f.NonZeros))
}

func validateCounts(name string, counts []int32, length, total int64) error {
	if counts == nil {
		return nil
	}
	sum, signs := int64(0), int32(0)
	for _, count := range counts {
		sum, signs = sum+int64(count), signs|count
	}
	if int64(len(counts)) != length || sum != total || signs < 0 {
		return fmt.Errorf("%s must be %d numbers, none negative, that add up to %d", name, length, total)
	}
	return nil
}
