//! CMS: `input/input0.txt` and onwards, as many as `gen/GEN` or `task.yaml` counts.

use std::path::Path;

use super::{JudgeFormat, MOST_TESTS, PackageSettings, Unreadable, parse_file};
use crate::package::index::{Counter, Index, Listed};
use crate::package::yaml::Yaml;

const SETTINGS: &str = "task.yaml";

#[derive(Debug)]
pub struct Cms;

impl JudgeFormat for Cms {
    fn is_root(&self, folder: &Path) -> bool {
        folder.join(SETTINGS).is_file() && folder.join("input").is_dir()
    }

    fn read(&self, root: &Path) -> Result<PackageSettings, Unreadable> {
        let (path, generator) = (root.join(SETTINGS), root.join("gen/GEN"));
        let text = parse_file(&path, |text| Ok(text.to_owned()))?;
        let yaml = Yaml::parse(&text).map_err(|cause| (path.clone(), cause))?;
        let has_subtasks = yaml.root().get("score_type_parameters").exists();
        if !has_subtasks && generator.is_file() {
            let count = parse_file(&generator, |text| Ok(text.lines().filter(is_test).count()))?;
            return Ok(Index { path: generator, listed: first(count as u64), counter: None }.into());
        }
        let node = yaml.root().get("n_input");
        if !node.exists() {
            return Ok(PackageSettings::default());
        }
        let count = node.text().and_then(|it| it.parse().ok()).filter(|&it| it <= MOST_TESTS);
        let Some(count) = count else {
            return Err((path, format!("n_input must be a whole number up to {MOST_TESTS}")));
        };
        let counter = (yaml.span(node).filter(|_| !has_subtasks)).map(|count_span| Counter {
            text: text.clone(),
            count,
            count_span,
            entry: None,
        });
        Ok(Index { path, listed: first(count), counter }.into())
    }
}

/// Whether a line of `gen/GEN` makes a test.
fn is_test(line: &&str) -> bool {
    match line.trim().strip_prefix('#') {
        Some(comment) => comment.trim_start().starts_with("COPY:"),
        None => !line.trim().is_empty(),
    }
}

fn first(count: u64) -> Listed {
    let pair = |it| ["input", "output"].map(|side| format!("{side}/{side}{it}.txt").into());
    Listed::Pairs((0..count).map(pair).collect())
}
