package corpus

import (
	"context"
	"path/filepath"
	"slices"

	"go.uber.org/zap"

	"github.com/proofassay/assay/configs"
	"github.com/proofassay/assay/internal/hub"
	"github.com/proofassay/assay/internal/scratch"
	"github.com/proofassay/assay/internal/table"
	"github.com/proofassay/assay/internal/usage"
)

// Push uploads the selected rows to the Hub as Parquet, and returns the commit and their number.
func Push(ctx context.Context, data configs.Data, columns configs.Columns, target hub.Target, log *zap.Logger) (commit string, n int, err error) {
	client := hub.New(log)
	if err := client.CheckPush(target); err != nil {
		return "", 0, err
	}
	c, err := OpenPlain(ctx, data, columns, log)
	if err != nil {
		return "", 0, err
	}
	folder, err := scratch.New("")
	if err != nil {
		return "", 0, err
	}
	defer func() { _ = folder.Remove() }()
	path := filepath.Join(folder.Path, target.Split+".parquet")
	draft, err := table.NewDraft(path, table.Layout{})
	if err != nil {
		return "", 0, err
	}
	defer draft.Close()
	for row, err := range c.Rows(ctx) {
		if err == nil {
			err = draft.Add(row.Row)
		}
		if err != nil {
			return "", 0, err
		}
	}
	if draft.Len() == 0 {
		return "", 0, usage.Errorf("there are no rows to push")
	}
	if err := Write(draft, path, slices.Values(c.Order(draft.Len())), log); err != nil {
		return "", 0, err
	}
	commit, err = client.Push(ctx, target, path)
	return commit, draft.Len(), err
}
