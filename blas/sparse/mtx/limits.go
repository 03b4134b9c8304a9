package mtx

import (
	"fmt"
	"math"
)

// addressable bounds one allocation on any platform: beyond it, make would panic.
const addressable = min(math.MaxInt, 1<<47)

// checkSize applies the limits to a header. elementBytes is the size of a dense result's elements, or 0 for a CSR.
// It counts in float64, which cannot overflow and is exact for any size that passes.
func (c config) checkSize(h header, elementBytes int) error {
	if h.entries > c.maxEntries {
		return fmt.Errorf("%w: %d entries, but the MaxEntries option allows %d", ErrTooLarge, h.entries, c.maxEntries)
	}
	rows, stored := float64(h.rows), float64(h.entries)
	if h.symmetry != general {
		stored = float64(2 * stored)
	}
	if h.array && elementBytes > 0 {
		rows = 0 // only this case needs no row pointers
	}
	elements, size := float64(float64(h.rows)*float64(h.cols)), float64(elementBytes)
	empty := float64(8*max(0, rows-stored)) + float64(size*max(0, elements-stored))
	switch {
	case empty > float64(c.maxEmptyBytes):
		return fmt.Errorf("%w: %d×%d with %d entries takes %.0f bytes that hold no entry, but the MaxEmptyBytes option allows %d",
			ErrTooLarge, h.rows, h.cols, h.entries, empty, c.maxEmptyBytes)
	case max(8*(rows+1), size*elements) > addressable:
		return fmt.Errorf("%w: %d×%d does not fit in this platform's address space", ErrTooLarge, h.rows, h.cols)
	}
	return nil
}
