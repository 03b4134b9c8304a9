package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"strings"
)

type config struct {
	path       string // empty for a generated problem
	zeroBased  bool
	recipe     recipe
	lambda     float64
	iterations int
}

func (c *config) flagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("logreg", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.IntVar(&c.recipe.rows, "rows", 2_000_000, "rows of the generated problem")
	flags.IntVar(&c.recipe.cols, "cols", 1000, "columns of the generated problem")
	flags.IntVar(&c.recipe.perRow, "per-row", 10, "mean entries in a row of the generated problem")
	flags.IntVar(&c.recipe.classes, "classes", 2, "classes of the generated problem")
	flags.BoolVar(&c.zeroBased, "zero-based", false, "FILE counts its columns from 0, as scikit-learn writes them")
	flags.Float64Var(&c.lambda, "lambda", 1, "strength of the L2 penalty")
	flags.IntVar(&c.iterations, "iterations", 100, "most Newton steps to take")
	return flags
}

func usage() string {
	var text strings.Builder
	text.WriteString("usage: logreg [flags] [FILE]\n\n" +
		"Fits L2-regularised logistic regression to a LIBSVM file, or to a generated problem.\n\n")
	flags := new(config).flagSet()
	flags.SetOutput(&text)
	flags.PrintDefaults()
	return text.String()
}

func parseFlags(args []string) (c config, err error) {
	flags := c.flagSet()
	if err := flags.Parse(args); err != nil {
		return c, err
	}
	c.path = flags.Arg(0)
	switch {
	case flags.NArg() > 1:
		return c, fmt.Errorf("unexpected %q: give one FILE, after the flags", flags.Arg(1))
	case flags.NArg() == 1 && c.path == "":
		return c, errors.New("FILE is an empty string")
	case !(c.lambda >= 0) || math.IsInf(c.lambda, 1):
		return c, fmt.Errorf("-lambda is %v, but must be finite and at least 0", c.lambda)
	case c.iterations < 0:
		return c, fmt.Errorf("-iterations is %d, but must be at least 0", c.iterations)
	case c.path == "" && c.zeroBased:
		return c, errors.New("-zero-based describes a FILE, but none is given")
	case c.path == "":
		return c, checkRecipe(c.recipe)
	}
	flags.Visit(func(f *flag.Flag) {
		if f.Name != "lambda" && f.Name != "iterations" && f.Name != "zero-based" {
			err = fmt.Errorf("-%s describes a generated problem, so it cannot go with a FILE", f.Name)
		}
	})
	return c, err
}

func checkRecipe(r recipe) error {
	switch {
	case r.rows < 1:
		return fmt.Errorf("-rows is %d, but must be at least 1", r.rows)
	case r.cols < 1 || r.cols > math.MaxInt32:
		return fmt.Errorf("-cols is %d, but must be from 1 to %d", r.cols, math.MaxInt32)
	case r.perRow < 1 || r.perRow > r.cols:
		return fmt.Errorf("-per-row is %d, but must be from 1 to -cols, which is %d", r.perRow, r.cols)
	case r.classes < 2 || r.classes > math.MaxInt32:
		return fmt.Errorf("-classes is %d, but must be from 2 to %d", r.classes, math.MaxInt32)
	}
	return nil
}
