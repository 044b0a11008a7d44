package main

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

// everyCommand lists the commands that do something, hidden ones too.
func everyCommand(cmd *cobra.Command) (all []*cobra.Command) {
	for _, sub := range cmd.Commands() {
		all = append(all, everyCommand(sub)...)
	}
	if !cmd.HasSubCommands() {
		all = append(all, cmd)
	}
	return all
}

func TestEveryHelpHasAnExampleAndNamesItsValues(t *testing.T) {
	for _, cmd := range everyCommand(newApp(io.Discard, io.Discard).root()) {
		if cmd.Hidden {
			continue
		}
		help := exits(t, 0, append(strings.Fields(cmd.CommandPath())[1:], "--help")...).stdout
		assert.NotRegexp(t, `--\S+ (string|int|uint|float)`, help)
		if cmd.HasAvailableLocalFlags() {
			assert.Contains(t, help, "Examples:\n", cmd.CommandPath())
		}
	}
}

func TestHelpShowsACommandsOwnDefaults(t *testing.T) {
	for command, samples := range map[string]string{"eval": "1", "filter": "16", "demo": "8"} {
		assert.Regexp(t, `--samples N .*\(default: `+samples+`\)`, exits(t, 0, command, "--help").stdout)
	}
}

func TestMisplacedWordsAreExplained(t *testing.T) {
	for line, want := range map[string]string{
		"compare a":            "an argument is missing: assay compare BEFORE AFTER",
		"score a b":            `"b" is one argument too many: assay score [RUN]`,
		"filter train.parquet": "name a dataset with --problems",
		"version now":          `"now" belongs to no flag`,
		"data shwo":            `did you mean "show"`,
		"filter --problems p.jsonl --model m --out o --min 0 --max 60": "write 90% as 0.9",
	} {
		assert.Contains(t, exits(t, exitUsage, strings.Fields(line)...).stderr, want)
	}
}
