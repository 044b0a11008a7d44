package eval

import (
	"cmp"
	"context"
	"os"

	"go.uber.org/zap"

	"github.com/proofassay/assay/configs"
	"github.com/proofassay/assay/env"
	"github.com/proofassay/assay/eval/internal/imported"
	"github.com/proofassay/assay/eval/internal/metrics"
	"github.com/proofassay/assay/eval/internal/pipeline"
	"github.com/proofassay/assay/internal/rundir"
	"github.com/proofassay/assay/internal/schema"
	"github.com/proofassay/assay/internal/usage"
)

// Score scores the replies in cfg.Generations against the config's problems, into a run in cfg.Out.
// It covers the problems that have replies.
func Score(ctx context.Context, cfg *configs.Config, options Options) (*Summary, error) {
	scored := *cfg
	scored.GenerateOnly = false
	job := options.job("score", &scored)
	job.Source = func(ctx context.Context, log *zap.Logger) (_ *pipeline.Source, err error) {
		environment := options.Environment
		if len(cfg.Generations) == 0 || environment == nil && len(cfg.Data.Problems) == 0 {
			return nil, usage.Errorf("nothing to score: name a run directory, or give both --problems and --generations")
		}
		if environment == nil {
			if cfg.Verifiers.Env != "" {
				return nil, usage.Errorf("--verifiers scores only the rollouts that it runs itself: use `assay eval`")
			}
			if environment, err = env.New(ctx, cfg, log); err != nil {
				return nil, err
			}
		}
		return imported.Files(ctx, cfg, environment, log)
	}
	return run(ctx, job)
}

// Rescore scores the replies of the run in dir, with neither its dataset nor an endpoint. The
// verdicts go to a new run in cfg.Out; if that is dir or empty, the missing ones are added in place.
//
// cfg says how to score, and its selection narrows the run's problems. How the replies were drawn
// is taken from the run.
func Rescore(ctx context.Context, dir string, cfg *configs.Config, options Options) (*Summary, error) {
	manifest, err := rundir.ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	scored := asDrawn(cfg, manifest.Config)
	job := options.job("score", scored)
	if manifest.Command == "eval" {
		job.Sink = warnOfUndrawn
	}
	if cfg.Out == "" || sameFolder(dir, cfg.Out) {
		if imported.Narrows(cfg.Data) {
			return nil, usage.Errorf("a selection of a run's problems must be scored into another --out")
		}
		scored.Out = dir
		job.Source = func(context.Context, *zap.Logger) (*pipeline.Source, error) { return &pipeline.Source{}, nil }
		if manifest.Command == "filter" {
			job.Sink = refilter
		}
		return run(ctx, job)
	}
	drawn, err := rundir.OpenReadOnly(dir)
	if err != nil {
		return nil, err
	}
	defer drawn.Close()
	// `assay merge` goes by this.
	scored.Data.Shard = cmp.Or(cfg.Data.Shard, scored.Data.Shard)
	job.Source = func(ctx context.Context, _ *zap.Logger) (*pipeline.Source, error) {
		return imported.Run(ctx, drawn, cfg.Data)
	}
	return run(ctx, job)
}

// warnOfUndrawn says what the figures cannot: scoring takes an interrupted run's replies for all there are.
func warnOfUndrawn(_ context.Context, run *rundir.Run, _ *metrics.Summary, log *zap.Logger) error {
	plan, undrawn := pipeline.Rounds(run.Manifest.Config), 0
	for _, p := range run.Problems {
		undrawn += len(plan.Missing(p))
	}
	if undrawn > 0 {
		log.Warn("the figures leave out samples that were never drawn, and short replies finish first: `assay eval` finishes the run", zap.Int("undrawn", undrawn))
	}
	return nil
}

// asDrawn returns cfg with the settings that describe the problems and the replies taken from drawn.
func asDrawn(cfg, drawn *configs.Config) *configs.Config {
	merged := *cfg
	from := schema.Keys(drawn)
	for i, key := range schema.Keys(&merged) {
		if key.Resume == "" {
			key.Value.Set(from[i].Value)
		}
	}
	merged.Data, merged.Columns, merged.Generations = drawn.Data, drawn.Columns, drawn.Generations
	merged.Samples, merged.Correction, merged.Endpoint, merged.Filter = drawn.Samples, drawn.Correction, drawn.Endpoint, drawn.Filter
	merged.GenerateOnly = false
	return &merged
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
