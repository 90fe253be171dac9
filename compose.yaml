# The cloud's two services, for contributors and Cloud Build. See docs/contributing.md.
# Neither asks for a credential, so their ports are published on loopback only.
name: remember

services:
  firestore:
    image: gcr.io/google.com/cloudsdktool/google-cloud-cli:emulators
    command: [gcloud, emulators, firestore, start, "--host-port=0.0.0.0:8081"]
    ports: ["127.0.0.1:8081:8081"]
    init: true
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/8081"]
      interval: 2s
      retries: 60

  weaviate:
    image: cr.weaviate.io/semitechnologies/weaviate:1.39.0
    command: [--host, 0.0.0.0, --port, "8080", --scheme, http]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:50051:50051"]
    environment:
      AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "true"
      API_BASED_MODULES_DISABLED: "true"
      CLUSTER_HOSTNAME: node1
      DEFAULT_VECTORIZER_MODULE: none
      DISABLE_TELEMETRY: "true"
      GO_PROFILING_DISABLE: "true"
      LOG_LEVEL: warning
      PERSISTENCE_DATA_PATH: /var/lib/weaviate
    healthcheck:
      test: [CMD, wget, -qO-, "http://127.0.0.1:8080/v1/.well-known/ready"]
      interval: 2s
      retries: 60
