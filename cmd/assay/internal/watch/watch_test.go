package watch_test

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/proofassay/assay/cmd/assay/internal/watch"
	"github.com/proofassay/assay/configs"
	"github.com/proofassay/assay/internal/testkit"
)

func save(t *testing.T, dir string, step int) {
	testkit.WriteFiles(t, dir, fmt.Sprintf("checkpoint-%d/trainer_state.json", step), fmt.Sprintf(`{"global_step": %d}`, step))
}

// task has one problem, whose answer is given.
func task(t *testing.T, name, answer, out string, server *testkit.Server) *configs.Config {
	cfg := configs.Default()
	cfg.UseProblems(testkit.File(t, "problems.jsonl", fmt.Sprintf(`{"id": "p", "question": "Which step?", "answer": %q}`, answer)))
	cfg.Name, cfg.Out, cfg.Model, cfg.Watch.PollS = name, out, "{step}", 0.01
	cfg.Endpoint.BaseURL, cfg.Endpoint.PatienceS = []string{server.URL}, 0
	return cfg
}

func namesItsStep(r testkit.Request) testkit.Response {
	return testkit.Response{Text: `\boxed{` + r.Model + `}`}
}

func TestSeveralTasks(t *testing.T) {
	server, dir, out := testkit.NewServer(t, namesItsStep), t.TempDir(), t.TempDir()
	save(t, dir, 1)
	save(t, dir, 2)
	tasks := []*configs.Config{task(t, "a", "1", out, server), task(t, "b", "2", out, server), task(t, "c", "2", out, server)}
	once := watch.Options{Once: true}
	results, err := watch.Run(t.Context(), dir, tasks[:2], once)
	require.NoError(t, err)
	assert.Equal(t, &watch.Best{Step: 1, Metric: "pass@1", Value: 0.5, Checkpoint: filepath.Join(dir, "checkpoint-1")}, results.Best)
	assert.FileExists(t, filepath.Join(out, "step-2", "b", "metrics.json"))

	results, err = watch.Run(t.Context(), dir, tasks, once)
	require.NoError(t, err)
	assert.Equal(t, 2, results.Best.Step)
	assert.Len(t, server.Requests(), 6)

	_, err = watch.Run(t.Context(), dir, tasks[:1], once)
	assert.ErrorContains(t, err, "laid out differently")
	_, err = watch.Run(t.Context(), dir, []*configs.Config{tasks[0], tasks[0]}, once)
	assert.ErrorContains(t, err, "a name of its own")
}

func TestStepsWithOtherProblemsAreNotRanked(t *testing.T) {
	server, dir, out := testkit.NewServer(t, namesItsStep), t.TempDir(), t.TempDir()
	for i, answer := range []string{"1", "7"} {
		save(t, dir, i+1)
		results, err := watch.Run(t.Context(), dir, []*configs.Config{task(t, "", answer, out, server)}, watch.Options{Once: true})
		require.NoError(t, err)
		assert.Equal(t, i+1, results.Best.Step)
	}
}

func TestAWatcherThatStaysOutlastsAnOutage(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "training")
	ctx, stop := context.WithCancel(t.Context())
	var up atomic.Bool
	server := testkit.NewServer(t, func(r testkit.Request) testkit.Response {
		// Step 2 is served only once the watcher has given up on step 1.
		if r.Model == "2" {
			up.Store(true)
		}
		if !up.Load() {
			return testkit.Response{Status: http.StatusServiceUnavailable}
		}
		return namesItsStep(r)
	})
	save(t, dir, 1)
	save(t, dir, 2)
	var statuses [][2]watch.Status
	_, err := watch.Run(ctx, dir, []*configs.Config{task(t, "", "1", t.TempDir(), server)}, watch.Options{Changed: func(r *watch.Results) {
		if statuses = append(statuses, [2]watch.Status{r.Rows[0].Status, r.Rows[1].Status}); len(statuses) == 2 {
			stop()
		}
	}})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, [][2]watch.Status{{watch.Unscored, watch.Done}, {watch.Done, watch.Done}}, statuses)
}
