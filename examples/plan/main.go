// Plan explains how a chain would run on a matrix of a given size. It needs no data.
//
// Usage:
//
//	plan -rows N -cols N -nonzeros N -memory SIZE [flags]
//
// It prints the chosen plan and the rejected ones, as a table or as JSON. If nothing fits, it gives the least memory
// that would, and exits with status 1.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"

	"github.com/ballast/ballast/examples/internal/cli"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	logger := log.New(stderr, "", 0)
	problem, asked, err := parseFlags(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	}
	if err != nil {
		logger.Printf("plan: %v\nRun with -h for the flags.", err)
		return cli.ExitUsage
	}
	if asked.calibration {
		problem.Rates, err = mmchain.Calibrate(context.Background())
	}
	var chosen plan.Plan
	if err == nil {
		chosen, err = plan.Choose(problem)
	}
	switch {
	case errors.Is(err, plan.ErrInvalid):
		logger.Print(err)
		return cli.ExitUsage
	case err != nil:
	case asked.json:
		encoder := json.NewEncoder(stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(chosen)
	default:
		_, err = fmt.Fprintln(stdout, chosen)
	}
	if err != nil {
		logger.Printf("plan: %v", err)
		return cli.ExitFailure
	}
	return 0
}

type extras struct{ json, calibration bool }

func parseFlags(args []string, help io.Writer) (p plan.Problem, asked extras, err error) {
	p.Limits.Disk = plan.Unlimited
	flags := flag.NewFlagSet("plan", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Int64Var(&p.X.Rows, "rows", 0, "rows of X (required)")
	flags.Int64Var(&p.X.Cols, "cols", 0, "columns of X (required)")
	flags.Int64Var(&p.X.NonZeros, "nonzeros", 0, "stored entries of X, or an upper bound (required)")
	cli.SizeFlag(flags, &p.Limits.Memory, "memory", "memory of each rank, a `SIZE` such as 14GiB (required)")
	cli.SizeFlag(flags, &p.Limits.Disk, "disk", "disk of each rank, a `SIZE`; 0 forbids spilling (default unlimited)")
	flags.StringVar((*string)(&p.X.Element), "element", string(plan.Float64), "float64 or float32")
	flags.Int64Var(&p.X.LongestRow, "longest-row", 0, "most entries in one row, if known")
	flags.IntVar(&p.RightColumns, "right-cols", 1, "columns of V")
	flags.Int64Var(&p.BytesPerRow, "bytes-per-row", 8, "what the caller keeps for each row, such as w")
	flags.IntVar(&p.Threads, "threads", runtime.GOMAXPROCS(0), "threads of each rank")
	flags.IntVar(&p.Ranks, "ranks", 1, "ranks available")
	flags.Float64Var(&p.Rates.MemoryBytes, "memory-rate", 0, "bytes a second from memory, such as 2e10; the rates give a pass's time")
	flags.Float64Var(&p.Rates.DiskBytes, "disk-rate", 0, "bytes a second from disk")
	flags.Float64Var(&p.Rates.Flops, "flop-rate", 0, "flops a second")
	flags.BoolVar(&asked.calibration, "calibrate", false, "measure this machine for the times, in place of the three rates")
	flags.IntVar(&p.Passes, "passes", 0, "passes that must repay building; 0 means very many")
	flags.BoolVar(&asked.json, "json", false, "print JSON")
	if err = flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		_, _ = fmt.Fprint(help, "usage: plan -rows N -cols N -nonzeros N -memory SIZE [flags]\n\nExplains a chain's plan, with no data.\n\n")
		flags.SetOutput(help)
		flags.PrintDefaults()
	}
	if err != nil {
		return p, asked, err
	}
	if flags.NArg() > 0 {
		return p, asked, fmt.Errorf("unexpected %q", flags.Arg(0))
	}
	given := cli.Given(flags)
	for _, name := range []string{"rows", "cols", "nonzeros", "memory"} {
		if !given[name] {
			return p, asked, fmt.Errorf("-%s is required", name)
		}
	}
	return p, asked, nil
}
