package vcs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/redact"
)

// maxServerWords bounds what is quoted of a server's own explanation.
const maxServerWords = 1000

// httpOrigin speaks git's smart HTTP protocol. It opens go-git's sessions
// itself, since go-git's Remote finds its HTTP client in a global table.
type httpOrigin struct {
	staging  string
	url      string
	token    redact.Secret
	patience time.Duration
}

func (o *httpOrigin) address() string { return o.url }

func (o *httpOrigin) list(ctx context.Context) (listing, error) {
	found := newListing()
	err := o.read(ctx, func(_ context.Context, _ transport.UploadPackSession, offer *packp.AdvRefs) error {
		for name, commit := range offer.References {
			if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
				found.branches[branch] = commit
			} else if tag, ok := strings.CutPrefix(name, "refs/tags/"); ok {
				found.tags[tag], found.tagObjects[tag] = cmp.Or(offer.Peeled[name], commit), commit
			}
		}
		for _, link := range offer.Capabilities.Get(capability.SymRef) {
			if branch, ok := strings.CutPrefix(link, "HEAD:refs/heads/"); ok {
				found.head = branch
			}
		}
		found.shallow = offer.Shallows
		return nil
	})
	if errors.Is(err, transport.ErrEmptyRemoteRepository) {
		return found, nil
	}
	return found, err
}

func (o *httpOrigin) download(ctx context.Context, store *filesystem.Storage, tips, haves []plumbing.Hash) error {
	return o.read(ctx, func(ctx context.Context, session transport.UploadPackSession, offer *packp.AdvRefs) error {
		request := packp.NewUploadPackRequest()
		request.Wants, request.Haves = tips, haves
		accept(request.Capabilities, offer, capability.OFSDelta, capability.Sideband64k, capability.NoProgress)
		response, err := session.UploadPack(ctx, request)
		if err != nil {
			return err
		}
		defer response.Close()
		var pack io.Reader = response
		if request.Capabilities.Supports(capability.Sideband64k) {
			pack = sideband.NewDemuxer(sideband.Sideband64k, response)
		}
		return addPack(ctx, store, pack)
	})
}

func (o *httpOrigin) move(
	ctx context.Context, branch string, from, commit plumbing.Hash, objects []plumbing.EncodedObject,
) error {
	pack, err := encodePack(objects)
	if err != nil {
		return err
	}
	return o.talk(ctx, func(ctx context.Context, client transport.Transport, endpoint *transport.Endpoint) error {
		session, err := client.NewReceivePackSession(endpoint, nil)
		if err != nil {
			return err
		}
		offer, err := session.AdvertisedReferencesContext(ctx)
		if err != nil {
			return err
		}
		words := clip.NewBuffer(16 * maxServerWords)
		request := packp.NewReferenceUpdateRequest()
		accept(request.Capabilities, offer, capability.ReportStatus, capability.Sideband64k)
		// The server itself refuses a branch that is not at the old value.
		request.Commands = []*packp.Command{{Name: plumbing.NewBranchReferenceName(branch), Old: from, New: commit}}
		request.Packfile, request.Progress = io.NopCloser(bytes.NewReader(pack)), words
		report, err := session.ReceivePack(ctx, request)
		switch {
		case report == nil && err != nil:
			return err
		case report == nil || len(report.CommandStatuses) == 0:
			return errors.New("no word on the push")
		case report.UnpackStatus != "ok":
			return fmt.Errorf("%w: %s", err, words)
		case err != nil:
			return o.refused(branch, report.CommandStatuses[0].Status, words.String())
		}
		return nil
	})
}

func (o *httpOrigin) read(
	ctx context.Context, use func(context.Context, transport.UploadPackSession, *packp.AdvRefs) error,
) error {
	return o.talk(ctx, func(ctx context.Context, client transport.Transport, endpoint *transport.Endpoint) error {
		session, err := client.NewUploadPackSession(endpoint, nil)
		if err != nil {
			return err
		}
		offer, err := session.AdvertisedReferencesContext(ctx)
		if err != nil {
			return err
		}
		return use(ctx, session, offer)
	})
}

// talk holds one exchange with the server and describes its failure.
func (o *httpOrigin) talk(
	ctx context.Context, use func(context.Context, transport.Transport, *transport.Endpoint) error,
) error {
	endpoint, err := transport.NewEndpoint(o.url)
	if err != nil {
		return err
	}
	ctx, line := o.dial(ctx)
	defer line.close()
	err = use(ctx, line.client(), endpoint)
	_, described := errors.AsType[*job.Problem](err)
	_, onDisk := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case described || onDisk:
		return DiskProblem(err)
	}
	return &job.Problem{Kind: job.Transient, Err: err,
		Cause:  fmt.Sprintf("the exchange with %s broke off (%s)", o.url, o.quote(err.Error())),
		Remedy: "The next run tries again."}
}

// quote makes a server's words fit for a message. A server may echo the token.
func (o *httpOrigin) quote(words string) string {
	if !o.token.Empty() {
		words = strings.ReplaceAll(words, o.token.Reveal(), fmt.Sprint(o.token))
	}
	return strings.TrimSuffix(clip.Line(words, maxServerWords), ":")
}

func accept(request *capability.List, offer *packp.AdvRefs, wanted ...capability.Capability) {
	for _, name := range wanted {
		if offer.Capabilities.Supports(name) {
			_ = request.Set(name) // fails only for a capability that takes arguments
		}
	}
}
