//! A change of schema keeps rows, files, knobs, variants and the cluster.

use super::{OTHER_JOB, Tab};
use crate::common::{draws, read_fixture};
use joinlab_protocol::import::{self, Picked};
use joinlab_protocol::{Change, File, Request, Source};
use joinlab_scenario::Scenario;
use joinlab_scenario::workload::Stated;
use joinlab_views::Variant;

const RENAME_ORDERS: [[&str; 2]; 2] = [["TABLE orders", "TABLE purchases"], ["FROM orders", "FROM purchases"]];
const RENAME_PAYMENTS: [[&str; 2]; 2] = [["TABLE payments", "TABLE paid"], ["JOIN payments", "JOIN paid"]];

/// Edits of the first page that change no row of its result.
const HARMLESS: [&[[&str; 2]]; 8] = [
    &RENAME_ORDERS,
    &RENAME_PAYMENTS,
    &[["order_id", "id"]],
    &[["amount", "total"], ["order_time", "placed_at"]],
    &[["pay_time", "ts"]],
    &[["DECIMAL(10, 2),", "DECIMAL(10, 2), note STRING, shop INT, city STRING,"]],
    &[["  channel STRING,\n", ""], ["TABLE payments (", "TABLE payments (channel STRING,"]],
    &[["BIGINT", "INT"]],
];

#[test]
fn edited_rows_outlast_each_change_whether_pasted_or_typed() {
    for edits in HARMLESS {
        for edit in [Tab::replace, Tab::retype] {
            let mut tab = Tab::with_edited_rows();
            let (events, matched, digest) = tab.result();
            assert_eq!((events, matched), (15, 6.0));
            edit(&mut tab, edits);
            assert_eq!(tab.result(), (events, matched, digest), "{edits:?}");
            assert!(tab.lost().is_empty() && tab.history.set_aside.is_empty(), "{edits:?}");
        }
    }
}

#[test]
fn edited_rows_outlast_any_order_of_changes_and_reloads() {
    for seed in 0..12 {
        let (mut tab, mut draw) = (Tab::with_edited_rows(), draws(seed));
        let before = tab.result();
        let mut pending = HARMLESS[..6].to_vec();
        while !pending.is_empty() {
            for edit in pending.remove(draw(pending.len())) {
                let sql = tab.sql().replace(edit[0], edit[1]);
                match draw(3) {
                    0 => tab.reload_with_text(sql),
                    _ => tab.paste(&sql),
                }
            }
        }
        assert_eq!(tab.result(), before, "seed {seed}");
    }
}

#[test]
fn dropping_and_retyping_columns_keeps_the_rows() {
    let mut tab = Tab::with_edited_rows();
    tab.replace(&[["  amount DECIMAL(10, 2),\n", ""], [" o.amount,", ""], ["channel STRING", "channel TIMESTAMP(3)"]]);
    tab.replace(&[["order_id BIGINT", "order_id STRING"]]);
    assert_eq!((tab.result().0, tab.result().1, tab.lost().len()), (15, 6.0, 0));
}

#[test]
fn a_table_that_is_added_gets_rows_that_go_with_the_edited_ones() {
    let refunds = "CREATE TABLE refunds (order_id BIGINT, why STRING) WITH ('connector' = 'kafka', 'format' = 'json');
        SELECT";
    let users = "CREATE TABLE users (user_id BIGINT, name STRING, PRIMARY KEY (user_id) NOT ENFORCED)
        WITH ('connector' = 'jdbc'); SELECT";
    let columns = "DECIMAL(10, 2), user_id BIGINT, proc AS PROCTIME(),";
    let lookup = "orders o JOIN users FOR SYSTEM_TIME AS OF o.proc AS u ON o.user_id = u.user_id";
    let before = Tab::with_edited_rows().scenario().workload.events.unwrap();
    for (edits, matches) in [
        (
            &[["SELECT", refunds], ["'30' SECOND;", "'30' SECOND JOIN refunds r ON r.order_id = o.order_id"]][..],
            5.0..=8.0,
        ),
        (&[["SELECT", users], ["DECIMAL(10, 2),", columns], ["orders o", lookup]][..], 6.0..=6.0),
    ] {
        let mut tab = Tab::with_edited_rows();
        tab.replace(edits);
        let mut rows = tab.scenario().workload.events.unwrap();
        assert!(matches.contains(&tab.result().1) && rows.len() <= 23, "{:?}", tab.result());
        rows.retain(|row| ["orders", "payments"].contains(&&*row.table));
        assert_eq!((&rows, tab.lost().len()), (&before, 0));
    }
}

