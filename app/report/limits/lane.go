package limits

import (
	"cmp"
	"strings"
	"time"

	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// Confidence says how a figure was obtained.
type Confidence string

// The confidences.
const (
	ConfidenceOfficial  Confidence = "official"
	ConfidenceMeasured  Confidence = "measured"
	ConfidenceEstimated Confidence = "estimated"
	ConfidenceUnknown   Confidence = "unknown"
)

// WindowState says whether a window's figure holds now.
type WindowState string

// The states of a window.
const (
	StateLive        WindowState = "live"
	StateResetPassed WindowState = "reset_passed"
	StateUnknown     WindowState = "unknown"
)

// Lane is one account in the lanes view. Its own figures are those of its headline window.
type Lane struct {
	Lane          string       `json:"lane" jsonschema:"The lane's id, such as claude or claude:work."`
	Provider      string       `json:"provider"`
	Name          string       `json:"name"`
	Account       *string      `json:"account" jsonschema:"The account's id."`
	Email         *string      `json:"email"`
	AccountStatus usage.Status `json:"accountStatus"`
	Plan          *string      `json:"plan"`
	Window        *string      `json:"window" jsonschema:"The headline window."`
	Figure
	Status string `json:"status" jsonschema:"The pace in capitals, PAUSED or NO DATA."`
	Provenance
	Stale        bool          `json:"stale" jsonschema:"The reading is missing or over 15 minutes old."`
	PausedUntil  *time.Time    `json:"pausedUntil" jsonschema:"Set while the guard pauses the account."`
	Note         *string       `json:"note" jsonschema:"What is wrong, and what to do about it."`
	Windows      []Window      `json:"windows"`
	BankedResets *BankedResets `json:"bankedResets,omitempty" jsonschema:"Only the user may redeem them."`
}

// Window is one limit of a lane.
type Window struct {
	Window string  `json:"window" jsonschema:"5h (or another length), day, week, month or period."`
	Scope  *string `json:"scope" jsonschema:"The model or pool that it covers; null when account-wide."`
	Figure
	State WindowState `json:"state"`
	Provenance
}

// Figure is how much of a window is used, and how fast.
type Figure struct {
	UsedPercent      *float64    `json:"usedPercent" jsonschema:"As read; null when unknown or after the reset."`
	EstimatedPercent *float64    `json:"estimatedPercent" jsonschema:"With the use logged since; go by it if set."`
	Basis            usage.Basis `json:"basis"`
	ResetsAt         *time.Time  `json:"resetsAt"`
	ResetsIn         *string     `json:"resetsIn"`
	Pace             usage.Pace  `json:"pace"`
	ForecastEmptyAt  *time.Time  `json:"forecastEmptyAt" jsonschema:"When a window that is running hot reaches 100%."`
}

// Provenance is where a figure came from, and how long ago.
type Provenance struct {
	Confidence        Confidence `json:"confidence"`
	Source            *string    `json:"source"`
	ReadingAgeSeconds *int64     `json:"readingAgeSeconds"`
	ReadingAge        *string    `json:"readingAge"`
}

// Describe gives an account as `status` and `lane` show it.
func (v View) Describe(account usage.NamedAccount) Lane {
	headline, hasFigure := account.Headline(v.Now)
	out := Lane{
		Lane:          account.Handle,
		BankedResets:  bankedResets(account, v.Now),
		Provider:      account.Info.Handle,
		Name:          account.Name,
		Account:       report.OrNull(account.ID),
		Email:         report.OrNull(account.Email),
		AccountStatus: account.Status,
		Plan:          report.OrNull(account.Plan),
		Figure:        v.figure(account, headline),
		Status:        "NO DATA",
		Provenance:    v.provenance(account.LastRead(v.Now)),
		Stale:         account.Stale(v.Now),
		Note:          report.OrNull(v.note(account)),
		PausedUntil:   report.Stamp(account.PausedUntil),
		Windows:       []Window{},
	}
	if hasFigure {
		out.Window = new(headline.Label())
	}
	if hasFigure || out.Pace == usage.PaceSpent {
		out.Status = strings.ToUpper(strings.ReplaceAll(string(out.Pace), "_", " "))
	}
	if account.Paused(v.Now) {
		out.Status = "PAUSED"
	}
	for _, l := range account.Limits {
		out.Windows = append(out.Windows, Window{
			Window: l.Label(), Scope: report.OrNull(l.Scope), Figure: v.figure(account, l),
			State: v.state(l), Provenance: v.provenance(l.ReadAt, l.Source),
		})
	}
	return out
}

// note says what the account's own figures do not.
func (v View) note(account usage.NamedAccount) string {
	var state, wallet string
	advice := account.Advice(v.Now)
	cause := account.Judge(v.Now).Cause
	unexplained := cause == usage.CauseNoFigure && advice == "" && !account.PaysByUse()
	if report.Noted(cause) || unexplained {
		state = text.Sentence(report.Reason(account, v.Now))
	}
	if account.PaysByUse() {
		wallet = "Extra usage: " + report.WalletWords(*account.Wallet) + "."
	}
	return text.Join(" ", state, advice, UnconfirmedNote(account), wallet)
}

// UnconfirmedNote says that the latest reading is not the one shown. It is "" if it is.
func UnconfirmedNote(account usage.NamedAccount) string {
	var names []string
	for _, l := range account.Limits {
		if l.Disputed() {
			names = append(names, report.WindowNoun(l))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "The last reading of its " + text.List(names) + " was out of line, and counts only if the next one agrees."
}

func (v View) figure(account usage.NamedAccount, l usage.Limit) Figure {
	f := Figure{
		Basis:           l.Figure(v.Now).Basis,
		ResetsAt:        report.Stamp(l.ResetsAt),
		Pace:            account.Pace(l, v.Now),
		ForecastEmptyAt: report.Stamp(account.EmptyAt(l, v.Now)),
	}
	if l.Live(v.Now) {
		f.UsedPercent = l.Percent
	}
	if f.Basis == usage.BasisEstimated {
		f.EstimatedPercent = new(l.Used(v.Now))
	}
	if l.ResetsAt.After(v.Now) {
		f.ResetsIn = new(text.Span(l.ResetsAt.Sub(v.Now)))
	}
	return f
}

func (v View) state(l usage.Limit) WindowState {
	switch {
	case l.HasReset(v.Now):
		return StateResetPassed
	case !l.Live(v.Now):
		return StateUnknown
	}
	return StateLive
}

func (v View) provenance(readAt time.Time, source usage.Source) Provenance {
	if readAt.IsZero() {
		return Provenance{Confidence: ConfidenceUnknown}
	}
	age := usage.Age(readAt, v.Now)
	p := Provenance{
		Confidence:        ConfidenceMeasured,
		Source:            new(report.SourceName(source)),
		ReadingAgeSeconds: report.WholeSeconds(age),
		ReadingAge:        new(text.Span(age)),
	}
	if source.Official() {
		p.Confidence = ConfidenceOfficial
	}
	return p
}

// LaneDetail is the answer of `lane` and lane_detail.
type LaneDetail struct {
	SchemaVersion int       `json:"schemaVersion"`
	GeneratedAt   time.Time `json:"generatedAt"`
	Lane

	summary string
}

// Detail describes one lane with every window.
func (v View) Detail(account usage.NamedAccount) LaneDetail {
	described := v.Describe(account)
	var windows []string
	for _, l := range account.Limits {
		figure := ""
		if l.Known(v.Now) {
			figure = l.Figure(v.Now).InFull() + ", " + report.PaceWords(account, l, v.Now)
		}
		windows = append(windows, l.Title()+" "+cmp.Or(text.Join(", ", figure, report.ResetWords(l, v.Now)), "unknown"))
	}
	summary := account.Name + ": " + text.Join("; ", append(windows, report.ReadWords(account, v.Now))...)
	if len(windows) > 0 || described.ReadingAge != nil {
		summary += "."
	}
	return LaneDetail{
		SchemaVersion: report.SchemaVersion, GeneratedAt: v.GeneratedAt(), Lane: described,
		summary: text.Join(" ", strings.TrimSpace(summary), v.note(account)),
	}
}

// Summary gives the answer as plain text, in place of its JSON fields.
func (d LaneDetail) Summary() string { return d.summary }
