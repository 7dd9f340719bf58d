//! `INPUT`: a scenario file, a `.sql` file, a preset's name or a link.

use std::path::Path;
use std::rc::Rc;

use super::{Error, Result, files::read};
use joinlab_core::msg;
use joinlab_planner::plan::{FlinkVersion, Plan};
use joinlab_scenario::Scenario;

#[derive(clap::Args)]
pub struct Input {
    /// A scenario file (.toml), a .sql file, a preset's name or a share link
    #[arg(value_name = "INPUT")]
    input: String,
    /// The Flink release to imitate, instead of the scenario's: 2.3 or 1.20
    #[arg(long, value_name = "VERSION", value_parser = flink_version)]
    flink: Option<FlinkVersion>,
    #[command(flatten)]
    data: super::data::Args,
}

impl Input {
    /// The scenario, with a workload that fits its plan.
    pub fn load(&self) -> Result<(Scenario, Rc<Plan>)> {
        let mut scenario = self.open()?;
        scenario.flink = self.flink.unwrap_or(scenario.flink);
        let mut plan = scenario.compile().map_err(|diagnostic| Error::sql(diagnostic, &scenario.sql))?;
        self.data.apply(&mut scenario.workload, &plan)?;
        Rc::make_mut(&mut plan).assign_partitions(&scenario.stated_partitions());
        Ok((scenario, plan))
    }

    fn open(&self) -> Result<Scenario> {
        let path = Path::new(&self.input);
        let is = |wanted: &str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
        if is("sql") {
            return Ok(Scenario::from_sql(read(path)?.trim_start_matches('\u{feff}').replace("\r\n", "\n")));
        }
        if is("toml") || path.is_file() {
            let in_file = |cause| msg!("cli-in-file", path = &self.input, cause = cause);
            return Ok(Scenario::from_toml(&read(path)?).map_err(in_file)?);
        }
        if self.input.contains('#') || joinlab_scenario::is_link(&self.input) {
            return Ok(Scenario::from_link(&self.input)?);
        }
        joinlab_scenario::preset(&self.input).ok_or_else(|| {
            let names: Vec<_> = joinlab_scenario::presets().iter().map(|preset| preset.name).collect();
            msg!("cli-unknown-input", input = &self.input, presets = names.join(", ")).into()
        })
    }
}

/// Reads a release as scenario files spell it.
pub fn flink_version(text: &str) -> std::result::Result<FlinkVersion, serde::de::value::Error> {
    serde::Deserialize::deserialize(serde::de::value::StrDeserializer::new(text))
}
