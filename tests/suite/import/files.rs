//! Every way of saving the same rows gives the same events, or a message that names the line.

use joinlab_core::{RowKind, text};
use joinlab_protocol::text::english;
use joinlab_scenario::workload::import::{File, MAX_FILE_ROWS};
use joinlab_views::MAX_FILE_BYTES;

use super::{Job, shop_sql};

const CLEAN: &str = "order_id,user_id,amount,order_time
1,7,1012.50,2026-03-14 10:00:00
2,,3.10,2026-03-14 22:00:05
";
const ROWS: [&str; 2] = ["+I 1 7 1012.50 2026-03-14 10:00:00.000", "+I 2 NULL 3.10 2026-03-14 22:00:05.000"];
const JSON: [&str; 2] = [
    r#"{"order_id":1,"user_id":7,"amount":1012.5,"order_time":"2026-03-14T10:00:00"}"#,
    r#"{"orderId":2.0,"user_id":null,"amount":"3.1","order_time":1773525605000,"order_id":"2"}"#,
];

fn rows_of(job: Job, text: &str, options: &[(&str, &str)]) -> Vec<String> {
    let events = job.read(text, options).unwrap_or_else(|problem| panic!("{}\n{text}", english(&problem.message)));
    let cell = |value| text::plain(value).unwrap_or("NULL".into());
    events
        .iter()
        .map(|event| format!("{} {}", event.row.kind, event.row.iter().map(cell).collect::<Vec<_>>().join(" ")))
        .collect()
}

fn rows(text: &str, options: &[(&str, &str)]) -> Vec<String> {
    rows_of(Job::shop(), text, options)
}

fn with_times(first: &str, second: &str) -> String {
    CLEAN.replace("2026-03-14 10:00:00", first).replace("2026-03-14 22:00:05", second)
}

#[test]
fn layouts() {
    let semicolons = CLEAN.replace(',', ";");
    let quoted = |line: &str| format!("\"{}\"\n", line.replace(',', "\",\""));
    let variants = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n  \n,,,\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | ").replacen('\n', "\n----+----+---+---\n", 1),
        CLEAN.replace(',', ", "),
        CLEAN.lines().map(quoted).collect(),
        CLEAN.split_once('\n').unwrap().1.into(),
        format!("Orders, March\nExported by,Ann\n\n{CLEAN}"),
        format!("```csv\n{CLEAN}```\n"),
        format!("sep=;\n{semicolons}"),
        CLEAN.replace("\n2,", "\norder_id,user_id,amount,order_time\n2,"),
        CLEAN.replace("order_id,user_id,amount,order_time", "Order ID ,o.userId,AMOUNT (EUR),Order Time"),
        semicolons.replace("1012.50", "1.012,50").replace("3.10", "3,1"),
        semicolons.replace("1012.50", "1\u{a0}012,5").replace("3.10", "3,100"),
        CLEAN.replace("1012.50", "\"1,012.50\"").replace("3.10", "31e-1").replace("\n1,", "\n1.0,"),
        CLEAN.replace("\n1,", "\n=\"1\","),
    ];
    let nulls = ["NULL", "null", "\\N", "N/A", "NaN"].map(|null| CLEAN.replace(",,", &format!(",{null},")));
    for text in variants.iter().chain(&nulls) {
        assert_eq!(rows(text, &[]), ROWS, "{text}");
    }
}

#[test]
fn times() {
    for (first, second) in [
        ("2026-03-14T10:00:00Z", "2026-03-14T22:00:05.000Z"),
        ("2026-03-14T18:00:00+08:00", "2026-03-14 18:30:05 -0330"),
        ("2026-03-14 11:00:00+01", "2026-03-14 22:00:05 UTC"),
        ("1773482400", "1773525605.0"),
        ("1773482400000", "1773525605000000"),
        ("20260314100000", "20260314220005"),
        ("14/03/2026 10:00", "14.03.2026 22:00:05"),
        ("3/14/26 10:00 AM", "3/14/2026 10:00:05 pm"),
        ("2026/3/14 10:00", "2026年3月14日 22:00:05"),
        ("14 Mar 2026 10:00:00", "\"March 14, 2026 22:00:05\""),
    ] {
        assert_eq!(rows(&with_times(first, second), &[]), ROWS, "{first}");
    }
    assert_eq!(rows(&with_times("2026-03-14 11:00", "2026-03-14 23:00:05"), &[("zone", "Europe/Berlin")]), ROWS);
    assert_eq!(rows(&with_times("46095.416666667", "46095.916724537"), &[("epoch", "excel")]), ROWS);
    let shanghai = Job::new(&format!("SET 'table.local-time-zone' = 'Asia/Shanghai'; {}", shop_sql()));
    assert_eq!(rows_of(shanghai, &with_times("2026-03-14T02:00:00Z", "2026-03-14 22:00:05"), &[]), ROWS);
}

