package scoring_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/proofassay/assay/configs"
	"github.com/proofassay/assay/datasets"
	"github.com/proofassay/assay/scoring"
	"github.com/proofassay/assay/scoring/builtin"
)

// acrostic accepts a poem whose lines begin with the letters of the gold answer.
func acrostic(_ context.Context, sample scoring.Sample) (scoring.Score, error) {
	var initials []rune
	for line := range strings.Lines(sample.Completion) {
		initials = append(initials, []rune(line)[0])
	}
	if !strings.EqualFold(string(initials), sample.Problem.Answer) {
		// A wrong reply is a score. An error would leave the sample unscored.
		return scoring.Score{Reasons: []string{"wrong_initials"}}, nil
	}
	return scoring.Score{Value: 1, Accepted: true}, nil
}

// A scorer of your own is registered beside the built-in ones, and combined with them by name.
func ExampleScorer() {
	registry := builtin.Registry()
	registry.Register(scoring.Definition{
		Name:    "acrostic",
		Summary: "Whether the lines' initials spell the answer",
		Score:   acrostic,
	})

	cfg := configs.Default()
	cfg.Scorers = []string{"acrostic", "repetition_penalty=0.5"}
	rubric, err := scoring.NewRubric(cfg, registry, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer rubric.Close()

	problem := &datasets.Problem{Prompt: "Write an acrostic on GO.", Answer: "go"}
	for _, reply := range []string{"Gophers dig\nOnward", "la la la la"} {
		verdict, err := rubric.Score(context.Background(), scoring.Sample{Problem: problem, Completion: reply})
		if err != nil {
			fmt.Println("unscored:", err)
			continue
		}
		fmt.Println(verdict.Accepted, verdict.Reward, verdict.Reasons)
	}
	// Output:
	// true 1 []
	// false -0.25 [wrong_initials]
}
