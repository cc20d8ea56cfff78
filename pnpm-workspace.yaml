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
