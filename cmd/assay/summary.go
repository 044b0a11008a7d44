package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/proofassay/assay/configs"
	"github.com/proofassay/assay/eval"
	"github.com/proofassay/assay/internal/display"
	"github.com/proofassay/assay/internal/track"
)

// finishRun prints a run's result, and returns the error that gives its exit status.
func (a *app) finishRun(ctx context.Context, cfg *configs.Config, s *eval.Summary, err error) error {
	a.status.Clear()
	if err != nil {
		return explainStop(ctx, cfg, err)
	}
	return cmp.Or(a.print(s), unfinished(s))
}

func explainStop(ctx context.Context, cfg *configs.Config, err error) error {
	if ctx.Err() == nil {
		return err
	}
	return exitError{exitInterrupted, fmt.Sprintf("interrupted. What was finished is in %s: run the same command again to resume", cfg.Out)}
}

// unfinished returns the error of a run that has work left.
func unfinished(s *eval.Summary) error {
	if s.Unfinished == 0 {
		return nil
	}
	message := fmt.Sprintf("%s samples are unscored, and count in no figure. Run the same command again to complete them", display.Count(s.Unfinished))
	if s.Outage != "" {
		message += "\nThe last failure: " + s.Outage
	}
	return exitError{exitUnscored, message}
}

// track passes a run's figures to the trackers, if they are those of the whole run: a chart has no
// way to say that a point is partial. s may be nil.
func (a *app) track(ctx context.Context, cfg *configs.Config, s *eval.Summary) {
	if s == nil || s.Metrics["scored"] == 0 || s.Metrics["unscored"] > 0 || cfg.Data.Shard != "" {
		return
	}
	track.Publish(ctx, cfg.Track, cfg.Out, []track.Point{{Task: track.TaskName(cfg), Step: cfg.Track.Step, Metrics: s.Metrics}}, a.log)
}
