/** Increment it with each change to the tables or functions, and make {@link createMigration} upgrade the previous one. */
export const SCHEMA_VERSION = 1

/** An estimate of a row's header and index entries. */
const ROW_OVERHEAD_BYTES = 100
/** How long a message stays readable for processes that poll. */
const MESSAGE_TTL_MS = 10_000

const NOW = '(extract(epoch FROM clock_timestamp()) * 1000)::bigint'
// Claims too: with an asynchronous commit, a proof could be replayed after a crash.
const REQUIRE_FLUSH =
  "IF current_setting('synchronous_commit') = 'off' THEN PERFORM set_config('synchronous_commit', 'on', true); END IF;"
const RECORD_BYTES = `octet_length(key) + octet_length(value) + ${ROW_OVERHEAD_BYTES}`
const MEMBER_BYTES = `octet_length(key) + octet_length(member) + ${ROW_OVERHEAD_BYTES}`

/** The schema version is the comment on the `records` table, so reading it needs no table to exist. */
export function createVersionQuery(schema: string): string {
  return `SELECT obj_description(to_regclass('${schema}.records'), 'pg_class')::int`
}

// Keys are compared bytewise. Values, members and messages are JSON strings, because `text` cannot hold U+0000.
// Times are milliseconds since the epoch on the server's clock.
const TABLES = `
CREATE TABLE records (key text COLLATE "C" PRIMARY KEY, value text NOT NULL, expires_at bigint);
CREATE INDEX ON records (expires_at) WHERE expires_at IS NOT NULL;
CREATE TABLE members (
  key text COLLATE "C", digest bytea, member text NOT NULL, expires_at bigint NOT NULL, PRIMARY KEY (key, digest));
CREATE INDEX ON members (key, expires_at);
CREATE INDEX ON members (expires_at);
CREATE TABLE claims (key text COLLATE "C" PRIMARY KEY, expires_at bigint NOT NULL);
CREATE INDEX ON claims (expires_at);
CREATE TABLE counters (key text COLLATE "C" PRIMARY KEY, count bigint NOT NULL, expires_at bigint NOT NULL)
  WITH (fillfactor = 70);
CREATE INDEX ON counters (expires_at);
CREATE SEQUENCE message_ids;
CREATE UNLOGGED TABLE messages (
  id bigint PRIMARY KEY, channel text NOT NULL, message text NOT NULL, expires_at bigint NOT NULL);
CREATE INDEX ON messages (expires_at);
CREATE TABLE usage (slot int PRIMARY KEY, bytes bigint NOT NULL);`

/** A plan that is cached while a table is empty must still use its index. */
function defineFunction(signature: string, returnType: string, body: string): string {
  return `CREATE FUNCTION ${signature} RETURNS ${returnType} LANGUAGE plpgsql
SET search_path FROM CURRENT SET enable_seqscan = off SET jit = off SET lock_timeout = '5s' AS $body$${body}$body$;`
}

