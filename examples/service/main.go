// Service runs the jobs of two tenants at once, in one process, under one memory budget.
//
// Usage:
//
//	service [-memory SIZE] [-rows N]
//
// Each job estimates the largest singular value of a generated matrix. A job waits until it can start, keeps in memory
// what the budget has free, and spills the rest, so together they never pass the limit. The tenant "search" goes first
// when both wait, and "reports" may use only half of the memory. Where a job's blocks end up varies from run to run,
// but its answer does not.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/signal"
	"slices"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/examples/internal/cli"
	"github.com/ballast/ballast/examples/internal/dataset"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

const jobsPerTenant, powerSteps = 3, 20

func main() {
	log.SetFlags(0)
	memory := int64(128 << 20)
	cli.SizeFlag(flag.CommandLine, &memory, "memory", "the `SIZE` that all jobs share (default 128MiB)")
	rows := flag.Int("rows", 300_000, "rows in each tenant's first job; the next have two and three times as many")
	flag.Parse()
	if *rows < 1 || *rows > math.MaxInt/jobsPerTenant || flag.NArg() > 0 {
		log.Print("service: -rows must be a positive count, and there are no other arguments")
		os.Exit(cli.ExitUsage)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	_, err := serve(ctx, budget.New("service", memory), *rows, log.New(os.Stdout, "", 0))
	if stop(); err != nil {
		log.Fatalf("service: %v", err)
	}
}

// serve runs every job, and returns their answers.
func serve(ctx context.Context, service *budget.Budget, rows int, out *log.Logger) ([]float64, error) {
	search, reports := service.Child("search", budget.Unlimited), service.Child("reports", service.Status().Limit/2)
	search.SetPriority(1)

	answers := make([]float64, 2*jobsPerTenant)
	jobs, ctx := errgroup.WithContext(ctx)
	for job := range answers {
		tenant := []*budget.Budget{search, reports}[job%2]
		recipe := dataset.Recipe{Rows: rows * (1 + job/2), Cols: 1000, PerRow: 10, Classes: 1}
		jobs.Go(func() error {
			x, err := mmchain.FromRows(ctx, dataset.Rows(recipe, 0, recipe.Rows, func(int, float64) {}), mmchain.Budget(tenant))
			if err != nil {
				return fmt.Errorf("%s: %w", tenant.Name(), err)
			}
			defer func() { _ = x.Close() }()
			p, all := x.Plan(), service.Status()
			if answers[job], err = largestSingularValue(ctx, x); err != nil {
				return err
			}
			out.Printf("%-7s  %8d rows  σ = %-16.12g  %7s reserved, %7s on disk  (the service held %s of %s)", tenant.Name(),
				recipe.Rows, answers[job], inUnits(p.PeakBytes), inUnits(p.DiskBytes), inUnits(all.Used), inUnits(all.Limit))
			return nil
		})
	}
	err := jobs.Wait()
	if noFit, ok := errors.AsType[*plan.NoFitError](err); ok && noFit.LeastMemory > 0 {
		err = fmt.Errorf("%w; reports get half of -memory, so it must be at least %dMiB", err, 2*noFit.LeastMemory>>20+1)
	}
	return answers, err
}

func inUnits(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

// largestSingularValue takes some steps of the power method on XᵀX.
func largestSingularValue(ctx context.Context, x *mmchain.Operator[float64]) (float64, error) {
	_, cols := x.Dims()
	v, next := slices.Repeat([]float64{1}, cols), make([]float64, cols)
	for range powerSteps {
		blas.Scal(1/blas.Nrm2(v), v)
		if err := x.XtXv(ctx, next, v); err != nil {
			return 0, err
		}
		v, next = next, v
	}
	return math.Sqrt(blas.Nrm2(v)), nil
}
