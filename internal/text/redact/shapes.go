package redact

import (
	"net/netip"
	"regexp"
	"strings"
)

// tokens are credentials that their surroundings give away. They are too
// common in honest test code for FindCredential.
var tokens = []*regexp.Regexp{
	regexp.MustCompile(`(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`),
	regexp.MustCompile(`Bearer(?: |%20)([\w.~+/-]{20,}|[\w.~+/-]{3,}\d[\w.~+/-]*)`),
	regexp.MustCompile(`whsec_([A-Za-z0-9+/]{20,})`),
	regexp.MustCompile(`://[^\s/:@"]*:([^\s/"]+)@[\w\[]`),
	regexp.MustCompile(`://([\w-]{16,})@\w`),
	regexp.MustCompile(`:([^\s/:"]+)@(?:tcp|unix)\(`),
}

func findTokens(text string) []span {
	var spans []span
	for _, pattern := range tokens {
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			if !harmless(text[match[2]:match[3]]) {
				spans = append(spans, span{match[2], match[3]})
			}
		}
	}
	return spans
}

const (
	escapedLetter = `%[89A-Fa-f][0-9A-Fa-f]|\\u(?:00[c-fC-F]|0[1-9a-fA-F][0-9a-fA-F])[0-9a-fA-F]`
	emailLocal    = `(?:[OoDd]')?(?:[\pL\pN_]|` + escapedLetter + `)(?:[\pL\pM\pN_.+-]|%2[Bb]|` + escapedLetter + `)*`
	emailDomain   = `(?:(?:[\pL\pM\pN-]|` + escapedLetter + `)+\.)+\pL{2,}`
)

var (
	// The first group takes an escape that would otherwise lend its letters to the address.
	email = regexp.MustCompile(`(\\[nrt]|\\u00[0-7][0-9a-fA-F]|%[0-7][0-9A-Fa-f]|\x1b\[[\d;]*m)*(` + emailLocal +
		`)(?:@|%40|\\u0040)(` + emailDomain + `)`)
	// notMailDomain is a version, a file, or a name that is reserved for examples.
	notMailDomain = regexp.MustCompile(
		`(?i)^v?\d+\.\d|\.(?:[cm]?js|[jt]sx|ts|json|css|html|png|jpe?g|gif|svg|webp|bundle|jsbundle|service|go|` +
			`rb|php)$|` + reservedDomain)
	// urlUser ends the user or password in a URL, after which comes a host.
	urlUser = regexp.MustCompile(`://(?:[^\s/:@"]*:[^\s/"]*)?$`)
)

const reservedDomain = `(?:^|[.@])(?:example\.(?:com|org|net)|example|invalid|test|localhost)$`

func findEmails(text string) []span {
	if !strings.Contains(text, "@") && !strings.Contains(text, "%40") && !strings.Contains(text, `\u0040`) {
		return nil
	}
	var spans []span
	for _, match := range email.FindAllStringSubmatchIndex(text, -1) {
		start, end := match[4], match[1]
		local, domain := text[start:match[5]], text[match[6]:end]
		if local != "git" && !notMailDomain.MatchString(domain) && !urlUser.MatchString(before(text, start)) {
			spans = append(spans, span{start, end})
		}
	}
	return spans
}

var (
	dottedNumber = regexp.MustCompile(`(?:%[0-9A-Fa-f]{2})?(\d+(?:\.\d+){3,})`)
	// versionLabel precedes a version: "version 1.2.3.4", "Chrome/", "rails-", "app@", "==".
	versionLabel = regexp.MustCompile(
		`(?:(?i:version|release|\bbuild|\bver|\brv)[\s"':=]*|\b[A-Z][A-Za-z]*/|[a-z][-@]|[=~><]=|\^)$`)
	port  = regexp.MustCompile(`^:\d`)
	login = regexp.MustCompile(`(?:\b(?:root|admin|ubuntu|deploy|user|git)|\b(?:ssh|scp|sftp|rsync)\b.*)@$`)
)

// mostMajor is above the first number of nearly all versions of four parts, and below that of most addresses.
const mostMajor = 30

// isVersion tells "shop@2.3.4.5" from "root@2.3.4.5" and "shop@203.0.113.7".
func isVersion(label string, number netip.Addr) bool {
	if strings.HasSuffix(label, "@") && (login.MatchString(label) || number.As4()[0] > mostMajor) {
		return false
	}
	return versionLabel.MatchString(label)
}

func findIPv4(text string) []span {
	var spans []span
	for _, match := range dottedNumber.FindAllStringSubmatchIndex(text, -1) {
		start, end := match[2], match[3]
		address, err := netip.ParseAddr(text[start:end])
		if err != nil || nobodys(address) || !startsWord(text, start) || !endsWord(text, end) {
			continue
		}
		if address.IsPrivate() || port.MatchString(after(text, end)) || !isVersion(before(text, start), address) {
			spans = append(spans, span{start, end})
		}
	}
	return spans
}

// nobodys reports an address that names no one: loopback, a netmask, a network.
func nobodys(address netip.Addr) bool {
	text := address.String()
	return address.IsLoopback() || address.IsUnspecified() || strings.HasPrefix(text, "255.") ||
		strings.HasSuffix(text, ".0.0")
}

// colonGroups starts as addresses in use do, and as "Face::add" and the slice [2000::2] do not.
var colonGroups = regexp.MustCompile(
	`(?i)(?:[23f][0-9a-f]{3}:[0-9a-f]{1,4}|f[cde][0-9a-f]{2}:)(?::[0-9a-f]{0,4}){1,6}`)

func findIPv6(text string) []span {
	var spans []span
	for _, match := range colonGroups.FindAllStringIndex(text, -1) {
		found := text[match[0]:match[1]]
		if !strings.HasSuffix(found, "::") {
			found = strings.TrimSuffix(found, ":")
		}
		address, err := netip.ParseAddr(found)
		end := match[0] + len(found)
		if err == nil && !nobodys(address) && strings.ContainsAny(found, "0123456789") && startsWord(text, match[0]) &&
			endsWord(text, end) {
			spans = append(spans, span{match[0], end})
		}
	}
	return spans
}
