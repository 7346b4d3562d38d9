package container

import (
	"strings"

	"golang.org/x/mod/semver"
)

const library = "docker.io/library/"

// toolchain is how a language gets into the image: as its base, or copied from its official image.
type toolchain struct {
	name string
	// In image and steps, VERSION stands for the version.
	image string
	// usual is the version where no file names one, and oldest the first that has such an image.
	usual, oldest string
	// numbers is how many of a version's the tag has. The fewer, the newer its patches.
	numbers int
	// folders are what to copy, and libraries what that needs of Debian.
	folders, libraries string
	// packages and steps complete it, base or not.
	packages string
	steps    []string
	// foreign means that its image is not Debian's, and so cannot be the base.
	foreign bool
}

// toolchains has those first that are hardest to move, since the first that is needed becomes the base.
func toolchains() []toolchain {
	return []toolchain{
		{
			name: "php", image: "php:VERSION-cli-bookworm", usual: "8.4", oldest: "8.1", numbers: 2,
			packages: "unzip libicu-dev libpng-dev libpq-dev libzip-dev",
			steps:    []string{"RUN docker-php-ext-install bcmath exif gd intl pcntl pdo_mysql pdo_pgsql zip"},
		},
		{
			// Bundler insists on the very version that a Gemfile names.
			name: "ruby", image: "ruby:VERSION-bookworm", usual: "3.4", oldest: "3.1.4", numbers: 3,
			folders: "/usr/local", libraries: "libffi-dev libgmp-dev libssl-dev libyaml-dev zlib1g-dev",
		},
		{
			name: "python", image: "python:VERSION-bookworm", usual: "3.13", oldest: "3.8", numbers: 2,
			folders: "/usr/local", libraries: "libexpat1 libffi8 libgdbm6 libncursesw6 libreadline8 libsqlite3-0",
		},
		{
			name: "node", image: "node:VERSION-bookworm", usual: "24", oldest: "16", numbers: 1,
			folders: "/usr/local /opt", libraries: "libatomic1",
		},
		{
			// rustup can install nothing later, since the sandbox makes its folder read-only.
			name: "rust", image: "rust:1-bookworm", usual: "stable", numbers: 3,
			folders: "/usr/local/cargo /usr/local/rustup",
			steps: []string{
				"ENV RUSTUP_HOME=/usr/local/rustup RUSTUP_TOOLCHAIN=VERSION PATH=/usr/local/cargo/bin:$PATH",
				"RUN rustup toolchain install VERSION --no-self-update --profile minimal --component clippy,rustfmt",
			},
		},
		{
			name: "go", image: "golang:VERSION-bookworm", usual: "1", oldest: "1.21", numbers: 2,
			folders: "/usr/local/go",
			steps: []string{
				"# When go.mod asks for a newer Go, the first go command in setup fetches it.",
				"ENV GOTOOLCHAIN=auto PATH=/usr/local/go/bin:$PATH",
			},
		},
		{
			name: "java", image: "eclipse-temurin:VERSION-jdk", usual: "21", oldest: "8", numbers: 1, foreign: true,
			folders: "/opt/java/openjdk", packages: "fontconfig unzip",
			steps: []string{"ENV JAVA_HOME=/opt/java/openjdk PATH=/opt/java/openjdk/bin:$PATH"},
		},
	}
}

// version is the one to install for a wanted one, and whether that was too old to be had.
func (t toolchain) version(wanted string) (version string, tooOld bool) {
	if wanted == "" {
		return t.usual, false
	}
	if t.name == "java" {
		wanted = strings.TrimPrefix(wanted, "1.") // 1.8 is Java 8
	}
	version = firstNumbers(wanted, t.numbers)
	// A shorter version stands for the newest that starts so.
	if older(version, firstNumbers(t.oldest, strings.Count(version, ".")+1)) {
		return t.oldest, true
	}
	return version, false
}

func firstNumbers(version string, count int) string {
	numbers := strings.Split(version, ".")
	return strings.Join(numbers[:min(count, len(numbers))], ".")
}

func older(a, b string) bool { return semver.Compare("v"+a, "v"+b) < 0 }

// manager is a package manager or a build tool that its toolchain's image lacks.
type manager struct {
	// programs is a pattern of its names.
	programs, toolchain string
	steps               []string
}

func managers() []manager {
	fromPyPI := func(name, programs string) manager {
		return manager{programs, "python", []string{"RUN python3 -m pip install --no-cache-dir " + name}}
	}
	return []manager{
		{"pnpm|yarn|corepack", "node", []string{
			"# In setup, Corepack fetches the pnpm or Yarn that package.json names.",
			"ENV COREPACK_ENABLE_AUTO_PIN=0 COREPACK_ENABLE_DOWNLOAD_PROMPT=0",
			"RUN npm install --global --force corepack@0.33",
		}},
		{"bunx?", "node", []string{"RUN npm install --global bun"}},
		fromPyPI("uv", "uvx?"), fromPyPI("poetry", "poetry"), fromPyPI("pdm", "pdm"), fromPyPI("pipenv", "pipenv"),
		fromPyPI("pipx", "pipx"), fromPyPI("hatch", "hatch"), fromPyPI("tox", "tox"),
		{
			"composer", "php", []string{
				"COPY --from=" + library + "composer:2 /usr/bin/composer /usr/local/bin/composer",
			},
		},
		{"mvn", "java", []string{
			"COPY --from=" + library + "maven:3 /usr/share/maven /usr/share/maven",
			"ENV PATH=/usr/share/maven/bin:$PATH",
		}},
		{"gradle", "java", []string{
			"COPY --from=" + library + "gradle:8 /opt/gradle /usr/share/gradle",
			"ENV PATH=/usr/share/gradle/bin:$PATH",
		}},
	}
}
