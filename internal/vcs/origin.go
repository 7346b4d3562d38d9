package vcs

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"golang.org/x/crypto/ssh"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
)

// Remote is where a repository lives.
type Remote struct {
	// URL is http(s), or the absolute path of a repository, bare or not.
	URL   string
	Token redact.Secret
	Retry remote.Policy
	// Staging is the one branch outside Prefix that may be pushed, or empty.
	Staging string
	Prefix  Prefix
	// Key signs the commits. It may be nil.
	Key ssh.Signer
}

// origin is a way to reach a remote. Its errors are Problems.
type origin interface {
	address() string
	list(ctx context.Context) (listing, error)
	// download adds tips and their history to store, which has that of haves.
	download(ctx context.Context, store *filesystem.Storage, tips, haves []plumbing.Hash) error
	// move sets a branch to commit, and fails unless it is at from, which is
	// zero for a branch that does not exist.
	move(ctx context.Context, branch string, from, commit plumbing.Hash, objects []plumbing.EncodedObject) error
	// beside returns the origin of the submodule at a path, from its address in .gitmodules.
	beside(path, address string) (origin, error)
	// lfsServer is given the address in .lfsconfig, if there is one.
	lfsServer(configured string, retry remote.Policy) lfsServer
}

// listing is what a remote offers.
type listing struct {
	branches map[string]plumbing.Hash
	// tags holds the commit of each, and tagObjects what its ref names: an annotated tag's own object.
	tags, tagObjects map[string]plumbing.Hash
	// head names the default branch. A detached HEAD is listed as a branch of that name.
	head string
	// shallow holds the commits whose parents the remote lacks.
	shallow []plumbing.Hash
}

func newListing() listing {
	type hashes = map[string]plumbing.Hash
	return listing{branches: hashes{}, tags: hashes{}, tagObjects: hashes{}}
}

const detachedHead = "HEAD"

func newOrigin(from Remote) (origin, error) {
	if filepath.IsAbs(from.URL) {
		return folderOrigin(filepath.Clean(from.URL)), nil
	}
	address, ok := remote.WebAddress(from.URL)
	// The address stays out of these messages, as it may hold a password.
	if !ok {
		return nil, &job.Problem{Kind: job.Misconfigured,
			Cause:  "repo is neither an http(s) URL nor an absolute path",
			Remedy: "Write it like https://gitlab.com/acme/shop.git."}
	}
	if _, has := address.User.Password(); has || address.RawQuery != "" {
		return nil, &job.Problem{Kind: job.Misconfigured,
			Cause:  "repo holds a password or a query",
			Remedy: "Take it out of the URL, and put the token in the environment."}
	}
	address.User, address.Fragment = nil, ""
	return &httpOrigin{
		url: strings.TrimRight(address.String(), "/"), token: from.Token, patience: longestSilence, staging: from.Staging,
	}, nil
}