#[test]
fn a_number_that_the_sql_reads_as_a_time_gets_the_unit_that_it_expects() {
    let sql = shop_sql().replace("order_time TIMESTAMP(3),", "ts BIGINT, order_time AS TO_TIMESTAMP_LTZ(ts, 3),");
    let sql = sql.replace("pay_time TIMESTAMP(3)", "pay_time TIMESTAMP_LTZ(3)");
    for written in ["1773482400000", "1773482400", "2026-03-14T10:00:00Z"] {
        assert_eq!(
            rows_of(Job::new(&sql), &format!("order_id,ts\n1,{written}"), &[]),
            ["+I 1 NULL NULL 1773482400000"]
        );
    }
}

#[test]
fn a_string_that_the_sql_reads_as_a_time_is_rewritten_only_if_it_must_be() {
    let sql = shop_sql().replace("order_time TIMESTAMP(3),", "ts STRING, order_time AS TO_TIMESTAMP(ts),");
    let text = "order_id,ts\n1,2026-03-14 10:00:00\n2,14/03/2026 10:01\n3,2026-03-14T11:02:00+01:00";
    let times = ["10:00:00", "10:01:00.000", "10:02:00.000"].into_iter().zip(1..);
    let wanted: Vec<_> = times.map(|(time, id)| format!("+I {id} NULL NULL 2026-03-14 {time}")).collect();
    assert_eq!(rows_of(Job::new(&sql), text, &[]), wanted);
}

#[test]
fn arrival_times_in_another_zone_are_pointed_out() {
    let text = "CreateTime:1773482401000\t{\"order_id\":1,\"order_time\":\"2026-03-14 18:00:00\"}";
    let warns = |zone: &str| {
        let (preview, _) = File::new("a", text, [("zone".into(), zone.into())].into()).preview(&Job::shop().plan, 0);
        preview.findings.iter().any(|finding| finding.message.id == "import-clocks-differ")
    };
    assert!(warns("UTC") && !warns("+08:00"));
}

