package service

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/guard"
	"brimline/app/provider"
	"brimline/app/report"
	"brimline/app/usage"
)

// RecordStatusLine hands a new reply's limits to the engine, and returns the words to show.
func (s *Service) RecordStatusLine(
	ctx context.Context,
	client string,
	input []byte,
) (figures, pause string, err error) {
	info, reader, err := s.statusLineReader(client)
	if err != nil {
		return "", "", err
	}
	settings, err := s.Settings.Load()
	if err != nil || !settings.Providers[info.ID] {
		return "", "", err
	}
	line, err := reader.ReadStatusLine(input)
	if err != nil {
		return "", "", err
	}
	s.Ledger.NameLog(line.Log)
	now := s.Host.Now()
	limits := usage.Account{}.Merge(line.Reading.Reading, now).WideLimits()
	// The figures of a session on a token of its own are not those of its folder's account.
	own, _ := agent.GuardableOn(info.ID)
	if len(line.Reading.Limits) > 0 && own.SessionRef(s.Host, nil, line.Log).Service != agent.ServiceToken {
		err = s.Limits.RecordStatusLine(line, now)
	}
	return report.StatusLineFigures(limits, now), s.pauseWords(ctx, info.ID, line, now), err
}

func (s *Service) statusLineReader(client string) (usage.ProviderInfo, provider.StatusLineReader, error) {
	info, err := s.Catalog.Find(client)
	for _, p := range s.Providers(config.Settings{}) {
		if reader, ok := p.(provider.StatusLineReader); ok && p.Info().ID == info.ID {
			return info, reader, nil
		}
	}
	return info, nil, cmp.Or(err, fmt.Errorf("%s has no status line that Brimline can read", info.Tool))
}

// pauseWords also starts a reader for a guarded session, if none runs.
func (s *Service) pauseWords(ctx context.Context, providerID string, line provider.StatusLine, now time.Time) string {
	client, ok := agent.GuardableOn(providerID)
	arming, _ := s.Guard.Arming() // a file that cannot be read pauses nothing
	if !ok || !arming.Covers(guard.SessionKey(line.Session), now) {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if err := s.EnsureReader(ctx); err != nil {
		s.Warn(err)
	}
	control, _ := s.Guard.GuardControl()
	entry := s.SessionEntry(
		arming,
		control,
		client.SessionRef(s.Host, control.Folders(providerID), line.Log),
		line.Session,
		"",
	)
	switch {
	case entry.State != guard.StatePause:
		return ""
	case entry.LongPause(now):
		return "Brimline: " + entry.StateWords(now) + "; `brimline guard disarm` lifts it"
	}
	return "Brimline: " + entry.StateWords(now)
}
