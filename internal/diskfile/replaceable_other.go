//go:build !windows

package diskfile

import "io/fs"

// checkReplaceable has nothing to refuse: a rename replaces even a file that is open or read-only.
func checkReplaceable(string, fs.FileMode) error { return nil }
