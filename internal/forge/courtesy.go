package forge

import (
	"regexp"
	"strings"
	"unicode"
)

// courtesies are the phrases, mentions and named pictures that a comment can be made of and ask for nothing.
// "OK" and "yes" are not among them, since they may answer the fixer's question.
var courtesies = regexp.MustCompile(`(?i)@[\w.-]+|:[\w+-]+:|\+1|\b(?:lgtm|sgtm|ship it|approved?|approving|merged|merging` +
	`|(?:(?:this|it|that|all) )?(?:looks?|sounds?|seems?) (?:good|great|fine|right|correct)(?: to me)?(?: now)?` +
	`|(?:many )?thanks?(?: you)?(?: (?:so much|very much|a lot))?` +
	`(?: for (?:(?:the|this) (?:quick )?(?:fix|change|update)|(?:fixing|catching)(?: this| that| it)?|this|that))?` +
	`|thx|ty|cheers|well done|all good|makes sense|works for me|bot|autofixd` +
	`|(?:very )?(?:nice|great|good|perfect|awesome|excellent|cool)(?: (?:work|job|catch|fix|one))?)\b`)

// AsksNothing is true of such as "LGTM, thanks!". Any other word, or a question mark, makes it a request.
func (c Comment) AsksNothing() bool {
	return !strings.ContainsFunc(courtesies.ReplaceAllString(c.Body, ""), func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '?' || r == '`'
	})
}
