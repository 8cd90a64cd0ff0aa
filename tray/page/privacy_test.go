package page

import "testing"

func TestACompanysSiteIsMaskedButCopiedWhole(t *testing.T) {
	const button = `<button data-text="gh auth login --hostname acme.ghe.com">`
	got := maskAddresses(button + "gh auth login --hostname acme.ghe.com")
	if got != button+"gh auth login --hostname a•••" {
		t.Errorf("got %s", got)
	}
}
