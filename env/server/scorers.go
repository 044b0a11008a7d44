package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/proofassay/assay/configs"
	"github.com/proofassay/assay/datasets"
	"github.com/proofassay/assay/lean"
	"github.com/proofassay/assay/scoring"
)

// scorers starts each scorer once, and lends it to the rubrics of all requests. A start that fails
// is tried again for the next request, since a server outlives a judge's outage.
type scorers struct {
	cfg         *configs.Config
	log         *zap.Logger
	definitions map[string]scoring.Definition
	lent        scoring.Registry

	// life covers the starts, which other requests want even if the first one gives up.
	life     context.Context
	end      context.CancelFunc
	starting singleflight.Group
	// closing is held for reading by each start.
	closing sync.RWMutex
	started sync.Map
}

func newScorers(cfg *configs.Config, registry *scoring.Registry, log *zap.Logger) *scorers {
	s := &scorers{cfg: cfg, log: log, definitions: map[string]scoring.Definition{}}
	s.life, s.end = context.WithCancel(context.Background())
	for _, definition := range registry.Definitions() {
		s.definitions[definition.Name] = definition
		definition.Score = nil
		definition.New = func(ctx context.Context, _ *configs.Config, _ *zap.Logger) (scoring.Scorer, error) {
			return s.get(ctx, definition.Name)
		}
		s.lent.Register(definition)
	}
	return s
}

// rubric returns the server's rubric, with other scorers if any are named. It needs no closing.
func (s *scorers) rubric(names []string) (*scoring.Rubric, error) {
	cfg := *s.cfg
	if len(names) > 0 {
		cfg.Scorers = names
	}
	return scoring.NewRubric(&cfg, &s.lent, s.log)
}

// startNamed starts what the settings call for, so that their mistakes show before a trainer relies on them.
func (s *scorers) startNamed(ctx context.Context) error {
	if _, err := s.rubric(nil); err != nil {
		return err
	}
	specs := append(slices.Clone(s.cfg.Scorers), s.cfg.Rubric.Fallback)
	if s.cfg.Lean.Project != "" {
		specs = append(specs, "lean")
	}
	for _, spec := range specs {
		name, _, _ := strings.Cut(spec, "=")
		if _, known := s.definitions[name]; !known {
			continue
		}
		if _, err := s.get(ctx, name); err != nil {
			return fmt.Errorf("scorer %s: %w", name, err)
		}
	}
	return nil
}

func (s *scorers) get(ctx context.Context, name string) (*shared, error) {
	select {
	case result := <-s.starting.DoChan(name, func() (any, error) { return s.start(name) }):
		scorer, _ := result.Val.(*shared)
		return scorer, result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *scorers) start(name string) (any, error) {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.life.Err() != nil {
		return nil, errStopping
	}
	if scorer, ok := s.started.Load(name); ok {
		return scorer, nil
	}
	definition, known := s.definitions[name]
	if !known {
		return nil, fmt.Errorf("this server has no scorer %q", name)
	}
	var scorer scoring.Scorer = definition.Score
	if definition.New != nil {
		var err error
		if scorer, err = definition.New(s.life, s.cfg, s.log); err != nil {
			return nil, err
		}
	}
	calls := runtime.GOMAXPROCS(0)
	if concurrent, ok := scorer.(scoring.Concurrent); ok {
		calls = max(1, concurrent.Concurrency())
	}
	started := &shared{scorer, semaphore.NewWeighted(int64(calls))}
	s.started.Store(name, started)
	return started, nil
}

func (s *scorers) close() error {
	s.end()
	s.closing.Lock()
	defer s.closing.Unlock()
	var errs []error
	for _, scorer := range s.started.Range {
		if closer, ok := scorer.(*shared).scorer.(io.Closer); ok {
			errs = append(errs, closer.Close())
		}
	}
	return errors.Join(errs...)
}

// shared is a scorer with a line of its own, so that an answer never waits behind proofs.
type shared struct {
	scorer scoring.Scorer
	turns  *semaphore.Weighted
}

func inTurn[T any](ctx context.Context, s *shared, call func() (T, error)) (none T, _ error) {
	if err := s.turns.Acquire(ctx, 1); err != nil {
		return none, err
	}
	defer s.turns.Release(1)
	return call()
}

func (s *shared) Score(ctx context.Context, sample scoring.Sample) (scoring.Score, error) {
	score, err := inTurn(ctx, s, func() (scoring.Score, error) { return s.scorer.Score(ctx, sample) })
	if _, isLean := s.scorer.(checker); isLean && len(score.Reasons) > 0 {
		detail, _ := score.Diagnostics["detail"].(string)
		err = killed(lean.Reason(score.Reasons[0]), detail)
	}
	return score, err
}

func (s *shared) Validate(ctx context.Context, problem *datasets.Problem) error {
	validator, ok := s.scorer.(scoring.Validator)
	if !ok {
		return nil
	}
	_, err := inTurn(ctx, s, func() (any, error) { return nil, validator.Validate(ctx, problem) })
	return err
}
