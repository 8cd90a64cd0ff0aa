package mcp_test

import (
	"testing"

	"brimline/app/config"
	"brimline/app/usage"
	"brimline/tests/harness"
)

func initialize(version string) string {
	return message("initialize", `"protocolVersion":"`+version+`"`)
}

func TestOnlyTheVersionOfMarch2025HasBatches(t *testing.T) {
	const notification = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	batch := `[{"jsonrpc":"2.0","id":"a","method":"ping"},` + notification + `,7,` + call(
		"usage_status",
		"{}",
	) + `,` + initialize("2025-06-18") + `]`
	replies := exchange(t, newServer(t), initialize("2025-03-26"), "["+notification+"]", batch, "[]")
	expect(
		t,
		replies[1],
		map[string]string{
			"#.id":             `["a",null,1,1]`,
			"0.result":         "{}",
			"1.error.code":     "-32600",
			"2.result.isError": "false",
			"3.error.code":     "-32600",
		},
	)
	expect(t, replies[2], map[string]string{"error.code": "-32600", "id": "null"})
	for _, version := range []string{"2024-11-05", "2025-06-18", "2025-11-25"} {
		expect(t, exchange(t, newServer(t), initialize(version), batch)[1], map[string]string{"error.code": "-32600"})
	}
}

func TestAnErrorWithNoKnownIDHasTheFormOfItsVersion(t *testing.T) {
	for first, id := range map[string]string{
		initialize("2024-11-05"):           "null",
		initialize("2025-06-18"):           "null",
		initialize("2025-11-25"):           "",
		message("server/discover", modern): "",
	} {
		replies := exchange(
			t,
			newServer(t),
			first,
			"{",
			`{"jsonrpc":"2.0","id":null,"method":"ping"}`,
			`{"jsonrpc":"2.0","id":{},"method":"ping"}`,
			`{"jsonrpc":"2.0","id":1.5,"method":"ping"}`,
			`{"jsonrpc":"2.0","id":9,"result":{}}`,
		)
		if len(replies) != 5 {
			t.Fatalf("%d replies", len(replies))
		}
		for i, code := range []string{"-32700", "-32600", "-32600", "-32600"} {
			expect(t, replies[1+i], map[string]string{"id": id, "error.code": code})
		}
	}
}

func TestAStatelessRequestMustDescribeItself(t *testing.T) {
	for line, code := range map[string]string{
		message("tools/list", `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}`): "-32602",
		message("tools/list", `"_meta":{"io.modelcontextprotocol/clientCapabilities":{}}`):        "-32602",
		message("ping", modern): "-32601",
	} {
		expect(
			t,
			exchange(t, newServer(t), message("server/discover", modern), line)[1],
			map[string]string{"id": "1", "error.code": code},
		)
	}
}

func TestAHiddenAccountsAddressIsGivenOnlyOnRequest(t *testing.T) {
	s := newServer(t)
	snapshot, err := s.Limits.Snapshot()
	harness.Must(t, err)
	hidden := snapshot.Accounts[0]
	hidden.Identity = usage.Identity{ID: "claude:b", Provider: "claude", Email: "private@example.com"}
	snapshot.Accounts = append([]usage.Account{hidden}, snapshot.Accounts...)
	harness.Must(t, s.Limits.SaveSnapshot(snapshot))
	harness.Must(t, s.Settings.Change(config.Change{Key: []string{"accounts", hidden.ID, "hidden"}, Value: true}))
	for _, tool := range exchange(t, s, message("tools/list", ""))[0].Get("result.tools.#.name").Array() {
		harness.Lacks(t, exchange(t, s, call(tool.Str, "{}"))[0].Raw, hidden.Email)
	}
	harness.Contains(t, exchange(t, s, call("list_accounts", `{"include_hidden":true}`))[0].Raw, hidden.Email)
}
