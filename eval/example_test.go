package eval_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/proofassay/assay/configs"
	"github.com/proofassay/assay/datasets"
	"github.com/proofassay/assay/env"
	"github.com/proofassay/assay/eval"
)

// alwaysFour stands in for a model. A real run leaves Options.Sampler unset, and sets
// cfg.Endpoint.BaseURL.
type alwaysFour struct{}

func (alwaysFour) Sample(context.Context, env.Request) (env.Reply, error) {
	return env.Reply{Text: `It is \boxed{4}.`}, nil
}

func ExampleRun() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	problems := filepath.Join(dir, "sums.csv")
	_ = os.WriteFile(problems, []byte("question,answer\nWhat is 2 + 2?,4\nWhat is 2 + 3?,5\n"), 0o666)

	cfg := configs.Default()
	cfg.Data.Problems, cfg.Model, cfg.Samples, cfg.Out = []string{problems}, "four", 2, filepath.Join(dir, "run")
	summary, err := eval.Run(context.Background(), cfg, eval.Options{Sampler: alwaysFour{}})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(summary.Metrics["scored"], summary.Metrics["pass@2"])
	// Output: 4 0.5
}

// An environment of one's own makes its problems in code, and may take several turns.
func ExampleRun_environment() {
	doubting := &env.Environment{
		Problems: func(yield func(*datasets.Problem, error) bool) {
			for n := range 4 {
				if !yield(&datasets.Problem{ID: fmt.Sprint(n), Prompt: fmt.Sprintf("Square %d.", n), Answer: fmt.Sprint(n * n)}, nil) {
					return
				}
			}
		},
		Rollout: func(ctx context.Context, episode env.Episode) (env.Rollout, error) {
			request := episode.Request
			first, err := episode.Model.Sample(ctx, request)
			if err != nil {
				return env.Rollout{}, err
			}
			request.Messages = append(request.Messages,
				datasets.Message{Role: "assistant", Content: first.Text}, datasets.Message{Role: "user", Content: "Are you sure?"})
			last, err := episode.Model.Sample(ctx, request)
			return env.Rollout{Reply: last, Messages: request.Messages}, err
		},
	}

	cfg := configs.Default()
	cfg.Model = "four"
	cfg.Out, _ = os.MkdirTemp("", "example")
	defer os.RemoveAll(cfg.Out)
	summary, err := eval.Run(context.Background(), cfg, eval.Options{Environment: doubting, Sampler: alwaysFour{}})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(summary.Metrics["accuracy"])
	// Output: 0.25
}
