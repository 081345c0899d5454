//! The rules of Polygon, CMS and Hydro.

use std::time::Duration;

use super::*;
use crate::program::{IoFiles, Protocol};
use crate::task::Spacing;

/// With two tests, each of which has the attributes `test`, with its number for `#`.
pub fn polygon(judging: &str, test: &str, rest: &str) -> String {
    let [first, second] = ["1", "2"].map(|it| test.replace('#', it));
    format!(
        "<problem><judging {judging}><testset name='tests'>
          <time-limit><!-- 9 -->2000</time-limit><memory-limit>1048576</memory-limit>
          <test-count>2</test-count><input-path-pattern>tests/%02d</input-path-pattern>
          <tests><test {first}/> <test {second}/></tests>
        </testset></judging>{rest}</problem>"
    )
}

fn io_files(input: &str, output: &str) -> IoFiles {
    let [input, output] = [input, output].map(|it| Some(it.to_owned()).filter(|it| !it.is_empty()));
    IoFiles { input, output }
}

fn groups(package: &Package) -> Vec<String> {
    package.tests.iter().map(|it| it.rules.groups.join("+")).collect()
}

#[test]
fn polygon_names_its_helpers_and_what_they_need() {
    let rest = "<files><resources><file path='files/testlib.h'/><file path='files/olymp.sty'/>
        <file path='files/grader.cpp'><assets><asset name='solution'/></assets></file></resources></files>
        <assets><checker type='testlib'><source path='check.cpp'/></checker>
        <validators><validator><source path='files/v.cpp'/></validator></validators></assets>";
    let text = polygon("input-file='a.in' output-file='stdout' run-count='1'", "group='g#'", rest);
    let files =
        ["tests/01", "tests/02", "check.cpp", "files/v.cpp", "files/testlib.h", "files/grader.cpp"];
    let (package, folder) = package("problem.xml", &text, &files);
    let (rules, test) = (rules(&package), &package.tests[1].rules);
    assert_eq!(rules.files, io_files("a.in", ""));
    assert_eq!(rules.checker.as_ref().unwrap().sources.included, [folder.path().join(files[4])]);
    assert!(rules.validators[0].sources.included.is_empty());
    assert_eq!(
        rules.sources_of(folder.path().join("check.cpp")).included,
        [folder.path().join(files[5])]
    );
    assert_eq!((test.time_limit, test.memory_limit), (Some(Duration::from_secs(2)), Some(1 << 20)));
    assert_eq!(test.validator_arguments, [["--testset", "tests", "--group", "g2"]]);
    assert_eq!(groups(&package), ["g1", "g2"]);
}

#[test]
fn a_polygon_solution_must_earn_its_tags() {
    let extra = "<extra-tags><extra-tag group='1' tag='accepted'/></extra-tags>";
    for (tag, extra, verdicts, amiss) in [
        ("main", "", ".F", "1: should pass, but gets wrong format"),
        ("wrong-answer", "", "F.", ""),
        ("wrong-answer", "", "WR", "1: should get wrong answer, but gets run-time error"),
        ("memory-limit-exceeded", "", "R.", "0: should get memory limit, but gets run-time error"),
        ("time-limit-exceeded", "", ".I", ""),
        ("time-limit-exceeded-or-accepted", "", "..", ""),
        (
            "time-limit-exceeded-or-memory-limit-exceeded",
            "",
            "..",
            "should get time limit or memory limit, but passes",
        ),
        ("rejected", extra, ".R", ""),
        ("rejected", extra, "R.", "0: should pass on group 1, but gets run-time error"),
    ] {
        let rest = format!(
            "<assets><solutions><solution tag='{tag}'><source path='solutions/a.c'/>{extra}</solution></solutions></assets>"
        );
        let files = ["tests/01", "tests/02", "solutions/a.c"];
        let (package, _folder) = package("problem.xml", &polygon("", "group='#'", &rest), &files);
        assert_eq!(judge(&package, "a.c", verdicts).1, amiss, "{tag}");
    }
}

#[test]
fn cms_takes_subtasks_from_its_generator_unless_the_task_has_all_its_scoring() {
    let whole = "n_input: 3\nscore_type: GroupMin\nscore_type_parameters:";
    let generator = "gen/GEN = # a note\n#ST: 40\n#COPY: a.txt\n5 # ST\n\n# ST: 60\n7\n";
    for (text, expected) in [
        ("name: a".to_owned(), ["1", "1", "2"]),
        ("score_type_parameters: [[100, 3]]".to_owned(), ["1", "1", "2"]),
        (format!("{whole} [[40, 1], [60, 2]]"), ["1", "2", "2"]),
        (format!("{whole} [[40, '00[01]'], [60, '\\d+']]"), ["1+2", "1+2", "2"]),
        (format!("{whole} [[40, ['002']]]"), ["", "", "1"]),
        (format!("{whole} 5"), ["", "", ""]),
    ] {
        let (package, _folder) =
            package("task.yaml", &text, &[CMS[0], CMS[1], "input/input2.txt", generator]);
        rules(&package);
        assert_eq!(groups(&package), expected, "{text}");
    }
}

#[test]
fn cms_has_files_unless_their_names_are_empty() {
    let files = [
        CMS[0],
        "cor/correttore",
        "cor/correttore.cpp",
        "sol/grader.c",
        "sol/grader.cpp",
        "sol/a.h",
        "sol/a.cpp",
    ];
    let (package, folder) =
        package("task.yaml", "{n_input: 1, timeout: 0.5, memlimit: 64, outfile: ''}", &files);
    let (rules, test) = (rules(&package), &package.tests[0].rules);
    assert_eq!(rules.files, io_files("input.txt", ""));
    assert_eq!(
        (test.time_limit, test.memory_limit),
        (Some(Duration::from_millis(500)), Some(64 << 20))
    );
    assert_eq!(test.matching.unwrap().spacing, Spacing::Lines);
    let checker = rules.checker.as_ref().unwrap();
    assert_eq!(
        (&checker.sources.path, checker.protocol),
        (&folder.path().join(files[2]), Protocol::Cms)
    );
    let [solution] = &rules.submissions.as_ref().unwrap()[..] else { panic!("{rules:?}") };
    assert_eq!(solution.sources.included, [files[5], files[4]].map(|it| folder.path().join(it)));
    assert_eq!(solution.expected.should_pass(), None);
}

