package engine

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"brimline/app/usage"
)

// save stores the readings if they have changed.
func (r *run) save() error {
	accounts := r.accounts()
	off := r.accountsWhere(false)
	if !r.saved.UpdatedAt.IsZero() && reflect.DeepEqual(accounts, r.saved.Accounts) &&
		len(off) == len(r.saved.TurnedOff) && maps.Equal(r.installed, r.saved.Installed) {
		return nil
	}
	// History is written first, because the next run assumes that it has all that usage.json holds.
	for _, account := range r.tracked() {
		limits := account.unrecorded(r.Now())
		if len(limits) > 0 {
			err := r.Store.RecordHistory(account.ID, limits)
			r.fault("history of "+account.ID, err)
			if err != nil {
				continue
			}
		}
		account.recorded = account.Limits
	}
	snapshot := usage.Snapshot{UpdatedAt: r.Now().UTC(), Accounts: accounts, TurnedOff: off, Installed: r.installed}
	if err := r.Store.SaveSnapshot(snapshot); err != nil {
		return err
	}
	r.saved = snapshot
	return nil
}

// unrecorded lists the limits that were read since the history was written. A ReadAt that is earlier than the recorded
// one can mean that the clock was set back, or that Merge backdated a reading from the future. Only the first is a new
// reading, so such a ReadAt counts only if it is within 30 seconds of now.
func (a *tracked) unrecorded(now time.Time) []usage.Limit {
	return slices.DeleteFunc(slices.Clone(a.Limits), func(l usage.Limit) bool {
		return slices.ContainsFunc(a.recorded, func(old usage.Limit) bool {
			return old.Key() == l.Key() &&
				(l.ReadAt.Equal(old.ReadAt) || (l.ReadAt.Before(old.ReadAt) && now.Sub(l.ReadAt) > askDeadline))
		})
	})
}

// budgetErr returns the first failure to store a budget, which stops that account's requests.
func (r *run) budgetErr() error {
	for _, account := range r.tracked() {
		if account.budgetErr != nil {
			return account.budgetErr
		}
	}
	return nil
}

// reportFailing reports why readings cannot be stored, each time that the cause changes or clears.
func (r *run) reportFailing(err error) {
	failing := ""
	if err != nil {
		failing = err.Error()
	}
	if failing == r.failing || r.ctx.Err() != nil {
		return
	}
	r.failing = failing
	r.fault("storing", nil) // another cause is worth another warning
	r.fault("storing", err)
	if r.Failing != nil {
		r.Failing(err)
	}
}

func (r *run) tidy() {
	now := r.Now()
	if usage.Age(r.tidiedAt, now) >= tidyInterval {
		r.tidiedAt = now
		r.Store.Tidy(now)
	}
	if !r.Store.SnapshotIntact(r.saved) {
		r.saved = usage.Snapshot{}
		r.dirty = true
	}
}

// fault warns of an error once, however often it recurs and under whichever topic.
func (r *run) fault(topic string, err error) {
	if err == nil {
		delete(r.faults, topic)
		return
	}
	if r.faults[topic] == "" && !slices.Contains(slices.Collect(maps.Values(r.faults)), err.Error()) {
		r.Warn(err)
	}
	r.faults[topic] = err.Error()
}
