package limits

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/pick"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// BestQuery asks which of one provider's accounts has the most room. Every field is optional.
type BestQuery struct {
	Provider string `json:"provider"`
	Window   string `json:"window"`
	Model    string `json:"model"`
}

// Best is the answer of `best` and best_account.
type Best struct {
	Provider   string          `json:"provider"`
	Window     usage.Window    `json:"window"`
	Model      *string         `json:"model"`
	AgeSeconds *int64          `json:"age_seconds"`
	Best       *RankedAccount  `json:"best"`
	Ranking    []RankedAccount `json:"ranking"`
	// Pick is the id of the account that the next job should go to, which need not have the most headroom.
	Pick *string `json:"pick"`

	// Ranked are the accounts behind Ranking, in the same order.
	Ranked []pick.Ranked `json:"-"`
	// ModelNote says that the model played no part, if so.
	ModelNote string `json:"-"`
	// ToSelect is the pick or, if no account has room, the one with the most headroom now. It is nil if all are paused.
	ToSelect *usage.NamedAccount `json:"-"`
	// NoRoom is set when there is no pick.
	NoRoom  string `json:"-"`
	summary string
}

// RankedAccount is an account with the room left on the limit that decides.
type RankedAccount struct {
	AccountUsage
	HeadroomPercent float64 `json:"headroom_percent"`
	BindingLimit    Limit   `json:"binding_limit"`
}

// Best ranks the accounts of one provider, by default the first that has any.
func (v View) Best(q BestQuery) (Best, error) {
	var err error
	v.View, err = v.For(report.RoomQuery{Provider: cmp.Or(q.Provider, v.defaultProvider()), Model: q.Model})
	if err != nil {
		return Best{}, err
	}
	info := v.Catalog[0]
	window, err := findWindow(info, q.Window)
	if err != nil {
		return Best{}, err
	}
	b := Best{Provider: info.ID, Window: window, Model: report.OrNull(text.Name(q.Model)), Ranking: []RankedAccount{}}
	b.Ranked = pick.Rank(v.Visible, window, q.Model, v.Now)
	slices.SortStableFunc(b.Ranked, func(x, y pick.Ranked) int {
		return usage.CompareBools(v.Reachable(y.NamedAccount), v.Reachable(x.NamedAccount))
	})
	for _, r := range b.Ranked {
		entry := RankedAccount{
			AccountUsage:    v.accountUsage(r.NamedAccount),
			HeadroomPercent: r.Left,
			BindingLimit:    v.limit(r.Binding),
		}
		b.Ranking = append(b.Ranking, entry)
		b.AgeSeconds = older(b.AgeSeconds, entry.AgeSeconds)
	}
	switch {
	case len(b.Ranking) > 0:
		b.Best = &b.Ranking[0]
		b.summary = v.bestWords(b.Ranked)
		v.addPick(&b, q.Model)
		if b.Model != nil &&
			!slices.ContainsFunc(v.Visible, func(a usage.NamedAccount) bool { return a.LimitsModel(q.Model) }) {
			b.ModelNote = fmt.Sprintf("No %s account has a separate limit for %q.", info.Name, *b.Model)
		}
	case !v.Settings.Providers[info.ID]:
		b.summary = info.OffAdvice()
	case len(v.Visible) == 0:
		b.summary = v.NoAccounts()
	default:
		b.summary = text.Join(" ", fmt.Sprintf("No %s account can be ranked.", info.Name), v.note(v.Visible[0]))
	}
	return b, nil
}

func (v View) defaultProvider() string {
	inUse := func(a usage.NamedAccount) bool { return a.Info.HasLimits() && a.EverSignedIn() }
	if account, found := usage.First(v.All, inUse); found {
		return account.Provider
	}
	return v.Catalog[0].ID
}

func (v View) addPick(b *Best, model string) {
	if room, found := v.Pick(); found {
		b.Pick = &room.ID
		b.ToSelect = &room.NamedAccount
		if room.ID != b.Best.ID {
			b.summary += fmt.Sprintf(" For the next job, use %s: %s.", room.Name, roomWords(room, v.Now))
			b.summary = text.Join(" ", b.summary, v.moveAdvice(room))
		}
		return
	}
	b.NoRoom = v.noRoom()
	b.summary += " " + b.NoRoom
	reachable := slices.DeleteFunc(slices.Clone(v.Visible), func(a usage.NamedAccount) bool { return !v.Reachable(a) })
	if account, found := pick.LeastBad(reachable, model, v.Now); found {
		b.ToSelect = &account
		if account.ID != b.Best.ID {
			b.summary += fmt.Sprintf(" For work that cannot wait, use %s.", account.Name)
		}
	}
}

// Summary gives the answer as plain text, in place of its JSON fields.
func (b Best) Summary() string { return text.Join(" ", b.summary, b.ModelNote) }

// bestWords describes the first of the ranking, and claims no more for it than the figures bear out.
func (v View) bestWords(ranking []pick.Ranked) string {
	r := ranking[0]
	claim := "has the most room"
	j := r.Judge(v.Now)
	switch {
	case r.Left == 0:
		claim = "comes first, but has no room"
	case !v.Reachable(r.NamedAccount):
		claim = "comes first, but cannot be used here"
	case slices.ContainsFunc(ranking, func(other pick.Ranked) bool { return other.Left > r.Left }):
		claim = "comes first"
	case j.Cause == usage.CauseOldFigure:
		claim = "had the most left"
	case !j.Room:
		claim = "has the most left"
	}
	name := r.Name
	where := text.Join(" in ", r.Email, r.WorkingFolder().Path)
	if where != "" {
		name += " (" + where + ")"
	}
	words := fmt.Sprintf("%s %s: %s.", name, claim, BindingWords(r, v.Now))
	if j.Cause == usage.CausePaused || (j.Cause == usage.CauseFull && j.Limit.Key() != r.Binding.Key()) {
		words += fmt.Sprintf(" But for now: %s.", report.Reason(r.NamedAccount, v.Now))
	}
	return words
}

// BindingWords describes the limit that decides an account's rank.
func BindingWords(r pick.Ranked, now time.Time) string {
	figure := fmt.Sprintf("its %s has reset", report.WindowNoun(r.Binding))
	switch {
	case r.IsBlocked(now):
		figure = "blocked by the provider"
	case r.Binding.Known(now):
		figure = text.Join(", ", report.UsedWords(r.Binding, now), report.ResetWords(r.Binding, now))
	}
	return figure + ", read " + text.AgoExact(r.Binding.ReadAt, now)
}

// findWindow also accepts a window as the other views spell it: "5h", "weekly".
func findWindow(info usage.ProviderInfo, name string) (usage.Window, error) {
	if !info.HasLimits() {
		return "", usage.InputError(info.Name + " have no plan limits to rank")
	}
	name = cmp.Or(strings.ToLower(strings.TrimSpace(name)), string(usage.WindowAny))
	var names []string
	for _, window := range slices.Concat([]usage.Window{usage.WindowAny}, info.Windows) {
		if name == string(window) || name == window.Label() || name == windowKind(window) {
			return window, nil
		}
		names = append(names, string(window))
	}
	message := fmt.Sprintf("%s has no window %q; choose from %s", info.Name, text.Name(name), strings.Join(names, ", "))
	return "", usage.InputError(message)
}
