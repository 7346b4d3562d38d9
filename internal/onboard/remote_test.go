package onboard

import "testing"

func TestRemotesBecomeWebAddresses(t *testing.T) {
	for remote, want := range map[string]string{
		"git@gitlab.com:acme/web/shop.git":                   "https://gitlab.com/acme/web/shop.git",
		"gitlab.example.test:/acme/shop":                     "https://gitlab.example.test/acme/shop",
		"ssh://git@git.example.test:2222/acme/shop.git":      "https://git.example.test/acme/shop.git",
		"ssh://git@ssh.github.com:443/acme/shop.git":         "https://github.com/acme/shop.git",
		"git@github.com-work:acme/shop.git":                  "https://github.com/acme/shop.git",
		"git://codeberg.org/acme/shop.git":                   "https://codeberg.org/acme/shop.git",
		"https://oauth2:p@s/s@example.test:8443/acme/shop/":  "https://example.test:8443/acme/shop",
		"http://token@example.test/shop.git?private_token=x": "http://example.test/shop.git",
		"me:password@example.test:acme/shop":                 "https://example.test/acme/shop",
		"file:///srv/shop.git":                               "/srv/shop.git",
		"../shop":                                            "../shop",
	} {
		if got, alias := webRemote(remote); got != want || alias {
			t.Errorf("%s became %s (alias: %t), want %s", remote, got, alias, want)
		}
	}
	if _, alias := webRemote("work:acme/shop.git"); !alias {
		t.Error("an SSH alias was taken for a host")
	}
}
