package detect

import (
	"strings"
	"testing"

	"autofixd/internal/testenv/expect"
)

func TestADriverThatIsCompiledNamesItsHeaders(t *testing.T) {
	for _, c := range []struct{ install, file, content, want string }{
		{"pip install -r requirements-dev.txt", "requirements-dev.txt", "mysqlclient==2.2\n", "default-libmysqlclient-dev"},
		{"pip install ruff psycopg2", "", "", "libpq-dev"},
		{"uv sync", "pyproject.toml", `dependencies = ["psycopg2>=2.9"]`, "libpq-dev"},
		{"bundle install", "Gemfile", `gem "pg"`, "libpq-dev"},
		{"pip install -r requirements.txt", "requirements.txt", "psycopg2-binary\n# mysqlclient\n", ""},
		{"npm install pg mysql2", "", "", ""},
	} {
		found := InFreshClone(withSteps([]string{c.install, "make test"}, c.file, c.content), ".")
		expect.Equal(t, c.install+" of "+c.content, strings.Join(found.Packages, " "), c.want)
	}
}
