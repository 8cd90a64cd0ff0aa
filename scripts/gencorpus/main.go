// Gencorpus writes a fake home folder of Claude Code, Codex and Gemini CLI
// logs, and truth.json with the totals a correct reader must report.
//
//	go run ./scripts/gencorpus -home DIR -mb 200 -seed 1 -now 2027-01-02T12:00:00Z
//
// Each API request is recorded when it is invented; truth.json never comes from
// reading the logs back. The same flags give the same bytes on any platform.
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"time"
)

const (
	canary      = "CANARY-PROMPT"
	projectRoot = "/home/dev/secret-client/"
	kb          = 1 << 10
	mb          = 1 << 20
	day         = 24 * time.Hour
)

var projects = []string{"storefront", "storefront", "storefront", "api-server", "api-server",
	"mobile-app", "data.pipeline", "infra_tools", "design system", "café-menü"}

func main() {
	log.SetFlags(0)
	home := flag.String("home", "", "folder to create; must be absent or empty")
	seed := flag.Uint64("seed", 1, "random seed")
	size := flag.Int("mb", 200, "approximate size in MiB")
	days := flag.Int("days", 45, "days of history")
	logs := flag.Int("logs", 0, "write about this many short logs, in place of -mb")
	nowText := flag.String("now", "", "end of the history, RFC 3339 (default: current time)")
	flag.Parse()
	if *home == "" || *size < 1 || *days < 1 {
		log.Fatal("need -home DIR, and -mb and -days of at least 1")
	}
	entries, _ := os.ReadDir(*home)
	if len(entries) > 0 {
		log.Fatalf("%s is not empty", *home)
	}
	now := time.Now()
	if *nowText != "" {
		var err error
		now, err = time.Parse(time.RFC3339, *nowText)
		check(err)
	}

	g := &generator{rng: rng{*seed}, home: *home, now: now.UTC().Truncate(time.Second), days: *days, short: *logs > 0,
		planted: map[string]bool{}, served: map[bucket]tokens{}, written: map[string]int{}}
	g.prose = g.newPool(g.proseLine)
	g.code = g.newPool(g.codeLine)
	g.blob = g.chars(base64Chars, 7*mb)
	for _, p := range []struct {
		name    string
		percent int
		write   func(session)
	}{{"claude", 62, g.claudeSession}, {"codex", 30, g.codexSession}, {"gemini", 8, g.geminiSession}} {
		if *logs > 0 {
			g.fillShort(p.name, g.files+*logs*p.percent/100, p.write)
		} else {
			g.fill(p.name, *size*mb/100*p.percent, p.write)
		}
	}
	g.writeTruth()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

type generator struct {
	rng
	home        string
	now         time.Time
	days        int
	short       bool // texts and images are cut, and subagents are brief
	files       int  // written so far
	prose, code pool
	blob        string
	planted     map[string]bool // the traps so far
	served      map[bucket]tokens
	written     map[string]int // bytes, by provider
}

func (g *generator) writeFile(name string, data []byte, mtime time.Time) {
	g.files++
	path := filepath.Join(g.home, filepath.FromSlash(name))
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, data, 0o644))
	check(os.Chtimes(path, mtime, mtime))
}
