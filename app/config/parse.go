package config

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"brimline/app/text"
	"brimline/app/usage"
)

// MaxSize is the largest settings file that is read.
const MaxSize = 1 << 20

// Parse reads the text of config.json, which is nil when there is no file. An invalid value is reported as a *KeyError.
func Parse(data []byte, catalog usage.Catalog) (Settings, error) {
	root, source, err := parseTree(data)
	if err != nil {
		return Settings{}, err
	}
	p := parser{decoder: decoder{source: source}, catalog: catalog, settings: Defaults(catalog)}
	p.object(node{value: root}, p.topLevel)
	p.settings.Warnings = p.warnings
	return p.settings, p.err
}

func parseTree(data []byte) (root hujson.Value, source []byte, err error) {
	if data == nil {
		data = []byte("{\n}\n")
	}
	if source, err = text.Decode(data); err != nil {
		return root, nil, err
	}
	// A save that failed leaves this, and the defaults might read tokens that the user had ruled out.
	if len(bytes.TrimSpace(source)) == 0 {
		return root, nil, errors.New("the file is empty; for the defaults, delete it or write {} in it")
	}
	root, err = text.ParseJSONC(source)
	return root, source, err
}

type parser struct {
	decoder
	catalog  usage.Catalog
	settings Settings
}

func (p *parser) topLevel(n node) {
	s := &p.settings
	switch n.key {
	case "providers":
		p.byProvider(n, func(provider usage.ProviderInfo, n node) { s.Providers[provider.ID] = p.boolean(n) })
	case "folders":
		p.byProvider(n, p.folders)
	case "accounts":
		p.object(n, p.account)
	case "main":
		s.Main = strings.ToLower(p.string(n))
	case "refresh_minutes":
		s.RefreshMinutes = p.number(n, 3, 10)
	case "read_tokens":
		s.ReadTokens = p.boolean(n)
	case "run_agy":
		s.RunAgy = p.boolean(n)
	case "notify_at":
		s.NotifyAt = []float64{}
		p.list(n, func(level node) { s.NotifyAt = append(s.NotifyAt, p.number(level, 1, 100)) })
		slices.Sort(s.NotifyAt)
		s.NotifyAt = slices.Compact(s.NotifyAt)
	case "guard":
		p.guard(n)
	default:
		p.unknown(n)
	}
}

func (p *parser) byProvider(n node, each func(usage.ProviderInfo, node)) {
	seen := map[string]string{}
	p.object(n, func(n node) {
		provider, err := p.catalog.Find(n.key)
		switch {
		case err != nil:
			p.unknown(n)
		case seen[provider.ID] != "":
			p.fail(n, fmt.Sprintf("names the same provider as %q", seen[provider.ID]))
		default:
			seen[provider.ID] = n.key
			each(provider, n)
		}
	})
}

func (p *parser) folders(provider usage.ProviderInfo, n node) {
	if provider.FolderVariable == "" {
		p.unknown(n)
		return
	}
	p.list(n, func(entry node) {
		folder := p.string(entry)
		if !filepath.IsAbs(folder) && !strings.HasPrefix(folder, "~/") {
			p.fail(entry, "must hold full paths, starting with / or ~/")
		}
		p.settings.Folders[provider.ID] = append(p.settings.Folders[provider.ID], folder)
	})
}

func (p *parser) account(n node) {
	var account Account
	p.object(n, func(n node) {
		switch n.key {
		case "label":
			account.Label = text.Name(p.string(n))
		case "hidden":
			account.Hidden = p.boolean(n)
		case "plan_usd":
			account.PlanUSD = new(p.number(n, 0, 100_000))
		default:
			p.unknown(n)
		}
	})
	p.settings.Accounts[n.key] = account
}

func (p *parser) guard(n node) {
	g := &p.settings.Guard
	var warn, weeklyWarn *node
	p.object(n, func(n node) {
		switch n.key {
		case "threshold_pause":
			g.ThresholdPause = p.number(n, 1, 100)
		case "threshold_warn":
			g.ThresholdWarn, warn = p.number(n, 1, 100), &n
		case "weekly_enabled":
			g.WeeklyEnabled = p.boolean(n)
		case "weekly_threshold_pause":
			g.WeeklyThresholdPause = p.number(n, 1, 100)
		case "weekly_threshold_warn":
			g.WeeklyThresholdWarn, weeklyWarn = p.number(n, 1, 100), &n
		case "weekly_pause_within_hours":
			g.WeeklyPauseWithinHours = new(p.number(n, 0, 168))
		case "cooldown_margin_seconds":
			g.CooldownMarginSeconds = p.number(n, 0, 3600)
		case "mode":
			if g.Mode = GuardMode(strings.ToLower(p.string(n))); g.Mode != ModeHold && g.Mode != ModeStop {
				p.fail(n, `must be "hold" or "stop"`)
			}
		default:
			p.unknown(n)
		}
	})
	p.warnBeforePause(warn, &g.ThresholdWarn, g.ThresholdPause)
	p.warnBeforePause(weeklyWarn, &g.WeeklyThresholdWarn, g.WeeklyThresholdPause)
}

// warnBeforePause refuses a written warning level above the pause level. A
// default one moves down instead, so that lowering the pause alone is enough.
func (p *parser) warnBeforePause(written *node, warn *float64, pause float64) {
	const defaultBand = 5
	switch {
	case written == nil && *warn >= pause:
		*warn = max(pause-defaultBand, 1)
	case *warn > pause:
		p.fail(*written, fmt.Sprintf("must not be above the pause threshold, %g", pause))
	}
}
