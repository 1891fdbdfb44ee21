//! Paths in `neverCut` that mean themselves.

use fjcd_engine::{Action, Options, Setting};
use serde_json::json;

use crate::support::*;

/// Those of the files whose reads stay whole with no budget.
fn protected(pattern: &str, files: &[&str]) -> Vec<String> {
    let reads = files.iter().map(|file| pair(file, "Read", json!({"file_path": file}), filler(file, 100)));
    let options = Options { never_cut: vec![pattern.into()], ..budget(0.0) };
    let outcome = prune_with(&conversation(reads), &options, Setting::default(), |_| None);
    let kept = outcome.pruned.decisions.into_iter().filter(|decision| decision.action == Action::Keep);
    kept.map(|decision| decision.tool_use_id).collect()
}

#[test]
fn a_path_with_brackets_or_braces_protects_that_file() {
    for folder in ["[slug]", "[user-id]", "[[...path]]", "{{name}}"] {
        let file = format!("/shop/app/{folder}/page.tsx");
        for pattern in [&file, &format!("app/{folder}/page.tsx"), &format!("app/{folder}/*.tsx"), folder] {
            assert_eq!(protected(pattern, &[&file, "/shop/app/cart/page.tsx"]), [&*file], "{pattern}");
        }
    }
}

#[test]
fn brackets_still_choose_among_letters() {
    assert_eq!(protected("v[12].md", &["/v1.md", "/v2.md", "/v3.md"]), ["/v1.md", "/v2.md"]);
}

#[test]
fn a_tilde_is_the_home_folder_and_no_other() {
    let home = std::env::home_dir().unwrap();
    let [own, nested] = ["docs/a.md", "shop/docs/a.md"].map(|file| home.join(file).display().to_string());
    assert_eq!(protected("~/docs", &[&own, "~/docs/b.md", &nested, "/srv/docs/a.md"]), [&own, "~/docs/b.md"]);
}
