package plan

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
)

// Operation is what a [Step] does. Later versions may add more.
type Operation string

// The operations.
const (
	// Given is a factor, and has no inputs.
	Given Operation = "given"
	// Multiply has two inputs. A diagonal scales the other, in place if that is an intermediate.
	Multiply Operation = "multiply"
	// Gram is a dense Xᵀ·X or Xᵀ·D·X for factors X and D, or X·Xᵀ for a dense X, of which half is computed. It has no inputs.
	Gram Operation = "gram"
	// OnePass is Xᵀ·X·V or Xᵀ·D·X·V, for factors X and D, in one pass over X. Its input is V, which is dense.
	OnePass Operation = "one-pass"
	// Copy puts its input into the layout of the result.
	Copy Operation = "copy"
)

// Step computes the product of the factors From ≤ i < To.
type Step struct {
	Operation Operation `json:"operation"`
	From      int       `json:"from"`
	To        int       `json:"to"`
	Layout    Layout    `json:"layout"`
	// Inputs are in the order of the chain. RightFirst says to compute the second before the first.
	Inputs     []Step `json:"inputs,omitempty"`
	RightFirst bool   `json:"rightFirst,omitempty"`

	Rows     int64 `json:"rows"`
	Cols     int64 `json:"cols"`
	NonZeros int64 `json:"nonZeros"` // stored, by estimate
	Flops    int64 `json:"flops"`    // of this step alone
	// Bytes is the size of the step's matrix, and Workspace what it takes besides while it runs.
	Bytes     int64 `json:"bytes"`
	Workspace int64 `json:"workspace,omitempty"`
}

// Tree is an order for a [Chain]. It suits any operands with the same shapes, layouts and repeats.
type Tree struct {
	// Factors are the chain's, without their counts.
	Factors []Factor `json:"factors"`
	Root    Step     `json:"root"`
	Flops   int64    `json:"flops"`
	// PeakBytes is the most that is alive at once, beyond the factors.
	PeakBytes int64 `json:"peakBytes"`
	// Cost ranks the orders. It is the seconds by the chain's rates, or else about those on one core of a current server.
	Cost float64 `json:"cost"`
}

// Name returns a step's factors, as in "Aᵀ·D·A".
func (t Tree) Name(s *Step) string {
	if s == nil {
		panic("plan: the Step is nil")
	}
	var names []string
	for i := max(s.From, 0); i < min(s.To, len(t.Factors)); i++ {
		names = append(names, label(t.Factors, i))
	}
	return strings.Join(names, "·")
}

// String returns the tree for people to read. Its form may change: programs should use the fields, or JSON.
func (t Tree) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "step\toperation\tshape\tnon-zeros\tflops\tbytes")
	var draw func(s *Step, own, below string)
	draw = func(s *Step, own, below string) {
		_, _ = fmt.Fprintf(table, "%s%s\t%s\t%s × %s %s\t%s\t%s\t%s\n", own, t.Name(s), s.Operation,
			inFull(s.Rows), inFull(s.Cols), s.Layout, inFull(s.NonZeros), inFull(s.Flops), inUnits(s.Bytes))
		for i := range s.Inputs {
			if i < len(s.Inputs)-1 {
				draw(&s.Inputs[i], below+"├ ", below+"│ ")
			} else {
				draw(&s.Inputs[i], below+"└ ", below+"  ")
			}
		}
	}
	draw(&t.Root, "", "")
	_ = table.Flush() // a strings.Builder cannot fail
	return fmt.Sprintf("%sin all: %s, and at most %s beyond the operands",
		&text, humanize.SIWithDigits(float64(t.Flops), 1, "flop"), inUnits(t.PeakBytes))
}
