//! Hydro: `config.yaml` may name each input and output, on its own or in subtasks.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{JudgeFormat, Member, Unreadable, parse_file};
use crate::package::index::{Index, Listing, Pair};
use crate::package::programs::{language_of, programs_in};
use crate::package::settings::{FILE_NAME, MIB, Parser, Settings, is_inside, size, time};
use crate::package::yaml::{Yaml, YamlNode, quoted};
use crate::package::{Expected, Included, PackageHelper, PackageRules, TestRules};
use crate::program::{IoFiles, Protocol};
use crate::task::{Matching, Spacing};

const SETTINGS: [&str; 2] = ["config.yaml", "config.yml"];
/// Where an exported problem keeps its settings and tests.
const DATA: &str = "testdata";

/// Many programs have a `config.yaml`. Hydro's has one of these keys, or else only the common ones.
const OWN_KEYS: [&str; 9] = [
    "cases",
    "subtasks",
    "checker",
    "checker_type",
    "interactor",
    "user_extra_files",
    "multi_pass",
    "time_limit_rate",
    "memory_limit_rate",
];
const COMMON_KEYS: [&str; 8] =
    ["type", "time", "memory", "filename", "validator", "score", "detail", "langs"];

const TIME: Parser<Duration> = ("a time such as 1s or 500ms", |text| {
    let text = text.to_ascii_lowercase();
    // A bare whole number is of milliseconds.
    let units = [("ms", 1e-3), ("m", 1e-3), ("us", 1e-6), ("u", 1e-6), ("s", 1.0), ("", 1e-3)];
    let (number, unit) = units.iter().find_map(|it| Some((text.strip_suffix(it.0)?, it.1)))?;
    time(number, unit).filter(|_| number != text || !text.contains('.'))
});
const MEMORY: Parser<u64> = ("a size such as 256m", |text| {
    let text = text.to_ascii_lowercase();
    let units = [("k", 1024.0), ("m", MIB), ("g", 1024.0 * MIB)];
    let short = text.strip_suffix('b').unwrap_or(&text);
    let scaled = units.iter().find_map(|it| Some((short.strip_suffix(it.0)?, it.1)));
    let (number, unit) = scaled.unwrap_or((&text, MIB));
    Some(size(number, unit)?.next_multiple_of(1 << 20))
});

#[derive(Debug)]
pub struct Hydro;

impl JudgeFormat for Hydro {
    fn name(&self) -> &'static str {
        "Hydro"
    }

    fn is_root(&self, folder: &Path) -> bool {
        settings_in(folder).is_some()
    }

    fn index(&self, root: &Path) -> Result<Option<Index>, Unreadable> {
        let Some(name) = settings_in(root) else { return Ok(None) };
        parse_file(&root.join(name), |text| Ok(listed(Yaml::parse(text)?.root())))
    }

    fn judges(&self, root: &Path, within: &Path) -> bool {
        // The folder around `testdata` is the package.
        let Some(file) = settings_of(root).filter(|_| !root.ends_with(DATA)) else { return false };
        let data = file.parent().unwrap_or(&file);
        let is_usual = [Path::new(""), data, &data.join("input")].contains(&within)
            || (data == Path::new(DATA) && within == Path::new("additional_file"));
        let judges = parse_file(&root.join(&file), |text| {
            let yaml = Yaml::parse(text)?;
            let keys = yaml.root().keys();
            let is_hydros = keys.iter().any(|it| OWN_KEYS.contains(it))
                || (!keys.is_empty() && keys.iter().all(|it| COMMON_KEYS.contains(it)));
            let mut inputs = cases(yaml.root()).filter_map(|it| it.get("input").text());
            Ok(is_hydros && (is_usual || inputs.any(|it| data.join(it).parent() == Some(within))))
        });
        judges.unwrap_or(is_usual)
    }

    fn read_rules(&self, rules: &mut PackageRules, tests: &mut [Member<'_>]) {
        let Some(file) = settings_of(&rules.root) else { return };
        let data = file.parent().unwrap_or(&file);
        Settings::read_yaml(rules, &file, |settings, config| {
            let spacing = read_programs(settings, config);
            let matching = Some(Matching { spacing, ..Matching::default() });
            let validator_arguments = vec![Vec::new(); settings.rules.validators.len()];
            let common = TestRules { matching, validator_arguments, ..TestRules::default() };
            read_limits(settings, config, &common, data, tests);
        });
        let homes = ["std", "solutions"].map(|it| rules.root.join(it));
        if let Some(home) = homes.iter().find(|it| it.is_dir()) {
            let solutions = programs_in(home).into_iter();
            rules.submissions =
                Some(solutions.map(|it| rules.submission(home, it, Expected::default())).collect());
        }
    }

    fn list(&self, root: &Path, new: &[Pair]) -> Option<Listing> {
        self.index(root).ok()??;
        Some(Listing::by_editing(root, settings_in(root)?, |text| with_cases(text, new)))
    }
}

