//! What a table's options say about the changes that it delivers, accepts and caches.

use super::properties::{Properties, unreadable};
use super::{Config, Feed, PartialCache, Table};
use crate::sql::ast::Property;
use crate::sql::{Checked, Diagnostic, Span};
use joinlab_core::msg;

/// Connectors that answer look-ups, and whose scan reads the table once.
const DATABASES: [&str; 14] = [
    "jdbc",
    "hbase",
    "redis",
    "mongodb",
    "elasticsearch",
    "opensearch",
    "doris",
    "starrocks",
    "clickhouse",
    "cassandra",
    "mysql",
    "oceanbase",
    "hologres",
    "rest-lookup",
];
/// Table formats that stream their changes, and also answer look-ups.
const LAKES: [&str; 4] = ["paimon", "hudi", "iceberg", "fluss"];
/// Connectors that are known to have no look-up.
const STREAMS: [&str; 8] =
    ["kafka", "upsert-kafka", "kinesis", "pulsar", "rabbitmq", "datagen", "filesystem", "socket"];

/// The changes that a sink takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SinkKind {
    Append,
    Retract,
    Upsert,
    /// Whatever it is given: a bare `SELECT`, `print` and `blackhole`.
    Any,
}

fn connector<'a>(options: Properties<'a>) -> &'a str {
    options.text("connector").or(options.text("connector.type")).unwrap_or("")
}

fn has_changelog_format(options: Properties) -> bool {
    let format = options.text("format").or(options.text("value.format")).unwrap_or("");
    ["debezium-", "canal-", "maxwell-", "ogg-", "changelog-"].iter().any(|prefix| format.starts_with(prefix))
}

pub fn feed(options: Properties, keyed: bool) -> Feed {
    match connector(options) {
        name if name.starts_with("upsert-") || name == "mongodb-cdc" => Feed::Upsert,
        name if name.ends_with("-cdc") || has_changelog_format(options) => Feed::Changelog,
        name if DATABASES.iter().any(|database| name.starts_with(database)) => Feed::Database,
        name if keyed && LAKES.contains(&name) => Feed::Changelog,
        _ => Feed::Append,
    }
}

/// A connector that JoinLab does not know is assumed to have look-ups if the script uses them.
pub fn can_look_up(table: &Table) -> bool {
    let name = connector(Properties(&table.options));
    let is_legacy_csv = Properties(&table.options).text("connector.type") == Some("filesystem");
    is_legacy_csv || (!STREAMS.contains(&name) && !name.ends_with("-cdc"))
}

pub fn sink_kind(table: &Table) -> SinkKind {
    let options = Properties(&table.options);
    match connector(options) {
        _ if table.prints_or_discards() => SinkKind::Any,
        _ if has_changelog_format(options) => SinkKind::Retract,
        _ if table.feed != Feed::Append => SinkKind::Upsert,
        name if STREAMS.contains(&name) => SinkKind::Append,
        _ if table.primary_key.is_empty() => SinkKind::Any,
        _ => SinkKind::Upsert,
    }
}

impl Table {
    /// Whether it is a sink that keeps no table of its own, such as `print`.
    pub fn takes_any_change(&self) -> bool {
        sink_kind(self) == SinkKind::Any
    }

    pub fn is_jdbc(&self) -> bool {
        connector(Properties(&self.options)) == "jdbc"
    }

    pub fn reads_kafka(&self) -> bool {
        matches!(connector(Properties(&self.options)), "kafka" | "upsert-kafka")
    }

    /// As a sink it takes any change, and keeps no table that could be wrong.
    fn prints_or_discards(&self) -> bool {
        matches!(connector(Properties(&self.options)), "print" | "blackhole")
    }
}

/// Files are committed at checkpoints, and so are Kafka's transactions.
pub fn is_transactional(options: Properties) -> bool {
    let exact = ["sink.delivery-guarantee", "sink.semantic"].iter().any(|key| options.is(key, "exactly-once"));
    exact || connector(options) == "filesystem" || ["paimon", "hudi", "iceberg"].contains(&connector(options))
}

/// The option that asks for a full cache, which JDBC takes to mean none.
pub fn full_cache(options: Properties<'_>) -> Option<&Property> {
    options.get("lookup.cache").filter(|mode| mode.value.eq_ignore_ascii_case("FULL") && connector(options) != "jdbc")
}

