use super::*;
use crate::generate::{Amount, Generator};
use crate::pipeline::Options;
use crate::source::Source;
use crate::task::Task;
use crate::testing::{example_tasks, task};
use crate::validate::Validator;

fn try_draft(texts: &[&str], answer: Option<&str>) -> Result<String, DescribeError> {
    let read = |text: &&str| Sample::read("sample".into(), text.as_bytes()).unwrap();
    let mut samples = Vec::from_iter(texts.iter().map(read));
    samples[0].answer = answer.map(|text| Answer::read(text.as_bytes()).unwrap());
    describe(&mut samples)
}

pub fn generated(task: &Task, profile: &str, seed: u64) -> String {
    let (generator, options) = (Generator::new(task, profile, seed).unwrap(), Options::default());
    let mut text = Vec::new();
    generator.file(Amount::Legal, &options).unwrap().write(&options, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// The draft for tidy samples, which must be valid by it. `gen` must run on it too.
fn draft(texts: &[&str], answer: Option<&str>) -> String {
    let draft = try_draft(texts, answer).unwrap_or_else(|error| panic!("{error}\n{texts:?}"));
    let task = task("draft", &draft);
    let fresh = ["edges", "max"].map(|profile| generated(&task, profile, 1));
    for text in texts.iter().copied().chain(fresh.iter().map(String::as_str)) {
        assert_valid(&task, text, &draft);
    }
    draft
}

pub fn assert_valid(task: &Task, text: &str, draft: &str) {
    let source = Source::borrowed(text.as_bytes());
    let verdict = Validator::new(&task.grammar, false).validate(source, &Options::default());
    verdict.unwrap_or_else(|error| panic!("{error}\n{draft}\n{text}"));
}

/// A section's lines without comments, with `; ` between them and `>` for each indentation.
pub fn lines_of(draft: &str, heading: &str) -> String {
    let lines = draft.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
    let lines = lines.map_while(|line| line.strip_prefix("  ")).filter(|it| !it.starts_with('#'));
    let compact = |line: &str| line.split("  #").next().unwrap().trim_end().replace("  ", ">");
    lines.map(compact).collect::<Vec<_>>().join("; ")
}

pub fn with_line_ends(sample: &str) -> String {
    sample.replace('|', "\n") + "\n"
}

#[test]
fn the_simplest_layout_is_found() {
    let layouts = [
        ("2|3|7 8 9|2|10 20", "t; cases t:; >n; >a[n]"),
        ("15 7|22 9|41 6|0 0", "cases until 0 0:; >n m"),
        ("3|17 18 19|2|10 20|4|5 6 7 8", "cases until end:; >n; >a[n]"),
        ("5 30|11 12 13 14 15", "n k; a[n]"),
        ("2|3|1 2|1 3|4|1 2|2 3|2 4", "t; cases t:; >n; >repeat n-1:; >>u v"),
        ("2|2|11 12 13 14|3|11 12 13 14 15 16", "t; cases t:; >n; >(a b)[n]"),
        ("2|2|11 12 13|4|11 12 13 14 15", "t; cases t:; >n; >a[n+1]"),
        ("2|2|11 12 up|4|11 12 13 14 down", "t; cases t:; >n; >a[n] s"),
        ("3|1|9 9|3|9 9 9 9 9 9 9 9|2|9 9 9 9", "t; cases t:; >n; >a[2^n]"),
        ("2|2 3|9 9 9 9 9 9|4 2|9 9 9 9 9 9 9 9", "t; cases t:; >n m; >a[n*m]"),
        ("2|2 5|9 9 9 9 9 9 9|3 1|9 9 9 9", "t; cases t:; >n m; >a[n+m]"),
        ("2|2 3|7 8 9|9 8 7|3 2|5 6|7 8|9 9", "t; cases t:; >n m; >repeat n:; >>a[m]"),
        ("2|2|2 70 80|1 90|1|3 70 80 90", "t; cases t:; >n; >repeat n:; >>m a[m]"),
        ("3|12:30|09:15|23:59", "t; cases t:; >h:m"),
        ("3|11/30|9/15|23/59", "t; cases t:; >p/q"),
        (
            "5 4|11 12 13 14 15|add 2 7|ask 3|add 1 9|ask 1",
            "n q; a[n]; repeat q:; >one of:; >>\"add\" x y; >>\"ask\" b",
        ),
        ("3|to be or not|that is|the question of it all", "t; cases t:; >s"),
    ];
    let found = |sample| lines_of(&draft(&[&with_line_ends(sample)], None), "input:");
    assert_eq!(layouts.map(|it| found(it.0)), layouts.map(|it| it.1));
}

/// The layout for a sample and its answer, each with `|` between lines.
fn answered_layout(sample: &str, answer: &str) -> String {
    lines_of(&draft(&[&with_line_ends(sample)], Some(&with_line_ends(answer))), "input:")
}

#[test]
fn a_file_is_one_case_unless_its_answer_shows_more() {
    let layouts = [
        ("1", "Either", "n"),
        ("5|ARCAR", "Yes", "n; s"),
        ("3|10 20|30 40|50 60", "7", "n; repeat n:; >x y"),
        ("3|10 20|30 40|50 60", "Case 1: 7|Case 2: 8|Case 3: 9", "t; cases t:; >n m"),
        ("10 20|30 40|50 60", "7", "a b; c d; e f"),
        ("10 20|30 40|50 60", "7|8|9", "cases until end:; >n m"),
    ];
    assert_eq!(layouts.map(|it| answered_layout(it.0, it.1)), layouts.map(|it| it.2));
}

#[test]
fn values_are_named_as_statements_name_them() {
    let layouts = [
        ("4 3|1 2|2 3|1 4", "1", "n m; repeat m:; >u v"),
        ("4 2|1 2 70|3 4 90", "1", "n m; repeat m:; >u v w"),
        ("2 3|.#.|##.", "1", "h w; repeat h:; >s"),
        ("5|3 1 5 2 4", "1", "n; p[n]"),
        ("5 2|70 10 90 30 30|1 4|2 5", "8|9", "n q; a[n]; repeat q:; >l r"),
    ];
    assert_eq!(layouts.map(|it| answered_layout(it.0, it.1)), layouts.map(|it| it.2));
}

#[test]
fn every_tiny_sample_is_valid_by_its_draft() {
    let lines = ["0", "1", "2", "a", "0 0", "2 1"];
    let longer = |start: &String| lines.map(|line| format!("{start}{line}\n"));
    let mut samples = vec![String::new()];
    for _ in 0..3 {
        samples = samples.iter().flat_map(longer).collect();
        for sample in &samples {
            for answer in [None, Some("7\n"), Some("Case 1: 7\n")] {
                let draft = try_draft(&[sample], answer).unwrap();
                assert_valid(&task("draft", &draft), sample, &draft);
            }
        }
    }
}

#[test]
fn a_header_alone_is_not_a_file_of_no_cases() {
    let drafted = try_draft(&["1\n", "1\n4\nab 1:2\n"], None);
    assert!(matches!(drafted, Err(DescribeError::NoFit(_))), "{drafted:?}");
    let draft = draft(&["7 8\nend\n", "5 6\nup\ndown\nend\n"], None);
    assert!(!lines_of(&draft, "input:").contains("; cases until \"end\""), "{draft}");
}

#[test]
fn only_an_integer_gives_the_length_of_a_string() {
    let draft = draft(&["2 1\nab\n", "xyz 0\n"], None);
    assert!(!draft.contains(") =="), "{draft}");
}

#[test]
fn a_lost_last_line_is_pointed_out() {
    let sample = "3\n3\n70 80 90\n4\n10 20 30 40\n0\n";
    let pasted = try_draft(&[sample], None).unwrap();
    assert!(pasted.starts_with("# A sample seems to have lost an empty line"), "{pasted}");
    let whole = draft(&[&format!("{sample}\n")], None);
    assert!(whole.starts_with("input:") && pasted.ends_with(&whole), "{whole}");
}

#[test]
fn a_sample_may_end_with_many_empty_rows() {
    let draft = draft(&["2 3\n7 8 9\n4 5 6\n", "4 0\n\n\n\n\n"], None);
    assert_eq!(lines_of(&draft, "input:"), "n m; repeat n:; >a[m]");
}

#[test]
fn a_second_sample_settles_what_one_leaves_open() {
    let [first, second] = ["1|4 4|7 8 9 6", "1|2 5|7 8 9 6 5"].map(with_line_ends);
    let answer = Some("Case 1: 7\n");
    assert!(draft(&[&first], answer).contains("fits too"));
    let both = draft(&[&first, &second], answer);
    assert!(!both.contains("fits too"), "{both}");
    assert!(lines_of(&both, "input:").ends_with("n m; >a[m]"), "{both}");
}

#[test]
fn limits_are_the_kinds_and_ranges_seen() {
    let limits = [
        ("2|-5 0.25|70 1.50", "1 <= t <= 2; -5 <= n <= 70; 0 <= m <= 2; decimals(m) == 2"),
        ("2 3|.#.|##.", "2 <= h <= 2; 3 <= w <= 3; s in [#.]; len(s) == w"),
        ("2|hello|world", "1 <= t <= 2; s in [a-z]; 5 <= len(s) <= 5"),
        ("2|^^|^", "1 <= t <= 2; s in [^]; 1 <= len(s) <= 2"),
        ("5|up|down|up|up|down", "1 <= t <= 5; s in {up, down}"),
    ];
    let found = |sample| lines_of(&draft(&[&with_line_ends(sample)], None), "limits:");
    assert_eq!(limits.map(|it| found(it.0)), limits.map(|it| it.1));
}

#[test]
fn what_may_hold_by_chance_is_only_a_comment() {
    for (sample, property) in [
        ("2|4|1 2|1 3|3 4|5|1 2|2 3|2 4|5 1", "  # tree(1..n, u, v)\n"),
        ("2|3 2|70 90 80|4 1|50 20 30 40", "  # k <= n\n  # distinct(a)\n"),
    ] {
        let draft = draft(&[&with_line_ends(sample)], None);
        assert!(draft.contains(property), "{draft}");
    }
}

#[test]
fn an_answer_gives_the_output_rules() {
    for (answer, settings) in [
        ("7\n8\n", ""),
        ("1\n2\n", ""),
        ("Case #1: 7\r\nCase #2: 8", "label = \"Case #{}:\""),
        ("Scenario 1:\n7\n\nScenario 2:\n8\n", "label = \"Scenario {}:\"; blank = between"),
        ("7\n\n8\n\n", "blank = after"),
        ("0.500000\n2.250000\n", ""),
    ] {
        let draft = draft(&["2\n5 6\n7 8\n"], Some(answer));
        assert_eq!(lines_of(&draft, "output:"), settings);
        assert_eq!(draft.contains("\n  # tolerance = 1e-6"), answer.contains('.'));
    }
}

#[test]
fn a_pasted_sample_gives_the_same_draft() {
    let tidy = draft(&["2\n3\n7 8 9\n2\n10 20\n"], None);
    for pasted in
        ["\u{feff}\r\n2 \r\n3\r\n7\t8  9 \r\n2\r\n10\u{a0}20", "2\r3\r7 8 9\r2\r10 20\r\r"]
    {
        assert_eq!(try_draft(&[pasted], None).unwrap(), tidy);
    }
}

#[test]
fn a_long_sample_is_read_to_its_end() {
    let cases: String = (0..3_000).map(|it| ["2\n5 6\n", "3\n5 6 7\n"][it % 2]).collect();
    let draft = draft(&[&format!("3001\n{cases}1\n-99\n")], None);
    assert_eq!(lines_of(&draft, "limits:"), "1 <= t <= 3001; 1 <= n <= 3; -99 <= a <= 7");
}

#[test]
fn every_example_problem_gets_a_draft_that_its_files_keep() {
    let mut drafted = 0;
    for task in example_tasks() {
        let texts = [1, 2].map(|seed| generated(&task, "log", seed));
        let texts = texts.each_ref().map(String::as_str);
        let is_tidy = |text: &&str| {
            !text.is_empty() && text.lines().all(|it| it.trim() == it && !it.is_empty())
        };
        // After a last 0, a sample may have lost the line of an empty array.
        let is_whole = |text: &&str| !text.ends_with("0\n");
        if texts.iter().all(|it| is_tidy(it) && is_whole(it)) && try_draft(&texts, None).is_ok() {
            draft(&texts, None);
            drafted += 1;
        }
    }
    assert!(drafted >= 10, "only {drafted} drafts");
}

#[test]
fn a_layout_may_go_on_past_the_first_page() {
    let (array, rows) = (["1000"; 2_000].join(" "), "1000 999\n".repeat(2_000));
    for (sample, layout) in [
        (format!("2000 3\n{array}\n1 2\n3 4\n5 6\n"), "n m; a[n]; repeat m:; >u v"),
        (format!("2000\n{array}\n{array}\n"), "n; a[n]; b[n]"),
        (format!("2000\n{rows}3\n7 8 9\n"), "n; repeat n:; >x y; m; a[m]"),
    ] {
        assert_eq!(lines_of(&draft(&[&sample], None), "input:"), layout);
    }
}
