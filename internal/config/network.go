package config

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
)

const (
	proxyVariables = "HTTPS_PROXY HTTP_PROXY ALL_PROXY"
	// registryVariables reach setup from the environment, and may hold a password.
	registryVariables = `GOPROXY npm_config_registry NPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER
		COREPACK_NPM_REGISTRY PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_DEFAULT_INDEX UV_INDEX_URL`
	authorityFolders   = "SSL_CERT_DIR"
	authorityVariables = authorityFolders + ` SSL_CERT_FILE CURL_CA_BUNDLE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS
		npm_config_cafile NPM_CONFIG_CAFILE REQUESTS_CA_BUNDLE PIP_CERT CARGO_HTTP_CAINFO`
)

// Network reads the usual proxy and CA variables from the environment and .env.
func (c *Config) Network() (remote.Network, error) {
	network := remote.Network{Variables: map[string]string{}}
	for name := range strings.FieldsSeq(proxyVariables + " NO_PROXY") {
		value := c.eitherCase(name)
		if name != "NO_PROXY" {
			// Go would go past a proxy whose address it cannot read, and knows no ALL_PROXY.
			if _, err := url.Parse(withScheme(value)); err != nil {
				return network, job.Misconfiguration(name+" is not the address of a proxy",
					"Write it like http://user:password@proxy.example.com:3128, "+
						"with a password's punctuation percent-encoded.")
			}
			value = cmp.Or(value, c.eitherCase("ALL_PROXY"))
		}
		// Tools differ in which case they read.
		if value != "" {
			network.Variables[name], network.Variables[strings.ToLower(name)] = value, value
		}
	}
	for _, each := range c.authorities() {
		network.Variables[each.variable] = strings.Join(each.paths, string(filepath.ListSeparator))
		certificates, err := each.read()
		if err != nil {
			return network, job.Misconfiguration(fmt.Sprintf("cannot use %s: %v", each.variable, err),
				"Set it to your CA's certificates in PEM, or unset it. "+
					"In .env, a relative path starts at the config's folder.")
		}
		network.Certificates = append(network.Certificates, certificates...)
	}
	return network, nil
}

func (c *Config) eitherCase(name string) string {
	v, lower := c.variables, strings.ToLower(name)
	return cmp.Or(v.process(name), v.process(lower), v.written(name), v.written(lower))
}

func withScheme(address string) string {
	if strings.Contains(address, "://") {
		return address
	}
	return "http://" + address
}

// addressSecrets has the passwords in the addresses of proxies and registries.
func (c *Config) addressSecrets() []redact.Secret {
	var secrets []redact.Secret
	names := proxyVariables + " " + strings.ToLower(proxyVariables) + " " + registryVariables
	for name := range strings.FieldsSeq(names) {
		for _, value := range []string{c.variables.process(name), c.variables.written(name)} {
			secrets = append(secrets, signInsIn(name, withScheme(value))...)
		}
	}
	return secrets
}

// authority is a CA variable that is set. Its paths are absolute, since setup runs in another folder.
type authority struct {
	variable string
	paths    []string
}

func (c *Config) authorities() []authority {
	var all []authority
	for name := range strings.FieldsSeq(authorityVariables) {
		each, own := authority{variable: name}, c.variables.process(name)
		for _, path := range filepath.SplitList(cmp.Or(own, c.variables.written(name))) {
			if own != "" && path != "" {
				path, _ = filepath.Abs(path)
			}
			if path != "" {
				each.paths = append(each.paths, c.absolute(path))
			}
		}
		if len(each.paths) > 0 {
			all = append(all, each)
		}
	}
	return all
}

// read returns the certificates in PEM. As in OpenSSL, a folder may be missing or hold other things.
func (a authority) read() ([][]byte, error) {
	var found [][]byte
	for _, path := range a.paths {
		if entries, err := os.ReadDir(path); err == nil || a.variable == authorityFolders {
			for _, entry := range entries {
				content, _ := os.ReadFile(filepath.Join(path, entry.Name()))
				found = append(found, content)
			}
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if !x509.NewCertPool().AppendCertsFromPEM(content) {
			return nil, errors.New(path + " holds no certificate")
		}
		found = append(found, content)
	}
	return found, nil
}
