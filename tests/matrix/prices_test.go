package matrix_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"brimline/app/spend"
	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

func TestEachClientsDefaultModelHasAPrice(t *testing.T) {
	t.Parallel()
	for _, client := range agentcli.All {
		t.Run(client.Program(), func(t *testing.T) {
			t.Parallel()
			agentcli.Offline(t, func(t *testing.T) {
				asked := make(chan string, 100)
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					body, _ := io.ReadAll(r.Body)
					model, isGemini := strings.CutSuffix(path.Base(r.URL.Path), ":streamGenerateContent")
					if !isGemini {
						model = gjson.GetBytes(body, "model").Str
					}
					if model != "" {
						asked <- model
					}
					w.WriteHeader(http.StatusBadRequest)
				}))
				defer server.Close()
				agent := agentcli.New(harness.NewHome(t), client, agentcli.Steps())
				agent.Home = agent.Home.With("ANTHROPIC_BASE_URL="+server.URL, "GOOGLE_GEMINI_BASE_URL="+server.URL)
				args := []string{"-p", "hello"}
				if client == agentcli.Codex {
					args = []string{
						"exec",
						"--skip-git-repo-check",
						"-c",
						"features.plugins=false",
						"-c",
						`model_provider="mock"`,
						"-c",
						`model_providers.mock={name="mock",wire_api="responses",base_url="` + server.URL + `"}`,
						"hello",
					}
				}
				harness.Background(t, agent.Command(args...))
				harness.Eventually(t, "a request", func() bool { return len(asked) > 0 })

				model := spend.ModelID(<-asked)
				t.Log(model)
				harness.Contains(t, agent.Home.OK("prices", "--json"), `"`+model+`"`)
			})
		})
	}
}
