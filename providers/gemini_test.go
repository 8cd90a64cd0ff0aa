package providers_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"brimline/app/host"
	"brimline/app/usage"
	"brimline/tests/harness"
)

const googleRenewal = "oauth2.googleapis.com/"

func withAgy(t testing.TB, version, output string) *machine {
	m := newMachine(t, "gemini", january)
	m.settings.Switches["run_agy"] = true
	m.write(".local/bin/agy", "")
	m.replies[googleRenewal] = page(404, "")
	m.program = func(c host.Command) (host.Output, error) {
		if c.Args[0] == "--version" {
			return host.Output{Stdout: []byte(version)}, nil
		}
		return host.Output{Stdout: []byte(output)}, nil
	}
	return m
}

func TestAgySamples(t *testing.T) {
	const others = "Claude and GPT models 5h 0%; Claude and GPT models week 0%"
	for name, want := range map[string]string{
		"agy-usage.json": "5h 40% to Jan 2 09:30; week 14.88% to Jan 6 12:00; " + others +
			"; Gemini 4 Argon week 70% to Jan 6 12:00",
		"agy-usage-week-spent.json":  "week 100% to Jan 6 12:00; " + others,
		"agy-usage-weekly-only.json": "week 55% to Jan 6 12:00",
		`{"status":"SUCCESS","command":{"name":"usage","data":{"groups":[{"buckets":[{"id":"gemini-5h"}]},
			{"name":"Argon","buckets":[{"id":"gemini-argon-weekly","remaining_fraction":0.5}]}
		]}}}`: "5h ?%; Argon week 50%",
	} {
		equal(t, name, withAgy(t, "1.4.11", newMachine(t, "gemini", january).sample(name)).read(), want)
	}
}

func TestAgyRunsOnlyWhenThatIsHarmless(t *testing.T) {
	for version, runs := range map[string]bool{
		"1.1.11": true, "agy version v1.10.0 (abc)": true, "2.0.0\n": true,
		"1.1.10": false, "1.1.9": false, "0.9.99": false, "nightly": false, "": false,
	} {
		m := withAgy(t, version, "")
		m.read()
		equal(t, "asked agy "+version, len(m.commands) == 2, runs)
	}

	m := withAgy(t, "1.4.11", "")
	equal(t, "interval", m.only().MinInterval, 15*time.Minute)
	delete(m.replies, googleRenewal)
	equal(t, "offline", m.read(), "unavailable")
	equal(t, "sent to Google", m.requests[0].Header.Get("Authorization"), "")
	m.settings.Switches["run_agy"] = false
	equal(t, "without run_agy", state(m.only()), "not_readable")
	harness.Contains(t, m.only().Problem.Message, "--statusline", "run_agy")
	equal(t, "programs run", len(m.commands), 0)
}

func TestAgyIsNotRunAgainAfterAFailureThatCouldCost(t *testing.T) {
	printed := func(s string) host.Output { return host.Output{Stdout: []byte(s)} }
	good := newMachine(t, "gemini", january).sample("agy-usage.json")
	for name, c := range map[string]struct {
		out  host.Output
		err  error
		want usage.Status
	}{
		"signed out":      {out: host.Output{ExitCode: 1, Stderr: []byte(serverText)}, want: usage.StatusReconnect},
		"wants a sign-in": {out: host.Output{Stderr: []byte("Authentication required")}, want: usage.StatusReconnect},
		"hangs":           {err: context.DeadlineExceeded, want: usage.StatusUnavailable},
		"took a turn": {
			out:  printed(strings.Replace(good, `"num_turns": 0`, `"num_turns": 1`, 1)),
			want: usage.StatusFormatChanged,
		},
		"answered as chat": {
			out:  printed(`{"status":"SUCCESS","response":"` + serverText + `"}`),
			want: usage.StatusFormatChanged,
		},
		"printed a page": {out: printed("<html>" + serverText), want: usage.StatusFormatChanged},
		"nulls": {
			out:  printed(`{"status":"SUCCESS","command":{"name":"usage","data":null}}`),
			want: usage.StatusFormatChanged,
		},
	} {
		m := withAgy(t, "", "")
		m.program = func(command host.Command) (host.Output, error) {
			if command.Args[0] == "--version" {
				return printed("1.4.11"), nil
			}
			return c.out, c.err
		}
		_, problem := m.ask(m.only())
		equal(t, name, problem.Status, c.want)
		equal(t, name+" waits for the user", problem.UntilAsked, true)
		harness.Lacks(t, problem.Message, serverText)
	}
}

func TestAgyRunsInAnEmptyFolderWithNoInput(t *testing.T) {
	m := withAgy(t, "", "")
	m.host.Run = host.Exec
	m.setenv("PATH="+m.path(".local/bin")+":"+harness.BasicPrograms(m.t), "HOME="+m.host.Home)
	m.write("answer.json", m.sample("agy-usage-weekly-only.json"))
	m.write(".local/bin/agy", `#!/bin/sh
[ "$1" = --version ] && exec echo 1.4.11
echo "$* files:$(ls -A) input:$(cat) $AGY_CLI_DISABLE_AUTO_UPDATE $(pwd)" > "$HOME/call"
cat "$HOME/answer.json"
`)
	equal(t, "reading", m.read(), "week 55% to Jan 6 12:00")
	call, err := os.ReadFile(m.path("call"))
	harness.Must(t, err)
	dir, asExpected := strings.CutPrefix(
		strings.TrimSpace(string(call)),
		"--print /usage --output-format json files: input: true ",
	)
	equal(t, string(call), asExpected, true)
	_, err = os.Stat(dir)
	equal(t, "the folder is removed", os.IsNotExist(err), true)
}

func TestGeminiCLIAloneHasLogsButNoLimits(t *testing.T) {
	m := newMachine(t, "gemini", january)
	m.write("cli/.gemini/google_accounts.json", m.sample("google_accounts.json"))
	m.write("cli/.gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}} // mine`)
	m.setenv("GEMINI_CLI_HOME=" + m.path("cli"))
	found := m.signIns()
	equal(t, "folders", folderStates(found), "~/.gemini not_readable, ~/cli/.gemini not_readable")
	equal(t, "one account", found[1].ID, found[0].ID)
	equal(t, "API key", found[0].APIKey, true)
	harness.Contains(t, found[0].Problem.Message, "Antigravity")
}

func TestAntigravityStatusLine(t *testing.T) {
	m := newMachine(t, "gemini", january)
	sample := m.sample("agy-statusline.json")
	line := m.statusLine(sample)
	equal(
		t,
		"reading",
		m.describe(line.Reading.Reading),
		"Pro; 5h 40% to Jan 2 09:30; week 14.88% to Jan 6 12:00; Claude and GPT models 5h 0%; "+
			"Claude and GPT models week 0%",
	)
	equal(t, "email", line.Reading.Email, "dev@example.com")
	equal(t, "folder", line.Reading.Folder, m.only().Folder.Path)
	equal(t, "marker while idle", m.statusLine(strings.Replace(sample, "9000", "8000", 1)).Marker, line.Marker)
	equal(
		t,
		"marker changes with use",
		m.statusLine(strings.Replace(sample, "0.8512", "0.85", 1)).Marker != line.Marker,
		true,
	)
	equal(t, "without a quota", len(m.statusLine(`{"quota":null}`).Reading.Limits), 0)
}
