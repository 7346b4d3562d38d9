package workspace

import (
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/text/redact"
)

const registryToken = "token-for-the-registry"

func credentialsWith(token string) Credentials {
	secret := redact.NewSecret("TOKEN", token)
	return Credentials{
		Env: map[string]redact.Secret{"TOKEN": secret}, Secrets: []redact.Secret{secret},
		Files: map[string]redact.Secret{".config/tool/auth": redact.NewSecret("auth", "short")},
	}
}

func TestNoCopyOfACredentialOutlastsSetup(t *testing.T) {
	p := newProject(t, map[string]string{"lock": "url\n", "committed": registryToken + "\n"})
	p.settings.Credentials = credentialsWith(registryToken)
	p.settings.Commands.Setup = `set -e; [ "$(cat ~/.config/tool/auth)" = short ]
		echo "https://ci:$TOKEN@registry/a.tgz" > lock; ln lock linked
		git config http.extraHeader "Basic $(printf 'ci:%s' $TOKEN | base64)"
		printf '\0%s' $TOKEN > binary; touch "name-$TOKEN"; ln -s "/$TOKEN" link
		{ head -c 16777210 /dev/zero; echo $TOKEN; } > ~/large
		mkdir ~/locked; echo "log $TOKEN" > ~/locked/log; chmod 0 ~/locked/log; chmod 500 ~/locked`
	prepared := p.prepare()
	fixer := p.open(prepared)
	left := p.run(fixer.Workspace(), `echo "[$TOKEN]"; ls . ~ ~/.config/tool | grep -v /; chmod 400 ~/locked/log
		cat lock linked ~/locked/log committed; git config http.extraHeader`)
	expect.Equal(t, "what is left", strings.Join(strings.Fields(left), " "), "[] .: committed linked lock locked "+
		"https://ci:[secret]@registry/a.tgz https://ci:[secret]@registry/a.tgz log [secret] "+registryToken+" Basic Y2k6[secret]Q==")
	p.stage(fixer, "")
	if notes := p.recorded(progress.Info); !strings.Contains(notes, "a credential in 8 files") || strings.Contains(notes, registryToken) {
		t.Errorf("the notes are %q", notes)
	}
	expect.NoError(t, fixer.Close())

	p.settings.Credentials, p.events = credentialsWith("tomorrows-token"), nil
	p.prepare()
	expect.Equal(t, "commands after the token changed", p.recorded(progress.Command), "")

	p.settings.Credentials.Env["OTHER"] = redact.NewSecret("OTHER", "x")
	p.settings.Credentials.Files = nil
	_, err := p.tryPrepare()
	expect.Problem(t, err, job.Lasting, "setup exited with code 1")
}

func TestAFailedSetupShowsAndLeavesNoCredential(t *testing.T) {
	p := newProject(t, map[string]string{"a": ""})
	p.settings.Credentials = credentialsWith(registryToken)
	p.settings.Commands.Setup = `echo "refused $TOKEN"; exit 1`
	_, err := p.tryPrepare()
	expect.Problem(t, err, job.Lasting, "refused [secret]")
	p.wantOnDisk("mirror.git")
}
