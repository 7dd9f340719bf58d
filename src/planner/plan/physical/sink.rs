//! Checks that the sink can take the query's changes, and adds the materializer where their keys differ.

use super::Planner;
use super::changelog::refusal;
use super::upsert_keys::contains;
use crate::plan::bind::Target;
use crate::plan::connector::SinkKind;
use crate::plan::rel::Rel;
use crate::plan::{ChangelogMode, Expr, FlinkVersion, Func, Op, TimeAttribute, connector};
use crate::sql::ast::OnConflict;
use crate::sql::{Checked, Diagnostic, Edit};
use joinlab_core::msg;

/// The whole job. A bare `SELECT` has no target, and gets a full changelog.
pub fn connect_sink(planner: &Planner, query: Rel, target: Option<&Target>) -> Checked<Rel> {
    let query = planner.infer_changes(query)?;
    let Some(target) = target else {
        return Ok(planner.set_update_before(query, true).under(Op::Sink { table: None, key: Vec::new() }));
    };
    let sink = Sink { planner, query: &query, target, kind: connector::sink_kind(&planner.tables[target.table]) };
    sink.check_changes()?;
    sink.check_rowtimes()?;
    let materializer = sink.materializer()?;
    let keys = planner.upsert_keys(&query);
    let same_key =
        target.key.is_empty() || keys.iter().any(|key| contains(key, &target.key) && contains(&target.key, key));
    let upserts = sink.kind == SinkKind::Upsert && same_key && planner.can_skip_update_before(&query);
    let mut rel = planner.set_update_before(query, !upserts);
    if planner.config.set().is("table.exec.sink.not-null-enforcer", "DROP") {
        let (mode, required) = (rel.mode, planner.tables[target.table].not_null_among(&rel.columns));
        let tests = required.iter().map(|at| Expr::test(Func::IsNotNull, vec![Expr::column(*at, &rel.columns)]));
        let tests: Vec<_> = tests.collect();
        rel = Rel { mode, ..rel.filter(tests) };
    }
    if let Some(on_conflict) = materializer {
        let upsert_key = keys.into_iter().next().unwrap_or_default();
        rel = rel.under(Op::SinkMaterializer { key: target.key.clone(), upsert_key, on_conflict });
        rel.mode = ChangelogMode { update_before: false, ..ChangelogMode::ALL };
    }
    Ok(Rel { span: target.name, ..rel.under(Op::Sink { table: Some(target.table), key: target.key.clone() }) })
}

struct Sink<'a> {
    planner: &'a Planner<'a>,
    query: &'a Rel,
    target: &'a Target,
    kind: SinkKind,
}

