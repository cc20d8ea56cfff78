packages:
  - packages/*
  - integration-tests
  - integration-tests/*
  - examples
  - benchmarks

# Each of these works without its install script.
ignoredBuiltDependencies:
  - cpu-features
  - esbuild
  - protobufjs
  - ssh2

# The tests use only Confluent's serializers. The clients of key services are for its encryption rules, and take 150 MB.
overrides:
  '@confluentinc/schemaregistry>@aws-sdk/client-kms': '-'
  '@confluentinc/schemaregistry>@aws-sdk/credential-providers': '-'
  '@confluentinc/schemaregistry>@azure/identity': '-'
  '@confluentinc/schemaregistry>@azure/keyvault-keys': '-'
  '@confluentinc/schemaregistry>@bufbuild/cel': '-'
  '@confluentinc/schemaregistry>@google-cloud/kms': '-'
  '@confluentinc/schemaregistry>node-vault': '-'
