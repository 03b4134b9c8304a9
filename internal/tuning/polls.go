//go:build !race

package tuning

// pollCost is the time of an atomic load, over that in an ordinary build.
const pollCost = 1
