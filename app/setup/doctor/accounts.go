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
		fix := "Run `brimline providers on " + p.ID + "`."
		e.add(brimline, "provider", Info, p.Tool+" is installed, but its provider is turned off.", fix)
	}
	started := e.Host.Now()
	live, err := e.LiveView(ctx, agent.Caller{}, "")
	if err != nil {
		const fix = "Check that Brimline's folder can be written, and that this is the newest Brimline you have run."
		e.add(brimline, "reading", Fail, err.Error(), fix)
		return
	}
	for _, state := range live.Sources {
		if state.Problem != "" {
			const fix = "Run its command in a terminal; `brimline sources list` shows it."
			e.add("Source "+state.Name, "source", Fail, state.Trouble(live.Now), fix)
		}
	}
	named := live.All
	if len(named) == 0 {
		e.add(brimline, "provider", Fail, "No provider that is on has an account.", "Run `brimline setup`.")
	}
	signedIn := func(a usage.NamedAccount) bool { return a.Status != usage.StatusSignedOut }
	anySignedIn := slices.ContainsFunc(named, signedIn)
	signIns := e.signIns(ctx, settings)
	for _, account := range slices.DeleteFunc(slices.Clone(named), usage.NamedAccount.Imported) {
		for _, folder := range account.Folders {
			if !folder.Default {
				e.extraFolders = append(e.extraFolders, e.Host.Expand(folder.Path))
			}
		}
		installed := slices.ContainsFunc(providers.Providers, func(p report.ProviderState) bool {
			return p.ID == account.Provider && p.Installed
		})
		// The provider's name is used because the account's name holds the user's label, which may be private.
		subject := account.Info.Name + " account"
		first := account.Folder().Path
		if first != account.WorkingFolder().Path {
			const detail = "This folder's sign-in is missing, lapsed or refused; the account was read through another."
			e.add(subject+" ("+first+")", "sign-in", Warn, detail, reopen(account))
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

// signIn checks an account's sign-in. unused means that the provider's tool is not installed and another account is
// signed in. Being signed out is then not a failure.
func (e *examination) signIn(subject string, account usage.NamedAccount, unused bool) {
	switch {
	case unused && account.Status == usage.StatusSignedOut:
		fix := "Run `brimline providers off " + account.Provider + "`."
		e.add(subject, "sign-in", Info, account.Info.Tool+" was not found.", fix)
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
		age := text.Span(now.Sub(at))
		detail := fmt.Sprintf("The provider was not asked now. The last reading (%s) is %s old.", source, age)
		e.add(subject, "endpoint", Info, detail, "")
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
		const fix = "Raise it with the provider, or expect work to stop at the plan's limit."
		e.add(subject, "wallet", Warn, "Extra usage is spent: "+report.WalletWords(*w)+".", fix)
	default:
		detail := "Extra usage is on, so work past a limit is billed: " + report.WalletWords(*w) + "."
		e.add(subject, "wallet", Info, detail, "")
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
