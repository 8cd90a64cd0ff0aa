package doctor

import (
	"context"
	"crypto/x509"
	"fmt"
	"slices"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/text"
	"brimline/app/usage"
)

// signIns finds the sign-ins of the providers that are on. Unlike the stored accounts, they know their routes.
func (e *examination) signIns(ctx context.Context, settings config.Settings) (found []provider.SignIn) {
	for _, p := range e.Providers(settings) {
		if settings.Providers[p.Info().ID] {
			found = append(found, p.SignIns(ctx, settings)...)
		}
	}
	return found
}

// route reports the proxy and the extra certificates that an account's requests use, if there are any.
func (e *examination) route(subject string, account usage.NamedAccount, signIns []provider.SignIn) {
	i := slices.IndexFunc(signIns, func(s provider.SignIn) bool {
		return s.Provider == account.Provider && s.Folder.Path == account.WorkingFolder().Path && s.Route != nil
	})
	if i < 0 {
		return
	}
	route := signIns[i].Route()
	for _, fault := range route.Faults {
		e.add(subject, "route", Warn, text.Sentence(fault.Error()), "Mend it. A proxy that it names is not used.")
	}
	proxy, err := route.ProxyURL()
	if err != nil {
		e.add(subject, "route", Fail, fmt.Sprintf("%s cannot be used: %v.", route.Proxy, err),
			"Write it as http://HOST:PORT, and percent-encode any punctuation in its password.")
	}
	if proxy != nil {
		detail := fmt.Sprintf("Requests go through the proxy %s://%s (%s)", proxy.Scheme, proxy.Host, route.Proxy)
		if route.NoProxy.Value != "" {
			detail += fmt.Sprintf(", except to the hosts of %s", route.NoProxy)
		}
		e.add(subject, "route", Info, detail+".", "")
	}
	for _, file := range route.Authorities {
		if err := host.AddAuthorities(x509.NewCertPool(), file.Value); err != nil {
			e.add(subject, "route", Warn, fmt.Sprintf("%s cannot be used: %v.", file, err), "Correct or remove it.")
		} else {
			e.add(subject, "route", Info, fmt.Sprintf("The certificates of %s are trusted.", file), "")
		}
	}
}
