//! A package's submissions, and what their folders and `submissions.yaml` ask of them.

use std::path::Path;
use std::sync::Arc;

use regex::bytes::{Regex, RegexBuilder};

use super::groups::name_in_data;
use super::problem::{Problem, Version};
use crate::os::without_compression_extension;
use crate::package::formats::Member;
use crate::package::grading::Grading;
use crate::package::programs::{PYTHON_2, entries, language_of, programs_in, texts_of};
use crate::package::settings::{Settings, is_inside};
use crate::package::submission::Demand;
use crate::package::verdicts::Verdicts;
use crate::package::yaml::YamlNode;
use crate::package::{Expected, PackageRules, Submission};

const SETTINGS: &str = "submissions/submissions.yaml";
const RUN_TIME_ERROR: Verdicts = Verdicts::CRASH.or(Verdicts::OUTPUT);

const FOLDERS: [(&str, Demand); 6] = [
    ("accepted", Demand::only(Verdicts::PASS)),
    ("rejected", Demand::failing(Verdicts::FAILURE)),
    ("wrong_answer", Demand::failing(Verdicts::WRONG)),
    ("time_limit_exceeded", Demand::failing(Verdicts::SLOW)),
    ("run_time_error", Demand::failing(RUN_TIME_ERROR)),
    ("brute_force", Demand::failing(RUN_TIME_ERROR.or(Verdicts::SLOW))),
];
/// The keys that may stand under a pattern for tests, and those that only a submission has.
const DEMAND_KEYS: [&str; 5] = ["permitted", "required", "score", "message", "use_for_time_limit"];
const OWN_KEYS: [&str; 4] = ["language", "entrypoint", "authors", "model_solution"];

/// What is asked of the submissions that a pattern matches.
struct Entry {
    key: String,
    pattern: Regex,
    demands: Vec<Demand>,
    language: Option<String>,
    entry_point: Option<String>,
}

