package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/config"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

func (e *examination) accounts(ctx context.Context, settings config.Settings) {
	providers := report.ListProviders(e.Providers, settings)
	for _, p := range providers.Unused() {
		e.add(brimline, "provider", Info, p.Tool+" is installed, but its provider is turned off.", "Run `brimline providers on "+p.ID+"`.")
	}
	started := e.Host.Now()
	snapshot, err := e.Live(ctx)
	if err != nil {
		e.add(brimline, "reading", Fail, err.Error(), "Check that Brimline's folder can be written, and that this is the newest Brimline you have run.")
		return
	}
	lanes := e.view(snapshot, settings).All
	if len(lanes) == 0 {
		e.add(brimline, "provider", Fail, "No provider that is on has an account.", "Run `brimline setup`.")
	}
	anySignedIn := slices.ContainsFunc(lanes, func(l usage.Lane) bool { return l.Status != usage.StatusSignedOut })
	for _, lane := range lanes {
		for _, folder := range lane.Folders {
			if !folder.Default {
				e.extraFolders = append(e.extraFolders, e.Host.Expand(folder.Path))
			}
		}
		installed := slices.ContainsFunc(providers.Providers, func(p report.ProviderState) bool { return p.ID == lane.Provider && p.Installed })
		// A lane's own name holds the user's label.
		subject := lane.Info.Name + " account"
		if first := lane.Folder().Path; first != lane.WorkingFolder().Path {
			e.add(subject+" ("+first+")", "sign-in", Warn, "This folder's sign-in is missing, lapsed or refused; the account was read through another.",
				"Open "+lane.Info.Tool+" with this folder, and sign in if it asks.")
		}
		if path := lane.WorkingFolder().Path; path != "" {
			subject += " (" + path + ")"
		}
		e.signIn(subject, lane, anySignedIn && !installed)
		e.endpoint(subject, lane, started)
		e.wallet(subject, lane.Wallet)
	}
}

// signIn does not fail for a provider that is on by default and that this person does not use.
func (e *examination) signIn(subject string, lane usage.Lane, unused bool) {
	switch {
	case unused && lane.Status == usage.StatusSignedOut:
		e.add(subject, "sign-in", Info, lane.Info.Tool+" is not installed.", "Run `brimline providers off "+lane.Provider+"`.")
	case !lane.Status.CanWork():
		e.addAdvice(subject, "sign-in", Fail, lane)
	case lane.Status == usage.StatusExpired:
		e.addAdvice(subject, "sign-in", Warn, lane)
	case lane.Status == usage.StatusOK && lane.Info.HasLimits():
		e.add(subject, "sign-in", OK, report.Join(", plan ", "Signed in", lane.Plan)+".", "")
	}
}

func (e *examination) endpoint(subject string, lane usage.Lane, started time.Time) {
	now := e.Host.Now()
	switch at, source := lane.LastRead(now); {
	case lane.Status == usage.StatusUnavailable, lane.Status == usage.StatusFormatChanged:
		e.addAdvice(subject, "endpoint", Fail, lane)
	case lane.Status == usage.StatusPending, lane.Status == usage.StatusNotReadable:
		e.addAdvice(subject, "endpoint", Warn, lane)
	case lane.Status != usage.StatusOK:
	case !lane.Info.HasLimits():
		e.add(subject, "endpoint", OK, "There is no plan limit to read.", "")
	case !lane.VerifiedAt.Before(started):
		e.add(subject, "endpoint", OK, "The provider answered with "+text.Count(len(lane.Limits), "limit")+".", "")
	default:
		e.add(subject, "endpoint", Info, fmt.Sprintf("The provider was not asked now. The last reading (%s) is %s old.", source, text.Span(now.Sub(at))), "")
	}
}

// addAdvice uses the account's message, whose first sentence is the problem and whose rest is what to do.
func (e *examination) addAdvice(subject, name string, level Level, lane usage.Lane) {
	problem, fix, split := strings.Cut(report.Advice(lane.Account, e.Host.Now()), ". ")
	if split {
		problem += "."
	} else if level == Fail {
		fix = "Try again later. If it lasts, report it with this output."
	}
	e.add(subject, name, level, problem, fix)
}

func (e *examination) wallet(subject string, w *usage.Wallet) {
	switch {
	case w == nil:
	case !w.Enabled:
		e.add(subject, "wallet", OK, "Extra usage is off, so reaching a limit costs nothing.", "")
	case w.Used != nil && w.Limit != nil && *w.Used >= *w.Limit:
		e.add(subject, "wallet", Warn, "Extra usage is spent: "+report.WalletWords(*w)+".", "Raise it with the provider, or expect work to stop at the plan's limit.")
	default:
		e.add(subject, "wallet", Info, "Extra usage is on, so work past a limit is billed: "+report.WalletWords(*w)+".", "")
	}
}
