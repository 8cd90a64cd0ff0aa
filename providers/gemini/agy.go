package gemini

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/endpoint"
	"brimline/providers/internal/field"
	"brimline/providers/internal/signin"
)

const (
	agyProgram  = "agy"
	agyInterval = 15 * time.Minute
	// renewalURL is where agy renews its sign-in. When it cannot, it opens a browser tab.
	renewalURL = "https://oauth2.googleapis.com/"

	checkTimeout = 5 * time.Second
	usageTimeout = 18 * time.Second
)

// askAgy runs Antigravity's own usage command, once it is sure that doing so is harmless.
func (p *Provider) askAgy(ctx context.Context, agy string) (usage.Reading, error) {
	if !endpoint.Online(ctx, p.host, renewalURL, checkTimeout) {
		return usage.Reading{}, signin.Problem(
			usage.StatusUnavailable,
			"Google could not be reached, so agy was not run. Check your connection; Brimline will try again.",
		)
	}
	// An empty folder gives agy no project to read or to ask about.
	dir, err := os.MkdirTemp("", "brimline-agy-")
	if err != nil {
		return usage.Reading{}, signin.Problem(
			usage.StatusUnavailable,
			"No temporary folder could be made for agy. Check TMPDIR and the free space.",
		)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	run := func(timeout time.Duration, args ...string) (host.Output, error) {
		env := p.host.ProgramEnv("AGY_CLI_DISABLE_AUTO_UPDATE=true", "PWD="+dir)
		return p.host.Run(ctx, host.Command{Path: agy, Args: args, Env: env, Dir: dir, Timeout: timeout})
	}

	version, err := run(checkTimeout, "--version")
	if err != nil || version.ExitCode != 0 {
		return usage.Reading{}, signin.Problem(
			usage.StatusUnavailable,
			"agy did not give its version, so it was not asked for limits. Check that `agy --version` works.",
		)
	}
	if !knowsUsageCommand(string(version.Stdout)) {
		return usage.Reading{}, stopped(
			usage.StatusNotReadable,
			"This agy may send /usage to a model as a prompt, so it was not asked. "+
				"Update Antigravity to 1.1.11 or later",
		)
	}
	out, err := run(usageTimeout, "--print", "/usage", "--output-format", "json")
	switch {
	case err != nil:
		return usage.Reading{}, stopped(
			usage.StatusUnavailable,
			"agy did not answer in time, and may want a sign-in. Open agy",
		)
	case out.ExitCode != 0 || bytes.Contains(bytes.ToLower(out.Stderr), []byte("authentication required")):
		return usage.Reading{}, stopped(
			usage.StatusReconnect,
			"agy gave no limits, and is probably signed out. Open agy and sign in",
		)
	}
	reading, ok := parseAgy(out.Stdout, p.host.Now())
	if !ok {
		return usage.Reading{}, stopped(
			usage.StatusFormatChanged,
			"agy did not answer with its limits, and may have taken /usage for a prompt. "+
				"Update Antigravity and Brimline",
		)
	}
	return reading, nil
}

// stopped is a failure after which another run could open a browser tab or spend quota.
func stopped(status usage.Status, message string) *provider.Problem {
	return &provider.Problem{Status: status, Message: message + ", then run `brimline refresh`.", UntilAsked: true}
}

// knowsUsageCommand judges the first version number in agy's output. Without one it is false.
func knowsUsageCommand(output string) bool {
	for word := range strings.FieldsSeq(output) {
		var major, minor, patch int
		if _, err := fmt.Sscanf(strings.TrimPrefix(word, "v"), "%d.%d.%d", &major, &minor, &patch); err == nil {
			return slices.Compare([]int{major, minor, patch}, []int{1, 1, 11}) >= 0
		}
	}
	return false
}

func parseAgy(output []byte, now time.Time) (reading usage.Reading, ok bool) {
	answer, _ := field.Object(bytes.TrimSpace(output))
	if answer.Get("status").Str != "SUCCESS" || answer.Get("command.name").Str != "usage" ||
		answer.Get("num_turns").Float() != 0 {
		return usage.Reading{}, false
	}
	reading.Source = usage.SourceClientCopy
	for _, group := range answer.Get("command.data.groups").Array() {
		for _, bucket := range group.Get("buckets").Array() {
			if limit, ok := parseBucket(bucket.Get("id").Str, field.Name(group.Get("name")), bucket, now); ok {
				reading.Limits = append(reading.Limits, limit)
			}
		}
	}
	return reading, len(reading.Limits) > 0
}
