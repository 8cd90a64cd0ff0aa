// Package manual holds the documentation to the program: its examples run, its
// links lead somewhere, and it leaves no command, flag or field out.
package manual

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"brimline/app/build"
	"brimline/app/host"
	"brimline/cli"
	"brimline/providers"
	"brimline/tests/harness"
)

// pages maps each page's path to its text.
func pages(t *testing.T) map[string]string {
	var paths []string
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "docs/*.md", "docs/*/*.md"} {
		found, err := filepath.Glob(filepath.Join(harness.Root(t), pattern))
		harness.Must(t, err)
		paths = append(paths, found...)
	}
	texts := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		harness.Must(t, err)
		texts[path] = string(data)
	}
	return texts
}

func blocks(text, languages string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```(?:"+languages+")\n(.*?)```").FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// newReader has Brimline on the PATH, a daemon running, and stand-ins for the other programs that the examples name.
func newReader(t *testing.T) *harness.Home {
	h := harness.NewHome(t)
	h = h.WithPath(h.Path(".local/bin"))
	for _, program := range []string{"claude", "systemctl", "xdg-open"} {
		h.Install(program, "")
	}
	// The other machine is an empty folder of this one.
	h.Install("ssh", `mkdir -p "$HOME/$1"; export HOME="$HOME/$1" BRIMLINE_HOME=; shift; exec "$@"`)
	harness.Must(t, os.MkdirAll(h.Path(".local/bin"), 0o700))
	harness.Must(t, os.Symlink(harness.Executable(t), h.Path(".local/bin/brimline")))
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	h.SignInClaude(".claude-work", "work", harness.Tomorrow())
	h.SignInCodex(".codex", "dev", harness.Tomorrow())
	reply := harness.ClaudeReply(harness.Used(10, time.Hour), harness.Used(20, 80*time.Hour))
	h.ServeClaude(map[string]http.HandlerFunc{"dev": reply, "work": reply})
	h.Providers.Handle(
		harness.ChatGPTUsage,
		harness.ChatGPTReply(harness.Used(4, time.Hour), harness.Used(12, 80*time.Hour)),
	)
	h.OK("setup", "--yes")
	h.OK("connect")
	h.OK("connect", "claude", "--guard") // doctor would fail Codex's hooks, which nobody here can trust
	h.StartDaemon()
	return h
}

func TestShellExamplesRun(t *testing.T) {
	usesBrimline := regexp.MustCompile(`(?m)(^|[ (]|bin/)brimline [a-z]`)
	for path, text := range pages(t) {
		text = strings.ReplaceAll(text, "go run . ", "brimline ")
		t.Run(strings.TrimPrefix(path, harness.Root(t)+"/"), func(t *testing.T) {
			t.Parallel()
			for _, block := range blocks(text, "sh|console") {
				if usesBrimline.MatchString(block) {
					runExample(newReader(t), block)
				}
			}
		})
	}
}

func runExample(h *harness.Home, block string) {
	// Building, installing and other programs' commands have tests of their own.
	elsewhere := regexp.MustCompile(`^(go |scripts/|(claude|codex|gemini) mcp )`)
	serves := regexp.MustCompile(`^brimline (settings|demo --page)`)
	isTranscript := strings.HasPrefix(block, "$ ")
	script := []string{"set -e\n"}
	for line := range strings.Lines(block) {
		line, isCommand := strings.CutPrefix(line, "$ ")
		line = strings.TrimPrefix(line, "scripts/install.sh && ")
		switch {
		case elsewhere.MatchString(line) || (isTranscript && !isCommand):
		case serves.MatchString(line):
			command, _, _ := strings.Cut(line, "#")
			server := h.With("TMPDIR=" + h.Dir).Start(strings.Fields(command)[1:]...)
			harness.Eventually(h.T, line, func() bool { return strings.Contains(server.Output(), "http://127.0.0.1:") })
		default:
			script = append(script, line)
		}
	}
	result := h.Exec("", "sh", "-c", strings.Join(script, ""))
	if result.Code != 0 {
		h.T.Errorf("exit %d from:\n%s\n%s", result.Code, strings.Join(script, ""), result.Stderr)
	}
}

func TestSettingsAndPriceExamplesAreValid(t *testing.T) {
	for path, text := range pages(t) {
		for _, block := range blocks(text, "jsonc?") {
			h := harness.NewHome(t)
			switch {
			case strings.Contains(block, `"models"`):
				h.Write(h.Data("prices.json"), block)
			case strings.Contains(block, `"folders"`) && !strings.Contains(block, `"version"`),
				strings.Contains(block, `"guard"`):
				h.Configure(block)
			default:
				continue
			}
			warnings := h.Expect(0, "providers").Stderr + h.Expect(0, "prices").Stderr
			if warnings != "" {
				t.Errorf("%s: %s", path, warnings)
			}
		}
	}
}

func TestEverySettingIsDocumented(t *testing.T) {
	page := pages(t)[filepath.Join(harness.Root(t), "docs", "reference", "settings.md")]
	defaults := gjson.Parse(blocks(page, "jsonc")[0])
	settings := gjson.Parse(harness.NewHome(t).OK("config", "get", "--json")).Map()
	if len(settings) == 0 {
		t.Fatal("config get gave no settings")
	}
	for key, value := range settings {
		if !strings.Contains(page, "\n| `"+key+"` |") {
			t.Errorf("%s has no row in settings.md", key)
		}
		for inner := range value.Map() {
			if !defaults.Get(key + "." + inner).Exists() {
				t.Errorf("%s.%s is not among the defaults in settings.md", key, inner)
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	link := regexp.MustCompile(`(?:\]\(|src=")([^)"#:]*)(?:#([^)]+))?[)"]`)
	for path, text := range all {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if !host.Exists(target) || (match[2] != "" && !slices.Contains(anchors(all[target]), match[2])) {
				t.Errorf("%s: %s leads nowhere", path, match[0])
			}
		}
	}
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	all := pages(t)
	readme := filepath.Join(harness.Root(t), "README.md")
	for path := range all {
		name := strings.TrimPrefix(path, harness.Root(t)+"/")
		if path != readme &&
			!strings.Contains(all[readme], "("+name+")") {
			t.Errorf("the README has no link to %s", name)
		}
	}
}

func TestTheChangelogStartsWithThisVersion(t *testing.T) {
	want := "# Changelog\n\n## " + strings.TrimSuffix(build.Version, "-dev") + "\n"
	if !strings.HasPrefix(pages(t)[filepath.Join(harness.Root(t), "CHANGELOG.md")], want) {
		t.Errorf("the changelog does not start with %q", want)
	}
}

func anchors(text string) (found []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		found = append(found, strings.ReplaceAll(words, " ", "-"))
	}
	return found
}

// usages lists the manual's code spans and the lines of its shell examples.
func usages(t *testing.T) (found []string) {
	for path, text := range pages(t) {
		if filepath.Base(path) == "CHANGELOG.md" {
			continue // it is no place to look a flag up
		}
		for _, block := range blocks(text, "sh|console") {
			found = append(found, strings.Split(block, "\n")...)
		}
		for _, span := range regexp.MustCompile("`([^`\n]+)`").FindAllStringSubmatch(text, -1) {
			found = append(found, span[1])
		}
	}
	return found
}

// A flag counts as documented only after its command's name, in one code span or line of an example.
func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	all := usages(t)
	var visit func(*cobra.Command)
	visit = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			start := "(^|^" + parent.Name() + " |" + parent.CommandPath() + " )" + cmd.Name()
			if !cmd.Hidden && !slices.ContainsFunc(all, regexp.MustCompile(start+"( |$)").MatchString) {
				t.Errorf("%s is not documented", cmd.CommandPath())
			}
			if cmd.Name() == "completion" {
				continue // its shells and flags are cobra's
			}
			cmd.Flags().VisitAll(func(flag *pflag.Flag) {
				general := flag.Name == "help" || flag.Name == "json" // commands.md gives these for all
				if !general && !flag.Hidden &&
					!slices.ContainsFunc(
						all,
						regexp.MustCompile(start+` ([^#&;]*[ \[|])?--`+flag.Name+`([^\w-]|$)`).MatchString,
					) {
					t.Errorf("%s --%s is not documented with its command", cmd.CommandPath(), flag.Name)
				}
			})
			visit(cmd)
		}
	}
	visit(cli.New(host.Host{}, providers.All, cli.Streams{}).Root())
}

