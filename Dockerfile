ARG GO_IMAGE=docker.io/library/golang:1.26

FROM --platform=$BUILDPLATFORM ${GO_IMAGE} AS build
WORKDIR /src
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.releaseVersion=$VERSION" -o /kafka-lookout ./cmd/kafka-lookout
RUN mkdir -p -m 700 /state/kafka-lookout

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /kafka-lookout /kafka-lookout
# A new volume takes its owner and mode from this directory.
COPY --from=build --chown=65534:65534 /state/ /var/lib/
ENV STATE_DIRECTORY=/var/lib/kafka-lookout
VOLUME /var/lib/kafka-lookout
USER 65534:65534
EXPOSE 9308
HEALTHCHECK CMD ["/kafka-lookout", "healthcheck"]
ENTRYPOINT ["/kafka-lookout"]
