package npy

import (
	"errors"
	"fmt"
)

// An Option changes how a file is read or written.
type Option func(*config)

type config struct {
	name                            string
	hasName, compresses             bool
	maxExpandedBytes, maxEmptyBytes int64
}

func newConfig(options []Option) (*config, error) {
	c := &config{maxExpandedBytes: 4 << 30, maxEmptyBytes: 256 << 20}
	for i, option := range options {
		if option == nil {
			return nil, fmt.Errorf("option %d of %d is nil", i+1, len(options))
		}
		option(c)
	}
	if c.maxExpandedBytes < 0 || c.maxEmptyBytes < 0 {
		return nil, errors.New("neither MaxExpandedBytes nor MaxEmptyBytes may be negative")
	}
	return c, nil
}

// Name chooses a dense array of an .npz archive. An archive with only one needs no name.
func Name(name string) Option { return func(c *config) { c.name, c.hasName = name, true } }

// Compressed makes a writer deflate an archive, as np.savez_compressed does. Readers ignore it.
func Compressed() Option { return func(c *config) { c.compresses = true } }

// MaxExpandedBytes limits the size of the compressed arrays that one call reads, after expansion. More is [ErrTooLarge].
// It also limits an archive that is held in memory because its reader cannot seek. The default is 4 GiB.
func MaxExpandedBytes(n int64) Option { return func(c *config) { c.maxExpandedBytes = n } }

// MaxEmptyBytes limits the rows that nothing in a file accounts for, at 8 bytes each: those beyond the entries of a CSC or COO
// matrix, and those of an array with no columns. More is [ErrTooLarge]. The default is 256 MiB.
func MaxEmptyBytes(n int64) Option { return func(c *config) { c.maxEmptyBytes = n } }

func (c *config) checkEmptyRows(rows int) error {
	if int64(rows) > c.maxEmptyBytes/8 {
		return fmt.Errorf("%w: at least %d rows are empty, but the MaxEmptyBytes option allows %d", ErrTooLarge, rows, c.maxEmptyBytes/8)
	}
	return nil
}
