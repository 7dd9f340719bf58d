//! How long a DataStream window is kept for late rows.

use super::{Kind, Owner, Setting, options};
use crate::plan::{ALLOWED_LATENESS, Plan};
use joinlab_core::msg;
use joinlab_core::text::format_duration;

pub fn allowed_lateness<'a>(plan: &'a Plan, sql: &'a str) -> Option<Setting<'a>> {
    let (node, join) = plan.joins().find(|(_, join)| join.api.is_windowed())?;
    Some(Setting {
        id: "allowed-lateness".into(),
        kind: Kind::AllowedLateness,
        owner: Owner::Node(node),
        label: msg!("datastream-allowed-lateness"),
        value: Some(join.allowed_lateness),
        written: options::find(&plan.config.properties, ALLOWED_LATENESS).is_some(),
        write: Box::new(move |value| {
            vec![options::set(plan, sql, ALLOWED_LATENESS, &format_duration(value.unwrap_or(0)))]
        }),
    })
}
