package hook

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"brimline/app/build"
	"brimline/app/guard"
	"brimline/app/shell"
	"brimline/app/usage"
)

// refuseLoosening reports whether it has refused the call, because the model tries to loosen a guard that a person
// set. What a person types after "!" in an agent is no tool call, so it never comes here.
func (h *Hook) refuseLoosening() bool {
	if h.call.Event != beforeTool || !h.arming.Any(h.Host.Now()) {
		return false
	}
	line := h.call.shellLine()
	if !strings.Contains(line, build.Name) && !strings.Contains(line, path.Base(h.Host.Executable)) {
		return false
	}
	isBrimline := func(word string) bool { return isBrimline(word, h.Host.Executable) }
	loosening := func(args []string) bool { return loosens(args, h.arming, h.session) }
	if !slices.ContainsFunc(shell.Invocations(line, isBrimline), loosening) {
		return false
	}
	h.print(answer{Specific: eventAnswer{
		Event:    beforeTool,
		Decision: "deny",
		Reason: "Only a person can loosen the Brimline guard that a person set, so this was not run. " +
			"Do not look for another way. The user can run it in a terminal, or here after a \"!\".",
	}})
	return true
}

// loosens reports whether Brimline, run with these arguments in that session, would loosen what the session did not
// set itself.
func loosens(args []string, arming guard.Arming, session string) bool {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	for _, name := range []string{"keep", "at", "keep-week", "mock-percent"} {
		flags.String(name, "", "")
	}
	own := flags.Bool("own", false, "")
	dryRun := flags.Bool("dry-run", false, "")
	// An unknown flag would take the next word for its value, so those that have none are listed.
	for _, name := range []string{"json", "paid", "force", "yes"} {
		flags.Bool(name, false, "")
	}
	if flags.Parse(args) != nil || *dryRun {
		return false
	}
	words := flags.Args()
	is := func(command ...string) bool { return slices.Equal(words[:min(len(words), len(command))], command) }
	imposed := arming.Imposed(session)
	switch {
	case is("guard", "disarm"):
		return imposed && !*own
	case is("guard", "allow"):
		namesAnother := len(words) > 2
		return imposed || namesAnother
	case is("guard", "arm"):
		replacesMock := flags.Changed("mock-percent") && arming.Mock != nil && arming.Mock.Session != session
		return replacesMock || (arming.Reserve.Session != session && lowers(flags, arming.Reserve))
	case is("config", "set"), is("config", "unset"):
		return imposed && len(words) > 2 && guardsWork(words[2])
	}
	return imposed && (is("disconnect") || is("providers", "off"))
}

// lowers reports whether the flags of `guard arm` would keep less than the reserve does, or keep it at another time.
func lowers(flags *pflag.FlagSet, reserve guard.Reserve) bool {
	under := func(name string, kept float64) bool {
		given, _ := usage.ParseReserve(name, flags.Lookup(name).Value.String()) // What cannot be read counts as 0.
		return flags.Changed(name) && given < kept
	}
	return under("keep", reserve.Keep) || under("keep-week", reserve.KeepWeek) ||
		(flags.Changed("at") && reserve.Keep > 0)
}

// guardsWork reports whether a setting decides when the guard pauses, or whether it gets readings.
func guardsWork(key string) bool {
	parts := strings.Split(key, ".")
	reserve := parts[0] == "accounts" && (len(parts) < 3 || strings.HasPrefix(parts[len(parts)-1], "keep"))
	return reserve || slices.Contains([]string{"guard", "providers", "folders", "read_tokens"}, parts[0])
}
