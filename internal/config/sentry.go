package config

import "strings"

type toggle bool

func (t *toggle) set(text string) *fault {
	if *t = toggle(strings.EqualFold(text, "true")); !bool(*t) && !strings.EqualFold(text, "false") {
		return isNot(text, "true or false", "Write one of the two.")
	}
	return nil
}

// setSentry follows setRepo, which settles the forge.
func setSentry(project *Project, at place, keys projectKeys) error {
	project.Sentry.GlitchTip, project.Sentry.Note = keys.Sentry.Kind == "glitchtip", bool(keys.Sentry.Note)
	if project.Sentry.GlitchTip && !at.at("sentry", "url").given() {
		return at.at("sentry", "kind").fail("is glitchtip, but sentry.url is missing", "Set sentry.url to the server's root, such as https://app.glitchtip.com.")
	}
	if project.Sentry.Note && project.Forge == ForgeLocal {
		return at.at("sentry", "note").fail("is true, but the local forge has no merge request to link to", "Remove it, or set repo to the project's HTTPS URL.")
	}
	return nil
}