fn with_stated_channel() -> Tab {
    let file = read_fixture("presets/first-join.toml")
        .replace(r#""payments", entity = 1 }"#, r#""payments", entity = 1, values = { channel = "cash" } }"#);
    Tab::open(Source::File(File { name: "own.toml".into(), bytes: file.into() }))
}

#[test]
fn stated_values_follow_their_column_and_come_back_with_it() {
    let mut tab = with_stated_channel();
    let stated = |tab: &Tab| Vec::from_iter(tab.scenario().workload.events.unwrap()[1].values.clone());
    let cash = [("way".to_owned(), Stated::Text("cash".into()))];
    tab.retype(&[["channel", "way"]]);
    assert_eq!(stated(&tab), cash);

    tab.replace(&[["way STRING", "way INT"]]);
    assert_eq!((stated(&tab), tab.lost()), (Vec::new(), vec!["one value of a listed row".to_owned()]));
    tab.retype(&[["way INT", "way VARCHAR(20)"]]);
    assert_eq!(stated(&tab), cash);
    assert!(tab.lost().is_empty() && tab.history.set_aside.is_empty());
}

#[test]
fn a_table_that_is_cut_out_and_put_back_has_its_rows_again_even_after_a_reload() {
    let mut tab = Tab::with_edited_rows();
    let (sql, before) = (tab.sql(), tab.result());
    tab.paste(&format!("{}SELECT * FROM orders", &sql[..sql.find("CREATE TABLE payments").unwrap()]));
    assert_eq!((tab.result().0, tab.lost()), (8, vec!["7 listed rows".to_owned()]));
    tab.reload();
    tab.paste(&sql.replace("payments", "paid"));
    assert_eq!((tab.result(), tab.history.set_aside.len()), (before, 0));
}

#[test]
fn rows_that_were_edited_after_a_loss_are_not_replaced_unasked() {
    let mut tab = Tab::with_edited_rows();
    let (sql, before) = (tab.sql(), tab.result());
    tab.paste(&format!("{}SELECT * FROM orders", &sql[..sql.find("CREATE TABLE payments").unwrap()]));
    tab.change(Change::AddRow { table: 0, at: 0.0 });
    tab.paste(&sql);
    let orders = tab.scenario().workload.events.unwrap().into_iter().filter(|row| row.table == "orders");
    assert_eq!(orders.count(), 9);
    tab.restore_newest();
    assert_eq!(tab.result(), before);
}

#[test]
fn another_job_gets_its_own_rows_and_says_what_it_set_aside() {
    let mut tab = Tab::with_edited_rows();
    let (sql, before) = (tab.sql(), tab.result());
    // What is set aside has the last SQL that ran, and not a half-typed one.
    tab.paste("CREATE TAB");
    tab.paste(OTHER_JOB);
    assert!(tab.result().0 > 1000);
    assert_eq!(tab.lost(), ["15 listed rows"]);
    tab.reload();
    tab.restore_newest();
    assert_eq!((tab.sql(), tab.result()), (sql, before));
    tab.restore_newest();
    assert_eq!(tab.sql(), OTHER_JOB);
}

#[test]
fn a_job_that_is_pasted_over_an_untouched_preset_sets_nothing_aside() {
    let mut tab = Tab::open(Source::Start);
    tab.paste(OTHER_JOB);
    let mut inferred = Scenario::from_sql(OTHER_JOB);
    inferred.compile().unwrap();
    assert_eq!((tab.scenario().workload, tab.history.set_aside.len()), (inferred.workload, 0));
}

#[test]
fn renaming_keeps_tuned_knobs_and_the_very_rows_that_they_give() {
    let mut tab = Tab::preset("choosing-the-bound");
    tab.slide("rate", 0.02);
    tab.slide("tables.payments.share", 0.5);
    let (workload, before) = (tab.scenario().workload, tab.result());
    tab.replace(&[RENAME_ORDERS, RENAME_PAYMENTS].concat());
    tab.replace(&[["order_id", "id"]]);
    assert_eq!(tab.result(), before);
    assert_eq!(tab.scenario().workload.tables["paid"].share, 0.5);
    assert_eq!(Tab::open(Source::Link(tab.link.clone().unwrap().fragment.unwrap())).result(), before);

    tab.replace(&[RENAME_ORDERS, RENAME_PAYMENTS].concat().iter().map(|[old, new]| [*new, *old]).collect::<Vec<_>>());
    assert!(tab.scenario().workload.tables.values().all(|spec| spec.salt == 0));
    assert_eq!(tab.scenario().workload.tables["payments"].delay, workload.tables["payments"].delay);

    tab.paste(OTHER_JOB);
    assert_eq!(tab.lost(), ["the workload's settings for orders, payments"]);
}

#[test]
fn renaming_keeps_the_cluster_and_the_variants() {
    let mut tab = Tab::preset("database-outage");
    tab.slide("rate", 0.1);
    let mut variant = Variant::default();
    variant.choose("dim_users.cache-rows", Some(10.0));
    variant.choose("cluster.databases.dim_users.latency", Some(50.0));
    tab.change(Change::AddVariant(variant));
    let database = tab.scenario().cluster.unwrap().databases["dim_users"].clone();
    tab.replace(&[["dim_users", "people"]]);
    let Scenario { cluster, variants, .. } = tab.scenario();
    assert_eq!(cluster.unwrap().databases["people"], database);
    let ids: Vec<_> = variants[0].settings.iter().map(|choice| choice.id.as_str()).collect();
    assert_eq!(ids, ["people.cache-rows", "cluster.databases.people.latency"]);
}

#[test]
fn a_new_join_does_not_take_the_settings_of_the_one_that_had_its_number() {
    let mut tab = Tab::with_edited_rows();
    let mut variant = Variant::default();
    variant.choose("join1.upper", Some(60_000.0));
    tab.change(Change::AddVariant(variant));
    tab.slide("cluster.joins.join1.salts", 2.0);
    let shops = "CREATE TABLE shops (id BIGINT, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'jdbc'); SELECT";
    let columns = "DECIMAL(10, 2), shop_id BIGINT, proc AS PROCTIME(),";
    let lookup = "orders o JOIN shops FOR SYSTEM_TIME AS OF o.proc AS s ON o.shop_id = s.id";
    tab.replace(&[["SELECT", shops], ["DECIMAL(10, 2),", columns], ["orders o", lookup]]);
    let Scenario { cluster, variants, .. } = tab.scenario();
    assert_eq!(Vec::from_iter(cluster.unwrap().joins.into_keys()), ["join2"]);
    assert_eq!(variants[0].settings[0].id, "join2.upper");
}

pub(super) fn import(tab: &mut Tab) {
    tab.ask(Request::Import(import::Request::Begin));
    for table in ["orders", "payments"] {
        let text: Vec<_> = read_fixture(&format!("samples/{table}.csv")).lines().take(40).map(String::from).collect();
        let (name, text) = (format!("{table}.csv"), Some(text.join("\n")));
        let file = Picked { name, bytes: 1000.0, encoding: "utf-8".into(), text, again: false };
        tab.ask(Request::Import(import::Request::Put(table.into(), file)));
    }
    tab.change(Change::Import);
    assert_eq!(tab.result().0, 78);
}

#[test]
fn imported_files_follow_their_tables_and_columns() {
    let mut tab = Tab::open(Source::Start);
    import(&mut tab);
    let before = tab.result();
    tab.replace(&RENAME_ORDERS);
    tab.retype(&[["amount", "total"], ["order_id", "id"]]);
    tab.reload();
    tab.replace(&[["pay_time", "paid_at"]]);
    assert_eq!((tab.result(), tab.lost().len()), (before.clone(), 0));

    tab.paste(OTHER_JOB);
    assert_eq!(tab.lost()[..2], ["the rows of orders.csv", "the rows of payments.csv"]);
    tab.reload();
    tab.restore_newest();
    assert_eq!(tab.result(), before);
}