pub fn read(rules: &mut PackageRules, problem: &Problem, tests: &[Member<'_>], grading: Grading) {
    let home = rules.root.join("submissions");
    if !home.is_dir() {
        return;
    }
    let stated = Settings::read_yaml(rules, SETTINGS, |settings, yaml| {
        Vec::from_iter(
            yaml.keys().into_iter().filter_map(|key| Entry::read(settings, yaml, key, tests)),
        )
    });
    // problemtools, the one tool that reads these versions, judges a submission by one verdict.
    let is_graded = problem.version != Version::Current && stated.is_none();
    let (stated, grading) = (stated.unwrap_or_default(), Arc::new(grading));
    let mut all = Vec::new();
    for path in entries(&home).iter().flat_map(|it| programs_in(it)) {
        let mut submission = rules.submission(&home, path, Expected::default());
        let name = name_in_data(&Path::new("submissions").join(&submission.name));
        let folder = name.split('/').next().unwrap_or_default();
        let own = Vec::from_iter(stated.iter().filter(|it| it.pattern.is_match(name.as_bytes())));
        let usual =
            FOLDERS.into_iter().find(|it| it.0 == folder && own.iter().all(|it| it.key != folder));
        let stated_demands = own.iter().flat_map(|it| it.demands.iter().cloned());
        let demands = Vec::from_iter(usual.map(|it| it.1).into_iter().chain(stated_demands));
        submission.expected = match folder {
            "accepted" if is_graded => Expected::graded(&grading, Verdicts::PASS),
            "wrong_answer" if is_graded => Expected::graded(&grading, Verdicts::WRONG),
            "time_limit_exceeded" if is_graded => Expected::graded(&grading, Verdicts::SLOW),
            "run_time_error" if is_graded => Expected::graded(&grading, Verdicts::CRASH),
            "partially_accepted" if is_graded && problem.version == Version::Legacy => {
                Expected::partial(&grading)
            }
            _ if demands.is_empty() => results_in_source(&submission.sources.path)
                .map(|it| Expected::graded(&grading, it))
                .unwrap_or_default(),
            _ => Expected::meeting(demands),
        };
        prepare(&mut submission, problem, &own);
        all.push(submission);
    }
    rules.submissions = Some(all);
}

/// Sets how it is run, or why it cannot be.
fn prepare(submission: &mut Submission, problem: &Problem, own: &[&Entry]) {
    let sources = &mut submission.sources;
    sources.prefers_pypy = true;
    sources.entry = sources.entry.take().or(own.iter().find_map(|it| it.entry_point.clone()));
    let seen = language_of(&sources.path);
    let asks_for_python_2 = |text: String| {
        text.lines().next().is_some_and(|it| it.starts_with("#!") && it.contains("python2"))
    };
    submission.cannot_run = match own.iter().find_map(|it| it.language.as_deref()) {
        Some(stated) if seen != Some(stated) => {
            Some(format!("its extension does not show its language, {}", stated.escape_debug()))
        }
        None if seen == Some("python3") && texts_of(&sources.path).any(asks_for_python_2) => {
            Some(PYTHON_2.into())
        }
        _ => problem.constant_in(&sources.path),
    };
}

/// The verdicts that DOMjudge's `@EXPECTED_RESULTS@: ` allows.
fn results_in_source(program: &Path) -> Option<Verdicts> {
    let results = |text: String| {
        Some(text.to_uppercase().split_once("@EXPECTED_RESULTS@: ")?.1.lines().next()?.to_owned())
    };
    texts_of(program).find_map(results)?.split(',').try_fold(Verdicts::NONE, |all, name| {
        Some(all.or(match name.split_whitespace().next()? {
            "ACCEPTED" | "CORRECT" => Verdicts::PASS,
            "WRONG_ANSWER" | "WRONG-ANSWER" | "NO-OUTPUT" => Verdicts::WRONG,
            "TIME_LIMIT_EXCEEDED" | "TIMELIMIT" => Verdicts::SLOW,
            "RUN_TIME_ERROR" | "RUN-ERROR" => RUN_TIME_ERROR,
            _ => return None,
        }))
    })
}

impl Entry {
    fn read(
        settings: &mut Settings<'_>,
        yaml: YamlNode<'_>,
        key: &str,
        tests: &[Member<'_>],
    ) -> Option<Self> {
        let (pattern, map) = (glob(settings, key)?, settings.map(yaml, key));
        // Under a usual folder's name, what is stated replaces what is usual.
        let usual = FOLDERS.into_iter().find(|it| it.0 == key).map(|it| it.1);
        let mut demands = vec![demand(settings, map, usual)];
        for part in
            map.keys().into_iter().filter(|it| !DEMAND_KEYS.contains(it) && !OWN_KEYS.contains(it))
        {
            let inner = settings.map(map, part);
            settings.allow_only(inner, &DEMAND_KEYS);
            let pattern = glob(settings, part)?;
            let name = |test: &Member<'_>| {
                name_in_data(&without_compression_extension(&test.within).with_extension(""))
            };
            let tests = tests.iter().filter(|it| pattern.is_match(name(it).as_bytes()));
            demands.extend(demand(settings, inner, None).on(part, tests.map(|it| &*it.test)));
        }
        let language = settings.text(map, "language").map(String::from);
        let entry_point = settings.text(map, "entrypoint").and_then(|text| {
            settings.parse(
                "entrypoint",
                text,
                ("within the submission", |it| is_inside(it).then(|| it.to_owned())),
            )
        });
        Some(Self { key: key.to_owned(), pattern, demands, language, entry_point })
    }
}

fn demand(settings: &mut Settings<'_>, map: YamlNode<'_>, usual: Option<Demand>) -> Demand {
    let mut demand = usual.unwrap_or(Demand::only(Verdicts::ANY));
    demand.permitted = verdicts(settings, map, "permitted").unwrap_or(demand.permitted);
    demand.required = verdicts(settings, map, "required").unwrap_or(demand.required);
    let role = settings.text(map, "use_for_time_limit").unwrap_or("true");
    if settings.rules.time_rule.is_some() && !role.eq_ignore_ascii_case("true") && role != "upper" {
        settings.unsupported("without a stated time limit, use_for_time_limit", role);
    }
    demand
}

fn verdicts(settings: &mut Settings<'_>, map: YamlNode<'_>, key: &str) -> Option<Verdicts> {
    let verdict = |name: &str| match name {
        "AC" => Some(Verdicts::PASS),
        "WA" => Some(Verdicts::WRONG),
        "TLE" => Some(Verdicts::SLOW),
        "RTE" => Some(RUN_TIME_ERROR),
        _ => None,
    };
    let names = settings.words(map, key).into_iter();
    names
        .filter_map(|it| settings.parse(key, it, ("AC, WA, TLE or RTE", verdict)))
        .reduce(Verdicts::or)
}

/// Matches a path, or a folder that it is in. It knows `*` and `{a,b}`.
fn glob(settings: &mut Settings<'_>, text: &str) -> Option<Regex> {
    let (mut pattern, mut depth) = (String::new(), 0);
    for letter in text.trim_end_matches('/').chars() {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        match letter {
            '*' => pattern += "[^/]*",
            '{' => pattern += "(?:",
            '}' => pattern += ")",
            ',' if depth > 0 => pattern += "|",
            ' ' if depth > 0 => {}
            _ => pattern += &regex::escape(letter.encode_utf8(&mut [0; 4])),
        }
    }
    let is_known = !text.contains("**") && !text.contains('[');
    let regex = RegexBuilder::new(&format!("^{pattern}(?:/|$)"))
        .unicode(false)
        .build()
        .ok()
        .filter(|_| is_known);
    if regex.is_none() {
        settings.unsupported("the pattern", text);
    }
    regex
}
