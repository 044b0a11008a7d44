package main

import (
	"github.com/spf13/cobra"

	"github.com/proofassay/assay/internal/rundir"
	"github.com/proofassay/assay/internal/version"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version and the commit",
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if a.json {
				return a.printJSON(map[string]any{"version": version.String(), "run_format": rundir.Format})
			}
			a.printf("assay %s (run format %d)\n", version.String(), rundir.Format)
			return nil
		},
	}
}
