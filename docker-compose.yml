# The lab's servers on their usual ports. A test keeps this file in step with packages/lab/src/catalog.ts.
name: waybill

services:
  kafka:
    image: apache/kafka:4.4.0
    ports: ['127.0.0.1:9092:9092']
    environment:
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

  rabbitmq:
    image: rabbitmq:4.2.5
    ports: ['127.0.0.1:5672:5672']
    hostname: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: waybill
      RABBITMQ_DEFAULT_PASS: waybill
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: +sbwt none +sbwtdcpu none +sbwtdio none

  nats:
    image: nats:2.14.8
    ports: ['127.0.0.1:4222:4222']
    command: [--jetstream, --store_dir, /data]

  # fauxqs, an emulator of SQS and SNS.
  sqs:
    image: node:24.16.0-slim
    ports: ['127.0.0.1:4566:4566']
    command:
      - sh
      - -c
      - mkdir -p /app && cd /app && npm install --ignore-scripts fauxqs@2.8.0 && printenv PROGRAM > main.mjs && exec node main.mjs 0.0.0.0 4566 /data
    environment:
      PROGRAM: |
        import { buildApp } from 'fauxqs'
        import { PersistenceManager } from './node_modules/fauxqs/dist/persistence.js'
        import { SnsStore } from './node_modules/fauxqs/dist/sns/snsStore.js'
        import { SqsStore } from './node_modules/fauxqs/dist/sqs/sqsStore.js'

        const [host, port, data] = process.argv.slice(-3)
        const [sqsStore, snsStore, persistence] = [new SqsStore(), new SnsStore(), new PersistenceManager(data)]
        // In WAL mode this still survives SIGKILL, and spares a disk flush per message.
        persistence.db.exec('PRAGMA synchronous = NORMAL')
        // Its own version writes NULL to a NOT NULL column, which drops a message whose visibility is set to 0.
        const ready = persistence.db.prepare('UPDATE sqs_messages SET receipt_handle = NULL, visibility_deadline = NULL WHERE message_id = ?')
        persistence.updateMessageReady = (id) => ready.run(id)
        // Its own version replaces the row, which takes the queue's messages with it whenever the queue is tagged.
        persistence.stmts.insertQueue = persistence.db.prepare('INSERT INTO sqs_queues VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET tags = excluded.tags')
        persistence.loadSqsAndSns(sqsStore, snsStore)
        for (const holder of [sqsStore, snsStore, ...sqsStore.allQueues()]) holder.persistence = persistence
        await buildApp({ logger: false, stores: { sqsStore, snsStore } }).listen({ host, port: Number(port) })

  postgres:
    image: postgres:18.6
    ports: ['127.0.0.1:5432:5432']
    command: [postgres, -c, max_connections=500]
    environment:
      POSTGRES_USER: waybill
      POSTGRES_PASSWORD: waybill

  redis:
    image: valkey/valkey:9.1.0
    ports: ['127.0.0.1:6379:6379']
    command: [valkey-server, --appendonly, 'yes', --appendfsync, always, --protected-mode, 'no']
