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
	"brimline/app/ledger"
	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/cli"
	"brimline/providers"
	"brimline/tests/harness"
)

const allOn = `{"providers":{"chatgpt":true,"gemini":true,"grok":true,"local":true}}`

// desk runs the commands and the ledger's keeper inside the test, on a clock that the test sets.
type desk struct {
	*harness.Home
	now    time.Time
	keeper *ledger.Scanner
}

func newDesk(t testing.TB, now string) *desk {
	d := &desk{Home: harness.NewHome(t), now: at(t, now)}
	d.Configure(allOn)
	return d
}

func at(t testing.TB, stamp string) time.Time {
	parsed, err := time.Parse(time.RFC3339, stamp)
	harness.Must(t, err)
	return parsed
}

func (d *desk) app(streams cli.Streams) *cli.App {
	return cli.New(host.Host{
		OS: "linux", Home: d.Dir, Environ: d.Env, Now: func() time.Time { return d.now },
		Run: func(context.Context, host.Command) (host.Output, error) {
			return host.Output{}, errors.New("no programs here")
		},
	}, providers.All, streams)
}

// tryScan is one turn of the running app. Setting d.keeper to nil restarts that.
func (d *desk) tryScan(thorough bool) (usage.LogUpdate, error) {
	app := d.app(cli.Streams{})
	if d.keeper == nil {
		d.keeper = &ledger.Scanner{Providers: app.Providers, Store: app.Ledger, Now: app.Host.Now}
	}
	settings, err := app.Settings.Load()
	harness.Must(d.T, err)
	accounts := (&engine.Engine{Providers: app.Providers, Now: app.Host.Now}).Accounts(context.Background(), settings, nil)
	harness.Must(d.T, app.Limits.SaveSnapshot(usage.Snapshot{UpdatedAt: d.now, Accounts: accounts}))
	return d.keeper.Scan(context.Background(), accounts, settings, thorough)
}

func (d *desk) scan() usage.LogUpdate {
	d.T.Helper()
	news, err := d.tryScan(true)
	harness.Must(d.T, err)
	return news
}

func (d *desk) run(code int, args ...string) harness.Result {
	d.T.Helper()
	var out, errs strings.Builder
	if got := d.app(cli.Streams{Out: &out, Err: &errs}).Execute(args); got != code {
		d.T.Fatalf("brimline %q: exit %d, want %d\n%s%s", args, got, code, &out, &errs)
	}
	return harness.Result{Stdout: out.String(), Stderr: errs.String()}
}

func (d *desk) spend(flags ...string) report.Spend {
	d.T.Helper()
	return harness.Decode[report.Spend](d.T, d.run(0, append([]string{"spend", "--json"}, flags...)...).Stdout)
}

func (d *desk) activity(flags ...string) report.Activity {
	d.T.Helper()
	return harness.Decode[report.Activity](d.T, d.run(0, append([]string{"activity", "--json"}, flags...)...).Stdout)
}

// tokensBy gives the month's tokens by "provider key".
func (d *desk) tokensBy(key report.RowKey, flags ...string) map[string]int64 {
	d.T.Helper()
	tokens := map[string]int64{}
	for _, row := range d.spend(append(flags, "--by", string(key))...).Rows {
		tokens[row.Provider+" "+row.Get(key)] = row.Sum()
	}
	return tokens
}

// total adds up a provider's rows of the month.
func (d *desk) total(provider string, flags ...string) (total spend.Total) {
	d.T.Helper()
	for _, row := range d.spend(append(flags, "--by", "day")...).Rows {
		if row.Provider == provider {
			total.Add(spend.Total{Requests: row.Requests, Tokens: row.Tokens, USD: row.USD()})
		}
	}
	total.USD = math.Round(total.USD*1e6) / 1e6
	return total
}

func (d *desk) add(name, content string) {
	d.T.Helper()
	harness.Must(d.T, os.MkdirAll(filepath.Dir(d.Path(name)), 0o700))
	file, err := os.OpenFile(d.Path(name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	harness.Must(d.T, err)
	_, err = file.WriteString(content)
	harness.Must(d.T, errors.Join(err, file.Close()))
}

func (d *desk) copySamples(from, to string) {
	harness.Must(d.T, os.CopyFS(d.Path(to), os.DirFS(filepath.Join("testdata", from))))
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
	return fmt.Sprintf(`{"message":{"id":"%s","model":"%s","usage":{%s"output_tokens":%d}},"requestId":"req","type":"assistant",`+
		`"timestamp":"%s","cwd":"%s","sessionId":"%s"}`+"\n",
		r.id, cmp.Or(r.model, "claude-opus-5-5"), r.usage, r.output, cmp.Or(r.at, "2027-01-02T11:50:00Z"), cmp.Or(r.cwd, "/src/shop"), cmp.Or(r.session, "one"))
}

const noon = "2027-01-02T12:00:00Z"

func providerNamed(t testing.TB, answer report.Spend, name string) report.ProviderSpend {
	t.Helper()
	for _, p := range answer.Providers {
		if p.Provider == name {
			return p
		}
	}
	t.Fatalf("no provider %s in %+v", name, answer.Providers)
	return report.ProviderSpend{}
}
