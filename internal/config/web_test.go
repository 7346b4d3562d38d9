package config

import "testing"

func TestThePageIsOnLoopbackUnlessAnotherAddressIsWritten(t *testing.T) {
	for written, want := range map[string]string{
		`8080`: "127.0.0.1:8080", `":8080"`: "127.0.0.1:8080", `0.0.0.0:8080`: "0.0.0.0:8080", `"[::1]:8080"`: "[::1]:8080", `""`: "",
	} {
		equal(t, load(t, minimal+"web:\n  listen: "+written+"\n").Web.Listen, want)
	}
	equal(t, load(t, minimal+"web: {listen: 'box.example:80', hosts: Fix.Example.com}\n").Web.Hosts, []string{"fix.example.com", "box.example"})
}

func TestMistakesInThePagesKeys(t *testing.T) {
	for keys, want := range map[string]string{
		`listen: localhost`: "port", `listen: 70000`: "port", `listen: "http://localhost:80"`: "port",
		`hosts: "https://fix.example.com"`: "no scheme", `hosts: "*"`: "wildcard",
	} {
		_, err := Load(write(t, t.TempDir(), "autofixd.yaml", minimal+"web: {"+keys+"}\n"), nil)
		refused(t, err, want)
	}
}
