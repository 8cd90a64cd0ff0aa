package service

import (
	"time"

	"brimline/app/config"
	"brimline/app/guard"
	"brimline/app/guard/job"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cache/guardstore"
	"brimline/cache/ledgerstore"
)

// LoadSettings reads the settings as they are now.
func (s *Service) LoadSettings() (config.Settings, error) { return s.Settings.Load() }

// ChangeSettings makes the changes as one.
func (s *Service) ChangeSettings(changes ...config.Change) error {
	return s.Settings.Change(changes...)
}

// Arming reads which sessions are guarded.
func (s *Service) Arming() (guard.Arming, error) { return s.Guard.Arming() }

// ReadingsAreTaken reports whether the app or a daemon is running, and so keeps the readings current.
func (s *Service) ReadingsAreTaken() bool { return s.Dir.Taken(cache.RoleWriter) }

// Prices are those in force, the user's own included.
func (s *Service) Prices() (spend.Prices, error) { return s.Ledger.Prices() }

// PricesPath is the file for the user's own prices.
func (s *Service) PricesPath() string { return s.Dir.Path(ledgerstore.PricesFile) }

// NoteLog tells the writer which log is about to grow, so that it looks there first.
func (s *Service) NoteLog(path string) { s.Ledger.NameLog(path) }

// LeaveReading hands the writer a reading that needed no token. It replaces the sender's last.
func (s *Service) LeaveReading(sender string, reading usage.PassiveReading) error {
	return s.Limits.LeavePassiveReading(sender, reading)
}

// GuardStamp changes whenever a held call may have to be judged again.
type GuardStamp = guardstore.GuardStamp

// HookRecords is all that a hook may read of the guard, or leave for it. Each is a small file.
type HookRecords interface {
	Arming() (guard.Arming, error)
	ChangeArming(change func(*guard.Arming)) error
	GuardControl() (guard.Control, error)
	GuardStamp(session string) GuardStamp
	MarkHeld(call guard.Held) (release func())
	MarkOnce(topic string, now time.Time) bool
	NoteHookRan(provider string, now time.Time)
	NoteCalled(session string, now time.Time)
	NoteTyped(session string, now time.Time)
	NoteWorking(account, agent string, now time.Time)
	NoteStop(id string, stop job.Stop)
}

// HookRecords returns the guard's files in Brimline's folder.
func (s *Service) HookRecords() HookRecords { return s.Guard }
