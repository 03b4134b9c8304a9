// Package cli has what every example's command line needs: exit statuses, and sizes as flags.
package cli

import "flag"

// The exit statuses.
const (
	ExitFailure     = 1
	ExitUsage       = 2
	ExitInterrupted = 130
)

// Given returns the names of the flags that the command line set.
func Given(flags *flag.FlagSet) map[string]bool {
	given := map[string]bool{}
	flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
	return given
}
