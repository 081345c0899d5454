//! Kattis and BAPCtools: `.in` and `.ans` files under `data/sample` and `data/secret`.

use std::path::{Path, PathBuf};

use super::{JudgeFormat, PackageSettings, Unreadable, parse_file};
use crate::os::without_compression_extension;
use crate::package::yaml::Yaml;
use crate::package::{Expected, PackageRules, Submission, TestRules};
use crate::program::Sources;
use crate::task::Matching;

const SETTINGS: &str = "problem.yaml";
const GROUPS: [&str; 2] = ["sample", "secret"];
/// What the validator's flags are called in each version of the format.
const FLAG_KEYS: [&str; 3] = ["validator_flags", "output_validator_flags", "output_validator_args"];

/// The folders of submissions that must fail somewhere.
const WRONG_FOLDERS: [&str; 6] = [
    "wrong_answer",
    "time_limit_exceeded",
    "run_time_error",
    "rejected",
    "brute_force",
    "partially_accepted",
];

#[derive(Debug)]
pub struct Kattis;

impl JudgeFormat for Kattis {
    fn is_root(&self, folder: &Path) -> bool {
        // Hydro's packages have a `problem.yaml` too, but no `data`.
        folder.join("data").is_dir() && (folder.join(SETTINGS).is_file() || has_groups(folder))
    }

    fn read(&self, root: &Path) -> Result<PackageSettings, Unreadable> {
        let path = root.join(SETTINGS);
        let ignores_case = path.is_file() && parse_file(&path, ignores_case)?;
        let submissions =
            Some(root.join("submissions")).filter(|it| it.is_dir()).map(|it| submissions(&it));
        let rules = PackageRules {
            system: "Kattis",
            root: root.to_owned(),
            submissions,
            ..PackageRules::default()
        };
        let matching = Some(Matching { ignores_case, ..Matching::default() });
        Ok(PackageSettings {
            index: None,
            rules: Some(rules),
            test_rules: TestRules { matching, ..TestRules::default() },
        })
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

fn submissions(home: &Path) -> Vec<Submission> {
    let submission = |path: PathBuf| {
        let name = path.strip_prefix(home).unwrap_or(&path).to_owned();
        let is_wrong = WRONG_FOLDERS.iter().any(|it| name.starts_with(it));
        let should_pass = (is_wrong || name.starts_with("accepted")).then_some(!is_wrong);
        Submission {
            name,
            sources: Sources { path, ..Sources::default() },
            expected: should_pass.map(Expected::passing).unwrap_or_default(),
        }
    };
    entries(home).iter().flat_map(|folder| entries(folder)).map(submission).collect()
}

/// In order, and without hidden ones.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let all = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let shown = all.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths = Vec::from_iter(shown.map(|it| it.path()));
    paths.sort();
    paths
}

fn has_groups(root: &Path) -> bool {
    GROUPS.iter().any(|it| root.join("data").join(it).is_dir())
}

/// The default validator ignores letter case unless a flag says otherwise.
fn ignores_case(text: &str) -> Result<bool, String> {
    let yaml = Yaml::parse(text)?;
    let has = |key: &str, word: &str| yaml.root().get(key).words().any(|it| it == word);
    Ok(!has("validation", "custom") && !FLAG_KEYS.iter().any(|key| has(key, "case_sensitive")))
}