#[test]
fn json_and_its_wrappings() {
    let each = |wrap: &dyn Fn(&str) -> String| JSON.map(wrap).join("\n");
    for text in [
        each(&|row| format!("{row}\r\n ")),
        format!("[{}]", JSON.join(",")),
        each(&|row| row.replace('{', "{\n").replace(",\"", ",\n  \"")),
        each(&|row| format!("CreateTime:1773525606000\tPartition:0\t{{\"id\":1}}\t{row}"))
            + "\nProcessed a total of 2 messages",
        each(&|row| format!(r#"{{"schema":{{}},"payload":{{"before":null,"after":{row},"op":"c"}}}}"#)) + "\nnull",
        each(&|row| format!(r#"{{"topic":"t","partition":0,"offset":1,"ts":1773525606000,"payload":{row:?}}}"#)),
    ] {
        assert_eq!(rows(&text, &[]), ROWS, "{text}");
    }
}

#[test]
fn debezium_changes_keep_their_kinds_and_order() {
    let [old, new] = JSON;
    let text = format!(
        r#"{{"op":"c","after":{old}}}
           {{"op":"u","before":{old},"after":{new}}}
           {{"op":"d","before":{old}}}"#
    );
    let sql = "CREATE TABLE t (order_id INT) WITH ('connector' = 'kafka', 'format' = 'debezium-json'); SELECT * FROM t";
    let events = Job::new(sql).read(&text, &[]).unwrap();
    let kinds: Vec<_> = events.iter().map(|event| event.row.kind).collect();
    assert_eq!(kinds, [RowKind::Insert, RowKind::UpdateBefore, RowKind::UpdateAfter, RowKind::Delete]);
    assert_eq!(Job::shop().read(&text, &[]).unwrap_err().message.id, "import-append-only");
}

#[test]
fn an_arrival_column_orders_the_rows() {
    let text = "order_id,order_time,seen\n1,2026-03-14 10:00,2026-03-14 10:09\n2,2026-03-14 10:01,2026-03-14 10:02\n";
    let ids = |options| {
        Job::shop().read(text, options).unwrap().iter().map(|event| event.row[0].as_int().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(ids(&[]), [1, 2]);
    assert_eq!(ids(&[("arrival", "seen")]), [2, 1]);
}

#[test]
fn what_is_in_doubt_names_the_line_the_value_and_the_option_that_settles_it() {
    let amounts = CLEAN.replace(',', ";").replace("1012.50", "1").replace("3.10", "3,100");
    for (text, words, option, value, second) in [
        (amounts.clone(), "Line 3: “3,100”", "decimal", "comma", ROWS[1]),
        (amounts.replace("3,100", "3.100"), "Line 3: “3.100”", "decimal", "point", ROWS[1]),
        (
            with_times("1/1/2026", "2/3/2026"),
            "Line 3: “2/3/2026”",
            "dates",
            "mdy",
            "+I 2 NULL 3.10 2026-02-03 00:00:00.000",
        ),
        (with_times("0", "1500"), "Line 2: “0”", "epoch", "ms", "+I 2 NULL 3.10 1970-01-01 00:00:01.500"),
        (format!("{CLEAN}\n\nTotal,,1015.60,"), "Line 6: order_id holds “Total”", "bad-rows", "skip", ROWS[1]),
        (format!("{CLEAN}3,1,2,50,2026-03-14"), "Line 4 has 5 fields", "bad-rows", "skip", ROWS[1]),
        (format!("{CLEAN}3,1,2,"), "Line 4 has no time", "bad-rows", "skip", ROWS[1]),
        (JSON.join("\n") + "\n{\"order_id\":", "Line 3 is not a JSON object", "bad-rows", "skip", ROWS[1]),
        (CLEAN.replace("order_time", "下单时间"), "needs order_time", "column.order_time", "下单时间", ROWS[1]),
    ] {
        let problem = Job::shop().read(&text, &[]).unwrap_err();
        assert!(english(&problem.message).contains(words), "{}", english(&problem.message));
        let (name, values) = problem.option.unwrap();
        assert!(name == option && values.iter().any(|offered| offered == value), "{name} {values:?}");
        assert_eq!(rows(&text, &[(option, value)])[1], second);
    }
}

#[test]
fn damage_is_refused_even_when_bad_rows_are_skipped() {
    for (text, id) in [
        (CLEAN.replace("\n2,", "\n1.23457E+17,"), "import-rounded"),
        ("order_id,order_time,note\n1,2026-03-14,\"open\n2,2026-03-14,x\n".into(), "import-open-quote"),
        ("order_id,order_time\n".into(), "import-empty"),
        (String::new(), "import-empty"),
        (format!("order_id\n{}", "1\n".repeat(MAX_FILE_ROWS + 1)), "import-too-many-rows"),
    ] {
        assert_eq!(Job::shop().read(&text, &[("bad-rows", "skip")]).unwrap_err().message.id, id);
    }
    assert!(File::check_size(MAX_FILE_BYTES).is_ok() && File::check_size(MAX_FILE_BYTES + 1).is_err());
}

#[test]
fn skipped_rows_are_counted() {
    let file = File::new("a", &format!("{CLEAN}x\ny,,,\n"), [("bad-rows".into(), "skip".into())].into());
    let (preview, count) = file.preview(&Job::shop().plan, 0);
    assert_eq!(count, Ok(2));
    assert!(english(&preview.findings[0].message).starts_with("2 bad rows are skipped. This is the first. Line 4"));
}

#[test]
fn no_damage_to_a_file_panics() {
    let job = Job::shop();
    let pieces = ["", "\"", ",", "\n", "é", "9999999999999999999999", "e99", "-", ":", "/", "{", "+", "."];
    for text in [
        CLEAN.into(),
        JSON.join("\n"),
        "delay_s\n1 h 2,5 min\n0:01:02\n".into(),
        with_times("3/14/26 10:00 AM+1", "1773525605"),
    ] {
        for (at, piece) in (0..text.len()).chain(1..text.len()).zip(pieces.into_iter().cycle()) {
            let file = File::new("a", &format!("{}{piece}{}", &text[..at], &text[at + 1..]), Default::default());
            if let Err(problem) = file.preview(&job.plan, 0).1 {
                assert!(problem.message.id.starts_with("import-"));
            }
        }
    }
}
