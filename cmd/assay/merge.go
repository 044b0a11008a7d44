package main

import (
	"github.com/spf13/cobra"

	"github.com/proofassay/assay/eval"
	"github.com/proofassay/assay/internal/rundir"
)

func (a *app) mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "merge RUN... --out DIR",
		Short:   "Join the shards of a run",
		Long:    "Join the shards of a run into the run that one machine would have made.\nThey must match, be complete, and all be there.",
		Example: "  assay merge runs/train/shard-* --out runs/train/merged",
		Args:    arguments(1, anyNumber),
	}
	out := cmd.Flags().String("out", "", "the merged run's `directory`")
	_ = cmd.MarkFlagRequired("out")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		manifest, err := rundir.ReadManifest(dirs[0])
		if err != nil {
			return err
		}
		manifest.Config.Out, manifest.Config.Data.Shard = *out, ""
		summary, err := eval.Merge(cmd.Context(), dirs, *out, a.runOptions())
		defer a.track(cmd.Context(), manifest.Config, summary)
		return a.finishRun(cmd.Context(), manifest.Config, summary, err)
	}
	return cmd
}
