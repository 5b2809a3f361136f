ARG GO_IMAGE=docker.io/library/golang:1.26

FROM --platform=$BUILDPLATFORM ${GO_IMAGE} AS build
WORKDIR /src
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.releaseVersion=$VERSION" -o /kafka-lookout ./cmd/kafka-lookout

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /kafka-lookout /kafka-lookout
USER 65534:65534
EXPOSE 9308
HEALTHCHECK CMD ["/kafka-lookout", "healthcheck"]
ENTRYPOINT ["/kafka-lookout"]
