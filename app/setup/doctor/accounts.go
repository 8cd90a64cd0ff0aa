package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

func (e *examination) accounts(ctx context.Context, settings config.Settings) {
	providers := report.ListProviders(e.Providers, settings)
	for _, p := range providers.Unused() {
		e.add(
			brimline,
			"provider",
			Info,
			p.Tool+" is installed, but its provider is turned off.",
			"Run `brimline providers on "+p.ID+"`.",
		)
	}
	started := e.Host.Now()
	live, err := e.LiveView(ctx, agent.Caller{}, "")
	if err != nil {
		e.add(
			brimline,
			"reading",
			Fail,
			err.Error(),
			"Check that Brimline's folder can be written, and that this is the newest Brimline you have run.",
		)
		return
	}
	for _, state := range live.Sources {
		if state.Problem != "" {
			e.add(
				"Source "+state.Name,
				"source",
				Fail,
				state.Trouble(live.Now),
				"Run its command in a terminal; `brimline sources list` shows it.",
			)
		}
	}
	named := live.All
	if len(named) == 0 {
		e.add(brimline, "provider", Fail, "No provider that is on has an account.", "Run `brimline setup`.")
	}
	anySignedIn := slices.ContainsFunc(
		named,
		func(a usage.NamedAccount) bool { return a.Status != usage.StatusSignedOut },
	)
	signIns := e.signIns(ctx, settings)
	for _, account := range slices.DeleteFunc(slices.Clone(named), usage.NamedAccount.Imported) {
		for _, folder := range account.Folders {
			if !folder.Default {
				e.extraFolders = append(e.extraFolders, e.Host.Expand(folder.Path))
			}
		}
		installed := slices.ContainsFunc(
			providers.Providers,
			func(p report.ProviderState) bool { return p.ID == account.Provider && p.Installed },
		)
		// The provider's name is used, because the account's holds the user's label.
		subject := account.Info.Name + " account"
		first := account.Folder().Path
		if first != account.WorkingFolder().Path {
			e.add(
				subject+" ("+first+")",
				"sign-in",
				Warn,
				"This folder's sign-in is missing, lapsed or refused; the account was read through another.",
				reopen(account),
			)
		}
		path := account.WorkingFolder().Path
		if path != "" {
			subject += " (" + path + ")"
		}
		e.signIn(subject, account, anySignedIn && !installed)
		e.route(subject, account, signIns)
		e.endpoint(subject, account, started)
		e.wallet(subject, account.Wallet)
	}
}

// signIn checks an account's sign-in. unused marks a provider that is on by default but not installed, which is no
// failure.
func (e *examination) signIn(subject string, account usage.NamedAccount, unused bool) {
	switch {
	case unused && account.Status == usage.StatusSignedOut:
		e.add(
			subject,
			"sign-in",
			Info,
			account.Info.Tool+" was not found.",
			"Run `brimline providers off "+account.Provider+"`.",
		)
	case !account.Status.CanWork():
		e.addAdvice(subject, "sign-in", Fail, account)
	case account.Status == usage.StatusExpired:
		e.addAdvice(subject, "sign-in", Warn, account)
	case account.Status == usage.StatusOK && account.Info.HasLimits():
		e.add(subject, "sign-in", OK, text.Join(", plan ", "Signed in", account.Plan)+".", "")
	}
}

func (e *examination) endpoint(subject string, account usage.NamedAccount, started time.Time) {
	now := e.Host.Now()
	at, source := account.LastRead(now)
	switch {
	case account.Status == usage.StatusUnavailable, account.Status == usage.StatusFormatChanged:
		e.addAdvice(subject, "endpoint", Fail, account)
	case account.Status == usage.StatusPending, account.Status == usage.StatusNotReadable:
		e.addAdvice(subject, "endpoint", Warn, account)
	case account.Status != usage.StatusOK:
	case !account.Info.HasLimits():
		e.add(subject, "endpoint", OK, "There is no plan limit to read.", "")
	case !account.VerifiedAt.Before(started):
		e.add(subject, "endpoint", OK, "The provider answered with "+text.Count(len(account.Limits), "limit")+".", "")
	default:
		e.add(
			subject,
			"endpoint",
			Info,
			fmt.Sprintf(
				"The provider was not asked now. The last reading (%s) is %s old.",
				source,
				text.Span(now.Sub(at)),
			),
			"",
		)
	}
}

// addAdvice uses the account's message, whose first sentence is the problem and whose rest is what to do.
func (e *examination) addAdvice(subject, name string, level Level, account usage.NamedAccount) {
	problem, fix, split := strings.Cut(account.Advice(e.Host.Now()), ". ")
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
		e.add(
			subject,
			"wallet",
			Warn,
			"Extra usage is spent: "+report.WalletWords(*w)+".",
			"Raise it with the provider, or expect work to stop at the plan's limit.",
		)
	default:
		e.add(
			subject,
			"wallet",
			Info,
			"Extra usage is on, so work past a limit is billed: "+report.WalletWords(*w)+".",
			"",
		)
	}
}

// reopen says how to start the agent in the account's first folder.
func reopen(account usage.NamedAccount) string {
	account.ReadFrom = ""
	if account.Info.FolderVariable == "" {
		return "Open " + account.Info.Tool + ", and sign in if it asks."
	}
	return "Run `" + agent.StartCommand(account, true) + "`, and sign in if it asks."
}
