package spend

import (
	"math"
	"slices"
)

// maxChanges is how many rows or sessions may differ before the whole summary is stored again.
const maxChanges = 48

// ChangesSince gives the rows and sessions that differ from an earlier summary's, with the rest of
// the overview as it is. It reports false if there are many, or if one has gone.
func (s Summary) ChangesSince(earlier Summary) (changes Summary, few bool) {
	var overview, detail, sessions bool
	changes = s
	changes.Overview.Rows, overview = changed(earlier.Overview.Rows, s.Overview.Rows, Row.key, sameRow)
	changes.Detail, detail = changed(earlier.Detail, s.Detail, Row.key, sameRow)
	changes.Sessions, sessions = changed(earlier.Sessions, s.Sessions, Session.key, sameSession)
	return changes, overview && detail && sessions
}

// ChangedRows applies the changed rows from ChangesSince to the earlier rows.
func ChangedRows(earlier, changes []Row) []Row { return replaced(earlier, changes, Row.key) }

// ChangedSessions is ChangedRows for sessions.
func ChangedSessions(earlier, changes []Session) []Session {
	sessions := replaced(earlier, changes, Session.key)
	slices.SortFunc(sessions, func(a, b Session) int { return newestFirst(&a, &b) })
	return sessions
}

func changed[T any, K comparable](earlier, present []T, key func(T) K, same func(a, b T) bool) (changes []T, few bool) {
	unseen := indexBy(earlier, key)
	for _, item := range present {
		if i, known := unseen[key(item)]; !known || !same(earlier[i], item) {
			changes = append(changes, item)
		}
		delete(unseen, key(item))
	}
	return changes, len(unseen) == 0 && len(changes) <= maxChanges
}

func replaced[T any, K comparable](earlier, changes []T, key func(T) K) []T {
	if len(changes) == 0 {
		return earlier
	}
	newer := indexBy(changes, key)
	unchanged := slices.DeleteFunc(earlier, func(item T) bool {
		_, changed := newer[key(item)]
		return changed
	})
	return append(unchanged, changes...)
}

func indexBy[T any, K comparable](items []T, key func(T) K) map[K]int {
	index := make(map[K]int, len(items))
	for i, item := range items {
		index[key(item)] = i
	}
	return index
}

// sameTotal compares totals, and allows for the rounding error of dollars that were added in another order.
func sameTotal(a, b Total) bool {
	near := math.Abs(a.USD-b.USD) < 1e-9
	a.USD = b.USD
	return near && a == b
}

func sameRow(a, b Row) bool { return sameTotal(a.Total, b.Total) }

func sameSession(a, b Session) bool {
	// Recent is not compared. A charge that has aged out can stay in it, because readers check each charge's time.
	return a.Label == b.Label && a.Started == b.Started && a.Last == b.Last && sameTotal(a.Total, b.Total)
}
