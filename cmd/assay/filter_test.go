package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/proofassay/assay/internal/testkit"
)

// uShaped has true rates that follow Beta(1/2, 1/2).
var uShaped = solver(func(i int) float64 {
	return math.Pow(math.Sin(math.Pi/2*rand.New(rand.NewPCG(uint64(i), 7)).Float64()), 2)
})

func decisionsOf(t *testing.T, dir string) map[any]any {
	decisions := map[any]any{}
	for _, row := range readRows(t, dir, "decisions.jsonl") {
		decisions[row["problem_id"]] = row["decision"]
	}
	return decisions
}

func TestEarlyStoppingSavesRequests(t *testing.T) {
	const count = 300
	problems := sums(t, count)
	filter := func(samples, stop string) (requests float64, decisions map[any]any) {
		server := testkit.NewServer(t, uShaped)
		args, out := sampling(t, "filter", problems, server, "--samples", samples, "--early-stop", stop)
		exits(t, 0, args...)
		return float64(len(server.Requests())), decisionsOf(t, out)
	}
	all, full := filter("16", "off")
	some, exact := filter("16", "exact")
	assert.Equal(t, 16.0*count, all)
	assert.Equal(t, full, exact)
	assert.LessOrEqual(t, some/all, 0.72)
	t.Logf("n = 16, exact: %.3f of the requests", some/all)

	all, full = filter("32", "off")
	some, risky := filter("32", "0.03")
	changed := 0.0
	for id := range full {
		if full[id] != risky[id] {
			changed++
		}
	}
	assert.LessOrEqual(t, some/all, 0.55)
	assert.LessOrEqual(t, changed/count, 0.02)
	t.Logf("n = 32, risk 0.03: %.3f of the requests, %.3f of the decisions changed", some/all, changed/count)
}

func TestKeptRowsAreTheInputsWithTheirCounts(t *testing.T) {
	server := testkit.NewServer(t, func(r testkit.Request) testkit.Response {
		return testkit.Response{Text: fmt.Sprintf(`\boxed{%d}`, r.N%4)}
	})
	problems := writeFile(t, "p.jsonl", `{"question":"Never?","answer":"9"}
{"z":1.50,"question":"Once?","answer":"2","a":[false,""]}
{"question":"Unusable?","answer":"proof"}
`)
	args, out := sampling(t, "filter", problems, server, "--samples", "4", "--concurrency", "1")
	got := exits(t, 0, with(args, "--limit", "1")...)
	assert.Regexp(t, `too hard +1 `, got.stdout)
	assert.Empty(t, readFile(t, out, "kept.jsonl"))
	exits(t, 0, args...)
	assert.Equal(t, `{"z":1.50,"question":"Once?","answer":"2","a":[false,""],"pass_rate":0.25,"n_samples":4,"n_correct":1}`+"\n", readFile(t, out, "kept.jsonl"))
	assert.Equal(t, "invalid", readRows(t, out, "decisions.jsonl")[2]["decision"])

	exits(t, 0, with(args, "--with-generations")...)
	assert.ElementsMatch(t, []any{0.0, 0.0, 0.0, 1.0}, readRows(t, out, "kept.jsonl")[0]["pass_rate_rewards"])
	exits(t, 0, with(args, "--min", "0.25")...)
	assert.Empty(t, readFile(t, out, "kept.jsonl"), "the bounds are outside the band")
	assert.Len(t, server.Requests(), 8)
}

func TestTheOrderOfArrivalDecidesNothing(t *testing.T) {
	problems := sums(t, 40)
	var results []string
	for _, slow := range []int64{0, 1} {
		server := testkit.NewServer(t, func(r testkit.Request) testkit.Response {
			reply := uShaped(r)
			if r.Seed%2 == slow {
				reply.Delay = 5 * time.Millisecond
			}
			return reply
		})
		args, out := sampling(t, "filter", problems, server, "--early-stop", "0.05")
		exits(t, 0, args...)
		results = append(results, readFile(t, out, "decisions.jsonl"))
	}
	assert.Equal(t, results[0], results[1])
	assert.Contains(t, results[0], `"partial":true`)
}

