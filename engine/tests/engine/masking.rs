//! Masking, both ways. Keys are put together here so that no scanner takes this file for a leak.

use std::collections::HashMap;

use fjcd_engine::jev::mask::{MASK, mask, mask_command, mask_value};
use serde_json::json;

const RANDOM: &str = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL3oR5uX7w";
const HEX: &str = "3f2a9c1e7b4d80a65c1f9e2d7a4b8c6031d5e7f9";

fn assert_masked(text: &str, secret: &str) {
    let masked = mask(text);
    assert!(masked.contains(MASK) && !masked.contains(secret), "{text} became {masked}");
}

#[test]
fn keys_of_common_formats_are_caught() {
    let prefixes = "sk- sk-ant-api03- sk-proj- sk-or-v1- sk_live_ rk_test_ whsec_ ghp_ gho_ ghs_ github_pat_ glpat- xoxb- \
        xapp-1- AIza ya29. GOCSPX- npm_ pypi-Ag hf_ dckr_pat_ hvs. lin_api_ xai- gsk_ 123456789:AA";
    let keys = prefixes.split(' ').map(|prefix| format!("{prefix}{RANDOM}")).chain([
        format!("AKIA{}", RANDOM[..16].to_uppercase()),
        format!("dop_v1_{HEX}"),
        format!("shpat_{HEX}"),
        format!("SG.{RANDOM}.{RANDOM}"),
        format!("eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
    ]);
    for key in keys {
        assert_eq!(mask(&format!("use {key} here")), format!("use {MASK} here"));
    }
}

#[test]
fn credentials_in_urls_headers_commands_and_assignments_are_caught() {
    for template in [
        "postgres://admin:@@@db.example.com/app",
        "redis://:@@@localhost:6379",
        "https://example.com/file?sig=@@&v=2",
        "https://hooks.slack.com/services/T01/B02/@@",
        "curl -H 'Authorization: Bearer @@' https://example.com",
        "Authorization: Basic @@",
        "curl -H \"X-Api-Key: @@\" https://example.com",
        "Cookie: session=@@; theme=dark",
        "curl -u ann:@@ https://example.com",
        "mysql -u root -p@@ app",
        "sshpass -p '@@' ssh host",
        "deploy --password @@",
        "deploy --token=@@",
        "export DB_PASSWORD=@@",
        "AWS_SECRET_ACCESS_KEY=\"@@\" aws s3 ls",
        "password: @@",
        "api_key = '@@'",
        "const clientSecret = \"@@\";",
        "{\"accessToken\": \"@@\"}",
        "echo \"{\\\"password\\\": \\\"@@\\\"}\"",
        "Server=db;User Id=sa;Password=@@;",
        "CREATE USER ann IDENTIFIED BY '@@';",
        "the password is @@",
        "postgres://app:ab/@@@db/app",
        "export DB_PASSWORD_PROD=@@",
        "API_KEY_2=@@",
        "DB_PASSWORD='[@@'",
        "DB_PASSWORD=${DB_PASSWORD:-@@}",
        "os.getenv(\"DB_PASSWORD\", \"@@\")",
        "define('DB_PASSWORD', '@@');",
        "- name: DB_PASSWORD\n  value: @@",
        "{\"name\": \"DB_PASSWORD\", \"value\": \"@@\"}",
        "password: |\n  @@",
        "ENV API_KEY @@",
        "aws configure set aws_secret_access_key @@",
        "<password>@@</password>",
        "Server=db;Pwd=@@;",
    ] {
        assert_masked(&template.replacen("@@", "s3cr3tValue9x7Q", 1), "s3cr3tValue9x7Q");
    }
}

#[test]
fn a_private_key_is_caught_whole_or_cut_off() {
    for kind in ["RSA ", "OPENSSH ", "EC ", ""] {
        let start = format!("-----BEGIN {kind}PRIVATE KEY-----\n{RANDOM}\n");
        assert_eq!(mask(&format!("a\n{start}-----END {kind}PRIVATE KEY-----\nb")), format!("a\n{MASK}\nb"));
        assert_masked(&start, RANDOM);
    }
}

#[test]
fn values_under_a_telling_key_are_caught_at_any_depth() {
    let input = |secret: &str| json!({"a": [{"db": {"password": secret}}], "env": [{"name": "API_TOKEN", "value": secret}], "argv": ["--api-key", secret], "n": 3});
    assert_eq!(mask_value(&input("plain words")), input(MASK));
    assert_eq!(mask_value(&json!({"element": "Password field", "text": "hunter"}))["text"], MASK);
}

#[test]
fn all_that_is_nested_under_a_telling_key_is_caught() {
    let input =
        |secret: &str| json!({"credentials": {"prod": secret, "eu": [{"a": secret}]}, "secrets": [secret], "to": "eu"});
    assert_eq!(mask_value(&input("hunter2")), input(MASK));
    let as_text = |secret: &str| input(secret).to_string();
    assert_eq!(mask(&as_text("hunter2")), as_text(MASK));
    for template in [
        r#"send -d "{\"credentials\": {\"prod\": \"@@\"}, \"to\": \"eu\"}" localhost"#,
        "{\n  \"credentials\": {\n    \"prod\": \"@@\",\n    \"test\": \"@@\"",
        "login({'password': {'old': '@@', 'new': '@@'}}, 'eu')",
        "const credentials = { prod: '@@' }; go('eu')",
        "db:\n  credentials:\n    prod: @@\n    old:\n      - @@\n  region: eu\n",
        "[db.credentials]\nprod = \"@@\"\n\nold = @@\n[server]\nregion = \"eu\"\n",
        "env:\n  - name: DB_PASSWORD\n    value: @@\n  - name: REGION\n    value: eu\n",
    ] {
        assert_eq!(mask(&template.replace("@@", "hunter2")), template.replace("@@", MASK));
    }
}

#[test]
fn a_secret_on_standard_input_is_caught() {
    for template in [
        "echo @@ | docker login --password-stdin",
        "cd app && echo -n @@|helm registry login -u ann --password-stdin example.com",
        "echo @@ \\\n  | docker login -u ann \\\n  --password-stdin",
        "printf '%s\\n' @@ | gh auth login --with-token",
        "echo @@ | base64 -d | podman login --password-stdin",
        "echo @@ | sudo -S apt update",
        "ssh host 'echo @@ | sudo -u ann -kS true'",
        "echo @@ | chpasswd",
        "echo @@ | passwd --stdin ann",
        "echo @@ | gpg --batch --passphrase-fd 0 -d notes.gpg",
        "echo @@ | gh secret set DEPLOY",
        "gh auth login --with-token <<< @@",
        "docker login --password-stdin < <(echo @@)",
        "docker login --password-stdin <<EOF\n@@\nEOF\nls",
        "cat <<'EOF' | sudo -S true\n@@\nEOF",
    ] {
        for secret in ["hunter2", "SECRET", "\"two; words\"", "'a|b'"] {
            assert_masked(&template.replace("@@", secret), secret.trim_matches(['"', '\'']));
        }
    }
}

#[test]
fn ordinary_code_hashes_and_paths_are_left_readable() {
    let commit = format!("git show {HEX}");
    for text in [
        &commit,
        "550e8400-e29b-41d4-a716-446655440000",
        "/home/ann/work/task-management-service-frontend/src/auth/token.ts",
        "https://github.com/ann/app/pull/12 and git@github.com:ann/app.git",
        "http://localhost:3000/@vite/client",
        "let token = lexer.next_token();",
        "const apiKey = process.env.API_KEY;",
        "password: string;",
        "fn login(password: &str, token: Option<Token>)",
        "export API_KEY=$API_KEY TOKEN=${TOKEN}",
        "Authorization: Bearer ${token}",
        "max_tokens = 4096; token_count=12",
        "if (token === undefined) return;",
        "TOKEN_FILE=/run/k8s/token PWD=/home/ann/i18n",
        "refresh(token, oauth2Client); TOKEN_TTL_MS=86400000",
        "echo \"$TOKEN\" | docker login --password-stdin",
        "echo done | sudo tee /etc/motd; echo a | sudo sort -S 1G",
        "echo root | grep -f - /etc/passwd",
        "const token = { kind: 'word' }; if not token:\n    return 'none'",
        "{\"tokens\": {\"input\": 1200}, \"password\": {\"type\": \"string\"}}",
        "mkdir -p build && ssh -p 2222 host",
        "The token is refreshed when the password changes.",
    ] {
        assert_eq!(mask(text), text);
    }
}

#[test]
fn a_command_keeps_its_gist() {
    for (command, gist) in [
        ("cd /app && cargo test -p engine --lib parser 2>&1 | tail -20", None),
        ("git push origin main; gh pr view 12", None),
        ("grep -rn retry_count src/ > /tmp/hits.txt", None),
        ("curl -su admin:hunter https://example.com/a \\\n  -H x", Some("curl -su @@ https://example.com/@@ -H @@")),
        ("A=hunter sqlcmd -S db -Phunter -i ./a.sql", Some("A=@@ sqlcmd -S @@ -P@@ -i ./a.sql")),
        ("gh secret set KEY --body hunter", Some("gh secret set @@ --body @@")),
        ("npm config set _auth hunter", Some("npm config set @@ @@")),
        ("psql <<EOF\nit's hunter\nEOF\nls docs", Some("psql @@\nls docs")),
        ("sed -i 's/CHANGEME/hunter/' .env", Some("sed -i @@ .env")),
        ("deploy 'hunter", Some("@@")),
    ] {
        assert_eq!(mask_command(command), gist.unwrap_or(command).replace("@@", MASK));
    }
}

/// A model wrote these forms without seeing the rules. docs/privacy.md gives the counts.
#[test]
fn few_forms_get_through_that_the_rules_were_not_written_for() {
    let forms: HashMap<String, Vec<String>> = serde_json::from_str(include_str!("secret_forms.json")).unwrap();
    let through = |kind: &str, secret: &str| {
        let masked = |form: String| if kind == "commands" { mask_command(&form) } else { mask(&form).into_owned() };
        forms[kind].iter().filter(|form| masked(form.replace("@@", secret)).contains(secret)).count()
    };
    let counts = ["commands", "prose", "files"]
        .map(|kind| ["swordfish", "Summer2024", &RANDOM[..24]].map(|it| through(kind, it)));
    assert_eq!(counts, [[0, 0, 0], [24, 1, 0], [19, 3, 0]]);
}
