// Package pressure tests the memory promise for a whole process. Each test runs in a child, whose peak resident memory must
// stay under its GOMEMLIMIT.
package pressure