function createFunctions(schema: string): string[] {
  return [
    // A batch takes all its locks first and in ascending order, so two batches cannot deadlock.
    // Hashing into 256 buckets limits the use of the server's shared lock table.
    defineFunction(
      'lock_keys(space text, keys jsonb)',
      'void',
      `
DECLARE bucket int;
BEGIN
  FOR bucket IN SELECT DISTINCT hashtext(key) & 255 FROM jsonb_array_elements_text(keys) key ORDER BY 1 LOOP
    PERFORM pg_advisory_xact_lock(hashtext('${schema}.' || space), bucket);
  END LOOP;
END`,
    ),

    // Each backend has its own row, so that concurrent writes do not wait for each other's commits.
    defineFunction(
      'add_usage(added bigint)',
      'bigint',
      `
BEGIN
  IF added <> 0 THEN
    INSERT INTO usage VALUES (pg_backend_pid() & 255, added)
    ON CONFLICT (slot) DO UPDATE SET bytes = usage.bytes + added;
  END IF;
  RETURN (SELECT coalesce(sum(bytes), 0) FROM usage WHERE slot >= 0);
END`,
    ),

    // Each call is [read, claims, counts], and each result is [values, lostClaim, [count, remainingMs][]].
    defineFunction(
      'admit(calls jsonb)',
      'json',
      `
DECLARE
  call jsonb; item jsonb; now_ms bigint; lost_claim int; tally json; tallies json[]; results json[] := '{}';
  locked_keys jsonb := jsonb_path_query_array(calls, 'strict $[*][1 to 2][*][0]');
BEGIN
  IF locked_keys <> '[]' THEN
    ${REQUIRE_FLUSH}
    PERFORM lock_keys('admit', locked_keys);
  END IF;
  now_ms := ${NOW};
  FOR call IN SELECT jsonb_array_elements(calls) LOOP
    lost_claim := NULL; tallies := '{}';
    FOR i IN 0 .. jsonb_array_length(call->1) - 1 LOOP
      item := call->1->i;
      INSERT INTO claims VALUES (item->>0, now_ms + (item->1)::bigint)
      ON CONFLICT (key) DO UPDATE SET expires_at = excluded.expires_at WHERE claims.expires_at <= now_ms;
      IF NOT FOUND THEN lost_claim := i; EXIT; END IF;
    END LOOP;
    IF lost_claim IS NULL THEN
      FOR i IN 0 .. jsonb_array_length(call->2) - 1 LOOP
        item := call->2->i;
        INSERT INTO counters AS c VALUES (item->>0, (item->2)::bigint, now_ms + (item->1)::bigint)
        ON CONFLICT (key) DO UPDATE SET
          count = excluded.count + CASE WHEN c.expires_at > now_ms THEN c.count ELSE 0 END,
          expires_at = CASE WHEN c.expires_at > now_ms THEN c.expires_at ELSE excluded.expires_at END
        RETURNING json_build_array(count, expires_at - now_ms) INTO tally;
        tallies := tallies || tally;
      END LOOP;
    END IF;
    results := results || json_build_array(ARRAY(
      SELECT (SELECT value::json FROM records WHERE key = k AND (expires_at IS NULL OR expires_at > now_ms))
      FROM jsonb_array_elements_text(call->0) k), lost_claim, tallies);
  END LOOP;
  RETURN to_json(results);
END`,
    ),

    // Returns [usedBytes, isApplied[]].
    defineFunction(
      'write(calls jsonb, groups jsonb)',
      'json',
      `
DECLARE
  call jsonb; change jsonb; now_ms bigint; is_applied boolean; results boolean[] := '{}';
  added bigint := 0; old_bytes int; new_bytes int; member_digest bytea;
BEGIN
  ${REQUIRE_FLUSH}
  PERFORM lock_keys('write', groups);
  now_ms := ${NOW};
  FOR call IN SELECT jsonb_array_elements(calls) LOOP
    is_applied := NOT EXISTS (
      SELECT FROM jsonb_array_elements(call) c WHERE c ? 'expect' AND c->>'expect' IS DISTINCT FROM
        (SELECT value FROM records WHERE key = c->>'key' AND (expires_at IS NULL OR expires_at > now_ms)));
    results := results || is_applied;
    CONTINUE WHEN NOT is_applied;
    FOR change IN SELECT jsonb_array_elements(call) LOOP
      new_bytes := 0;
      IF change ? 'member' THEN
        member_digest := sha256(convert_to(change->>'member', 'UTF8'));
        DELETE FROM members WHERE key = change->>'key' AND digest = member_digest
        RETURNING ${MEMBER_BYTES} INTO old_bytes;
        IF (change->'ttlMs')::bigint > 0 THEN
          INSERT INTO members VALUES (change->>'key', member_digest, change->>'member', now_ms + (change->'ttlMs')::bigint)
          RETURNING ${MEMBER_BYTES} INTO new_bytes;
        END IF;
      ELSE
        DELETE FROM records WHERE key = change->>'key' RETURNING ${RECORD_BYTES} INTO old_bytes;
        IF change ? 'value' THEN
          INSERT INTO records VALUES (change->>'key', change->>'value', now_ms + (change->'ttlMs')::bigint)
          RETURNING ${RECORD_BYTES} INTO new_bytes;
        END IF;
      END IF;
      added := added + new_bytes - coalesce(old_bytes, 0);
    END LOOP;
  END LOOP;
  RETURN json_build_array(add_usage(added), results);
END`,
    ),

    // Each call is [index, limit].
    defineFunction(
      'list(calls jsonb)',
      'json',
      `
DECLARE now_ms bigint := ${NOW};
BEGIN
  RETURN to_json(ARRAY(SELECT to_json(ARRAY(
    SELECT member::json FROM members WHERE key = c->>0 AND expires_at > now_ms ORDER BY expires_at LIMIT (c->1)::bigint
  )) FROM jsonb_array_elements(calls) c));
END`,
    ),

    // The lock makes ids commit in ascending order, so that a reader's cursor skips none.
    defineFunction(
      'publish(calls jsonb)',
      'void',
      `
BEGIN
  PERFORM set_config('synchronous_commit', 'off', true), lock_keys('publish', '[""]');
  INSERT INTO messages
  SELECT nextval('message_ids'), c->>0, c->>1, ${NOW} + ${MESSAGE_TTL_MS} FROM jsonb_array_elements(calls) c;
END`,
    ),

    // Returns [id, channel, message][]. A crash or failover can move the sequence back behind a reader's cursor.
    defineFunction(
      'read_messages(after_id bigint, max_count int)',
      'json',
      `
BEGIN
  IF after_id > (SELECT last_value FROM message_ids) THEN after_id := 0; END IF;
  RETURN to_json(ARRAY(
    SELECT json_build_array(id, channel, message::json) FROM messages WHERE id > after_id ORDER BY id LIMIT max_count));
END`,
    ),

    // Returns [usedBytes, isFinished]. It skips locked rows, so it never waits for a batch.
    // `max_expiry` is from the caller's clock, so a jump of the server's clock deletes nothing.
    defineFunction(
      'sweep(max_count int, max_expiry bigint)',
      'json',
      `
DECLARE now_ms bigint := least(${NOW}, max_expiry); freed bigint := 0; is_finished boolean := true;
BEGIN
${Object.entries({ records: RECORD_BYTES, members: MEMBER_BYTES, claims: '0', counters: '0', messages: '0' })
  .map(
    ([table, bytes]) => `
  WITH deleted AS (
    DELETE FROM ${table} WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM ${table} WHERE expires_at <= now_ms ORDER BY expires_at LIMIT max_count FOR UPDATE SKIP LOCKED
    )) RETURNING ${bytes} AS bytes)
  SELECT freed + coalesce(sum(bytes), 0), is_finished AND count(*) < max_count INTO freed, is_finished FROM deleted;`,
  )
  .join('')}
  RETURN json_build_array(add_usage(-freed), is_finished);
END`,
    ),
  ]
}

/** One transaction, which is safe to run from many processes at once. `schema` must be a validated, quoted identifier. */
export function createMigration(schema: string): string {
  return `SELECT pg_advisory_xact_lock(hashtext('${schema}.migrate'), 0);
DO $migration$ BEGIN
  IF (${createVersionQuery(schema)}) IS NOT NULL THEN RETURN; END IF;
  IF to_regnamespace('${schema}') IS NULL THEN CREATE SCHEMA ${schema}; END IF;
  SET LOCAL search_path = ${schema}, pg_temp;
  ${TABLES}
  ${createFunctions(schema).join('\n')}
  COMMENT ON TABLE records IS '${SCHEMA_VERSION}';
END $migration$`
}
