package vcs

import (
	"bytes"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// sign does as `git commit -S` does with an SSH key. key may be nil.
func sign(commit *object.Commit, key ssh.Signer) error {
	if key == nil {
		return nil
	}
	var encoded plumbing.MemoryObject
	if err := commit.EncodeWithoutSignature(&encoded); err != nil {
		return err
	}
	text, err := encoded.Reader()
	if err != nil {
		return err
	}
	signature, err := sshsig.Sign(text, key, sshsig.HashSHA512, "git")
	if err == nil {
		commit.PGPSignature = string(bytes.TrimSpace(sshsig.Armor(signature))) + "\n"
	}
	return err
}

// Signs reports whether the mirror's commits are signed.
func (m *Mirror) Signs() bool { return m.key != nil }
