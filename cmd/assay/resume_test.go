package main

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/proofassay/assay/internal/testkit"
)

// storedSeeds reads the journal as a kill left it.
func storedSeeds(dir string) (seeds []int64) {
	text, _ := os.ReadFile(filepath.Join(dir, "generations.jsonl"))
	for line := range bytes.Lines(text) {
		var g struct{ Seed int64 }
		if json.Unmarshal(line, &g) == nil {
			seeds = append(seeds, g.Seed)
		}
	}
	return seeds
}

func TestKillsAndFaultsChangeNothing(t *testing.T) {
	problems := sums(t, 60)
	calm, calmOut := sampling(t, "eval", problems, testkit.NewServer(t, halfRight), "--samples", "8")
	exits(t, 0, calm...)

	var stored sync.Map
	var askedAgain atomic.Int32
	faults := []testkit.Response{
		{Status: http.StatusTooManyRequests}, {Status: http.StatusInternalServerError},
		{Text: "cut off in the middle", Fault: testkit.Cut}, {Text: "reset in the middle", Fault: testkit.Reset},
		{Text: "stalls in the middle", Fault: testkit.Stall}, {Fault: testkit.Hang},
	}
	server := testkit.NewServer(t, func(r testkit.Request) testkit.Response {
		if _, again := stored.Load(r.Seed); again {
			askedAgain.Add(1)
		}
		if fault := int(r.Seed % 50); r.Attempt == 0 && fault < len(faults) {
			return faults[fault]
		}
		reply := halfRight(r)
		reply.Delay = 5 * time.Millisecond
		return reply
	})
	args, out := sampling(t, "eval", problems, server, "--samples", "8", "--concurrency", "4", "--endpoint.idle_timeout_s", "0.5")
	random := rand.New(rand.NewPCG(1, 2))
	for kill := range 20 {
		cmd := program(t, args...)
		target := len(server.Requests()) + random.IntN(20)
		require.NoError(t, cmd.Start())
		require.Eventually(t, func() bool { return len(server.Requests()) >= target }, time.Minute, time.Millisecond)
		if kill%7 == 3 {
			server.Stop()
			server.Start()
		}
		time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
		require.NoError(t, cmd.Process.Kill())
		_ = cmd.Wait()
		require.Eventually(t, func() bool { return server.InFlight() == 0 }, time.Minute, time.Millisecond)
		for _, seed := range storedSeeds(out) {
			stored.Store(seed, true)
		}
	}
	require.NotEmpty(t, storedSeeds(out))
	exits(t, 0, args...)

	assert.Zero(t, askedAgain.Load())
	assert.Len(t, byKey(t, out, "generations.jsonl"), 480)
	assert.Len(t, byKey(t, out, "verdicts.jsonl"), 480)
	assert.Equal(t, metricsOf(t, calmOut), metricsOf(t, out))
	assert.Equal(t, readFile(t, calmOut, "samples.jsonl"), readFile(t, out, "samples.jsonl"))
}

func TestAnOutageIsNoZero(t *testing.T) {
	var down atomic.Bool
	down.Store(true)
	server := testkit.NewServer(t, func(r testkit.Request) testkit.Response {
		if down.Load() && r.N >= 5 {
			return testkit.Response{Status: http.StatusServiceUnavailable}
		}
		return alwaysRight(r)
	})
	args, out := sampling(t, "eval", sums(t, 100), server, "--samples", "2", "--concurrency", "4", "--endpoint.patience_s", "0.3")
	assert.Contains(t, exits(t, exitUnscored, args...).stderr, "195 samples are unscored")
	metrics := metricsOf(t, out)
	assert.Equal(t, []float64{1, 1, 5, 195}, []float64{metrics["accuracy"], metrics["pass@1"], metrics["scored"], metrics["unscored"]})
	assert.Equal(t, "sample", readRows(t, out, "failures.jsonl")[0]["stage"])

	server.Stop()
	exits(t, exitUnscored, args...)
	server.Start()
	down.Store(false)
	exits(t, 0, args...)
	assert.Equal(t, 200.0, metricsOf(t, out)["scored"])
	failure := readRows(t, out, "failures.jsonl")[0]
	assert.Equal(t, failure["cap_tokens"], byKey(t, out, "verdicts.jsonl")[keyOf(failure)]["cap_tokens"], "the verdict that supersedes it has its key")
}

func TestWithNothingScoredThereAreNoFigures(t *testing.T) {
	server := testkit.NewServer(t, func(testkit.Request) testkit.Response {
		return testkit.Response{Status: http.StatusInternalServerError}
	})
	args, out := sampling(t, "eval", sums(t, 20), server, "--endpoint.patience_s", "0.2")
	exits(t, exitUnscored, args...)
	assert.Equal(t, map[string]float64{"problems": 20, "generated": 0, "scored": 0, "unscored": 20, "invalid_problems": 0}, metricsOf(t, out))
}

