package job

import "errors"

// PushPart is a part of a push that a forge's rules can be about.
type PushPart string

// The parts, in words that a message can use.
const (
	PushBranch    PushPart = "branch's name"
	PushMessage   PushPart = "commit's message"
	PushEmail     PushPart = "author's address"
	PushName      PushPart = "author's name"
	PushSignature PushPart = "commit's signature"
	PushSignOff   PushPart = "commit's sign-off"
)

// ErrPushRule is in the chain of a refusal that every other fix would meet too.
var ErrPushRule = errors.New("a rule of the forge refuses the push")

// Refusal is the problem of a rule about the part. It names the setting that meets the rule.
func (p PushPart) Refusal(cause string) error {
	remedy := map[PushPart]string{
		PushBranch:    "Set branch_prefix to a prefix that the token may push, such as bugfix/.",
		PushMessage:   `Set commit_style to conventional, or to a pattern such as "fix: {subject}". trailers adds lines.`,
		PushEmail:     "Set author.email to an address that the forge accepts, such as that of the token's account.",
		PushName:      "Set author.name to the name of the token's account.",
		PushSignature: "Set author.signing_key to an SSH key that is registered with the token's account.",
		PushSignOff:   "Set author.sign_off to true.",
	}[p]
	return &Problem{Kind: Refused, Err: ErrPushRule, Cause: cause, Remedy: remedy}
}
