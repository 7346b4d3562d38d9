package detect

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/onboard/ci"
	"autofixd/internal/text/escape"
)

// server is a service of the CI as the sandbox can run it, and the Debian package that has it.
type server struct {
	job.Service
	debian string
}

// Server returns PostgreSQL, MySQL or Redis as a service, with a user and a database, and its Debian package.
func Server(name, user, database string) (service job.Service, debian string, known bool) {
	found, known := serverFor(ci.Service{Image: name, Env: ci.Variables{
		{Name: "POSTGRES_USER", Value: user}, {Name: "POSTGRES_DB", Value: database}, {
			Name: "MYSQL_DATABASE", Value: database,
		},
	}})
	return found.Service, found.debian, known
}

// sqlName is a name that needs no escaping in SQL.
var sqlName = regexp.MustCompile(`^[\w-]+$`)

// serverFor returns false for an image that is none of PostgreSQL, MySQL and Redis.
// Each server lets anyone in, since nothing outside its sandbox can reach it.
func serverFor(service ci.Service) (server, bool) {
	setting := func(fallback string, names ...string) string {
		for _, name := range names {
			if value := service.Env.Get(name); sqlName.MatchString(value) {
				return value
			}
		}
		return fallback
	}
	switch image, _, _ := strings.Cut(path.Base(service.Image), ":"); image {
	case "postgres", "postgresql", "postgis", "pgvector":
		user := setting("postgres", "POSTGRES_USER")
		return postgres(cmp.Or(service.Port, "5432"), user, setting(user, "POSTGRES_DB")), true
	case "mysql", "mariadb":
		return mysql(cmp.Or(service.Port, "3306"), setting("test", "MYSQL_DATABASE", "MARIADB_DATABASE")), true
	case "redis", "valkey":
		port := cmp.Or(service.Port, "6379")
		return server{debian: "redis-server", Service: job.Service{
			Name: "redis", Run: fmt.Sprintf(`redis-server --port %s --save '' --dir "$TMPDIR"`, port),
			Ready: fmt.Sprintf("redis-cli -p %s ping", port),
		}}, true
	}
	return server{}, false
}

func postgres(port, user, database string) server {
	// Debian keeps the server's programs off PATH.
	steps := []string{
		`PATH="$PATH:$(ls -d /usr/lib/postgresql/*/bin | tail -n 1)"`,
		fmt.Sprintf(`initdb -A trust -E UTF8 --no-sync -U %s "$TMPDIR/postgres"`, user),
	}
	if database != "postgres" {
		steps = append(steps,
			fmt.Sprintf(`echo 'CREATE DATABASE "%s"' | postgres --single -D "$TMPDIR/postgres" postgres`, database))
	}
	steps = append(steps, fmt.Sprintf(`exec postgres -D "$TMPDIR/postgres" -p %s -k '' -F`, port))
	return server{debian: "postgresql", Service: job.Service{
		Name: "postgres", Run: strings.Join(steps, andThen), Ready: "pg_isready -h 127.0.0.1 -p " + port,
	}}
}

func mysql(port, database string) server {
	const data = `--no-defaults --datadir="$TMPDIR/mysql" --tmpdir="$TMPDIR"`
	steps := []string{
		`PATH="$PATH:/usr/sbin"`,
		"mariadb-install-db " + data + " --skip-test-db",
		"echo " + escape.ShellWord("CREATE DATABASE IF NOT EXISTS `"+database+"`;") + ` > "$TMPDIR/mysql.sql"`,
		"exec mariadbd " + data + ` --socket="$TMPDIR/mysql.sock" --port=` + port +
			` --skip-grant-tables --character-set-server=utf8mb4 --init-file="$TMPDIR/mysql.sql"`,
	}
	return server{debian: "mariadb-server", Service: job.Service{
		Name: "mysql", Run: strings.Join(steps, andThen),
		Ready: "mariadb-admin --no-defaults -h 127.0.0.1 -P " + port + " ping",
	}}
}

// onLoopback points a variable at the sandbox's own servers where the CI gave them host names.
func onLoopback(variable ci.Variable, services []ci.Service) ci.Variable {
	for _, service := range services {
		if slices.Contains(service.Hosts, variable.Value) && strings.Contains(strings.ToUpper(variable.Name), "HOST") {
			variable.Value = "127.0.0.1"
		}
		for _, host := range service.Hosts {
			inAddress := regexp.MustCompile(`(@|://|host=|^)` + regexp.QuoteMeta(host) + `(:\d+(?:$|[/?;])|[/?; ]|$)`)
			if variable.Value != host {
				variable.Value = inAddress.ReplaceAllString(variable.Value, "${1}127.0.0.1$2")
			}
		}
	}
	return variable
}
