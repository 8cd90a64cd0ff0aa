// Package alert decides which notifications the limits call for, and sees that none repeats.
package alert

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"brimline/app/config"
	"brimline/app/engine/observer"
	"brimline/app/text"
	"brimline/app/usage"
)

// forgetAfter bounds the memory as accounts come and go. It outlasts any window.
const forgetAfter = 45 * 24 * time.Hour

// Memory holds the windows that the user has been told about.
type Memory struct {
	Windows map[string]Told `json:"windows"` // by account id and limit
}

// Told is the highest level announced for one run of a window.
type Told struct {
	Level float64 `json:"level"`
	// Window is the usage.Limit.WindowID.
	Window time.Time `json:"resets_at,omitzero"`
	At     time.Time `json:"at"`
}

// Store keeps the memory across restarts.
type Store interface {
	Alerts() (Memory, error)
	SaveAlerts(Memory) error
}

// Observer raises the notifications about limits.
type Observer struct {
	store Store
	told  map[string]Told // nil until loaded
	// unsaved is set while the store lags behind, so that a write which failed is tried again.
	unsaved bool
}

// NewObserver returns an observer that goes on from what the store remembers.
func NewObserver(store Store) *Observer { return &Observer{store: store} }

// Observe implements observer.Observer.
func (o *Observer) Observe(in observer.Input) (observer.Output, error) {
	if o.told == nil {
		// A repeated notification is better than none, and saving reports the fault.
		memory, err := o.store.Alerts()
		o.told = map[string]Told{}
		o.unsaved = err != nil
		maps.Copy(o.told, memory.Windows)
	}
	var output observer.Output
	accounts := config.Visible(in.Accounts)
	for _, account := range accounts {
		if notice, due := o.bankedLapse(account, in); due {
			output.Notices = append(output.Notices, notice)
		}
		for _, limit := range account.Limits {
			if notice, due := o.judge(account, limit, in); due {
				notice.Account = account.ID
				output.Notices = append(output.Notices, notice)
			}
			if notice, due := o.expiry(account, limit, in); due {
				output.Notices = append(output.Notices, notice)
			}
		}
	}
	if len(output.Notices) == 0 && !o.unsaved {
		return output, nil
	}
	maps.DeleteFunc(o.told, func(_ string, t Told) bool { return in.Now.Sub(t.At) > forgetAfter })
	err := o.store.SaveAlerts(Memory{Windows: o.told})
	o.unsaved = err != nil
	return output, err
}

// judge returns a notice if the limit has reached a new level, or has reset since the last notice about it.
func (o *Observer) judge(account usage.NamedAccount, limit usage.Limit, in observer.Input) (observer.Notice, bool) {
	key := account.ID + " " + limit.Key()
	told, wasTold := o.told[key]
	level := levelReached(account, limit, in)
	if wasTold && told.over(limit, level, in.Now) {
		delete(o.told, key)
		if level == 0 {
			return observer.Notice{
				Title: fmt.Sprintf("%s: %s has reset", account.Name, limit.Title()),
				Body:  "You can use it again.",
			}, true
		}
		told = Told{}
	}
	if level <= told.Level {
		return observer.Notice{}, false
	}
	o.told[key] = Told{Level: level, Window: limit.WindowID(), At: in.Now.UTC()}
	notice := observer.Notice{
		Title: fmt.Sprintf("%s: %s %s", account.Name, limit.Title(), limit.Figure(in.Now).InFull()),
	}
	notice.Window = limit.Title()
	if level == spentLevel {
		notice.Title = fmt.Sprintf("%s: %s is spent", account.Name, limit.Title())
	}
	if !limit.ResetsAt.IsZero() {
		left := text.Span(limit.ResetsAt.Sub(in.Now))
		notice.Body = fmt.Sprintf("It resets in %s, at %s.", left, text.Clock(limit.ResetsAt, in.Now))
	}
	return notice, true
}

// expiry returns a notice if more than a quarter of a weekly limit is unused and it resets within a day. It does so
// once a week. An empty notify_at turns it off.
func (o *Observer) expiry(account usage.NamedAccount, limit usage.Limit, in observer.Input) (observer.Notice, bool) {
	const quarter = 25
	key := account.ID + " " + limit.Key() + " expiring"
	unused := limit.Expiring(in.Now)
	if limit.Window() != usage.WindowWeek || !limit.AccountWide() || unused <= quarter || unused == 100 ||
		len(in.Settings.NotifyAt) == 0 {
		return observer.Notice{}, false
	}
	trusted := account.Status == usage.StatusExpired || (account.Status.CanWork() && !account.Stale(in.Now))
	if !trusted || account.IsBlocked(in.Now) || limit.WindowID().Sub(o.told[key].Window).Abs() < 24*time.Hour {
		return observer.Notice{}, false
	}
	o.told[key] = Told{Window: limit.WindowID(), At: in.Now.UTC()}
	left := text.Span(limit.ResetsAt.Sub(in.Now))
	return observer.Notice{
		Title: fmt.Sprintf("%s: %s of the week expires in %s", account.Name, text.Percent(unused), left),
		Body:  fmt.Sprintf("Use it before the reset at %s, or it is lost.", text.Clock(limit.ResetsAt, in.Now)),
	}, true
}

const spentLevel = 100

// levelReached is the highest level at or under the figure, so that a jump
// past several gives one notification.
func levelReached(account usage.NamedAccount, limit usage.Limit, in observer.Input) float64 {
	if !limit.Live(in.Now) {
		return 0
	}
	// A blocked account has every window marked as spent, so only its headline limit is announced.
	headline, _ := account.Headline(in.Now)
	if *limit.Percent >= usage.SpentPercent ||
		(limit.Key() == headline.Key() && account.Pace(limit, in.Now) == usage.PaceSpent) {
		return spentLevel
	}
	for _, level := range slices.Backward(in.Settings.NotifyAt) {
		if *limit.Percent >= level {
			return level
		}
	}
	return 0
}

// over reports that the window which was announced has ended. A limit with no reset time shows that only by its level.
func (t Told) over(limit usage.Limit, level float64, now time.Time) bool {
	if t.Window.IsZero() || limit.WindowID().IsZero() {
		return level == 0 && limit.Live(now)
	}
	return limit.HasReset(now) || !usage.SameWindow(t.Window, limit.WindowID())
}
