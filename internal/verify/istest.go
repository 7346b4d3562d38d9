package verify

// IsTestFile reports whether the proof counts a file as part of the tests.
func (v *Verifier) IsTestFile(file string) bool { return v.settings.isTestFile(file) }
