// Command bench times a whole `headroom report` on a generated trail: in each shape that it is saved in, beside
// DuckDB counting the same records, and at ten times the size in each direction. Run it from the root of the repository.
//
// Operands name the benchmarks to run. Without any it runs all but huge.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

const (
	workDir = ".bench"
	threads = 2
)

var binary = filepath.Join(workDir, "headroom")

type options struct {
	runs int
	keep bool
}

func (o options) discard(path string) {
	if !o.keep {
		os.RemoveAll(path)
	}
}

func main() {
	var o options
	pflag.IntVar(&o.runs, "runs", 7, "times to run each command")
	pflag.BoolVar(&o.keep, "keep", false, "leave the inputs in "+workDir+", to profile on")
	path := pflag.String("read", "", "only read this input, to time the reader apart from the model")
	pflag.Parse()
	o.runs = max(o.runs, 1)
	var err error
	if *path != "" {
		err = count(*path)
	} else {
		err = bench(o, pflag.Args())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// benchmark gives one row of a table.
type benchmark struct {
	name   string
	header *[]string
	row    func(options) ([]string, error)
}

func benchmarks() (all []benchmark) {
	for _, s := range shapes {
		all = append(all, benchmark{s.name, &shapeHeader, s.bench})
	}
	for _, g := range growths {
		all = append(all, benchmark{g.name, &growthHeader, g.bench})
	}
	return append(all, benchmark{huge, &hugeHeader, benchHuge})
}

func choose(names []string) (chosen []benchmark, err error) {
	all := benchmarks()
	if len(names) == 0 {
		return slices.DeleteFunc(all, func(b benchmark) bool { return b.name == huge }), nil
	}
	var known []string
	for _, b := range all {
		if known = append(known, b.name); slices.Contains(names, b.name) {
			chosen = append(chosen, b)
		}
	}
	if len(chosen) < len(names) {
		return nil, fmt.Errorf("name each benchmark once, from %v", known)
	}
	return chosen, nil
}

// bench prints Markdown tables, a row at a time.
func bench(o options, names []string) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath("duckdb"); err != nil {
		return fmt.Errorf("install the DuckDB command line (https://duckdb.org): %w", err)
	}
	if _, err := run([]string{"go", "build", "-o", binary, "."}, nil); err != nil {
		return err
	}
	for i, b := range chosen {
		if i == 0 || b.header != chosen[i-1].header {
			fmt.Printf("\n| %s |\n|%s\n", strings.Join(*b.header, " | "), strings.Repeat("---|", len(*b.header)))
		}
		row, err := b.row(o)
		if err != nil {
			return fmt.Errorf("%s: %w", b.name, err)
		}
		fmt.Printf("| %s |\n", strings.Join(row, " | "))
	}
	return nil
}
