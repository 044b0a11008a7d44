package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/proofassay/assay/internal/testkit"
)

func scoringOf(t *testing.T, problems string, generations ...object) (args []string, out string) {
	out = filepath.Join(t.TempDir(), "run")
	return []string{"score", "--problems", problems, "--generations", writeRows(t, "replies.jsonl", generations...), "--out", out}, out
}

func reply(id, completion string) object { return object{"problem_id": id, "completion": completion} }

func TestScoreFillsInWhatAForeignFileLeavesOut(t *testing.T) {
	args, out := scoringOf(t, sums(t, 5),
		reply("p1", `\boxed{2}`), reply("p2", `\boxed{5}`), reply("p1", `\boxed{3}`),
		object{"problem_id": "p2", "lean_code": nil, "finish_reason": "length"})
	assert.Contains(t, exits(t, 0, args...).stdout, "3 more problems have no generations")
	generations := byKey(t, out, "generations.jsonl")
	assert.Equal(t, []any{`\boxed{3}`, "stop", 0.0}, []any{generations["p1/1/0"]["completion"], generations["p1/1/0"]["finish_reason"], generations["p1/1/0"]["cap_tokens"]})
	metrics := metricsOf(t, out)
	assert.Equal(t, []float64{0.25, 0.5, 0.25, 3}, []float64{metrics["pass@1"], metrics["pass@2"], metrics["truncated_rate"], metrics["problems_without_generations"]})
}

func TestScoringAHalfDrawnRunKeepsInvalidProblemsToTheirShare(t *testing.T) {
	var rows []object
	for i := range 8 {
		rows = append(rows, object{"id": fmt.Sprint("p", i), "question": fmt.Sprintf("Double %d.", i), "answer": fmt.Sprint(2 * i)})
	}
	for i := range 4 {
		rows = append(rows, object{"id": fmt.Sprint("no-gold", i), "question": fmt.Sprintf("Double %d.", 8+i)})
	}
	server := testkit.NewServer(t, func(r testkit.Request) testkit.Response {
		if problemNumber(r) >= 2 {
			return testkit.Response{Status: http.StatusServiceUnavailable}
		}
		return alwaysRight(r)
	})
	args, out := sampling(t, "eval", writeRows(t, "p.jsonl", rows...), server, "--generate-only", "--scorer", "math", "--endpoint.patience_s", "0.2")
	exits(t, exitUnscored, args...)
	exits(t, 0, "score", out, "--allow-invalid")
	assert.InDelta(t, 8.0/12, metricsOf(t, out)["pass@1"], 1e-9)
}

func TestScoreWarnsOfRepliesThatMayHaveStoppedEarly(t *testing.T) {
	rows := []object{reply("p1", "2"), reply("p2", "0"), reply("p2", "4")}
	args, _ := scoringOf(t, sums(t, 3), rows...)
	assert.Contains(t, exits(t, 0, args...).stderr, "unequal numbers of replies")
	args, _ = scoringOf(t, sums(t, 3), append(rows, reply("p1", "2"))...)
	assert.NotContains(t, exits(t, 0, args...).stderr, "unequal")
}

func TestEachRowWithoutAnIndexIsOneSample(t *testing.T) {
	args, out := scoringOf(t, sums(t, 1),
		object{"problem_id": "p0", "completion": `\boxed{0}`, "cap_tokens": 100}, object{"problem_id": "p0", "completion": `\boxed{1}`, "cap_tokens": 200})
	exits(t, 0, with(args, "--generations", filepath.Join(filepath.Dir(args[4]), "*.jsonl"))...)
	metrics := metricsOf(t, out)
	assert.Equal(t, []float64{2, 0.5, 1}, []float64{metrics["scored"], metrics["pass@1"], metrics["pass@2"]})
}

func TestScoreSetsAsideUnusableRowsOnRequest(t *testing.T) {
	problems := writeRows(t, "p.jsonl",
		object{"id": "fine", "prompt": "No commas.", "instruction_id_list": []string{"punctuation:no_comma"}, "kwargs": []object{{}}},
		object{"id": "odd", "prompt": "Do it.", "instruction_id_list": []string{"no:such"}, "kwargs": []object{{}}})
	args, out := scoringOf(t, problems, reply("fine", "None"), reply("odd", "Done"))
	assert.Contains(t, exits(t, exitUsage, args...).stderr, "--allow-invalid")
	got := exits(t, 0, with(args, "--allow-invalid", "--config", writeFile(t, "shared.yaml", "generate_only: true"))...)
	assert.Contains(t, got.stdout, "1 samples scored")
	assert.Equal(t, 1.0, metricsOf(t, out)["invalid_problems"])
}

func TestALimitOnScoringTakesTheFirstSamples(t *testing.T) {
	var replies []object
	for i := range 200 {
		replies = append(replies, reply(fmt.Sprint("p", i/2), "0"))
	}
	args, out := scoringOf(t, sums(t, 100), replies...)
	exits(t, exitUnscored, with(args, "--max-pending", "51")...)
	for i, row := range readRows(t, out, "samples.jsonl") {
		require.Equal(t, i < 51, row["score"] != nil, i)
	}
	assert.Len(t, readRows(t, out, "checks.jsonl"), 26, "no other problem is validated")
}

