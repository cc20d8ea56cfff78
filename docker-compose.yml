# The servers that Waybill is tested on, at their usual ports on 127.0.0.1. Start them with: docker compose up --wait
# A test keeps this file in step with packages/containers/src/specs.ts.
name: waybill

x-healthcheck: &healthcheck
  interval: 2s
  timeout: 5s
  start_period: 5m
  retries: 5

services:
  kafka:
    image: apache/kafka:4.4.0
    ports: ['127.0.0.1:9092:9092']
    environment:
      CLUSTER_ID: d2F5YmlsbC1rYWZrYS0wMQ
      KAFKA_NODE_ID: '1'
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_LISTENERS: CLIENT://0.0.0.0:9092,INTERNAL://127.0.0.1:9094,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: CLIENT://127.0.0.1:9092,INTERNAL://127.0.0.1:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CLIENT:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: '0'
      KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS: '1000'
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: '2'
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: '1'
      KAFKA_TRANSACTION_STATE_LOG_NUM_PARTITIONS: '2'
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: '1'
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: '1'
      KAFKA_LOG_CLEANER_DEDUPE_BUFFER_SIZE: '16777216'
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_HEAP_OPTS: -Xms128m -Xmx512m
    # Kafka opens this port only when it can serve.
    healthcheck:
      <<: *healthcheck
      test: [CMD, bash, -c, '</dev/tcp/127.0.0.1/9092']

  rabbitmq:
    image: rabbitmq:4.2.5
    ports: ['127.0.0.1:5672:5672']
    hostname: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: waybill
      RABBITMQ_DEFAULT_PASS: waybill
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: +sbwt none +sbwtdcpu none +sbwtdio none
    # RabbitMQ's own tools would run as root here, and could make the Erlang cookie before the server does.
    healthcheck:
      <<: *healthcheck
      test: [CMD, bash, -c, '</dev/tcp/127.0.0.1/5672']

  nats:
    image: nats:2.14.8-alpine
    ports: ['127.0.0.1:4222:4222']
    command: [--jetstream, --store_dir, /data, --http_port, '8222']
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8222/healthz']

  # An emulator of SQS and SNS. It keeps messages in memory, so a restart empties it.
  sqs:
    image: kibertoad/fauxqs:2.8.0
    ports: ['127.0.0.1:4566:4566']
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:4566/health']

  postgres:
    image: postgres:18.6
    ports: ['127.0.0.1:5432:5432']
    command: [postgres, -c, max_connections=500]
    environment:
      POSTGRES_USER: waybill
      POSTGRES_PASSWORD: waybill
    # Over TCP, since a temporary server answers on the Unix socket during the first start.
    healthcheck:
      <<: *healthcheck
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, waybill]

  redis:
    image: valkey/valkey:9.1.0
    ports: ['127.0.0.1:6379:6379']
    command: [valkey-server, --appendonly, 'yes', --appendfsync, always, --protected-mode, 'no']
    healthcheck:
      <<: *healthcheck
      test: [CMD-SHELL, 'valkey-cli ping | grep PONG']
