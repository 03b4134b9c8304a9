package main

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"
)

// Each line of the example must get the reports that its comment wants, and no others.
func TestReports(t *testing.T) { analysistest.Run(t, analysistest.TestData(), analyzer, "example") }