func TestAnotherCutDrawsOnlyWhatItNeeds(t *testing.T) {
	server, problems := testkit.NewServer(t, uShaped), sums(t, 50)
	args, out := sampling(t, "filter", problems, server, "--early-stop", "exact")
	exits(t, 0, args...)
	first := len(server.Requests())
	exits(t, 0, "filter", "--out", out, "--min", "0.3", "--max", "0.6")
	assert.Greater(t, len(server.Requests()), first)
	assert.Less(t, len(server.Requests()), 50*16)
	assert.Len(t, readRows(t, out, "generations.jsonl"), len(server.Requests()))
	assert.NotContains(t, metricsOf(t, out), "pass@1", "early stopping biases it")

	direct, directOut := sampling(t, "filter", problems, server, "--min", "0.3", "--max", "0.6")
	exits(t, 0, direct...)
	assert.Equal(t, decisionsOf(t, directOut), decisionsOf(t, out))
}

func TestUnscoredSamplesLeaveAProblemUndecidedOnlyIfTheyMatter(t *testing.T) {
	var down atomic.Bool
	var asked [2]atomic.Int32
	down.Store(true)
	server := testkit.NewServer(t, func(r testkit.Request) testkit.Response {
		i := problemNumber(r)
		n := asked[i].Add(1)
		if down.Load() && n > 3 {
			return testkit.Response{Status: http.StatusServiceUnavailable}
		}
		return solver(func(int) float64 { return float64(i * int(n%2)) })(r)
	})
	args, out := sampling(t, "filter", sums(t, 2), server, "--samples", "4", "--endpoint.patience_s", "0.3")
	exits(t, exitUnscored, args...)
	assert.Equal(t, map[any]any{"p0": "undecided", "p1": "kept"}, decisionsOf(t, out))
	assert.Nil(t, readRows(t, out, "decisions.jsonl")[0]["pass_rate"])
	down.Store(false)
	exits(t, 0, args...)
	assert.Equal(t, map[any]any{"p0": "too_hard", "p1": "kept"}, decisionsOf(t, out))
}

func TestFilterByReward(t *testing.T) {
	server, problems := testkit.NewServer(t, uShaped), sums(t, 30)
	plain, plainOut := sampling(t, "filter", problems, server)
	exits(t, 0, plain...)
	args, out := sampling(t, "filter", problems, server, "--scorer", "math=10", "--by", "reward", "--min", "1", "--max", "9", "--early-stop", "exact")
	assert.Contains(t, exits(t, exitUsage, args...).stderr, "--filter.most_reward")
	assert.NoFileExists(t, filepath.Join(out, "kept.jsonl"))
	exits(t, 0, with(args, "--filter.most_reward", "10")...)
	assert.Equal(t, decisionsOf(t, plainOut), decisionsOf(t, out))
}

func TestABandThatCannotKeepAnythingIsRefused(t *testing.T) {
	args, _ := sampling(t, "filter", sums(t, 1), testkit.NewServer(t, alwaysRight), "--samples", "1", "--early-stop", "soon")
	got := exits(t, exitUsage, args...)
	assert.Contains(t, got.stderr, "nothing could be kept")
	assert.Contains(t, got.stderr, `--early-stop "soon"`)
}

func TestShardsMergeToOneRun(t *testing.T) {
	server, problems := testkit.NewServer(t, uShaped), sums(t, 40)
	for command, flags := range map[string][]string{"eval": {"--samples", "2"}, "filter": {"--early-stop", "exact"}} {
		whole, wholeOut := sampling(t, command, problems, server, with(flags, "--limit", "30")...)
		exits(t, 0, whole...)
		shard := func(status, i int, more ...string) string {
			out := filepath.Join(t.TempDir(), "shard")
			exits(t, status, with(with(whole, "--shard", fmt.Sprint(i, "/3"), "--out", out), more...)...)
			return out
		}
		out := filepath.Join(t.TempDir(), "merged")
		merge := []string{"merge", "--out", out, shard(0, 2), shard(0, 0)}
		assert.Contains(t, exits(t, exitUsage, merge...).stderr, "missing, the first being 1/3")
		assert.Contains(t, exits(t, exitUsage, with(merge, shard(0, 0))...).stderr, "both shard 0/3")
		assert.Contains(t, exits(t, exitUsage, with(merge, shard(0, 1, "--seed", "5"))...).stderr, "seed: was 0, now 5")
		assert.Contains(t, exits(t, exitUsage, with(merge, shard(exitUnscored, 1, "--max-pending", "1"))...).stderr, "incomplete")

		merge = with(merge, shard(0, 1))
		asked := len(server.Requests())
		exits(t, 0, merge...)
		exits(t, 0, merge...)
		exits(t, 0, with(whole, "--out", out)...)
		require.Len(t, server.Requests(), asked)
		assert.Equal(t, metricsOf(t, wholeOut), metricsOf(t, out))
		assert.Equal(t, readFile(t, wholeOut, "samples.jsonl"), readFile(t, out, "samples.jsonl"))
		if command == "filter" {
			assert.Equal(t, readFile(t, wholeOut, "kept.jsonl"), readFile(t, out, "kept.jsonl"))
		}
	}
}

