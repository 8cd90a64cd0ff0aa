package usage_test

import (
	"testing"

	"brimline/app/usage"
)

func TestAccountsAreNamedAfterWhatTellsTheirFoldersApart(t *testing.T) {
	cases := [][2]string{
		{
			"~/.claude",
			"Claude",
		},
		{"~/.claude-work", "Claude (work)"},
		{"~/clients/x/claude", "Claude (x)"},
		{"~/clients/y/claude", "Claude (y)"},
		{
			"/srv/z/.claude",
			"Claude (z)",
		},
		{"~/a/config", "Claude (a)"},
		{"~/b/config", "Claude (b)"},
		{"~/old/work", "Claude (work 2)"},
		{"~/claude", "Claude (claude)"},
	}
	accounts := make([]usage.NamedAccount, len(cases))
	for i, c := range cases {
		accounts[i].Info = usage.ProviderInfo{
			Handle: "claude",
			Name:   "Claude",
		}
		accounts[i].Folders = []usage.Folder{
			{Path: c[0]},
		}
	}
	usage.NameAccounts(accounts)
	for i, c := range cases {
		if accounts[i].Name != c[1] {
			t.Errorf("%s is %q, want %q", c[0], accounts[i].Name, c[1])
		}
	}
}

func TestAccountNamesAreUnique(t *testing.T) {
	var accounts []usage.NamedAccount
	for _, l := range [][2]string{
		{"~/.claude", ""}, {"~/.claude-work", ""}, {"/srv/work", ""}, {"~/.claude-x", "Side Gig"},
	} {
		accounts = append(accounts, usage.NamedAccount{
			Account: usage.Account{
				Folders: []usage.Folder{{Path: l[0]}},
			},
			Label: l[1],
			Info:  usage.ProviderInfo{Handle: "claude", Name: "Claude"},
		})
	}
	usage.NameAccounts(accounts)
	for i, want := range []string{
		"claude Claude", "claude:work Claude (work)", "claude:work-2 Claude (work 2)",
		"claude:side-gig Claude (Side Gig)",
	} {
		got := accounts[i].Handle + " " + accounts[i].Name
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
