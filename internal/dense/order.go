package dense

import (
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/tuning"
)

// These stand for the kernels' Lanes, TileCols and TileRows wherever those would decide the order of a sum.

func nominalLanes[T scalar.Number]() int { return tuning.SumBytes / scalar.Size[T]() }

func nominalTileCols[T scalar.Number]() int { return tuning.TileRowBytes / scalar.Size[T]() }

func nominalTileRows[T scalar.Number]() int {
	if scalar.IsComplex[T]() {
		return tuning.StripRows / 2
	}
	return tuning.StripRows
}
