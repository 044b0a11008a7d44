// Command lean measures Assay's Lean checker beside the community REPL. docs/benchmarks.md explains
// the method. It needs Linux, and the Lean that built the REPL on PATH.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/proofassay/assay/lean"
)

type bench struct {
	assay, repl string
	workers     int
	sysroot     string
	// allocator is preloaded into the REPL.
	allocator string
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench-lean:", err)
		os.Exit(1)
	}
}

func run() error {
	var b bench
	s := shape{stepCounts: stepCounts}
	flag.StringVar(&b.assay, "assay", "bin/assay", "path of Assay")
	flag.StringVar(&b.repl, "repl", "", "path of the community REPL")
	flag.IntVar(&b.workers, "workers", 2, "workers of each")
	flag.IntVar(&s.problems, "problems", 24, "problems")
	flag.IntVar(&s.samples, "samples", 16, "proofs of each problem")
	flag.Float64Var(&s.right, "right", 0.35, "share of right proofs")
	flag.Float64Var(&s.repeats, "repeats", 0.1, "share of proofs that repeat another, but for a comment")
	flag.Uint64Var(&s.seed, "seed", 1, "seed of the workload")
	given := flag.String("workload", "", "folder with problems.jsonl and generations.jsonl, in place of a new workload")
	save := flag.String("save", "", "only write the workload to this folder")
	rounds := flag.Int("rounds", 2, "turns that each checker takes")
	stock := flag.Bool("stock-allocator", false, "leave the REPL its own allocator, as its users run it")
	measure := flag.String("measure", "speed", "any of speed, memory, growth and recovery, with commas between")
	flag.Parse()

	w := s.generate()
	if *given != "" {
		var err error
		if w, err = readWorkload(*given); err != nil {
			return err
		}
	}
	if *save != "" {
		return w.write(*save)
	}
	if err := b.prepare(*stock); err != nil {
		return err
	}
	parts := map[string]func() error{
		"speed": func() error { return b.speed(w, *rounds) }, "memory": b.memory, "growth": growth, "recovery": recovery,
	}
	for name := range strings.SplitSeq(*measure, ",") {
		if parts[name] == nil {
			return fmt.Errorf("-measure: no such part as %q", name)
		}
		if err := parts[name](); err != nil {
			return err
		}
	}
	return nil
}

var preload = regexp.MustCompile("LD_PRELOAD=([^\x00]+)")

// prepare has the worker compiled, which happens once for a toolchain, and finds its allocator.
func (b *bench) prepare(stockAllocator bool) error {
	if _, err := os.Stat(b.repl); err != nil {
		return errors.New("give the path of the community REPL: make bench-lean REPL=repl/.lake/build/bin/repl")
	}
	root, err := exec.Command("lean", "--print-prefix").Output()
	if err != nil {
		return fmt.Errorf("the Lean that built the REPL must be on PATH: %w", err)
	}
	b.sysroot = strings.TrimSpace(string(root))
	return withChecker(1, 180, func(checker *lean.Checker) error {
		w := shortProofs(8)
		if err := checkAll(checker, w.problems, w.samples); err != nil {
			return err
		}
		for _, child := range childrenOf(os.Getpid()) {
			environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", child))
			if match := preload.FindSubmatch(environ); match != nil && !stockAllocator {
				dir, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", child))
				b.allocator = filepath.Join(dir, string(match[1]))
			}
		}
		fmt.Printf("Lean %s; the REPL has Assay's allocator: %t\n", checker.Pins()["lean"], b.allocator != "")
		return nil
	})
}