fn settings_in(folder: &Path) -> Option<&'static str> {
    SETTINGS.into_iter().find(|it| folder.join(it).is_file())
}

/// The path of a package's settings within it.
fn settings_of(root: &Path) -> Option<PathBuf> {
    [DATA, ""].iter().find_map(|it| Some(Path::new(it).join(settings_in(&root.join(it))?)))
}

/// Cases that stand alone take the place of all subtasks, and the file itself is then the only one.
fn subtasks(config: YamlNode<'_>) -> Vec<YamlNode<'_>> {
    match config.get("cases").items().next() {
        Some(_) => vec![config],
        None => config.get("subtasks").items().collect(),
    }
}

fn cases(config: YamlNode<'_>) -> impl Iterator<Item = YamlNode<'_>> {
    subtasks(config).into_iter().flat_map(|it| it.get("cases").items())
}

/// Gives `None` if no case names an input, as Hydro then goes by the files' names.
fn listed(config: YamlNode<'_>) -> Option<Index> {
    let cases =
        Vec::from_iter(cases(config).map(|it| ["input", "output"].map(|key| it.get(key).text())));
    if cases.iter().all(|[input, _]| input.is_none()) {
        return None;
    }
    let path = |name: Option<&str>| name.filter(|it| is_inside(it)).map(PathBuf::from);
    // Subtasks may share a test.
    let pairs: Option<BTreeSet<_>> =
        cases.iter().map(|&[input, output]| Some([path(input)?, path(output)?])).collect();
    Some(match pairs {
        Some(pairs) => Index::Pairs(pairs.into_iter().collect()),
        None => Index::Files(cases.into_iter().flatten().flatten().map(Into::into).collect()),
    })
}

fn with_cases(text: &str, new: &[Pair]) -> Result<String, String> {
    let yaml = Yaml::parse(text)?;
    let [subtask] = subtasks(yaml.root())[..] else {
        return Err("each test needs a subtask".into());
    };
    let all = || cases(yaml.root());
    if all().any(|case| ["score", "time", "memory"].iter().any(|it| case.get(it).is_set())) {
        return Err("each test has a score or limits of its own".into());
    }
    let folders =
        Vec::from_iter(all().filter_map(|it| Path::new(it.get("input").text()?).parent()));
    if !new.iter().all(|[input, _]| input.parent().is_some_and(|it| folders.contains(&it))) {
        return Err("the judge keeps its tests in another folder".into());
    }
    let entry = |[input, output]: &Pair| {
        Ok(format!("input: {}\noutput: {}", quoted(input)?, quoted(output)?))
    };
    yaml.with_entries(
        subtask.get("cases"),
        &new.iter().map(entry).collect::<Result<Vec<_>, String>>()?,
    )
}

/// The limits that a map states, or else those around it.
fn limits(
    settings: &mut Settings<'_>,
    map: YamlNode<'_>,
    around: (Duration, u64),
) -> (Duration, u64) {
    // Hydro's editor writes 0 for a limit that is not set.
    let is_stated = |key| !matches!(map.get(key).text(), Some("" | "0"));
    let time = is_stated("time").then(|| settings.value(map, "time", TIME)).flatten();
    let memory = is_stated("memory").then(|| settings.value(map, "memory", MEMORY)).flatten();
    (time.unwrap_or(around.0), memory.unwrap_or(around.1))
}

fn read_limits(
    settings: &mut Settings<'_>,
    config: YamlNode<'_>,
    common: &TestRules,
    data: &Path,
    tests: &mut [Member<'_>],
) {
    let usual = limits(settings, config, (Duration::from_secs(1), 256 << 20));
    let has_subtasks =
        settings.list(config, "cases").is_empty() && !settings.list(config, "subtasks").is_empty();
    let (mut of_subtask, mut of_input) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for (number, subtask) in (1..).zip(subtasks(config)) {
        let id = subtask.get("id").text().map_or(u32::to_string(&number), String::from);
        let around = limits(settings, subtask, usual);
        for case in settings.list(subtask, "cases") {
            let own = (has_subtasks.then(|| id.clone()), limits(settings, case, around));
            let output = case.get("output").text().filter(|&it| it != "/dev/null");
            match case.get("input").text() {
                Some(input) if is_inside(input) && output.is_none_or(is_inside) => {
                    of_input.entry(data.join(input)).or_default().push(own)
                }
                Some(_) => settings.unknown("a case has a file outside the package"),
                None => settings.unknown("a case has no input"),
            }
        }
        of_subtask.insert(id, around);
    }
    for Member { within, test } in tests {
        let places = of_input.get(within).cloned().unwrap_or_else(|| {
            let id = subtask_by_name(within).or(has_subtasks.then(|| "1".into()));
            let id = id.filter(|_| of_input.is_empty());
            let limits = id.as_ref().and_then(|it| of_subtask.get(it)).copied();
            vec![(id, limits.unwrap_or(usual))]
        });
        // A test in several subtasks is passed only if it is passed in each.
        test.rules = TestRules {
            time_limit: places.iter().map(|it| it.1.0).min(),
            memory_limit: places.iter().map(|it| it.1.1).min(),
            groups: places.into_iter().filter_map(|it| it.0).collect(),
            ..common.clone()
        };
    }
}

/// Where no case is listed, `a2-1.in` is in subtask 2.
fn subtask_by_name(input: &Path) -> Option<String> {
    let is_digit = |it: char| it.is_ascii_digit();
    let stem = input.file_stem()?.to_str()?;
    let (start, case) = stem.strip_suffix(".in").unwrap_or(stem).rsplit_once(['-', '_'])?;
    let subtask: u32 = start[start.trim_end_matches(is_digit).len()..].parse().ok()?;
    (!case.is_empty() && case.chars().all(is_digit)).then(|| subtask.to_string())
}

/// Reads how a solution is run and checked, and gives the spacing that holds without a checker.
fn read_programs(settings: &mut Settings<'_>, config: YamlNode<'_>) -> Spacing {
    if let Some(passes) = settings.text(config, "multi_pass").filter(|&it| it != "0") {
        settings.unsupported("multi_pass", passes);
    }
    for key in ["time_limit_rate", "memory_limit_rate"] {
        let rates = settings.map(config, key);
        if rates
            .keys()
            .iter()
            .any(|it| rates.get(it).text().and_then(|it| it.parse().ok()) != Some(1.0))
        {
            settings.unknown(format!("{key} is not supported"));
        }
    }
    let included = extra_files(settings, config, "user_extra_files").into_iter();
    settings.rules.included.extend(included.map(|path| Included { path, ..Included::default() }));
    if config.get("validator").is_set() {
        let validator = helper(settings, config, "validator", Protocol::Testlib);
        settings.rules.validators.extend(validator);
    }
    match settings.text(config, "type").unwrap_or("default") {
        "default" => {}
        "interactive" => {
            settings.rules.interactor = helper(settings, config, "interactor", Protocol::Testlib);
            return Spacing::TrimmedLines;
        }
        other => settings.unsupported("type", other),
    }
    let stem = settings.text(config, "filename").filter(|it| !it.is_empty());
    if let Some(stem) = stem.and_then(|it| settings.parse("filename", it, FILE_NAME)) {
        settings.rules.files =
            IoFiles { input: Some(format!("{stem}.in")), output: Some(format!("{stem}.out")) };
    }
    let protocol = match settings.text(config, "checker_type").unwrap_or_default() {
        "" | "default" => None,
        "strict" => return Spacing::ExactLines,
        "testlib" => Some(Protocol::Testlib),
        "kattis" => Some(Protocol::Kattis),
        "hustoj" => Some(Protocol::Hustoj),
        other => {
            settings.unsupported("checker_type", other);
            None
        }
    };
    settings.rules.checker = protocol.and_then(|it| helper(settings, config, "checker", it));
    Spacing::TrimmedLines
}

fn helper(
    settings: &mut Settings<'_>,
    config: YamlNode<'_>,
    role: &str,
    protocol: Protocol,
) -> Option<PackageHelper> {
    let node = config.get(role);
    let Some(name) = node.text().or(node.get("file").text()) else {
        settings.unknown(format!("no {role} is named"));
        return None;
    };
    if role == "checker" && !name.contains('.') {
        settings.unsupported("Hydro's own checker", name);
        return None;
    }
    let mut helper = PackageHelper::new(settings.file(role, name)?, protocol);
    helper.sources.included = extra_files(settings, config, "judge_extra_files");
    helper.sources.included.retain(|it| *it != helper.sources.path);
    Some(helper)
}

/// Hydro only puts these beside a program. Scripts among them may replace its build and its run.
fn extra_files(settings: &mut Settings<'_>, config: YamlNode<'_>, key: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for name in settings.words(config, key) {
        let Some(path) = settings.file("extra file", name) else { continue };
        if name.ends_with(".sh") || language_of(&path).is_some_and(|it| it != "python3") {
            settings.unsupported("building with the extra file", name);
        }
        files.push(path);
    }
    files
}
