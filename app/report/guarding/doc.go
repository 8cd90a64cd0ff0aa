// Package guarding builds the guard's one state, which every surface draws.
package guarding

import "brimline/app/report"

// View adds this package's answers to a view of the cache.
type View struct{ report.View }

// Of returns those answers for a view.
func Of(v report.View) View { return View{v} }
