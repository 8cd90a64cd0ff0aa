// Package breakdown builds the answers about where a limit went: the breakdown of a window,
// and the report on a period.
package breakdown

import "brimline/app/report"

// View adds this package's answers to a view of the cache.
type View struct{ report.View }

// Of returns those answers for a view.
func Of(v report.View) View { return View{v} }