func TestABareEvalDoesNotTakeOverAFilter(t *testing.T) {
	args, out := sampling(t, "filter", sums(t, 4), testkit.NewServer(t, halfRight), "--samples", "8", "--min", "0", "--max", "1")
	exits(t, 0, args...)
	assert.Contains(t, exits(t, exitUsage, "eval", "--out", out).stderr, "assay filter")
	assert.FileExists(t, filepath.Join(out, "kept.jsonl"))
}

func TestScoringAFilterInPlaceWritesItsKeptRows(t *testing.T) {
	server, problems := testkit.NewServer(t, halfRight), sums(t, 6)
	direct, directOut := sampling(t, "filter", problems, server, "--samples", "4")
	exits(t, 0, direct...)
	args, out := sampling(t, "filter", problems, server, "--samples", "4", "--generate-only")
	exits(t, 0, args...)
	exits(t, 0, "score", out)
	assert.Equal(t, readFile(t, directOut, "kept.jsonl"), readFile(t, out, "kept.jsonl"))
}

func TestAGapInTheSamplesIsFilledUnderARisk(t *testing.T) {
	args, out := sampling(t, "filter", sums(t, 1), testkit.NewServer(t, alwaysRight), "--samples", "32")
	exits(t, 0, args...)
	// As if a kill had found these in flight. They could still bring the rate into the band.
	inFlight := regexp.MustCompile(`(?m)^.*"sample_idx":2[0-5],.*\n`)
	for _, journal := range []string{"generations.jsonl", "verdicts.jsonl"} {
		require.NoError(t, os.WriteFile(filepath.Join(out, journal), []byte(inFlight.ReplaceAllString(readFile(t, out, journal), "")), 0o666))
	}
	exits(t, 0, with(args, "--early-stop", "0.1")...)
	assert.Equal(t, "too_easy", readRows(t, out, "decisions.jsonl")[0]["decision"])
}

func TestABlankAnswerIsAnInvalidProblemUnlessAllAreBlank(t *testing.T) {
	server, blank := testkit.NewServer(t, alwaysRight), object{"question": "Construct it.", "answer": "\n\n"}
	for _, scorer := range []string{"auto", "gsm8k"} {
		args, out := sampling(t, "filter", writeRows(t, "p.jsonl", blank, object{"question": "Double 1.", "answer": "2"}), server, "--scorer", scorer)
		exits(t, 0, with(args, "--dry-run")...)
		exits(t, 0, args...)
		assert.Equal(t, "invalid", readRows(t, out, "decisions.jsonl")[0]["decision"])

		args, _ = sampling(t, "filter", writeRows(t, "p.jsonl", blank), server, "--scorer", scorer)
		assert.Contains(t, exits(t, exitUsage, args...).stderr, "p.jsonl:1")
	}
	assert.Len(t, server.Requests(), 2*filterSamples)
}

func TestShardsMergeOnlyIfTheirPromptFilesAgree(t *testing.T) {
	server, problems := testkit.NewServer(t, alwaysRight), sums(t, 8)
	for key, versions := range map[string][2]string{
		"prompt.template_file": {"{{ question }} Box it.", "{{ question }} Hurry."},
		"prompt.examples":      {`{"question": "Halve 2.", "answer": "1"}`, `{"question": "Halve 4.", "answer": "2"}`},
	} {
		file := writeFile(t, "prompt.jsonl", "")
		shard := func(number, text, scorer string) string {
			testkit.WriteFiles(t, filepath.Dir(file), filepath.Base(file), text)
			args, out := sampling(t, "eval", problems, server, "--"+key, file, "--shard", number, "--scorer", scorer)
			exits(t, 0, args...)
			return out
		}
		first, merged := shard("0/2", versions[0], "math"), filepath.Join(t.TempDir(), "merged")
		assert.Contains(t, exits(t, exitUsage, "merge", first, shard("1/2", versions[1], "math"), "--out", merged).stderr, key+": was ")
		exits(t, 0, "merge", first, shard("1/2", versions[0], "math=1"), "--out", merged)
	}
}
