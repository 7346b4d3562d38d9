# RUNTIME_IMAGE is where your projects' setup, lint and test commands run: name
# one that has their toolchain. The default has Go, which `autofixd demo` needs.
ARG BUILD_IMAGE=docker.io/library/golang:1.26-bookworm
ARG RUNTIME_IMAGE=docker.io/library/golang:1.26-bookworm

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /out/autofixd ./cmd/autofixd

FROM ${RUNTIME_IMAGE}
USER root
RUN set -eu; \
    if ! command -v git >/dev/null || [ ! -s /etc/ssl/certs/ca-certificates.crt ]; then \
        apt-get update; \
        DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends git ca-certificates; \
        rm -rf /var/lib/apt/lists/*; \
    fi; \
    echo 'autofixd:x:10001:10001::/home/autofixd:/bin/sh' >>/etc/passwd; \
    echo 'autofixd:x:10001:' >>/etc/group; \
    install -d -o 10001 -g 10001 /autofixd; \
    install -d -o 10001 -g 10001 -m 0700 /home/autofixd /autofixd/data /autofixd/work
# A config from `autofixd init` names .autofixd/data and a folder in ~/.cache.
RUN ln -s /autofixd /autofixd/.autofixd && ln -s /autofixd/work /home/autofixd/.cache
COPY --from=build /out/autofixd /usr/local/bin/autofixd
# When go.mod asks for a newer Go, the first go command in setup fetches it. The golang image would forbid that.
ENV GOTOOLCHAIN=auto

USER 10001:10001
ENV HOME=/home/autofixd
# The defaults autofixd.yaml, ./data and ./work start here.
WORKDIR /autofixd
VOLUME ["/autofixd/data", "/autofixd/work"]
HEALTHCHECK --interval=1m --timeout=20s --start-period=1m CMD ["autofixd", "health"]
ENTRYPOINT ["autofixd"]
CMD ["serve"]
