package mtx

import (
	"fmt"

	"github.com/ballast/ballast/internal/textfile"
)

// An Option changes a limit on what is read.
type Option func(*config)

type config struct {
	text          textfile.Config
	maxEntries    int64
	maxEmptyBytes int64
}

func newConfig(options []Option) (config, error) {
	c := config{text: textfile.NewConfig('%'), maxEntries: 1 << 33, maxEmptyBytes: 256 << 20}
	for i, option := range options {
		if option == nil {
			return c, fmt.Errorf("mtx: option %d of %d is nil", i+1, len(options))
		}
		option(&c)
	}
	err := c.text.Check()
	if c.maxEntries < 0 || c.maxEmptyBytes < 0 {
		err = fmt.Errorf("MaxEntries(%d) and MaxEmptyBytes(%d): neither limit may be negative", c.maxEntries, c.maxEmptyBytes)
	}
	if err != nil {
		return c, fmt.Errorf("mtx: %w", err)
	}
	return c, nil
}

// MaxEntries limits the number of entries that a file may declare. More is [ErrTooLarge], before any is read.
// The default is 2³³. Within the limit, memory is taken only as entries arrive.
func MaxEntries(n int64) Option {
	return func(c *config) { c.maxEntries = n }
}

// MaxEmptyBytes limits the memory that a file's dimensions ask for and its entries do not account for: 8 bytes for each
// row beyond the number of entries and, in a dense result, every element that no entry sets. More is [ErrTooLarge],
// before any entry is read. The default is 256 MiB, and none of it is taken until the whole file has proved sound.
func MaxEmptyBytes(n int64) Option {
	return func(c *config) { c.maxEmptyBytes = n }
}

// MaxLineBytes limits the length of a line, and so the memory spent on input that has no line ends.
// A longer line is an error that matches [bufio.ErrTooLong]. The default is 256 MiB.
func MaxLineBytes(n int) Option {
	return func(c *config) { c.text.MaxLineBytes = n }
}
