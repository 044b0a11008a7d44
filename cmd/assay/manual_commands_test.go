package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"

	"github.com/proofassay/assay/configs"
)

// skippedPrograms are never started. Any program that is neither here nor in [pageReader.command] fails the test.
var skippedPrograms = map[string]string{
	"vllm":    "needs a GPU; the made-up model answers in its place",
	"vf-eval": "needs the verifiers library",
	"go":      "would build or test Assay again",

	"sha256sum": needsRelease, "tar": needsRelease, "install": needsRelease, "pip": needsRelease,
}

const needsRelease = "needs a release, which `make test-install` builds and tries"

// checkedLines are the assay commands that cannot be run in full. They get more flags, with which
// they check their settings and stop.
var checkedLines = []struct {
	line  *regexp.Regexp
	needs string
	flags []string
	// stopsAt is part of the error with which the command then ends, if it does.
	stopsAt string
}{
	{line: regexp.MustCompile(`^submit | --slurm\b`), needs: "Slurm", flags: []string{"--dry-run"}},
	{line: regexp.MustCompile(`^setup .*--mathlib`), needs: "Mathlib's download", flags: []string{"--help"}},
	{line: regexp.MustCompile(`--lean.backend (repl|kimina|nemo)|--code.executor`), needs: "an outside service", flags: []string{"--dry-run"}},
	{line: regexp.MustCompile(`^evaluate |--verifiers `), needs: "a verifiers environment", flags: []string{"--verifiers.python", "no-such-python"}, stopsAt: "no-such-python"},
}

// command is called by the shell for each program that a block names.
func (r *pageReader) command(ctx context.Context, args []string) error {
	switch name := filepath.Base(args[0]); name {
	case "assay":
		return r.assay(ctx, args[1:])
	case "make":
		return r.make(ctx, args[1:])
	case "curl":
		if !slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, r.rewards) }) {
			return fmt.Errorf("curl may only ask `assay serve`: %v", args)
		}
		return r.run(ctx, with(args, "--fail-with-body", "--silent"))
	case "python3":
		if len(args) != 2 {
			return fmt.Errorf("python3 may only run a block of the page: %v", args)
		}
		return r.run(ctx, args)
	default:
		why, known := skippedPrograms[name]
		if !known {
			return fmt.Errorf("%s is a program that this test neither runs nor skips", name)
		}
		r.t.Logf("skipped (%s): %s", why, strings.Join(args, " "))
		return nil
	}
}

func (r *pageReader) assay(ctx context.Context, args []string) error {
	line := strings.Join(args, " ")
	args = r.withoutDownloads(with([]string{"assay"}, args...))
	for _, checked := range checkedLines {
		if !checked.line.MatchString(line) {
			continue
		}
		r.t.Logf("checked (needs %s): assay %s", checked.needs, line)
		cmd := r.process(ctx, with(args, checked.flags...))
		// `assay evaluate` would otherwise fall back on a port of this machine.
		cmd.Env = append(cmd.Env, "OPENAI_BASE_URL="+r.world.model.URL)
		output, err := cmd.CombinedOutput()
		if (err != nil) != (checked.stopsAt != "") || !bytes.Contains(output, []byte(checked.stopsAt)) {
			return fmt.Errorf("assay %s: status %v\n%s", line, err, output) //nolint:errorlint // it may be nil
		}
		if args[1] == "setup" {
			_, err := fmt.Fprintln(interp.HandlerCtx(ctx).Stdout, filepath.Join(r.world.home, "mathlib4"))
			return err
		}
		return nil
	}
	switch args[1] {
	case "serve":
		return r.serve(ctx, with(args, "--listen", "127.0.0.1:0", "--json"))
	case "watch":
		args = append(args, "--once")
	}
	return r.run(ctx, args)
}

// withoutDownloads gives made-up theorems to a preset whose source is not on the Hub.
func (r *pageReader) withoutDownloads(args []string) []string {
	cfg := configs.Default()
	for i, flag := range args[:len(args)-1] {
		// The command itself reports a name or a file that is wrong.
		switch flag {
		case "--preset":
			_ = cfg.UsePreset(args[i+1])
		case "--config":
			_ = cfg.ReadFile(filepath.Join(r.dir, args[i+1]))
		}
	}
	if len(cfg.Data.Problems) > 0 && strings.HasPrefix(cfg.Data.Problems[0], "https:") && !slices.Contains(args, "--problems") {
		return with(args, "--problems", "minif2f.jsonl")
	}
	return args
}

// make checks that the targets exist. Of `make demo`, it runs the last step.
func (r *pageReader) make(ctx context.Context, args []string) error {
	recipe, err := exec.CommandContext(ctx, "make", with([]string{"--dry-run", "--no-print-directory", "-C", repository}, args...)...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("make %v: %w\n%s", args, err, recipe)
	}
	if slices.Equal(args, []string{"demo"}) {
		steps := strings.Split(strings.TrimSpace(string(recipe)), "\n")
		return r.command(ctx, strings.Fields(steps[len(steps)-1]))
	}
	r.t.Logf("checked (only that the target exists): make %s", strings.Join(args, " "))
	return nil
}

// process prepares a program with the shell's folder and variables. It ends with the page.
func (r *pageReader) process(ctx context.Context, args []string) *exec.Cmd {
	shell := interp.HandlerCtx(ctx)
	cmd := exec.CommandContext(r.t.Context(), args[0], args[1:]...)
	cmd.Dir = shell.Dir
	shell.Env.Each(func(name string, variable expand.Variable) bool {
		if variable.Exported {
			cmd.Env = append(cmd.Env, name+"="+variable.String())
		}
		return true
	})
	return cmd
}

func (r *pageReader) run(ctx context.Context, args []string) error {
	var stdout, stderr bytes.Buffer
	cmd := r.process(ctx, args)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&stdout, interp.HandlerCtx(ctx).Stdout), &stderr
	err := cmd.Run()
	r.printed = stdout.String()
	if err != nil || strings.Contains(stderr.String(), "has no effect") {
		return fmt.Errorf("%s: %s\n%s%s", strings.Join(args, " "), cmd.ProcessState, &stdout, &stderr)
	}
	r.t.Logf("ran: %s", strings.Join(args, " "))
	return nil
}

// serve returns once the server has said where it listens.
func (r *pageReader) serve(ctx context.Context, args []string) error {
	var stderr bytes.Buffer
	cmd := r.process(ctx, args)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var ready struct{ URL string }
	if err := json.NewDecoder(stdout).Decode(&ready); err != nil {
		_ = cmd.Process.Kill()
		return fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), cmd.Wait(), &stderr)
	}
	r.t.Cleanup(func() { _ = cmd.Wait() })
	r.t.Logf("ran: %s", strings.Join(args, " "))
	served, err := url.Parse(ready.URL)
	r.served.Store(served)
	return err
}