#[test]
fn hydro_takes_the_nearest_limits() {
    let listed = "time: 3s\nmemory: 1g\nsubtasks:
        - {time: 2000, cases: [{input: a1-1.in, output: o}]}
        - {id: 7, memory: 64MB, cases: [{input: a1-1.in, output: o}, {input: a2-1.in, output: o, time: 0.5s}]}";
    for (text, expected) in [
        ("type: default", [(1000, 256, "1"), (1000, 256, "2")]),
        ("{time: 1500ms, subtasks: [{id: 2, memory: 32}]}", [(1500, 256, "1"), (1500, 32, "2")]),
        (listed, [(2000, 64, "1+7"), (500, 64, "7")]),
    ] {
        let (package, _folder) = package("config.yaml", text, &["a1-1.in", "a2-1.in"]);
        rules(&package);
        let found = package.tests.iter().map(|it| &it.rules);
        let found = found.map(|it| {
            (
                it.time_limit.unwrap().as_millis(),
                it.memory_limit.unwrap() >> 20,
                it.groups.join("+"),
            )
        });
        assert_eq!(
            Vec::from_iter(found),
            expected.map(|it| (it.0, it.1, it.2.to_owned())),
            "{text}"
        );
    }
}

#[test]
fn hydro_runs_a_checker_only_for_its_type() {
    for (text, spacing, checker) in [
        ("checker: c.cc", Spacing::TrimmedLines, None),
        ("checker_type: strict", Spacing::ExactLines, None),
        ("{checker_type: hustoj, checker: c.cc}", Spacing::TrimmedLines, Some(Protocol::Hustoj)),
        (
            "{checker_type: kattis, checker: {file: c.cc, lang: cc}}",
            Spacing::TrimmedLines,
            Some(Protocol::Kattis),
        ),
        (
            "{type: interactive, interactor: c.cc, checker_type: testlib}",
            Spacing::TrimmedLines,
            None,
        ),
    ] {
        let (package, _folder) = package("config.yaml", text, &["1.in", "c.cc"]);
        let found = rules(&package).checker.as_ref().map(|it| it.protocol);
        assert_eq!(
            (package.tests[0].rules.matching.unwrap().spacing, found),
            (spacing, checker),
            "{text}"
        );
    }
    let (package, _folder) = package("config.yaml", "filename: a", &["1.in"]);
    assert_eq!(rules(&package).files, io_files("a.in", "a.out"));
}

#[test]
fn what_is_not_honoured_is_named() {
    let checker = |path| {
        polygon("", "", &format!("<assets><checker><source path='{path}'/></checker></assets>"))
    };
    for (settings, text, other, start) in [
        ("problem.xml", &*polygon("run-count='2'", "", ""), "tests/01", "run-count \"2\""),
        (
            "problem.xml",
            &polygon("input-file='../a'", "", ""),
            "tests/01",
            "input-file is \"../a\"",
        ),
        ("problem.xml", &checker("c.cpp"), "tests/01", "the checker \"c.cpp\" is missing"),
        ("problem.xml", &checker("../c.cpp"), "tests/01", "the checker \"../c.cpp\" is outside"),
        ("problem.xml", "<problem>", "tests/01", ""),
        ("task.yaml", "output_only: True", CMS[0], "output_only \"True\""),
        ("task.yaml", "infile: a/b", CMS[0], "infile is \"a/b\""),
        ("task.yaml", "time_limit: [1]", CMS[0], "time_limit is not a single value"),
        ("config.yaml", "type: objective", "1.in", "type \"objective\""),
        ("config.yaml", "type: interactive", "1.in", "no interactor is named"),
        ("config.yaml", "checker_type: lemon", "1.in", "checker_type \"lemon\""),
        ("config.yaml", "{checker_type: testlib, checker: wcmp}", "1.in", "Hydro's own checker"),
        (
            "config.yaml",
            "cases: [{input: 1.in, output: ../1.out}]",
            "1.in",
            "a case has a file outside",
        ),
        ("config.yaml", "multi_pass: 2", "1.in", "multi_pass"),
        ("config.yaml", "time: 1.5", "1.in", "time is \"1.5\""),
        ("config.yaml", "time_limit_rate: {py: 2}", "1.in", "time_limit_rate"),
        (
            "config.yaml",
            "user_extra_files: [compile.sh]",
            "compile.sh",
            "building with the extra file",
        ),
        ("config.yaml", "a: b: c", "1.in", "not valid YAML"),
    ] {
        assert_unknown(&package(settings, text, &[other]).0, &format!("{settings}: {start}"));
    }
    let (package, _folder) = package("task.yaml", "name: a", &[CMS[0], "check/manager.cpp"]);
    assert_unknown(&package, "check/manager: communication tasks");
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_a_setting_out_of_its_package() {
    let folder =
        folder(&["c.cc", "p/1.in", "p/config.yaml = {checker_type: testlib, checker: c.cc}"]);
    std::os::unix::fs::symlink("../c.cc", folder.path().join("p/c.cc")).unwrap();
    assert_unknown(
        &Package::read(&folder.path().join("p")),
        "config.yaml: the checker \"c.cc\" is outside",
    );
}
