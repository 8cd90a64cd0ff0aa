package service

import (
	"cmp"
	"context"
	"errors"
	"time"

	"brimline/app/host"
	"brimline/cache"
)

// Refresh takes a reading itself, or has the process that holds the writer's lock take it.
func (s *Service) Refresh(ctx context.Context) error {
	if _, err := s.Settings.Load(); err != nil {
		return err
	}
	for {
		if s.Dir.Taken(cache.RoleWriter) {
			if answered, err := s.requestRefresh(ctx); answered || err != nil {
				return cmp.Or(err, s.Dir.WriterFault())
			}
		}
		lock, err := s.Dir.Take(cache.RoleWriter)
		if errors.Is(err, cache.ErrTaken) {
			continue
		}
		if err != nil {
			return err
		}
		defer lock.Release()
		return s.Engine().Refresh(ctx)
	}
}

// requestRefresh asks the running writer for a reading and waits. It reports false if that process ends first.
func (s *Service) requestRefresh(ctx context.Context) (answered bool, err error) {
	const checkInterval = 20 * time.Millisecond
	request, err := s.Limits.RequestRefresh()
	if err != nil {
		return false, err
	}
	defer s.Limits.AnswerRefresh([]string{request})
	for host.Sleep(ctx, checkInterval) {
		// A request also vanishes with the whole folder, but then the lock does too.
		answered, running := s.Limits.RefreshAnswered(request), s.Dir.Taken(cache.RoleWriter)
		if answered || !running {
			return running, nil
		}
	}
	return false, ctx.Err()
}
