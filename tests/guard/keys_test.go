package guard_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

func TestASessionThatStillHasAKeyStaysHeld(t *testing.T) {
	t.Parallel()
	const settings, endpoint = ".claude/settings.json", "https://api.z.ai/api/anthropic"
	home := zaiHome(t)
	withoutKey := home.Read(settings)
	withKey := func(key string) string {
		env := fmt.Sprintf(`{"ANTHROPIC_BASE_URL": %q, "ANTHROPIC_AUTH_TOKEN": %q}`, endpoint, key)
		return `{"env": ` + env + `, "hooks": ` + gjson.Get(withoutKey, "hooks").Raw + `}`
	}
	sessionOn := func(key string) *harness.Home {
		return home.With("ANTHROPIC_BASE_URL="+endpoint, "ANTHROPIC_AUTH_TOKEN="+key)
	}
	reset := time.Now().Add(time.Hour).UnixMilli()
	home.Providers.Handle("api.z.ai/api/monitor/usage/quota/limit", func(w http.ResponseWriter, r *http.Request) {
		percent := 4
		if strings.HasSuffix(r.Header.Get("Authorization"), "spent") {
			percent = 95
		}
		const limit = `{"type":"CREDIT_LIMIT","unit":3,"number":5,"percentage":%d,"nextResetTime":%d}`
		fmt.Fprintf(w, `{"data":{"limits":[`+limit+`]}}`, percent, reset)
	})
	// With a helper in the settings, a session that has no key in its environment still uses the endpoint.
	save := func(content string) {
		home.Write(settings, strings.Replace(content, "{", `{"apiKeyHelper": "print-key", `, 1))
	}
	save(withKey("spent"))
	home.OK("guard", "arm")
	held := startHook(sessionOn("spent"), shellCall("old", "make"))
	blind := startHook(sessionOn(""), shellCall("blind", "make"))
	awaitHeld(home, 2)

	for _, step := range []struct{ name, settings string }{
		{"half-edited", withKey("spent")[:30]},
		{"rotated", withKey("fresh")},
		{"taken out", withoutKey},
	} {
		save(step.settings)
		home.Run("guard", "arm", "--force") // a new daemon, which has only what is stored
		home.Run("guard", "poll")
		status := inSession(sessionOn("spent"), "old").Run("guard", "status", "--json").Stdout
		if gjson.Get(status, "state").Str != "PAUSE" || held.Exited() || blind.Exited() {
			t.Fatalf("%s: the session was let go:\n%s", step.name, status)
		}
		if step.name == "rotated" {
			harness.Lacks(t, passes(sessionOn("fresh"), shellCall("new", "make")), "deny")
		}
	}
	home.OK("guard", "disarm")
	held.Wait(t)
	blind.Wait(t)
}
