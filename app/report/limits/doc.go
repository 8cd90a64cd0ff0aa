// Package limits builds the answers about limits: status, lanes, accounts, room, the best account,
// and where a job starts.
package limits

import "brimline/app/report"

// View adds this package's answers to a view of the cache.
type View struct{ report.View }

// Of returns those answers for a view.
func Of(v report.View) View { return View{v} }
