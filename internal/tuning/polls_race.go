//go:build race

package tuning

// Under the race detector every atomic load takes a lock, and idle helpers would spin for tens of milliseconds.
const pollCost = 50
