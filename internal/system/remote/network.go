package remote

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
)

// Network is how this process reaches other hosts.
type Network struct {
	// Variables are the usual ones for a proxy and a CA, by name.
	Variables map[string]string
	// Certificates are PEM files to trust besides the system's.
	Certificates [][]byte
}

// Use must come before the first request. It changes the process's environment
// and default transport, since that is where libraries and setup's sandbox look.
func (n Network) Use() error {
	if len(n.Certificates) > 0 {
		roots, err := x509.SystemCertPool()
		if err != nil {
			return fmt.Errorf("read the system's certificates: %w", err)
		}
		for _, file := range n.Certificates {
			roots.AppendCertsFromPEM(file)
		}
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
		http.DefaultTransport = transport
	}
	for name, value := range n.Variables {
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("set %s: %w", name, err)
		}
	}
	return nil
}

// Roots is what a client must trust if it cannot take the default transport.
// Nil stands for the system's certificates.
func Roots() *x509.CertPool {
	// Clone waits for the transport's own first use, which writes this field.
	if config := http.DefaultTransport.(*http.Transport).Clone().TLSClientConfig; config != nil {
		return config.RootCAs
	}
	return nil
}
