package libsvm

import (
	"errors"
	"fmt"
	"math"

	"github.com/ballast/ballast/internal/textfile"
)

// An Option changes how a file is read. Given to [Write], it says how the file is going to be read.
type Option func(*config)

type config struct {
	text       textfile.Config
	firstIndex int64 // the index that means column 0
	cols       int   // the most columns that the matrix may have
	fixedCols  bool
	dropExtra  bool
}

func newConfig(options []Option) (config, error) {
	c := config{text: textfile.NewConfig('#'), firstIndex: 1, cols: math.MaxInt32}
	for i, option := range options {
		if option == nil {
			return c, fmt.Errorf("libsvm: option %d of %d is nil", i+1, len(options))
		}
		option(&c)
	}
	err := c.text.Check()
	switch {
	case c.cols < 0 || c.cols > math.MaxInt32:
		err = fmt.Errorf("Columns(%d): the count must be from 0 to %d", c.cols, math.MaxInt32)
	case c.dropExtra && !c.fixedCols:
		err = errors.New("the DropExtraFeatures option needs the Columns option")
	}
	if err != nil {
		return c, fmt.Errorf("libsvm: %w", err)
	}
	return c, nil
}

// checkLastColumn returns an error if a row's last column is beyond the matrix, unless such features are to be dropped.
func (c *config) checkLastColumn(col int32) error {
	if int(col) < c.cols || c.dropExtra {
		return nil
	}
	return fmt.Errorf("index %d is beyond the %d columns given: the DropExtraFeatures option drops such features",
		int64(col)+c.firstIndex, c.cols)
}

// ZeroBased says that the file's indices start at 0, as scikit-learn writes them by default.
// The base is never guessed, because a zero-based file need not use its first column.
func ZeroBased() Option {
	return func(c *config) { c.firstIndex = 0 }
}

// Columns gives the number of columns, which the format does not record, so that a test file matches its
// training file. A feature beyond them is an error, unless [DropExtraFeatures] is given too.
func Columns(n int) Option {
	return func(c *config) { c.cols, c.fixedCols = n, true }
}

// DropExtraFeatures drops and counts the features beyond [Columns], which must be given too.
func DropExtraFeatures() Option {
	return func(c *config) { c.dropExtra = true }
}

// MaxLineBytes limits the length of a line, and so the memory spent on input that has no line ends.
// A longer line is an error that matches [bufio.ErrTooLong]. The default is 256 MiB.
func MaxLineBytes(n int) Option {
	return func(c *config) { c.text.MaxLineBytes = n }
}
