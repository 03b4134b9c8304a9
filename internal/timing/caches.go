package timing

import "math"

const cacheLine = 64

// missSizes are the bytes at which a miss is measured, after the size below which there are none.
var missSizes = [...]float64{64 << 10, 1 << 20, 4 << 20, 16 << 20, 48 << 20, 192 << 20}

// MissSize returns the bytes among which one of the costs from Miss1M to Miss192M is measured.
func MissSize(c Cost) int { return int(missSizes[1+c-Miss1M]) }

// miss returns what a line costs at a random place among so many bytes. Between two measured sizes it follows
// 1/√bytes. Past the last it goes on rising, as fewer and fewer lines and addresses are found in any cache.
func (t *Table) miss(bytes float64) float64 {
	below := 0.0
	for i, size := range missSizes[1:] {
		at := t.Get(Miss1M + Cost(i))
		if from := missSizes[i]; bytes < size {
			share := max(0, (1/math.Sqrt(from)-1/math.Sqrt(bytes))/(1/math.Sqrt(from)-1/math.Sqrt(size)))
			return below + mul(share, at-below)
		}
		below = at
	}
	const furthest = 0.5 // of the last cost, more
	return mul(below, 1+mul(furthest, 1-math.Sqrt(missSizes[len(missSizes)-1]/bytes)))
}

// sweep returns what a byte costs in a pass in order over so many, which is less while a cache holds them.
func (t *Table) sweep(bytes float64) float64 {
	const cachedShare = 0.3
	return mul(t.Get(MemoryByte), cachedShare+mul(1-cachedShare, min(1, t.miss(bytes)/t.Get(Miss192M))))
}

// lines returns how many cache lines a row of so many bytes touches, on average, if rows follow each other.
func lines(bytes float64) float64 {
	whole := int64(min(math.Ceil(bytes), 1<<40))
	alignment := min(whole&-whole, cacheLine)
	return float64(float64(whole+cacheLine-alignment) / cacheLine)
}

// speedup returns how much faster so many threads are than one, on so many equal pieces.
func (t *Table) speedup(threads, pieces float64) float64 {
	pieces = max(pieces, 1)
	busy := pieces / math.Ceil(pieces/threads)
	return 1 + (busy-1)/max(1, t.Get(ThreadShare))
}

// mul returns the product of its factors, rounded. The compiler could fuse a bare product with a later sum, which it does on
// some CPUs only.
func mul(factors ...float64) float64 {
	product := 1.0
	for _, factor := range factors {
		product = float64(product * factor)
	}
	return product
}
