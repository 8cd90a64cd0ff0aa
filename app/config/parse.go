package config

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"brimline/app/jsonc"
	"brimline/app/text"
	"brimline/app/usage"
)

// MaxSize is the largest settings file that is read.
const MaxSize = 1 << 20

// Parse reads the text of config.json, which is nil when there is no file.
// An invalid value is reported as a *jsonc.KeyError.
func Parse(data []byte, catalog usage.Catalog) (Settings, error) {
	source, err := sourceOf(data)
	if err != nil {
		return Settings{}, err
	}
	decoder, root, err := jsonc.Decode(source)
	if err != nil {
		return Settings{}, err
	}
	p := parser{Decoder: decoder, catalog: catalog, settings: Defaults(catalog)}
	p.Object(root, p.topLevel)
	p.settings.Warnings = p.Warnings
	return p.settings, p.Err
}

func sourceOf(data []byte) ([]byte, error) {
	if data == nil {
		return []byte("{\n}\n"), nil
	}
	source, err := text.Decode(data)
	// A failed save leaves an empty file, and the defaults might read tokens that the user had ruled out.
	if err == nil && len(bytes.TrimSpace(source)) == 0 {
		err = errors.New("the file is empty; for the defaults, delete it or write {} in it")
	}
	return source, err
}

type parser struct {
	*jsonc.Decoder
	catalog  usage.Catalog
	settings Settings
}

func (p *parser) topLevel(n jsonc.Node) {
	s := &p.settings
	switch n.Key {
	case "providers":
		p.byProvider(n, func(provider usage.ProviderInfo, n jsonc.Node) {
			s.Providers[provider.ID] = p.Bool(n)
			s.Decided[provider.ID] = true
		})
	case "folders":
		p.byProvider(n, p.folders)
	case "accounts":
		p.Object(n, p.account)
	case "main":
		s.Main = strings.ToLower(p.Text(n))
	case "pinned":
		p.List(n, func(entry jsonc.Node) { s.Pinned = append(s.Pinned, strings.ToLower(p.Text(entry))) })
		if len(s.Pinned) > MaxPinned {
			p.Fail(n, fmt.Sprintf("can hold at most %d plans", MaxPinned))
		}
	case "refresh_minutes":
		s.RefreshMinutes = p.Number(n, 3, 10)
	case "read_tokens":
		s.ReadTokens = p.Bool(n)
	case "status_pages":
		s.StatusPages = p.Bool(n)
	case "show":
		s.Show = p.show(n)
	case "work_days":
		s.WorkDays = p.workDays(n)
	case "notify_at":
		s.NotifyAt = []float64{}
		p.List(n, func(level jsonc.Node) { s.NotifyAt = append(s.NotifyAt, p.Number(level, 1, 100)) })
		slices.Sort(s.NotifyAt)
		s.NotifyAt = slices.Compact(s.NotifyAt)
	case "guard":
		p.guard(n)
	case "keep_awake":
		s.KeepAwake = p.Bool(n)
	case onEventKey:
		s.OnEvent = new(p.program(n, `["curl", "--json", "@-", "https://example.com/hook"]`))
	case sourcesKey:
		p.Object(n, p.source)
	default:
		p.providerSwitch(n)
	}
}

func (p *parser) providerSwitch(n jsonc.Node) {
	if _, declared := p.settings.Switches[n.Key]; !declared {
		p.Unknown(n)
		return
	}
	p.settings.Switches[n.Key] = p.Bool(n)
}

func (p *parser) byProvider(n jsonc.Node, each func(usage.ProviderInfo, jsonc.Node)) {
	seen := map[string]string{}
	p.Object(n, func(n jsonc.Node) {
		provider, err := p.catalog.Find(n.Key)
		switch {
		case err != nil:
			p.Unknown(n)
		case seen[provider.ID] != "":
			p.Fail(n, fmt.Sprintf("names the same provider as %q", seen[provider.ID]))
		default:
			seen[provider.ID] = n.Key
			each(provider, n)
		}
	})
}

func (p *parser) folders(provider usage.ProviderInfo, n jsonc.Node) {
	if provider.FolderVariable == "" {
		p.Unknown(n)
		return
	}
	p.List(n, func(entry jsonc.Node) {
		folder := p.Text(entry)
		if !filepath.IsAbs(folder) && !strings.HasPrefix(folder, "~/") {
			p.Fail(entry, "must hold full paths, starting with / or ~/")
		}
		p.settings.Folders[provider.ID] = append(p.settings.Folders[provider.ID], folder)
	})
}

func (p *parser) account(n jsonc.Node) {
	var account Account
	p.Object(n, func(n jsonc.Node) {
		switch n.Key {
		case "label":
			account.Label = text.Name(p.Text(n))
		case "hidden":
			account.Hidden = p.Bool(n)
		case "keep":
			account.Keep = p.Number(n, 0, usage.MaxReserve)
		case "keep_week":
			account.KeepWeek = p.Number(n, 0, usage.MaxReserve)
		case "plan_usd":
			account.PlanUSD = new(p.Number(n, 0, 100_000))
		default:
			p.Unknown(n)
		}
	})
	p.settings.Accounts[n.Key] = account
}

func (p *parser) guard(n jsonc.Node) {
	g := &p.settings.Guard
	var warn, weeklyWarn *jsonc.Node
	p.Object(n, func(n jsonc.Node) {
		switch n.Key {
		case "threshold_pause":
			g.ThresholdPause = p.Number(n, 1, 100)
		case "threshold_warn":
			g.ThresholdWarn = p.Number(n, 1, 100)
			warn = &n
		case "weekly_enabled":
			g.WeeklyEnabled = p.Bool(n)
		case "weekly_threshold_pause":
			g.WeeklyThresholdPause = p.Number(n, 1, 100)
		case "weekly_threshold_warn":
			g.WeeklyThresholdWarn = p.Number(n, 1, 100)
			weeklyWarn = &n
		case "weekly_pause_within_hours":
			g.WeeklyPauseWithinHours = new(p.Number(n, 0, 168))
		case "cooldown_margin_seconds":
			g.CooldownMarginSeconds = p.Number(n, 0, 3600)
		case "mode":
			g.Mode = GuardMode(strings.ToLower(p.Text(n)))
			if g.Mode != ModeHold && g.Mode != ModeStop {
				p.Fail(n, `must be "hold" or "stop"`)
			}
		default:
			p.Unknown(n)
		}
	})
	p.warnBeforePause(warn, &g.ThresholdWarn, g.ThresholdPause)
	p.warnBeforePause(weeklyWarn, &g.WeeklyThresholdWarn, g.WeeklyThresholdPause)
}

// warnBeforePause refuses a written warning level above the pause level. A
// default one moves down instead, so that lowering the pause alone is enough.
func (p *parser) warnBeforePause(written *jsonc.Node, warn *float64, pause float64) {
	const defaultBand = 5
	switch {
	case written == nil && *warn >= pause:
		*warn = max(pause-defaultBand, 1)
	case *warn > pause:
		p.Fail(*written, fmt.Sprintf("must not be above the pause threshold, %g", pause))
	}
}
