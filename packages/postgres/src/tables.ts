/**
 * The statements of each version, from 1. A released version never changes. A new one must keep the release before it
 * working, since both run side by side in a rolling deploy.
 */
export const MIGRATIONS: readonly ((schema: string) => string[])[] = [
  (schema) => [
    `create table ${schema}.waybill_migrations (
  version integer primary key,
  applied_at timestamptz not null default now()
)`,
    // An id may hold NUL, which text cannot.
    `create table ${schema}.waybill_inbox (
  namespace text not null,
  subscription text not null,
  message_id bytea not null,
  expires_at timestamptz not null,
  primary key (namespace, subscription, message_id)
)`,
    `create index waybill_inbox_expiry on ${schema}.waybill_inbox (expires_at)`,
    // The limits end a transaction whose process froze or vanished, unless the database has limits of its own. This
    // call has begun before its statement_timeout is set, so lock_timeout is what bounds its own insert.
    // The advisory lock makes a second copy of a message return at once. The insert alone would wait, holding a
    // connection.
    // A function keeps its plan, as a prepared statement would, and also works behind transaction-mode pooling.
    `create function ${schema}.waybill_claim(
  in_namespace bytea, in_subscription bytea, in_id bytea, retention_ms bigint, limit_ms integer
) returns text language plpgsql as $$
declare
  setting text;
begin
  foreach setting in array array['statement_timeout', 'lock_timeout', 'idle_in_transaction_session_timeout'] loop
    if current_setting(setting) = '0' then
      setting := set_config(setting, limit_ms::text, true);
    end if;
  end loop;
  if not pg_try_advisory_xact_lock(hashtextextended('${schema}' || encode(in_subscription || in_id, 'hex'), 0)) then
    return 'busy';
  end if;
  insert into ${schema}.waybill_inbox (namespace, subscription, message_id, expires_at)
  values (convert_from(in_namespace, 'UTF8'), convert_from(in_subscription, 'UTF8'), in_id,
          now() + retention_ms * interval '1 millisecond')
  on conflict do nothing;
  return case when found then 'done' else 'duplicate' end;
end
$$`,
    // With a cached sequence, a later transaction could get an earlier position. jsonb would refuse an escaped NUL.
    `create table ${schema}.waybill_outbox (
  position bigint generated always as identity (cache 1) primary key,
  namespace text not null,
  channel text not null,
  contract text not null,
  envelope text not null,
  body bytea not null,
  created_at timestamptz not null default now(),
  set_aside_at timestamptz,
  error text
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000)`,
    `create index waybill_outbox_waiting on ${schema}.waybill_outbox (namespace, channel, position) where set_aside_at is null`,
    // A lease only spares duplicate sends, so it need not survive a crash.
    `create unlogged table ${schema}.waybill_relay_leases (
  channel text primary key,
  holder uuid not null,
  expires_at timestamptz not null
)`,
  ],
  (schema) => [
    // Handlers lock the inbox before the outbox, so this order cannot deadlock. No statement rewrites a table.
    // A row without a source is the first release's. `own`: the id is unique within the contract, whatever the source.
    `alter table ${schema}.waybill_inbox
  add column source bytea,
  add column own boolean,
  add column seen_at timestamptz not null default now()`,
    `create table ${schema}.waybill_subscriptions (
  namespace text not null,
  subscription text not null,
  keep_ms bigint not null,
  primary key (namespace, subscription)
)`,
    // A dead letter can wait for any time, so the inbox never forgets the ids whose SHA-256 is here.
    `create table ${schema}.waybill_dead_letter_ids (
  namespace text not null,
  subscription text not null,
  id_hash bytea not null,
  primary key (namespace, subscription, id_hash)
)`,
    // The first message with an id is kept under that id, where the first release looks for it. Another message with
    // that id is kept under a hash of its scope too. Each claim extends the first row, which so outlives the others.
    // The acknowledgement follows the commit, so the commit must wait for the disk.
    // Only inserts read the table: at serializable, a select would lock index pages and fail unrelated handlers.
    `create function ${schema}.waybill_claim(
  in_namespace bytea, in_subscription bytea, in_id bytea, in_source bytea, in_own boolean, retention_ms bigint, limit_ms integer
) returns text language plpgsql as $$
declare
  setting text;
  stored_id bytea;
  is_new boolean;
  is_same boolean;
begin
  foreach setting in array array['statement_timeout', 'lock_timeout', 'idle_in_transaction_session_timeout'] loop
    if current_setting(setting) = '0' then
      setting := set_config(setting, limit_ms::text, true);
    end if;
  end loop;
  if not pg_try_advisory_xact_lock(hashtextextended('${schema}' || encode(in_subscription || in_id, 'hex'), 0)) then
    return 'busy';
  end if;
  if current_setting('synchronous_commit') = 'off' then
    setting := set_config('synchronous_commit', 'on', true);
  end if;
  stored_id := in_id;
  for attempt in 1..2 loop
    insert into ${schema}.waybill_inbox as known (namespace, subscription, message_id, source, own, expires_at)
    values (convert_from(in_namespace, 'UTF8'), convert_from(in_subscription, 'UTF8'), stored_id, in_source, in_own,
            now() + retention_ms * interval '1 millisecond')
    on conflict (namespace, subscription, message_id) do update
      set seen_at = now(), expires_at = greatest(known.expires_at, excluded.expires_at) where known.source is not null
    returning known.xmax = 0, known.source = in_source or known.own and in_own into is_new, is_same;
    if is_new then
      return 'done';
    end if;
    exit when is_same is not false;
    stored_id := decode('fe', 'hex') || sha256(in_id) || sha256(case when in_own then ''::bytea else in_source end);
  end loop;
  return 'duplicate';
end
$$`,
    `create table ${schema}.waybill_origins (
  id text primary key,
  namespace text not null,
  service text not null,
  transport text not null,
  address text not null,
  marker text,
  relayed_at timestamptz
)`,
    // A row with the empty origin is the first release's.
    `alter table ${schema}.waybill_outbox
  add column origin text not null default '',
  add column key_hash text`,
    `create index waybill_outbox_by_origin on ${schema}.waybill_outbox (namespace, origin, channel, position) where set_aside_at is null`,
    `create index waybill_outbox_set_aside on ${schema}.waybill_outbox (namespace, channel, key_hash, position) where set_aside_at is not null`,
    // An ordered row draws its position again at the commit, while its transaction still holds all its locks.
    // At serializable, any scan but the one by ctid would lock other rows and fail unrelated transactions.
    `create function ${schema}.waybill_draw_position() returns trigger language plpgsql
security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off set enable_tidscan = on as $$
begin
  update ${schema}.waybill_outbox set position = default where ctid = new.ctid;
  return null;
end
$$`,
    `create constraint trigger waybill_outbox_commit_order after insert on ${schema}.waybill_outbox
deferrable initially deferred for each row when (new.key_hash is not null or new.origin = '')
execute function ${schema}.waybill_draw_position()`,
    `create function ${schema}.waybill_require_transaction(setting text, token text) returns boolean language plpgsql as $$
begin
  if current_setting(setting, true) is distinct from token then
    raise exception 'tx is a pool or a client outside a transaction, or its transaction ended before the send did';
  end if;
  return true;
end
$$`,
  ],
  (schema) => [
    `alter table ${schema}.waybill_inbox add column reply bytea`,
    // As waybill_claim, for a batch. An advisory lock for each id would overflow the server's table of locks, so a
    // second copy waits for its row, but only briefly. Sorted ids keep two batches from deadlocking. One insert
    // takes the ids that are new, and only the others are looked at one by one. Ids and sources are in hex.
    // The table is locked first, so that a wait for the whole table is not taken for one for a copy.
    `create function ${schema}.waybill_claim_each(
  in_namespace bytea, in_subscription bytea, in_ids text[], in_sources text[], in_owns boolean[], retention_ms bigint, limit_ms integer
) returns boolean[] language plpgsql as $$
declare
  setting text;
  handler_lock_timeout text;
  claim record;
  stored_id bytea;
  is_new boolean;
  is_same boolean;
  are_new boolean[] := array_fill(true, array[cardinality(in_ids)]);
begin
  foreach setting in array array['statement_timeout', 'lock_timeout', 'idle_in_transaction_session_timeout'] loop
    if current_setting(setting) = '0' then
      setting := set_config(setting, limit_ms::text, true);
    end if;
  end loop;
  if current_setting('synchronous_commit') = 'off' then
    setting := set_config('synchronous_commit', 'on', true);
  end if;
  lock table ${schema}.waybill_inbox in row exclusive mode;
  handler_lock_timeout := current_setting('lock_timeout');
  setting := set_config('lock_timeout', '500', true);
  begin
    for claim in
      with given as (
        select decode(hex_id, 'hex') as id, decode(hex_source, 'hex') as source, own, place,
               row_number() over (partition by decode(hex_id, 'hex') order by place) = 1 as is_first
        from unnest(in_ids, in_sources, in_owns) with ordinality as listed (hex_id, hex_source, own, place)),
      inserted as (
        insert into ${schema}.waybill_inbox (namespace, subscription, message_id, source, own, expires_at)
        select convert_from(in_namespace, 'UTF8'), convert_from(in_subscription, 'UTF8'), id, source, own,
               now() + retention_ms * interval '1 millisecond'
        from given where is_first order by id on conflict do nothing returning message_id)
      select * from given where id not in (select message_id from inserted) or not is_first order by id, place
    loop
      stored_id := claim.id;
      for attempt in 1..2 loop
        insert into ${schema}.waybill_inbox as known (namespace, subscription, message_id, source, own, expires_at)
        values (convert_from(in_namespace, 'UTF8'), convert_from(in_subscription, 'UTF8'), stored_id, claim.source, claim.own,
                now() + retention_ms * interval '1 millisecond')
        on conflict (namespace, subscription, message_id) do update
          set seen_at = now(), expires_at = greatest(known.expires_at, excluded.expires_at) where known.source is not null
        returning known.xmax = 0, known.source = claim.source or known.own and claim.own into is_new, is_same;
        exit when is_new or is_same is not false;
        stored_id := decode('fe', 'hex') || sha256(claim.id) || sha256(case when claim.own then ''::bytea else claim.source end);
      end loop;
      are_new[claim.place] := is_new is true;
    end loop;
  exception when lock_not_available then
    raise serialization_failure using message = 'another transaction has claimed one of the ids';
  end;
  setting := set_config('lock_timeout', handler_lock_timeout, true);
  return are_new;
end
$$`,
    // Whoever changes a key's messages first locks its row here. `messages` includes the `letters`, and `takes` counts
    // the leases since one was last given back. `ignore_expiry_until` is a position.
    `create table ${schema}.waybill_parked_keys (
  id bigint generated always as identity primary key,
  namespace text not null,
  subscription text not null,
  key_hash text not null,
  parked_at timestamptz not null default now(),
  messages integer not null default 0,
  letters integer not null default 0,
  holder uuid,
  held_until timestamptz not null default now(),
  takes integer not null default 0,
  ignore_expiry_until bigint not null default 0,
  unique (namespace, subscription, key_hash)
) with (fillfactor = 70, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000)`,
    `create index waybill_parked_keys_resumable on ${schema}.waybill_parked_keys (namespace, subscription, held_until) where letters = 0`,
    // A row with a `ref` is a dead letter.
    `create table ${schema}.waybill_parked_messages (
  key_id bigint not null references ${schema}.waybill_parked_keys,
  position bigint generated always as identity (cache 1),
  fingerprint bytea not null,
  envelope text not null,
  body bytea not null,
  ref text,
  failed_at timestamptz,
  primary key (key_id, position),
  unique (key_id, fingerprint)
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000)`,
    `create index waybill_parked_letters on ${schema}.waybill_parked_messages (key_id, position) where ref is not null`,
    // A broker delivers a letter's message again if its worker died before the acknowledgement.
    `create table ${schema}.waybill_purged_letters (
  namespace text not null,
  subscription text not null,
  key_hash text not null,
  sent_at double precision not null,
  fingerprint bytea not null,
  purged_at timestamptz not null default now(),
  primary key (namespace, subscription, key_hash, sent_at, fingerprint)
)`,
    `create function ${schema}.waybill_count_parked() returns trigger language plpgsql as $$
begin
  update ${schema}.waybill_parked_keys
  set messages = messages + (new.key_id is not null)::int - (old.key_id is not null)::int,
      letters = letters + (new.ref is not null)::int - (old.ref is not null)::int
  where id = coalesce(new.key_id, old.key_id);
  return null;
end
$$`,
    `create trigger waybill_parked_count after insert or update or delete on ${schema}.waybill_parked_messages
for each row execute function ${schema}.waybill_count_parked()`,
  ],
]