impl Sink<'_> {
    fn name(&self) -> &str {
        &self.planner.tables[self.target.table].name
    }

    fn flink_name(&self) -> String {
        format!("'default_catalog.default_database.{}'", self.name())
    }

    fn check_changes(&self) -> Checked<()> {
        let table = &self.planner.tables[self.target.table];
        let Some((origin, flink)) = refusal(self.query, &format!("Table sink {}", self.flink_name())) else {
            return Ok(());
        };
        if self.kind == SinkKind::Append {
            let cause = msg!("plan-append-sink", table = self.name(), origin = origin.op.name());
            let error = Diagnostic::rejected(self.target.name, cause, flink);
            let format =
                table.options.iter().find(|it| matches!((&*it.key, &*it.value), ("format" | "value.format", "json")));
            let edits = format.map(|format| Edit { span: format.value_span, text: "'debezium-json'".into() });
            let label = if edits.is_some() { msg!("plan-fix-changelog-format") } else { msg!("plan-fix-upsert-sink") };
            return Err(error.with_fix(label, edits.into_iter().collect()));
        }
        if table.is_jdbc() && self.target.key.is_empty() {
            let flink = "please declare primary key for sink table when query contains update/delete record.";
            return Err(Diagnostic::rejected(
                self.target.name,
                msg!("plan-sink-without-key", table = self.name()),
                flink,
            ));
        }
        Ok(())
    }

    fn check_rowtimes(&self) -> Checked<()> {
        let rowtimes = self.query.columns.iter().filter(|column| column.time == Some(TimeAttribute::Rowtime));
        let names: Vec<_> = rowtimes.map(|column| column.name.as_str()).collect();
        if names.len() < 2 {
            return Ok(());
        }
        let columns = names.join(", ");
        let flink = format!(
            "The query contains more than one rowtime attribute column [{columns}] for writing into table {}.",
            self.flink_name()
        );
        Err(Diagnostic::rejected(self.target.name, msg!("plan-two-rowtimes", columns = columns), flink))
    }

    /// How rows that share a sink key are to be reconciled, if they must be.
    fn materializer(&self) -> Checked<Option<OnConflict>> {
        let (config, key, appends) = (self.planner.config, &self.target.key, self.query.mode.is_insert_only());
        let is_upsert = self.kind == SinkKind::Upsert || (self.kind == SinkKind::Any && !appends);
        self.check_on_conflict(is_upsert)?;
        let written = self.target.on_conflict.map(|(behaviour, _)| behaviour);
        let upsert_keys = self.planner.upsert_keys(self.query);
        let differs = !upsert_keys.iter().any(|upsert_key| contains(key, upsert_key));
        let setting = |value| config.set().is("table.exec.sink.upsert-materialize", value);
        let needed = match config.flink {
            _ if key.is_empty() || setting("NONE") => false,
            FlinkVersion::V1_20 => setting("FORCE") || (differs && !appends),
            FlinkVersion::V2_3 if setting("FORCE") => self.kind != SinkKind::Retract,
            FlinkVersion::V2_3 if !is_upsert || !differs || (appends && written == Some(OnConflict::Deduplicate)) => {
                false
            }
            FlinkVersion::V2_3 if written.is_some() => true,
            FlinkVersion::V2_3 if config.set().is("table.exec.sink.require-on-conflict", "false") => true,
            FlinkVersion::V2_3 => return Err(self.keys_differ(upsert_keys.first())),
        };
        Ok(needed.then(|| written.unwrap_or(OnConflict::Deduplicate)))
    }

    fn check_on_conflict(&self, is_upsert: bool) -> Checked<()> {
        let Some((behaviour, span)) = self.target.on_conflict else { return Ok(()) };
        let remove = |cause, flink: &str| {
            let edit = Edit { span, text: String::new() };
            Err(Diagnostic::rejected(span, cause, flink).with_fix(msg!("plan-fix-remove-on-conflict"), vec![edit]))
        };
        if self.planner.config.flink == FlinkVersion::V1_20 {
            return remove(msg!("plan-on-conflict-version"), "Encountered \"ON\"");
        }
        if !is_upsert {
            return remove(
                msg!("plan-on-conflict-sink", table = self.name()),
                "ON CONFLICT clause is only allowed for upsert sinks.",
            );
        }
        let unwatermarked =
            |rel: &Rel| matches!(rel.op, Op::Source(table) if self.planner.tables[table].watermark.is_none());
        if behaviour != OnConflict::Deduplicate && self.query.any(&unwatermarked) {
            let flink = "requires all source tables to define watermarks, but the following source(s) do not";
            return Err(Diagnostic::rejected(span, msg!("plan-on-conflict-watermarks"), flink));
        }
        Ok(())
    }

    fn keys_differ(&self, upsert_key: Option<&Vec<usize>>) -> Box<Diagnostic> {
        let names =
            |key: &[usize]| key.iter().map(|at| self.query.columns[*at].name.as_str()).collect::<Vec<_>>().join(", ");
        let (key, upsert_key) =
            (names(&self.target.key), upsert_key.map_or(String::new(), |key| format!("[{}]", names(key))));
        let flink = format!(
            "The query has an upsert key that differs from the primary key of the sink table {}. Primary key: [{key}], upsert key: {upsert_key}.",
            self.flink_name()
        );
        let edit = Edit { span: self.target.end, text: "\nON CONFLICT DO DEDUPLICATE".into() };
        Diagnostic::rejected(self.target.name, msg!("plan-sink-key-differs", table = self.name(), key = key), flink)
            .with_fix(msg!("plan-fix-on-conflict"), vec![edit])
    }
}
