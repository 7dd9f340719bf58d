//! What is passed on holds no secret, what is saved or printed holds no known one, and neither changes a job.
//!
//! Every secret in these tests has `S3c` in it.

mod local;
mod passed_on;
mod property;
mod terminal;

use joinlab_scenario::Scenario;

const SECRET: &str = "S3c";

/// The scenario that the recipient of its link gets.
fn received(scenario: &Scenario) -> Scenario {
    Scenario::from_link(&scenario.to_link().unwrap_or_else(|cause| panic!("{cause:?}\n{}", scenario.sql))).unwrap()
}

fn received_sql(sql: &str) -> String {
    received(&Scenario::from_sql(sql)).sql
}

#[track_caller]
fn assert_no_secret(text: &str) {
    let leaks: Vec<_> = text.lines().filter(|line| line.contains(SECRET)).collect();
    assert!(leaks.is_empty(), "{leaks:#?}\nin\n{text}");
}

/// Options whose secret is known by its name or its shape.
const KNOWN: [&str; 27] = [
    "'password' = 'S3c'",
    "'PASSWORD'='it''s S3c'",
    "'pasword' = 'S3c'",
    "'password' /* prod */ =\n 'a, b) S3c'",
    "'properties.sasl.jaas.config' = 'Login required\n username=\"u\"\n password=\"S3c\";'",
    "'properties.ssl.keystore.key' = 'S3c'",
    "'properties.basic.auth.user.info' = 'u:S3c'",
    "'s3.secret-key' = 'S3c'",
    "'accessKey' = 'S3c'",
    "'fs.azure.account.key.x.net' = 'S3c'",
    "'http.header.Authorization' = 'Bearer S3c'",
    "'url' = 'jdbc:mysql://root:S3c@db/shop'",
    "'url' = 'jdbc:mysql://root:12345S3c@db/shop'",
    "'url' = 'redis://:p@ss/S3c@db:6379'",
    "'url' = 'https://S3c@git/x'",
    "'url' = 'jdbc:mysql://db/shop?user=u&password=S3c&ssl=true'",
    "'url' = 'jdbc:mysql://db/shop?password=it''sS3c'",
    "'url' = 'jdbc:sqlserver://db;user=u;pwd={a;S3c}'",
    "'url' = 'jdbc:oracle:thin:scott/S3c@db:1521:x'",
    "'url' = 'https://hook/send?access_token=S3c'",
    "'headers' = '{\"api_key\": \"S3c\"}'",
    "'a' = 'b' -- 'password' = 'S3c'\n",
    "'a' = 'b' -- the password is S3c\n",
    "'a' = 'b' -- don't share. Password: S3c\n",
    "'a' = 'b' -- 数据库密码：S3c\n",
    "'a' = 'b' /* token=S3c*/",
    "'a' = 'b' /* mysql://u:S3c@db */",
];

/// Scripts that do not parse, each with a secret under a known name.
const MISTYPED: [&str; 17] = [
    "CREATE TABLE t (a INT) WITH ('password' 'S3c');",
    "CREATE TABLE t (a INT) WITH ('password', 'S3c');",
    "CREATE TABLE t (a INT) WITH ('password': 'S3c');",
    "CREATE TABLE t (a INT) WITH ('password' = 'S3c",
    "CREATE TABLE t (a INT) WITH ('password' = S3c);",
    "CREATE TABLE t (a INT) WITH ('password' = 'a'S3c');",
    "CREATE TABLE t (a INT) WITH ('password = 'S3c');",
    "CREATE TABLE t (a INT) WITH ('user' = 'a, 'password' = 'S3c', 'x' = 'y);",
    "CREATE TABLE t (a INT) WITH ('user' = , 'password' = 'S3c');",
    "CREATE TABLE t (a INT) WITH (\"password\" = \"S3c\");",
    "CREATE TABLE t (a INT) WITH (‘password’ = ‘S3c’);",
    "CREATE TABLE t (a INT) WITH (password = 'S3c');",
    "CREATE TABLE t (a INT) ('password' = 'S3c');",
    "SET s3.secret-key = S3c\nSELECT",
    "WITH ('password' = 'S3c')",
    "# password: S3c\nSELECT 1",
    "CREATE USER me IDENTIFIED BY 'S3c';",
];

/// A job's SQL with the option in each place where options stand, also where the script does not parse.
fn scripts_with(sql: &str, option: &str) -> [String; 7] {
    let in_table = sql.replace("'format' = 'json'", &format!("{option}, 'format' = 'json'"));
    [
        format!("SET {option};\n{sql}"),
        format!("CREATE CATALOG c WITH ({option});\n{sql}"),
        format!("ALTER TABLE orders SET ({option});\n{sql}"),
        format!("it's not SQL {in_table}"),
        format!("CREATE TABLE t (a INT) WITH ({option}"),
        sql.replace("FROM orders", &format!("FROM orders /*+ OPTIONS({option}) */")),
        in_table,
    ]
}
