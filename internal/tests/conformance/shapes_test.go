package conformance

import (
	"math/rand/v2"
	"slices"
)

// A shape holds a routine's size parameters in their order.
// For a routine with a side it is A's order, then B's other dimension.
type shape []int

// A geometry holds the shapes worth trying for one list of size parameters.
type geometry struct {
	boxes    []shape // upper bounds: each size within is tried, to meet every vector tail and tile edge
	threaded shape   // a cheap shape that is shared among threads
	large    []shape // shapes that cross cache blocks and pieces of work
	huge     []shape // the same, for the wide sweep
	crowded  []shape // shapes that many threads cut in other ways than a few do, and those that are summed in parts of their depth
}

var (
	vectors = &geometry{ // n
		boxes:    []shape{{300}},
		threaded: shape{70001},
		large:    []shape{{4095}, {4096}, {4097}, {8193}, {16384}, {32767}, {32768}, {32769}, {65536}},
		huge:     []shape{{8191}, {8192}, {16383}, {16385}, {65537}, {98304}, {131073}, {300007}},
	}
	rectangles = &geometry{ // m, n
		boxes:    []shape{{9, 300}, {140, 20}},
		threaded: shape{261, 277},
		large: []shape{
			{128, 256}, {33, 2049}, {17, 4096}, {11, 8195}, {5, 40009}, {1, 70001},
			{2049, 33}, {8195, 11}, {40009, 3}, {70001, 1},
		},
		huge: []shape{{1025, 1031}, {130, 8193}, {8193, 130}, {18, 65537}, {65537, 18}, {64, 2048}, {9, 16384}},
	}
	generalBands = &geometry{ // m, n, kL, kU
		boxes:    []shape{{12, 12, 14, 14}, {60, 60, 5, 5}, {9, 150, 3, 150}},
		threaded: shape{301, 290, 130, 140}, // a transposed band is cut only if it is wide
		large: []shape{
			{1901, 1877, 17, 23},
			{40009, 40013, 1, 1}, {9001, 8999, 0, 9}, {8999, 9001, 9, 0}, {40009, 50, 7, 3}, {50, 40009, 3, 7},
			{500, 450, 140, 170}, {9, 9000, 2, 8500},
		},
		huge: []shape{{70001, 70001, 0, 0}, {20011, 20000, 20, 31}, {2100, 2300, 300, 200}, {2500, 40, 2400, 5}},
	}
	squares = &geometry{ // n
		boxes:    []shape{{135}},
		threaded: shape{371},
		large:    []shape{{256}, {257}, {643}},
		huge:     []shape{{255}, {512}, {513}, {1025}, {2051}},
	}
	squareBands = &geometry{ // n, k
		boxes:    []shape{{12, 14}, {70, 70}},
		threaded: shape{301, 260},
		large:    []shape{{1901, 37}, {40009, 1}, {9001, 8}, {33001, 0}, {520, 290}, {200, 450}},
		huge:     []shape{{70001, 3}, {8193, 64}, {4097, 129}, {2100, 520}},
	}
	products = &geometry{ // m, n, k
		boxes:    []shape{{18, 100, 9}, {50, 20, 9}, {9, 20, 70}},
		threaded: shape{83, 101, 79},
		large: []shape{
			{64, 64, 64}, {128, 96, 256}, {131, 67, 515}, {41, 517, 131}, {523, 50, 129}, {201, 203, 32},
			{1, 1, 9001}, {3, 5, 4099}, {20, 17, 2503}, {4099, 3, 5}, {2503, 17, 20}, {5, 4099, 3}, {17, 2503, 20},
			{1, 700, 530}, {700, 1, 530}, {530, 700, 1}, {267, 7, 290}, {11, 263, 290},
		},
		huge: []shape{
			{512, 512, 512}, {257, 1031, 520}, {1031, 257, 385}, {9, 1500, 1100}, {1500, 10, 1100},
			{1100, 1500, 7}, {20000, 10, 200}, {8, 8, 70001}, {2, 40009, 19},
		},
		crowded: []shape{{37, 35, 6200}, {7, 9, 61_000}, {139, 271, 801}, {45, 45, 2900}},
	}
	sidedProducts = &geometry{ // order of A, other dimension of B
		boxes:    []shape{{18, 100}, {70, 10}},
		threaded: shape{97, 83},
		large:    []shape{{64, 64}, {129, 131}, {261, 50}, {531, 1}, {517, 13}, {1, 9001}, {5, 4099}, {20, 2503}, {67, 517}},
		huge:     []shape{{256, 256}, {515, 261}, {257, 1031}, {1100, 20}, {2051, 3}, {3, 40009}},
		crowded:  []shape{{290, 41}, {1545, 5}, {775, 33}},
	}
	rankUpdates = &geometry{ // n, k
		boxes:    []shape{{100, 5}, {18, 70}},
		threaded: shape{101, 79},
		large:    []shape{{64, 64}, {96, 256}, {67, 515}, {261, 33}, {531, 1}, {517, 9}, {1, 9001}, {5, 4099}, {20, 2503}},
		huge:     []shape{{256, 256}, {261, 520}, {515, 261}, {1100, 20}, {2051, 2}, {9, 70001}},
		crowded:  []shape{{37, 6200}, {275, 401}, {45, 2900}},
	}
)

// within returns a shape with each size between least and the box's.
func within(box shape, least int, choose chooser) shape {
	s := make(shape, len(box))
	for i, bound := range box {
		s[i] = least + choose(bound+1-least)
	}
	return s
}

// sweep returns shapes in which each dimension of each box runs through every step-th size.
func (g *geometry) sweep(rng *rand.Rand, step int) (shapes []shape) {
	for _, box := range g.boxes {
		for i, bound := range box {
			for size := rng.IntN(step); size <= bound; size += step {
				s := within(box, 1, rng.IntN)
				s[i] = size
				shapes = append(shapes, s)
			}
		}
	}
	return shapes
}

// blocked returns the large shapes that this kind of run has time for.
func (g *geometry) blocked() []shape { return byEffort(nil, g.large, slices.Concat(g.large, g.huge)) }

// uniform returns the shape with every size equal to n.
func (g *geometry) uniform(n int) shape { return slices.Repeat(shape{n}, len(g.threaded)) }

// small returns a shape whose sizes all differ.
func (g *geometry) small() shape { return shape{5, 7, 3, 2}[:len(g.threaded)] }
