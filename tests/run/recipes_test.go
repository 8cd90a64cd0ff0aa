package run_test

import (
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

func TestTheManualsRecipesSendAJobsEnd(t *testing.T) {
	t.Parallel()
	agentcli.Offline(t, func(t *testing.T) {
		home, _ := newHome(t, 0, 0)
		home = withStandIn(home)
		home.Lend("curl")
		page := home.Read(filepath.Join(harness.Root(t), "docs", "overnight.md"))
		recipes := regexp.MustCompile("(?s)```json\n(\\{\\s*\"on_event\".*?https://(\\S+?)\".*?)```").
			FindAllStringSubmatch(page, -1)
		want := []string{`Job a "b" · finished on Claude.`, `{"text":"Job a \"b\" · finished on Claude."}`}
		if len(recipes) != len(want) {
			t.Fatalf("the manual has %d recipes", len(recipes))
		}
		for i, recipe := range recipes {
			var bodies sync.Map
			home.Providers.Handle(recipe[2], func(_ http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				bodies.Store(strings.TrimSpace(string(body)), true)
			})
			home.Configure(recipe[1])
			home.OK("event")
			home.OK("run", "--name", `a "b"`, "--account", "claude", "claude", "true")
			harness.Eventually(t, want[i], func() bool {
				_, arrived := bodies.Load(want[i])
				return arrived
			})
		}
	})
}
