package webdriver

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"testing"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// WebKit starts WebKitGTK, which shares Safari's engine, on a display of its own.
func WebKit(t *testing.T) *Browser {
	t.Helper()
	// Any port is free in the test's own network namespace, which also keeps the display's socket.
	const port, driver = "4444", "http://127.0.0.1:4444/session"
	home := scratchHome(t)
	screen := start(t, home, nil, "Xvfb", "-displayfd", "1", "-nolisten", "unix", "-screen", "0", "1280x1000x24")
	number := regexp.MustCompile(`(?m)^(\d+)\n`)
	harness.Eventually(t, "a display", func() bool { return number.MatchString(screen.Output()) })
	start(t, home, []string{
		"DISPLAY=:" + number.FindStringSubmatch(screen.Output())[1],
		"WEBKIT_DISABLE_COMPOSITING_MODE=1",
		"NO_AT_BRIDGE=1",
		"DBUS_SESSION_BUS_ADDRESS=disabled:",
	}, "WebKitWebDriver", "--port="+port)
	var session string
	harness.Eventually(t, "WebKit", func() bool {
		created, _ := request(http.MethodPost, driver, []byte(`{"capabilities":{}}`))
		session = created.Get("sessionId").Str
		return session != ""
	})
	return &Browser{t: t, name: "webkit", send: func(c command, a arguments) (gjson.Result, error) {
		if a.Element != "" {
			c.path = "element/" + a.Element + "/" + c.path
		}
		body, _ := json.Marshal(a) // it holds only strings
		return request(c.method, driver+"/"+session+"/"+c.path, body)
	}}
}

func request(method, address string, body []byte) (gjson.Result, error) {
	req, err := http.NewRequest(method, address, bytes.NewReader(body))
	if err != nil {
		return gjson.Result{}, err
	}
	reply, err := (&http.Client{Timeout: commandTimeout}).Do(req)
	if err != nil {
		return gjson.Result{}, err
	}
	defer func() { _ = reply.Body.Close() }()
	data, err := io.ReadAll(reply.Body)
	if reply.StatusCode != http.StatusOK {
		err = errors.New(string(data))
	}
	return gjson.GetBytes(data, "value"), err
}
