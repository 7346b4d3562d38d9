package forge

import (
	"autofixd/internal/redact"
	"autofixd/internal/remote"
)

// Settings name one repository and how to reach it.
type Settings struct {
	// Repo is the repository's HTTP address, with or without ".git".
	Repo string
	// APIURL is the server's address, with or without the API's path. It is
	// needed when that does not follow from Repo.
	APIURL string
	Token  redact.Secret
	// Retry is the source of every pause.
	Retry remote.Policy
	// ReadOnly makes Survey ask only for what a dry run needs.
	ReadOnly bool
	// Reviewers are user names. Labels go on all that is opened, beside Label.
	Reviewers, Labels []string
}