func TestScoreInSteps(t *testing.T) {
	args, out := scoringOf(t, sums(t, 3), reply("p0", "0"), reply("p1", "2"), reply("p2", "4"))
	assert.Contains(t, exits(t, 0, with(args, "--dry-run", "--json")...).stdout, `"pending": 3`)
	assert.NoDirExists(t, out)
	exits(t, exitUnscored, with(args, "--max-pending", "2")...)
	assert.Len(t, readRows(t, out, "verdicts.jsonl"), 2)
	assert.Nil(t, readRows(t, out, "samples.jsonl")[2]["score"])
	assert.Contains(t, exits(t, 0, with(args, "--dry-run", "--json")...).stdout, `"pending": 1`)

	more := writeRows(t, "more.jsonl", object{"problem_id": "p0", "sample_idx": 1, "completion": "1"})
	exits(t, 0, with(args, "--generations", more)...)
	assert.Len(t, byKey(t, out, "verdicts.jsonl"), 4)
}

func TestScoreNeverReusesAVerdictForRegeneratedReplies(t *testing.T) {
	args, out := scoringOf(t, sums(t, 1), reply("p0", "0"))
	exits(t, 0, args...)
	before := readFile(t, out, "verdicts.jsonl")
	require.NoError(t, os.WriteFile(args[4], []byte(`{"problem_id":"p0","completion":"1"}`), 0o666))
	assert.Contains(t, exits(t, exitUsage, args...).stderr, "replies.jsonl:1: the run holds a different reply")
	assert.Equal(t, before, readFile(t, out, "verdicts.jsonl"))
	assert.FileExists(t, filepath.Join(out, "metrics.json"))
}

func TestScoreNamesTheBadRowAndStoresNothing(t *testing.T) {
	problems := writeRows(t, "p.jsonl",
		object{"id": "a", "question": "One?", "answer": "1"}, object{"id": "twin", "question": "Two?", "answer": "2"}, object{"id": "twin", "question": "Three?", "answer": "3"})
	for want, row := range map[string]object{
		`field problem_id: "b" is not among the problems`: reply("b", "1"),
		`field problem_id: "twin" is ambiguous`:           reply("twin", "1"),
		"field problem_id: missing":                       {"completion": "1"},
		"field completion: missing":                       {"problem_id": "a", "text": "1"},
		"field completion: expected text":                 {"problem_id": "a", "completion": []string{"1", "2"}},
		`field sample_idx: "1.5" is not a whole number`:   {"problem_id": "a", "completion": "1", "sample_idx": 1.5},
		`field finish_reason: "abort"`:                    {"problem_id": "a", "completion": "", "finish_reason": "abort"},
		"repeated key":                                    {"problem_id": "a", "completion": "1", "sample_idx": 0},
	} {
		args, out := scoringOf(t, problems, reply("a", "1"), row)
		assert.Contains(t, exits(t, exitUsage, args...).stderr, "replies.jsonl:2: "+want)
		assert.NoDirExists(t, out)
	}
	args, out := scoringOf(t, problems, reply("a", "1"), reply("twin#2", "3"))
	exits(t, 0, with(args, "--limit", "1")...)
	assert.Len(t, readRows(t, out, "verdicts.jsonl"), 1)
	exits(t, 0, args...)
	assert.Equal(t, true, byKey(t, out, "verdicts.jsonl")["twin#2/0/0"]["accepted"])
}

func TestOneSampleUnderTwoTokenLimitsCountsOnce(t *testing.T) {
	args, out := scoringOf(t, sums(t, 1),
		object{"problem_id": "p0", "sample_idx": 0, "cap_tokens": 100, "completion": "Well", "finish_reason": "length"},
		object{"problem_id": "p0", "sample_idx": 0, "cap_tokens": 200, "completion": `Well, \boxed{0}`})
	exits(t, 0, args...)
	metrics := metricsOf(t, out)
	assert.Equal(t, []float64{2, 1}, []float64{metrics["scored"], metrics["pass@1"]})
	assert.NotContains(t, metrics, "pass@2")
}

func TestScoreTakesTheFilesOfAShellGlob(t *testing.T) {
	first, second := writeRows(t, "a.jsonl", reply("p0", "0")), writeRows(t, "b.jsonl", reply("p0", "1"))
	out := t.TempDir()
	got := exits(t, 0, "score", "--generations", first, second, "--problems", sums(t, 1), "--temperature", "0", "--out", out)
	assert.Len(t, readRows(t, out, "verdicts.jsonl"), 2)
	assert.Equal(t, 1, strings.Count(got.stderr, "--temperature has no effect on `assay score`"))
}

func TestARunDirectoryCannotNameAProgramToRun(t *testing.T) {
	marker := filepath.Join(t.TempDir(), "ran")
	args, out := sampling(t, "eval", sums(t, 1), testkit.NewServer(t, alwaysRight),
		"--generate-only", "--scorer", "program", "--program.command", "touch "+marker)
	exits(t, 0, args...)
	assert.Contains(t, exits(t, exitUsage, "score", out).stderr, "program.command")
	assert.NoFileExists(t, marker)
}
