package cli

import (
	"errors"
	"flag"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// SizeFlag defines a flag for a number of bytes, such as 2GiB or 500MB.
func SizeFlag(flags *flag.FlagSet, bytes *int64, name, usage string) {
	flags.Func(name, usage, func(text string) error {
		size, err := humanize.ParseBytes(text)
		// The parser drops commas, and would take 1,5GiB for 15.
		if err != nil || size > math.MaxInt64 || strings.Contains(text, ",") {
			return errors.New("not a size such as 2GiB, 1.5GiB or 500MB")
		}
		*bytes = int64(size)
		return nil
	})
}