func TestInterruptSaysHowToResumeAndASecondProcessIsRefused(t *testing.T) {
	var hang atomic.Bool
	hang.Store(true)
	server := testkit.NewServer(t, func(r testkit.Request) testkit.Response {
		if hang.Load() && r.N >= 3 {
			return testkit.Response{Fault: testkit.Hang}
		}
		return alwaysRight(r)
	})
	args, out := sampling(t, "eval", sums(t, 6), server)
	var stderr strings.Builder
	cmd := program(t, args...)
	cmd.Stderr = &stderr
	require.NoError(t, cmd.Start())
	require.Eventually(t, func() bool { return len(storedSeeds(out)) == 3 && len(server.Requests()) == 6 }, time.Minute, time.Millisecond)
	assert.Contains(t, exits(t, exitUsage, args...).stderr, "in use by another process")

	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.Error(t, cmd.Wait())
	assert.Equal(t, exitInterrupted, cmd.ProcessState.ExitCode())
	assert.Contains(t, stderr.String(), "run the same command again")
	assert.Empty(t, readRows(t, out, "failures.jsonl"))
	hang.Store(false)
	exits(t, 0, args...)
	assert.Len(t, server.Requests(), 9)
}

func TestARunExtendsAndDoesNotChange(t *testing.T) {
	server, problems := testkit.NewServer(t, halfRight), sums(t, 6)
	args, out := sampling(t, "eval", problems, server, "--samples", "2", "--limit", "3")
	exits(t, 0, args...)
	before := readFile(t, out, "run.json") + readFile(t, out, "problems.jsonl") + readFile(t, out, "metrics.json")
	for change, want := range map[string]string{
		"--model other":         `model: was "m", now "other"`,
		"--temperature 0.5":     "sampling.temperature: was 1, now 0.5",
		"--sampling.top_k 5":    "sampling.top_k: was unset, now 5",
		"--seed 1":              "seed: was 0, now 1",
		"--prompt.system Hello": `prompt.system: was "", now "Hello"`,
		"--scorer math=2":       `scorers: was [], now ["math=2"]`,
		"--budget-s 5":          "lean.budget_s: was 180, now 5",
		"--lean.native_decide":  "lean.native_decide: was false, now true",
		"--rounds 1":            "made without --feedback",
		"--samples 1":           "samples: was 2, now 1",
		"--limit 2":             `problem "p2" is no longer selected`,
		"--offset 1":            "data.offset: was 0, now 1",
	} {
		assert.Contains(t, exits(t, exitUsage, with(args, strings.Fields(change)...)...).stderr, want)
	}
	original := readFile(t, problems)
	require.NoError(t, os.WriteFile(problems, []byte(strings.Replace(original, `"answer":"2"`, `"answer":"3"`, 1)), 0o666))
	assert.Contains(t, exits(t, exitUsage, args...).stderr, `problem "p1" has changed`)
	require.NoError(t, os.WriteFile(problems, []byte(original), 0o666))
	assert.Equal(t, before, readFile(t, out, "run.json")+readFile(t, out, "problems.jsonl")+readFile(t, out, "metrics.json"))

	exits(t, 0, with(args, "--scorer", "auto=1.0")...)
	exits(t, 0, with(args, "--samples", "4", "--limit", "6", "--concurrency", "2", "--workers", "1")...)
	assert.Len(t, server.Requests(), 24)
	direct, directOut := sampling(t, "eval", problems, server, "--samples", "4")
	exits(t, 0, direct...)
	assert.Equal(t, metricsOf(t, directOut), metricsOf(t, out))
}

func TestANestedSamplingKeyIsSentNestedAndResumes(t *testing.T) {
	server := testkit.NewServer(t, alwaysRight)
	args, out := sampling(t, "eval", sums(t, 1), server, "--sampling.chat_template_kwargs.enable_thinking", "false", "--sampling.chat_template_kwargs.effort", "low")
	exits(t, 0, args...)
	exits(t, 0, with(args, "--samples", "2")...)
	exits(t, 0, "eval", "--out", out, "--samples", "3")
	require.Len(t, server.Requests(), 3)
	for _, request := range server.Requests() {
		var sent object
		require.NoError(t, json.Unmarshal(request.Body, &sent))
		assert.Equal(t, object{"enable_thinking": false, "effort": "low"}, sent["chat_template_kwargs"])
	}
}

func TestARunResumesWithAMovedTemplateAndNoAddress(t *testing.T) {
	server, problems := testkit.NewServer(t, alwaysRight), sums(t, 2)
	args, out := sampling(t, "eval", problems, server, "--prompt.template_file", writeFile(t, "first.j2", "{{ question }} Box it."))
	exits(t, 0, with(args, "--generate-only")...)
	server.Stop()
	bare := []string{"eval", "--problems", problems, "--model", "m", "--out", out, "--prompt.template_file"}
	assert.Contains(t, exits(t, exitUsage, with(bare, writeFile(t, "other.j2", "{{ question }} Hurry."))...).stderr, `the prompt of problem "p0" has changed`)
	exits(t, 0, with(bare, writeFile(t, "moved.j2", "{{ question }} Box it."))...)
	assert.Equal(t, 2.0, metricsOf(t, out)["scored"])
}

