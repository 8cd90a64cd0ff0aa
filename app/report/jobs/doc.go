// Package jobs builds the answers about jobs, and the events that tell of them.
package jobs

import "brimline/app/report"

// View adds this package's answers to a view of the cache.
type View struct{ report.View }

// Of returns those answers for a view.
func Of(v report.View) View { return View{v} }
