package ledger

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// maxWorkers bounds memory; more would only wait for the disk.
const maxWorkers = 6

func workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// inParallel does each job on one of a few workers, and stops at the first error.
func inParallel[T any](ctx context.Context, jobs []T, do func(job T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(workers(), len(jobs)) {
		group.Go(func() error {
			for i := next.Add(1) - 1; i < int64(len(jobs)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				if err := do(jobs[i]); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