func TestARunNeedsNeitherItsDatasetNorAnEndpoint(t *testing.T) {
	server, problems := testkit.NewServer(t, halfRight), sums(t, 4)
	args, out := sampling(t, "eval", problems, server, "--samples", "2")
	exits(t, 0, with(args, "--generate-only")...)
	assert.Empty(t, readRows(t, out, "verdicts.jsonl"))
	require.NoError(t, os.Remove(problems))
	exits(t, 0, with(args, "--generate-only", "--samples", "3")...)
	server.Stop()

	elsewhere := filepath.Join(t.TempDir(), "scored")
	exits(t, 0, "score", out, "--out", elsewhere)
	exits(t, 0, "score", out, "--budget-s", "7")
	assert.Equal(t, 12.0, metricsOf(t, out)["scored"])
	assert.Equal(t, metricsOf(t, out), metricsOf(t, elsewhere))
	exits(t, 0, "eval", "--out", out)

	some := filepath.Join(t.TempDir(), "some")
	exits(t, 0, "score", out, "--where", "level < 2", "--limit", "2", "--scorer", "math=3", "--out", some)
	assert.Equal(t, 6.0, metricsOf(t, some)["scored"])
}

func TestJournalRules(t *testing.T) {
	lastLine := func(text string) int { return strings.LastIndex(text[:len(text)-1], "\n") + 1 }
	for name, test := range map[string]struct {
		file   string
		damage func(string) string
		want   string
	}{
		"torn verdict":     {"verdicts.jsonl", func(s string) string { return s[:len(s)-20] }, ""},
		"torn generation":  {"generations.jsonl", func(s string) string { return s + `{"problem_id":"p0","sam` }, ""},
		"zeros at the end": {"generations.jsonl", func(s string) string { return s + "\x00\x00\x00" }, ""},
		"no line break":    {"generations.jsonl", strings.TrimSpace, ""},
		"bad line":         {"verdicts.jsonl", func(s string) string { return s[:lastLine(s)] + "{oops\n" + s[lastLine(s):] }, "verdicts.jsonl line 4"},
		"repeated key":     {"generations.jsonl", func(s string) string { return s + s[lastLine(s):] }, "generations.jsonl line 5: repeated key"},
		"repeated verdict": {"verdicts.jsonl", func(s string) string { return s + s[lastLine(s):] }, "verdicts.jsonl line 5: repeated key"},
		"changed reply":    {"generations.jsonl", func(s string) string { return strings.Replace(s, "With", "with", 1) }, "stale verdict"},
		"lost reply":       {"generations.jsonl", func(s string) string { return s[:lastLine(s)] }, "is not in generations.jsonl"},
		"newer setting":    {"run.json", func(s string) string { return strings.Replace(s, `"lean": {`, `"lean": {"novel": 1,`, 1) }, "was written by a newer Assay"},
		"newer format":     {"run.json", func(s string) string { return strings.Replace(s, `"format": 1`, `"format": 2`, 1) }, "use a newer Assay"},
	} {
		t.Run(name, func(t *testing.T) {
			server := testkit.NewServer(t, alwaysRight)
			args, out := sampling(t, "eval", sums(t, 2), server, "--samples", "2")
			exits(t, 0, args...)
			damaged := test.damage(readFile(t, out, test.file))
			require.NoError(t, os.WriteFile(filepath.Join(out, test.file), []byte(damaged), 0o666))
			if test.want != "" {
				assert.Contains(t, exits(t, exitUsage, args...).stderr, test.want)
				assert.Equal(t, damaged, readFile(t, out, test.file))
				return
			}
			exits(t, 0, with(args, "--samples", "3")...)
			assert.Len(t, server.Requests(), 6)
			assert.Len(t, byKey(t, out, "generations.jsonl"), 6)
			assert.Len(t, byKey(t, out, "verdicts.jsonl"), 6)
		})
	}
}

func TestAFolderOfOtherFilesIsNotOverwritten(t *testing.T) {
	problems := writeRows(t, "problems.jsonl", object{"question": "Double 0.", "answer": "0"})
	before := readFile(t, problems)
	args, _ := sampling(t, "eval", problems, testkit.NewServer(t, alwaysRight), "--out", filepath.Dir(problems))
	assert.Contains(t, exits(t, exitUsage, args...).stderr, "choose another --out")
	assert.Equal(t, before, readFile(t, problems))
}

func TestAVanishedFolderStopsTheRun(t *testing.T) {
	out := filepath.Join(t.TempDir(), "run")
	server := testkit.NewServer(t, func(r testkit.Request) testkit.Response {
		if r.N == 3 {
			_ = os.RemoveAll(out)
		}
		return alwaysRight(r)
	})
	args, _ := sampling(t, "eval", sums(t, 500), server, "--concurrency", "1", "--out", out)
	assert.Contains(t, exits(t, exitFailed, args...).stderr, "removed or moved")
}
