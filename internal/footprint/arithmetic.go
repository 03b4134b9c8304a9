// Package footprint has the sizes that the planner predicts and the operator then allocates, so that both use one
// formula. It imports nothing of Ballast's. Counts are never negative, and arithmetic on them saturates.
package footprint

import (
	"math"
	"math/bits"
)

// Saturated stands for any count too large for an int64.
const Saturated = math.MaxInt64

// Sum returns the sum of the terms.
func Sum(terms ...int64) (sum int64) {
	for _, term := range terms {
		sum += min(term, Saturated-sum)
	}
	return sum
}

// Product returns the product of the factors.
func Product(factors ...int64) int64 {
	product := int64(1)
	for _, factor := range factors {
		high, low := bits.Mul64(uint64(product), uint64(factor))
		if product = int64(low); high != 0 || product < 0 {
			product = Saturated
		}
	}
	return product
}

// CeilDiv returns ⌈n/d⌉.
func CeilDiv(n, d int64) int64 { return n/d + min(n%d, 1) }

// RoundUp returns the least multiple of unit that is at least n.
func RoundUp(n, unit int64) int64 { return Product(CeilDiv(n, unit), unit) }
