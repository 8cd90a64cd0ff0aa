package service

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/guard"
	"brimline/app/provider"
	"brimline/app/report"
	"brimline/app/report/guarding"
	"brimline/app/usage"
)

// logInUse is how recently a log must have changed for the status line to tell the writer to scan it.
const logInUse = time.Minute

// RecordStatusLine hands a new reply's limits to the engine, and returns the words to show.
func (s *Service) RecordStatusLine(
	ctx context.Context,
	client string,
	input []byte,
) (figures, guardWords string, err error) {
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
	now := s.Host.Now()
	// An idle session draws its status line too, and must not keep the writer scanning quickly.
	if info, err := os.Stat(line.Log); err == nil && now.Sub(info.ModTime()) < logInUse {
		s.Ledger.NameLog(line.Log)
	}
	snapshot, _ := s.Limits.Snapshot() // Without the cache, the line shows the agent's own figures.
	v := report.NewView(snapshot, settings, s.Providers.Catalog(settings), now)
	own, guardable := agent.GuardableOn(info.ID)
	var cached usage.NamedAccount
	var ref usage.AccountRef
	if guardable {
		ref = own.SessionRef(s.Host, v.OwnFolders(info.ID), line.Log)
		cached, _ = ref.Find(v.All)
	}
	// The figures of a session on a token of its own are not those of its folder's account.
	if len(line.Reading.Limits) > 0 && ref.Service != agent.ServiceToken {
		err = s.Limits.RecordStatusLine(line, now)
	}
	if guardable {
		guardWords = s.statusLineWords(ctx, v, ref, guard.SessionKey(line.Session))
	}
	limits := guarding.StatusLineLimits(cached.Account, line.Reading.Reading, now)
	return guarding.StatusLineFigures(settings.Preferences().Applied(limits), now), guardWords, err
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

// statusLineWords returns what the status line says about the guard. For a guarded session, it also starts the guard's
// daemon if no process takes readings.
func (s *Service) statusLineWords(ctx context.Context, v report.View, ref usage.AccountRef, session string) string {
	arming, _ := s.Guard.Arming() // A file that cannot be read pauses nothing, and `guard status` reports it.
	if arming.Covers(session, v.Now) {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		if err := s.EnsureReader(ctx); err != nil {
			s.Warn(err)
		}
	} else if !arming.Damaged() {
		return ""
	}
	state, _ := guarding.Of(v).SessionsGuard(s.guardSource())
	return state.StatusLineWords(ref, session, s.ShellName())
}
