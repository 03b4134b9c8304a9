package mmchain

import (
	"fmt"
	"math"
)

// Option changes how an operator is built.
type Option func(*settings)

type settings struct{ maxBlockRows int }

// MaxBlockRows caps the rows in a block, and so in the z of one call to Apply's f. By default a block is what fits in
// a core's cache. The cap changes the order of the sums, and so may change a result's last bits.
func MaxBlockRows(n int) Option { return func(s *settings) { s.maxBlockRows = n } }

func newSettings(options []Option) (settings, error) {
	s := settings{maxBlockRows: math.MaxInt}
	for _, option := range options {
		option(&s)
	}
	if s.maxBlockRows < 1 {
		return s, fmt.Errorf("mmchain: %w: MaxBlockRows(%d) is less than 1", ErrOption, s.maxBlockRows)
	}
	return s, nil
}
