//! Saved files, and the SQL that commands print.

use joinlab_scenario::Scenario;
use joinlab_scenario::secrets::local::mask_sql;

use super::{KNOWN, MISTYPED, assert_no_secret, scripts_with};
use crate::common::read_fixture;

#[test]
fn known_secrets_are_masked_wherever_they_stand() {
    let sql = joinlab_scenario::preset("first-join").unwrap().sql;
    let scripts = KNOWN.iter().flat_map(|option| scripts_with(&sql, option));
    for script in scripts.chain(MISTYPED.map(String::from)).chain([read_fixture("harm/link-secrets.sql")]) {
        let saved = Scenario::from_toml(&Scenario::from_sql(&script).to_toml()).unwrap().sql;
        assert_no_secret(&saved);
        assert_eq!(saved.matches('\n').count(), script.matches('\n').count(), "{saved}");
    }
}

/// As `GlobalConfiguration.SENSITIVE_KEYS` has them.
#[test]
fn the_whole_value_of_each_of_flinks_sensitive_keys_is_masked() {
    let keys = "password secret fs.azure.account.key apikey api-key auth-params service-key token basic-auth \
        jaas.config http-headers";
    for key in keys.split(' ') {
        assert_eq!(mask_sql(&format!("SET 'a.{key}.b' = 'x y';")), format!("SET 'a.{key}.b' = '******';"));
    }
}

#[test]
fn only_the_secret_goes_from_an_address_or_a_comment() {
    for (written, saved) in [
        ("SET 'url' = 'jdbc:mysql://me:S3c@db:3306/a?x=1';", "SET 'url' = 'jdbc:mysql://******@db:3306/a?x=1';"),
        ("SET 'url' = 'jdbc:h2://db?password=a&S3c&ssl=1';", "SET 'url' = 'jdbc:h2://db?password=******&ssl=1';"),
        (
            "SET 'hosts' = 'http://a:S3c@h1:1;http://a:S3c@h2:2';",
            "SET 'hosts' = 'http://******@h1:1;http://******@h2:2';",
        ),
        ("-- mysql -h db -uroot -pS3c shop", "-- mysql -h db -uroot -p****** shop"),
    ] {
        assert_eq!(mask_sql(written), saved);
    }
}

#[test]
fn hosts_topics_comments_and_the_query_stay() {
    let sql = "CREATE TABLE t (token STRING COMMENT 'the token of a device', `password` VARCHAR(20), url STRING) WITH (
        'key.format' = 'json', 'key.fields' = 'token', 'topic' = 'tokens', 'password' = '${DB_PASSWORD}',
        'properties.bootstrap.servers' = 'auth:9092,secret-store:9092', 'username' = 'me',
        'lookup.partial-cache.cache-missing-key' = 'false', 'url' = 'jdbc:mysql://db:3306/a?useSSL=false&user=me@corp');
        -- join key: token
        -- The password column is never read.
        SELECT /*+ STATE_TTL('device_tokens' = '7d') */ REGEXP_EXTRACT(url, 'https://x\\?token=([^&]+)'),
        CONCAT('https://x/?token=', token) FROM t WHERE token = 'a' AND `password` = 'b' AND url = 'http://a:b@y'
        AND url <> 'token=1' AND 'token' = token AND url LIKE 'http://%:%@%'";
    assert_eq!(mask_sql(sql), sql);
    let mistyped = sql.replace("FROM t", "FROM FROM t");
    assert_eq!(mask_sql(&mistyped), mistyped);
}
