package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/host"
	"brimline/cache"
)

func refreshCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "refresh", GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Take one reading of limits and logs now, and show the status",
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return a.refreshAndShow(cmd.Context(), *asJSON) }
	return cmd
}

func (a *App) refreshAndShow(ctx context.Context, asJSON bool) error {
	if err := a.refresh(ctx); err != nil {
		return err
	}
	v, err := a.view()
	if err != nil {
		return err
	}
	return a.showStatus(v, asJSON)
}

// refresh takes a reading itself, or has the process that holds the writer's lock take it.
func (a *App) refresh(ctx context.Context) error {
	if _, err := a.Folder.Settings(); err != nil {
		return err
	}
	for {
		if a.Folder.Taken(cache.RoleWriter) {
			if answered, err := a.requestRefresh(ctx); answered || err != nil {
				return cmp.Or(err, a.Folder.WriterFault())
			}
		}
		lock, err := a.Folder.Take(cache.RoleWriter)
		if errors.Is(err, cache.ErrTaken) {
			continue
		}
		if err != nil {
			return err
		}
		defer lock.Release()
		return a.watchfulEngine().Refresh(ctx)
	}
}

// requestRefresh reports false if the other process ended, and so cannot say how the reading went.
func (a *App) requestRefresh(ctx context.Context) (answered bool, err error) {
	const checkInterval = 20 * time.Millisecond
	request, err := a.Folder.RequestRefresh()
	if err != nil {
		return false, err
	}
	defer a.Folder.AnswerRefresh([]string{request})
	for host.Sleep(ctx, checkInterval) {
		// A request also vanishes with the whole folder, but then the lock does too.
		answered, running := a.Folder.RefreshAnswered(request), a.Folder.Taken(cache.RoleWriter)
		if answered || !running {
			return running, nil
		}
	}
	return false, ctx.Err()
}
