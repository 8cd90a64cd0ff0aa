package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/report"
	"brimline/app/report/limits"
	"brimline/app/usage"
)

func roomCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "room",
		GroupID: groupAsk,
		Args:    cobra.NoArgs,
		Short:   "Which plan has room now; exits 1 if none has",
		Example: "  brimline room --provider claude --model opus\n  brimline room --need 30\n" +
			"  brimline room --wait --timeout 6h && ./start-the-long-job.sh",
	}
	asJSON := jsonFlag(cmd)
	only := a.providerFlag(cmd, "look only at this provider's accounts")
	model := cmd.Flags().String("model", "", "look only at plans that can run this model, and count its own limit")
	cmd.Flags().String("need", "", "the job's size, in points of a 5-hour window, such as 20")
	wait := cmd.Flags().Bool("wait", false, "block until a plan has room")
	timeout := cmd.Flags().Duration("timeout", 0, "with --wait, give up after this long, such as 90m")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *timeout < 0 || (cmd.Flags().Changed("timeout") && !*wait) {
			return usage.InputError("--timeout takes a positive time, and needs --wait")
		}
		query := report.RoomQuery{Provider: *only, Model: *model}
		if err := pointsFlag(cmd, "need", &query.Need); err != nil {
			return err
		}
		if *wait {
			return a.waitForRoom(cmd.Context(), query, *timeout, *asJSON)
		}
		v, err := a.view()
		if err == nil {
			v, err = v.For(query)
		}
		if err != nil {
			return err
		}
		return a.showRoom(v, *asJSON)
	}
	return cmd
}

func (a *App) showRoom(v report.View, asJSON bool) error {
	if v.Ready() != nil && !asJSON {
		return v.Ready()
	}
	room := limits.Of(v).Room()
	err := cmp.Or(a.show(asJSON, room, func(s *screen) { s.linef("%s", room.Line) }), v.Ready())
	if err == nil && room.RoomNow == nil {
		return exitStatus(exitNo)
	}
	return err
}

func (a *App) waitForRoom(ctx context.Context, query report.RoomQuery, timeout time.Duration, asJSON bool) error {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	// The wait is abandoned only after this long without a reader, so that it survives a restart of the app.
	const restartGrace = 10 * time.Second
	var last report.View
	var readerSeen time.Time
	abandoned := false
	err := a.follow(ctx, func(v report.View) (done bool, err error) {
		last, err = v.For(query)
		if _, found := last.Pick(); found || err != nil {
			return true, err
		}
		if a.ReadingsAreTaken() {
			readerSeen = v.Now
		}
		abandoned = usage.Age(readerSeen, v.Now) > restartGrace
		return abandoned, nil
	})
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	err = a.showRoom(last, asJSON)
	if !abandoned {
		return err
	}
	const advice = "Open Brimline, or run `brimline daemon`."
	fmt.Fprintln(a.Err, "brimline: nothing is taking readings, so there is nothing to wait for. "+advice)
	return exitStatus(exitNoReadings)
}
