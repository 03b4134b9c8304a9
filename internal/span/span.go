// Package span is ranges of rows, columns or blocks, and ways to cut them among threads.
package span

import "math"

// Span is the integers From ≤ i < To.
type Span struct{ From, To int }

// Of returns [from, to).
func Of(from, to int) Span { return Span{from, to} }

// None is the empty span that [Span.Join] ignores.
var None = Span{From: math.MaxInt}

// Len is zero or negative for an empty span.
func (s Span) Len() int { return s.To - s.From }

// IsEmpty reports whether s holds no integer.
func (s Span) IsEmpty() bool { return s.From >= s.To }

// Within returns what s and other have in common.
func (s Span) Within(other Span) Span { return Span{max(s.From, other.From), min(s.To, other.To)} }

// Join returns the shortest span that covers s and other.
func (s Span) Join(other Span) Span { return Span{min(s.From, other.From), max(s.To, other.To)} }

// CeilDiv returns how many runs of the given length it takes to cover n ≥ 0.
func CeilDiv(n, length int) int { return int(uint(n+length-1) / uint(length)) }

// RoundUp returns the least multiple of unit that is at least n ≥ 0.
func RoundUp(n, unit int) int { return CeilDiv(n, unit) * unit }

// Split returns one of so many nearly equal parts of [0, n), which meet at multiples of unit.
func Split(n, unit, part, parts int) Span {
	units := int(uint(n+unit-1) / uint(unit))
	edge := func(part int) int { return int(min(int64(Edge(units, part, parts))*int64(unit), int64(n))) }
	return Span{edge(part), edge(part + 1)}
}

// Part is [Split] for the integers of s. The parts meet at multiples of unit from its start.
func (s Span) Part(unit, part, parts int) Span {
	some := Split(s.Len(), unit, part, parts)
	return Span{s.From + some.From, s.From + some.To}
}

// Edge returns where one of so many nearly equal parts of [0, n) starts.
func Edge(n, part, parts int) int { return int(int64(n) * int64(part) / int64(parts)) }