// documents says where json.md describes each answer: the section, and the rows by how their first cell starts.
var documents = []struct {
	command, section string
	rows             []string
}{
	{
		"demo status",
		"Lanes",
		[]string{"Document", "`status`", "`verdict`", "`roomNow`", "A lane", "A window", "A figure", "An origin"},
	},
	{
		"demo room",
		"Lanes",
		[]string{"Document", "`room`", "`verdict`", "Each of `left`", "`roomNow`", "A figure", "An origin"},
	},
	{"demo lane claude", "Lanes", []string{"Document", "`lane`", "A lane", "A window", "A figure", "An origin"}},
	{"demo breakdown", "Breakdown and report", []string{"`breakdown`", "A share", "A cause", "`size`", "`sizeChange`"}},
	{
		"demo report --since 30d",
		"Breakdown and report",
		[]string{"`report`", "A plan", "A session", "A limit", "`planFit`", "`sizeChange`"},
	},
	{"demo accounts", "Accounts", []string{"`accounts`", "An account", "With numbers", "`extra_usage`", "A limit"}},
	{
		"demo best",
		"Accounts",
		[]string{"`best`", "An account", "With numbers", "In a ranking", "`extra_usage`", "A limit"},
	},
	{"jobs", "Jobs", []string{"A job"}},
	{"providers", "Accounts", []string{"`providers`"}},
	{
		"demo spend --by day,model,project,account",
		"Spend and activity",
		[]string{"`spend`", "A provider", "`plan`", "`total`", "A row"},
	},
	{"demo activity", "Spend and activity", []string{"`activity`", "A session", "A group"}},
	{"guard status", "Guard", []string{"An entry", "The rest", "A session", "A checkpoint"}},
}