/// Flink checks these only when the table is used.
pub fn check_key(table: &Table, span: Span) -> Checked<()> {
    let name = &table.name;
    match (connector(Properties(&table.options)), table.feed, table.primary_key.is_empty()) {
        ("kafka", Feed::Append, false) => Err(Diagnostic::rejected(
            span,
            msg!("plan-kafka-with-key", table = name),
            format!(
                "The Kafka table '{name}' doesn't support defining PRIMARY KEY constraint on the table, because it can't guarantee the semantic of primary key."
            ),
        )),
        (_, Feed::Upsert, true) => Err(Diagnostic::rejected(
            span,
            msg!("plan-upsert-without-key", table = name),
            "'upsert-kafka' tables require to define a PRIMARY KEY constraint.",
        )),
        _ => Ok(()),
    }
}

/// Flink can remove a changelog's repeated events only by its key.
pub fn check_key_for_duplicates(table: &Table, config: &Config, span: Span) -> Checked<()> {
    if table.feed != Feed::Changelog || !table.primary_key.is_empty() || !config.has_duplicate_cdc_events() {
        return Ok(());
    }
    let name = &table.name;
    let flink = format!(
        "Configuration 'table.exec.source.cdc-events-duplicate' is enabled which requires the changelog sources to define a PRIMARY KEY. However, table '{name}' doesn't have a primary key."
    );
    Err(Diagnostic::rejected(span, msg!("plan-duplicates-without-key", table = name), flink))
}

/// `lookup.cache = PARTIAL` overrides the legacy keys.
pub fn lookup_cache(options: Properties) -> Checked<Option<PartialCache>> {
    match options.get("lookup.cache").map(|mode| (mode, mode.value.to_uppercase())) {
        Some((mode, name)) if name == "PARTIAL" => return partial_cache(options, mode.value_span).map(Some),
        _ if full_cache(options).is_some() => return Ok(None),
        Some((mode, name)) if !["FULL", "NONE", "AUTO"].contains(&name.as_str()) => return Err(unreadable(mode)),
        _ => {}
    }
    let (rows, ttl) = ("lookup.cache.max-rows", "lookup.cache.ttl");
    if let (Some(alone), None) | (None, Some(alone)) = (options.get(rows), options.get(ttl))
        && connector(options) == "jdbc"
    {
        let flink = format!("Either all or none of the following options should be provided:\n{rows}\n{ttl}");
        return Err(Diagnostic::rejected(alone.key_span, msg!("plan-legacy-cache-pair"), flink));
    }
    let max_rows = options.parse::<i64>(rows)?.filter(|rows| *rows > 0).map(i64::unsigned_abs);
    let expire_after_write = options.timeout(ttl)?;
    let cache_missing_key = options.parse("lookup.cache.caching-missing-key")?.unwrap_or(true);
    let cache = PartialCache { max_rows, expire_after_write, expire_after_access: None, cache_missing_key };
    let is_off = |key, limit: bool| options.get(key).is_some() && !limit;
    let is_on = max_rows.is_some() || expire_after_write.is_some();
    Ok((is_on && !is_off(rows, max_rows.is_some()) && !is_off(ttl, expire_after_write.is_some())).then_some(cache))
}

fn partial_cache(options: Properties, span: Span) -> Checked<PartialCache> {
    let cache = PartialCache {
        max_rows: options.parse("lookup.partial-cache.max-rows")?,
        expire_after_write: options.duration("lookup.partial-cache.expire-after-write")?,
        expire_after_access: options.duration("lookup.partial-cache.expire-after-access")?,
        cache_missing_key: options.parse("lookup.partial-cache.cache-missing-key")?.unwrap_or(true),
    };
    if cache.max_rows.is_none() && cache.expire_after_write.or(cache.expire_after_access).is_none() {
        let flink = "Missing 'lookup.partial-cache.expire-after-access', 'lookup.partial-cache.expire-after-write' or 'lookup.partial-cache.max-rows' in the configuration. The cache will not have evictions under this configuration and could lead to potential memory issues as the cache size may grow indefinitely.";
        return Err(Diagnostic::rejected(span, msg!("plan-partial-cache-unbounded"), flink));
    }
    Ok(cache)
}
