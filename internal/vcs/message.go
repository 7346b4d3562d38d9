package vcs

// Message returns a commit's message.
func (m *Mirror) Message(commit string) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	found, err := m.objects().commit(commit)
	if err != nil {
		return "", err
	}
	return found.Message, nil
}
