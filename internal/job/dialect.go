package job

// Dialect is how a model's server is spoken to. The empty one is DialectXAI.
type Dialect string

// The dialects.
const (
	// DialectXAI is the Responses API with its own shell and compaction.
	DialectXAI Dialect = "xai"
	// DialectPlain is the Responses API with only messages and functions.
	DialectPlain Dialect = "plain"
	// DialectChat is Chat Completions.
	DialectChat Dialect = "chat"
)

// Plain reports whether the server knows only messages and functions.
func (d Dialect) Plain() bool { return d == DialectPlain || d == DialectChat }

// API names it for a message.
func (d Dialect) API() string {
	if d == DialectChat {
		return "Chat Completions"
	}
	return "a Responses API"
}