// describing gives a section's opening paragraph, and the cells after the first of the named rows.
func describing(page, section string, rows []string) string {
	_, text, _ := strings.Cut(page, "\n## "+section+"\n")
	text, _, _ = strings.Cut(text, "\n## ")
	described, _, _ := strings.Cut(text, "\n|")
	for _, row := range rows {
		cells := regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(row) + `[^|]*(.*)`)
		for _, match := range cells.FindAllStringSubmatch(text, -1) {
			described += match[1]
		}
	}
	return described
}

func TestEveryFieldIsDocumentedWithItsDocument(t *testing.T) {
	page := pages(t)[filepath.Join(harness.Root(t), "docs", "reference", "json.md")]
	h := newReader(t)
	h.OK("guard", "checkpoint", "--done", "one", "--next", "two")
	h.OK("run", "--", "claude")
	for _, d := range documents {
		described := describing(page, d.section, d.rows)
		if strings.Contains(described, "(#jobs)") {
			described += describing(page, "Jobs", []string{"A job"})
		}
		missing := map[string]bool{}
		var visit func(key, value gjson.Result) bool
		visit = func(key, value gjson.Result) bool {
			if key.Type == gjson.String && !strings.Contains(described, "`"+key.Str+"`") {
				missing[key.Str] = true
			}
			if value.IsObject() || value.IsArray() {
				value.ForEach(visit)
			}
			return true
		}
		gjson.Parse(h.OK(append(strings.Fields(d.command), "--json")...)).ForEach(visit)
		if len(missing) > 0 {
			t.Errorf("%s: not in its rows of json.md: %v", d.command, slices.Sorted(maps.Keys(missing)))
		}
	}
}
