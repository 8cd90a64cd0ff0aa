package sources_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// The container is a second home with user and mount namespaces of its own, since Docker needs an engine.
func TestTheDevContainerRecipe(t *testing.T) {
	t.Parallel()
	laptop := signedIn(t, "dev", 10)
	container := signedIn(t, "dev", 95)
	needNamespaces(container)
	install(container, "claude", "#!/bin/sh\n")
	t.Cleanup(func() { container.Run("guard", "disarm") })
	if out, err := asUser(
		container,
		"sh",
		"-c",
		gjson.Get(example(t, "postStartCommand"), "postStartCommand").Str,
	).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	hook := asUser(
		container,
		"sh",
		"-c",
		gjson.Get(container.Read(".claude/settings.json"), "hooks.PreToolUse.0.hooks.0.command").Str,
	)
	hook.Stdin = strings.NewReader(`{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Read"}`)
	held := harness.Background(t, hook)
	harness.Eventually(
		t,
		"a held call",
		func() bool { return strings.Contains(container.OK("guard", "status"), "Held") },
	)

	// Like `docker exec` without -i, this passes on neither standard input nor the environment.
	install(
		laptop,
		"docker",
		fmt.Sprintf(
			"#!/bin/sh\nshift 4\nenv -i %s unshare -rm \"$@\" </dev/null | tee %s\n",
			strings.Join(container.Env, " "),
			laptop.Path("sent"),
		),
	)
	logRequests("shop", 40, 3*time.Hour, container)
	container.OK("refresh")
	if out, err := laptop.Command(context.Background(), "sh", "-c", example(t, "docker exec -u")).
		CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	expectMachines(laptop, map[string]int64{"shop": 40})
	harness.Lacks(t, laptop.Read("sent"), harness.Secret, container.Dir, "~", "/work/")
	laptop.OK("refresh")
	harness.Lacks(t, laptop.Read("sent"), `"requests"`)

	container.OK("guard", "disarm")
	held.Wait(t)
}
