//! Kattis and BAPCtools: `.in` and `.ans` files under `data/sample` and `data/secret`.

mod generators;
mod groups;
mod helpers;
mod problem;
mod submissions;

use std::path::{Path, PathBuf};

use super::{JudgeFormat, Member};
use crate::os::without_compression_extension;
use crate::package::PackageRules;
use crate::package::index::{Listing, Pair};
use problem::{Problem, SETTINGS};

const GROUPS: [&str; 2] = ["sample", "secret"];
/// Without one of these, `data` is just a folder of tests.
const SIGNS: [&str; 4] = [SETTINGS, "submissions", "output_validators", "output_validator"];

#[derive(Debug)]
pub struct Kattis;

impl JudgeFormat for Kattis {
    fn name(&self) -> &'static str {
        "Kattis"
    }

    fn is_root(&self, folder: &Path) -> bool {
        // Hydro's packages have a `problem.yaml` too, but no `data`.
        folder.join("data").is_dir() && (folder.join(SETTINGS).is_file() || has_groups(folder))
    }

    fn judges(&self, root: &Path, within: &Path) -> bool {
        within.iter().next().is_none_or(|it| it == "data")
            && self.is_root(root)
            && SIGNS.iter().any(|it| root.join(it).exists())
    }

    fn read_rules(&self, rules: &mut PackageRules, tests: &mut [Member<'_>]) {
        let problem = Problem::read(rules);
        helpers::read(rules, &problem);
        let grading = groups::read(rules, &problem, tests);
        submissions::read(rules, &problem, tests, grading);
    }

    fn list(&self, root: &Path, new: &[Pair]) -> Option<Listing> {
        generators::list(root, new)
    }

    fn loads(&self, root: &Path, within: &Path, is_folder: bool) -> Option<bool> {
        let Ok(rest) = within.strip_prefix("data") else {
            // Without its settings, the folder around `data` may be anything.
            return root.join(SETTINGS).is_file().then_some(within.as_os_str().is_empty());
        };
        let unpacked = without_compression_extension(rest);
        let extension = unpacked.extension().unwrap_or_default().to_ascii_lowercase();
        let is_in_group = GROUPS.iter().any(|it| rest.starts_with(it));
        Some(match rest.iter().count() {
            // With no groups, `data` is a plain folder of tests.
            0 => has_groups(root),
            1 => is_in_group,
            _ => is_in_group && (is_folder || extension == "in" || extension == "ans"),
        })
    }

    fn answer_name(&self, input: &Path) -> Option<PathBuf> {
        Some(without_compression_extension(input).with_extension("ans"))
    }

    fn is_sample(&self, input: &Path) -> bool {
        input.iter().any(|it| it == "sample")
    }

    fn first_input(&self) -> Option<&'static Path> {
        Some(Path::new("data/secret/1.in"))
    }
}

fn has_groups(root: &Path) -> bool {
    GROUPS.iter().any(|it| root.join("data").join(it).is_dir())
}
