package detect

import (
	"io/fs"
	"regexp"
	"strings"
)

// headers lists the Debian packages against which setup compiles a database's driver. A CI's machine
// comes with them, so its files do not name them.
func (f folder) headers(setup string) (packages []string) {
	wanted := setup
	for pattern := range strings.FieldsSeq(`*requirements*.txt requirements/*.txt pyproject.toml Pipfile Gemfile`) {
		files, _ := fs.Glob(f.repo, f.path(pattern))
		for _, file := range files {
			wanted += "\n" + comment.ReplaceAllString(folder{f.repo, "."}.read(file), "")
		}
	}
	for _, driver := range []struct{ names, debian string }{
		{`mysqlclient|gem .mysql2`, "default-libmysqlclient-dev"},
		{`psycopg2|gem .pg`, "libpq-dev"},
	} {
		if regexp.MustCompile(`\b(?:` + driver.names + `)(?:$|[^\w-])`).MatchString(wanted) {
			packages = append(packages, driver.debian)
		}
	}
	return packages
}
