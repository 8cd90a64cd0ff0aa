package usage

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"brimline/app/text"
)

// ProviderInfo holds what shared code must know about a provider, as data, so that
// nothing has to switch on a provider's name.
type ProviderInfo struct {
	ID      string   // in settings and the accounts view: "chatgpt"
	Handle  string   // in `status` and `lane`: "codex"
	Name    string   // for people: "Codex"
	Tool    string   // the program that owns the sign-in: "Claude Code"
	Aliases []string // further names accepted as input, and MCP client names

	OnByDefault bool
	// PlugIn marks a provider that only a source knows.
	PlugIn bool
	// Windows are those that best_account accepts; none means no plan limits.
	Windows []Window
	// PeriodIsBillingCycle makes the window "period" match a limit of any length.
	PeriodIsBillingCycle bool
	// Pools lists, by a limit's scope, the model families that its name does not spell out.
	Pools map[string][]string
	// Models is how the names of the plan's models begin, in lower case, for a plan that other agents use with a key.
	Models string
	// Hosts are the endpoints at which another maker's agent uses the plan with a key.
	Hosts []string
	// FolderVariable selects an account folder, for providers that have several.
	FolderVariable string
	// Command starts work on the plan from a shell: "claude".
	Command string
	// Subscription is the name under which the plan is sold, where that is not Name.
	Subscription string
	// Offer is shown when the provider is turned on, if that alone brings no limits.
	Offer string
	// PlanPrices are USD a month, by the plan's name as Identity.Plan gives it.
	PlanPrices map[string]float64
	// PlanSizes are the advertised sizes of personal plans, as multiples of the smallest.
	PlanSizes map[string]float64
	// ModelPrices is the text of a price file with the models that the provider makes.
	ModelPrices []byte
	PriceList   PriceList
	StatusPage  StatusPage
	// Switches are the provider's own settings.
	Switches []Switch
	// RoutesNote introduces the status line and the switches, where limits arrive only by those.
	RoutesNote string
	// Colour marks the provider in charts, as "#rrggbb". Without one, its id decides.
	Colour string
	// OnThisMachine credits the provider with every request that a local model served.
	OnThisMachine bool
}

// PriceList says where `prices update` finds a provider's models at models.dev.
type PriceList struct {
	Maker string
	// HourWriteFactor is the price of a one-hour cache write over that of input, which the list lacks.
	HourWriteFactor float64
}

// Switch is a top-level setting that is true or false, and off by default.
type Switch struct{ Key, Label, Help string }

// FullName labels the provider's switch: "Codex (ChatGPT)".
func (p ProviderInfo) FullName() string {
	if p.Subscription == "" {
		return p.Name
	}
	return p.Name + " (" + p.Subscription + ")"
}

// OffAdvice says how to turn the provider on.
func (p ProviderInfo) OffAdvice() string {
	return fmt.Sprintf("%s is turned off; run `brimline providers on %s`.", p.Name, p.ID)
}

// FolderAdvice says how to add an account folder that is not known.
func (p ProviderInfo) FolderAdvice(path string) string {
	const advice = "Brimline knows no account in %s; add the folder to folders.%s in the settings."
	return fmt.Sprintf(advice, text.Printable(path, 500), p.ID)
}

// HasLimits is false for a provider that only counts tokens.
func (p ProviderInfo) HasLimits() bool { return len(p.Windows) > 0 }

// Catalog lists every provider, in the order they are shown.
type Catalog []ProviderInfo

// Find accepts any of a provider's names, ignoring case, spaces and punctuation.
func (c Catalog) Find(name string) (ProviderInfo, error) {
	wanted := fold(name)
	for _, p := range c {
		names := append([]string{p.ID, p.Handle, p.Name, p.Tool}, p.Aliases...)
		if wanted != "" && slices.ContainsFunc(names, func(n string) bool { return fold(n) == wanted }) {
			return p, nil
		}
	}
	return ProviderInfo{}, InputError(
		fmt.Sprintf("unknown provider %q; choose from %s", text.Name(name), strings.Join(c.IDs(), ", ")),
	)
}

// IDs lists the providers' ids.
func (c Catalog) IDs() []string {
	ids := make([]string, len(c))
	for i, p := range c {
		ids[i] = p.ID
	}
	return ids
}

// InputError is a question that makes no sense, as opposed to a failure to answer it.
type InputError string

func (e InputError) Error() string { return string(e) }

func fold(name string) string { return strings.Join(words(name), "") }

func words(name string) []string {
	return strings.FieldsFunc(
		strings.ToLower(name),
		func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) },
	)
}
