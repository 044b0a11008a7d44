package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/proofassay/assay/eval"
	"github.com/proofassay/assay/internal/display"
)

// rateWindow is how far back the rates look, so that they follow a run whose pace changes.
const rateWindow = time.Minute

// runOptions returns options that log and show progress on stderr.
func (a *app) runOptions() eval.Options {
	var m meter
	return eval.Options{Log: a.log, Progress: func(p eval.Progress) { a.status.Set(m.line(time.Now(), p)) }}
}

// addRunFlags is runOptions with the flags that set the other options.
func (a *app) addRunFlags(cmd *cobra.Command) *eval.Options {
	options := a.runOptions()
	cmd.Flags().IntVar(&options.MaxPending, "max-pending", 0, "score at most `N` of the samples that await a verdict")
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "count the work that is left; start no Lean and write nothing")
	return &options
}

// meter turns progress into a status line.
type meter struct{ readings []reading }

type reading struct {
	at time.Time
	eval.Progress
}

func (m *meter) line(now time.Time, p eval.Progress) string {
	// Counts fall only when another run begins, as it does for each checkpoint.
	if n := len(m.readings); n > 0 && (p.Done < m.readings[n-1].Done || p.Tokens < m.readings[n-1].Tokens) {
		m.readings = nil
	}
	m.readings = append(m.readings, reading{now, p})
	for len(m.readings) > 2 && now.Sub(m.readings[1].at) > rateWindow {
		m.readings = m.readings[1:]
	}
	first := m.readings[0]
	seconds := max(now.Sub(first.at).Seconds(), 0.1)
	rate := float64(p.Done-first.Done) / seconds

	parts := []string{fmt.Sprintf("%s/%s done", display.Count(p.Done), display.Count(p.Total)), fmt.Sprintf("%.1f/s", rate)}
	if p.Tokens > 0 {
		parts = append(parts, display.Count(int(float64(p.Tokens-first.Tokens)/seconds))+" tok/s")
	}
	if p.Scored > 0 {
		parts = append(parts, "pass "+display.Percent(float64(p.Accepted)/float64(p.Scored)))
	}
	parts = append(parts, "backlog "+display.Count(p.Backlog), "unscored "+display.Count(p.Unscored))
	if left := p.Total - p.Done - p.Unscored; left > 0 && rate > 0 {
		parts = append(parts, (time.Duration(float64(left)/rate+0.5)*time.Second).String()+" left")
	}
	if p.Invalid > 0 {
		parts = append(parts, "invalid "+display.Count(p.Invalid))
	}
	return strings.Join(parts, ", ")
}
