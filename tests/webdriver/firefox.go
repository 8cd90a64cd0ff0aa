package webdriver

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// Firefox starts Firefox without a display. Debian has no geckodriver, so it speaks Marionette, the protocol behind
// that.
func Firefox(t *testing.T) *Browser {
	t.Helper()
	home := scratchHome(t)
	start(t, home, nil, "firefox-esr", "--headless", "--marionette", "--profile", home)
	m := marionette{}
	harness.Eventually(t, "Firefox", func() bool {
		m.conn, _ = net.Dial("tcp", "127.0.0.1:2828") // its usual port, in the test's own network namespace
		return m.conn != nil
	})
	t.Cleanup(func() { _ = m.conn.Close() })
	m.replies = bufio.NewReader(m.conn)
	_, err := m.read() // the greeting
	harness.Must(t, err)
	_, err = m.send(command{marionette: "NewSession"}, arguments{})
	harness.Must(t, err)
	return &Browser{t: t, name: "firefox", send: m.send}
}

// marionette exchanges messages of the form LENGTH:JSON.
type marionette struct {
	conn    net.Conn
	replies *bufio.Reader
}

func (m marionette) send(c command, a arguments) (gjson.Result, error) {
	body, _ := json.Marshal(a) // it holds only strings
	message := fmt.Sprintf(`[0,1,"WebDriver:%s",%s]`, c.marionette, body)
	fmt.Fprintf(m.conn, "%d:%s", len(message), message) // a failure shows in the read
	reply, err := m.read()
	fault := reply.Get("2")
	if fault.IsObject() {
		err = errors.New(fault.Get("message").Str)
	}
	return reply.Get("3.value"), err
}

func (m marionette) read() (gjson.Result, error) {
	_ = m.conn.SetDeadline(time.Now().Add(commandTimeout))
	var length int
	if _, err := fmt.Fscanf(m.replies, "%d:", &length); err != nil {
		return gjson.Result{}, err
	}
	data := make([]byte, length)
	_, err := io.ReadFull(m.replies, data)
	return gjson.ParseBytes(data), err
}
