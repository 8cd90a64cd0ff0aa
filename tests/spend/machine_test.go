// Package spend_test checks spend and activity from logs on disk to what the commands print.
package spend_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"brimline/app/engine"
	"brimline/app/host"
	"brimline/app/report/spending"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/usage"
	"brimline/cli"
	"brimline/providers"
	"brimline/tests/harness"
)

const allOn = `{"providers":{"chatgpt":true,"gemini":true,"grok":true,"local":true}}`

// machine runs the commands and the ledger's scanner inside the test, on a clock that the test sets.
type machine struct {
	*harness.Home
	now     time.Time
	scanner *ledger.Scanner
}

func newMachine(t testing.TB, now string) *machine {
	m := &machine{Home: harness.NewHome(t), now: at(t, now)}
	m.Configure(allOn)
	return m
}

func at(t testing.TB, stamp string) time.Time {
	parsed, err := time.Parse(time.RFC3339, stamp)
	harness.Must(t, err)
	return parsed
}

func (m *machine) app(streams cli.Streams) *cli.App {
	return cli.New(host.Host{
		OS: "linux", Home: m.Dir, Environ: m.Env, Now: func() time.Time { return m.now },
		Run: func(context.Context, host.Command) (host.Output, error) {
			return host.Output{}, errors.New("no programs here")
		},
	}, providers.All, streams)
}

// tryScan is one turn of the running app. Setting m.scanner to nil restarts that.
func (m *machine) tryScan(thorough bool) (usage.LogUpdate, error) {
	app := m.app(cli.Streams{})
	if m.scanner == nil {
		m.scanner = &ledger.Scanner{Providers: app.Providers, Store: app.Ledger, Now: app.Host.Now}
	}
	settings, err := app.Settings.Load()
	harness.Must(m.T, err)
	accounts := (&engine.Engine{Providers: app.Providers, Now: app.Host.Now}).Accounts(
		context.Background(),
		settings,
		nil,
	)
	harness.Must(m.T, app.Limits.SaveSnapshot(usage.Snapshot{UpdatedAt: m.now, Accounts: accounts}))
	return m.scanner.Scan(context.Background(), accounts, settings, thorough)
}

func (m *machine) scan() usage.LogUpdate {
	m.T.Helper()
	update, err := m.tryScan(true)
	harness.Must(m.T, err)
	return update
}

func (m *machine) run(code int, args ...string) harness.Result {
	m.T.Helper()
	var out, errs strings.Builder
	got := m.app(cli.Streams{Out: &out, Err: &errs}).Execute(args)
	if got != code {
		m.T.Fatalf("brimline %q: exit %d, want %d\n%s%s", args, got, code, &out, &errs)
	}
	return harness.Result{Stdout: out.String(), Stderr: errs.String()}
}

func (m *machine) spend(flags ...string) spending.Spend {
	m.T.Helper()
	return harness.Decode[spending.Spend](m.T, m.run(0, append([]string{"spend", "--json"}, flags...)...).Stdout)
}

func (m *machine) activity(flags ...string) spending.Activity {
	m.T.Helper()
	return harness.Decode[spending.Activity](m.T, m.run(0, append([]string{"activity", "--json"}, flags...)...).Stdout)
}

// tokensBy gives the month's tokens by "provider key".
func (m *machine) tokensBy(key spending.RowKey, flags ...string) map[string]int64 {
	m.T.Helper()
	tokens := map[string]int64{}
	for _, row := range m.spend(append(flags, "--by", string(key))...).Rows {
		tokens[row.Provider+" "+row.Get(key)] = row.Sum()
	}
	return tokens
}

// total adds up a provider's rows of the month.
func (m *machine) total(provider string, flags ...string) (total spend.Total) {
	m.T.Helper()
	for _, row := range m.spend(append(flags, "--by", "day")...).Rows {
		if row.Provider == provider {
			total.Add(spend.Total{Requests: row.Requests, Tokens: row.Tokens, USD: row.USD()})
		}
	}
	total.USD = math.Round(total.USD*1e6) / 1e6
	return total
}

func (m *machine) add(name, content string) {
	m.T.Helper()
	harness.Must(m.T, os.MkdirAll(filepath.Dir(m.Path(name)), 0o700))
	file, err := os.OpenFile(m.Path(name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	harness.Must(m.T, err)
	_, err = file.WriteString(content)
	harness.Must(m.T, errors.Join(err, file.Close()))
}

// later moves the clock on by a minute, and gives its time as logs write it.
func (m *machine) later() string {
	m.now = m.now.Add(time.Minute)
	return m.now.Format(time.RFC3339)
}

// write is Write on the test's clock, a minute later.
func (m *machine) write(name, content string) {
	m.later()
	m.Write(name, content)
	harness.Must(m.T, os.Chtimes(m.Path(name), m.now, m.now))
}

// signInClaude is SignInClaude on the test's clock, a minute later.
func (m *machine) signInClaude(folder, user string) {
	m.SignInClaude(folder, user, m.now.Add(time.Hour))
	m.write(folder+"/.credentials.json", m.Read(folder+"/.credentials.json"))
}

func (m *machine) copySamples(from, to string) {
	harness.Must(m.T, os.CopyFS(m.Path(to), os.DirFS(filepath.Join("testdata", from))))
}

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	harness.Must(t, err)
	return string(data)
}

// filesIn reads the files below a folder, by their relative names.
func filesIn(t testing.TB, dir string) map[string]string {
	files := map[string]string{}
	harness.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}

const transcript = ".claude/projects/-work-shop/one.jsonl"

// reply is a line of a Claude transcript. Left alone, it is worth $20 a million output tokens.
type reply struct {
	id, at, model, cwd, session string
	output                      int64
	usage                       string // further members, each with a comma after it
}

func (r reply) String() string {
	return fmt.Sprintf(
		`{"message":{"id":"%s","model":"%s","usage":{%s"output_tokens":%d}},"requestId":"req","type":"assistant",`+
			`"timestamp":"%s","cwd":"%s","sessionId":"%s"}`+"\n",
		r.id,
		cmp.Or(r.model, "claude-opus-5-5"),
		r.usage,
		r.output,
		cmp.Or(r.at, "2027-01-02T11:50:00Z"),
		cmp.Or(r.cwd, "/src/shop"),
		cmp.Or(r.session, "one"),
	)
}

const noon = "2027-01-02T12:00:00Z"

func providerNamed(t testing.TB, answer spending.Spend, name string) spending.ProviderSpend {
	t.Helper()
	for _, p := range answer.Providers {
		if p.Provider == name {
			return p
		}
	}
	t.Fatalf("no provider %s in %+v", name, answer.Providers)
	return spending.ProviderSpend{}
}
