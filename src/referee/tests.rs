use super::*;
use crate::testing::{Function, compact_task};

const SECOND: Duration = Duration::from_secs(1);

fn known(text: &str) -> Answer {
    Answer { text: text.into(), ..Answer::default() }
}

fn verdict(referee: Referee<'_>, output: &str, answer: Option<&str>) -> Option<Verdict> {
    let solution = Function::new(|_| Ok(output.to_owned()));
    referee
        .judge(&solution, b"2\n", answer.map(known).as_ref().map(Answer::as_oracle))
        .unwrap()
        .outcome
        .verdict()
}

#[test]
fn spacing_counts_as_far_as_it_is_asked_to() {
    let (task, format) = (compact_task("n", "", ""), Some(Verdict::WrongFormat));
    for (output, expected) in [
        ("1 2\n", [None; 3]),
        ("1  2", [None, None, format]),
        ("1\n2\n", [None, format, format]),
        ("1 3\n", [Some(Verdict::WrongAnswer); 3]),
    ] {
        let verdicts = [Spacing::Ignored, Spacing::LineBreaks, Spacing::Exact].map(|spacing| {
            verdict(Referee::new(&task, None).with_spacing(spacing), output, Some("1 2\n"))
        });
        assert_eq!(verdicts, expected, "{output:?}");
    }
}

#[test]
fn judges_that_go_line_by_line_mind_empty_lines_and_may_mind_spaces() {
    let (task, format) = (compact_task("n", "", ""), Some(Verdict::WrongFormat));
    for (output, expected) in [
        ("1 2 \r\n3\n\n", [None, None, format]),
        ("1 2\r\n3", [None; 3]),
        (" 1  2\n3", [None, format, format]),
        ("1 2\n\n3\n", [format; 3]),
        ("1 2 3\n", [format; 3]),
    ] {
        let verdicts =
            [Spacing::Lines, Spacing::TrimmedLines, Spacing::ExactLines].map(|spacing| {
                verdict(Referee::new(&task, None).with_spacing(spacing), output, Some("1 2\n3\n"))
            });
        assert_eq!(verdicts, expected, "{output:?}");
    }
}

#[test]
fn a_game_a_program_and_a_file_give_the_same_answer() {
    let task =
        compact_task("n", "2 <= n <= 99", "answer = fibonacci_nim(n); win = \"W\"; lose = \"L\"");
    let (solvable, options) = (task.solvable().unwrap(), &crate::pipeline::Options::alone());
    let (game, program) = (GameOracle::new(&solvable), Function::new(|_| Ok("L\n".into())));
    for oracle in [&game as &dyn Oracle, &program, &known("L\n")] {
        let referee = Referee { oracle: Some(oracle), ..Referee::new(&task, None) };
        assert_eq!(referee.answer(b"13\n", SECOND, &|| false).unwrap().unwrap().text, b"L\n");
        let (file, terms) = (
            tempfile::NamedTempFile::new().unwrap(),
            Terms { task: &task, options, time_limit: SECOND },
        );
        let input = crate::source::Source::borrowed(&b"13\n"[..]);
        assert!(oracle.write_answer(input, file.as_file(), terms).unwrap());
        assert_eq!(std::fs::read(file.path()).unwrap(), b"L\n");
    }
}

#[test]
fn a_slow_reference_gives_no_answer_and_one_that_crashes_is_at_fault() {
    let (task, crashing) = (compact_task("n", "", ""), Function::new(|_| Err(3)));
    let mut slow = Function::new(|_| Ok("1\n".into()));
    slow.time = 2 * SECOND;
    let answer = |oracle| {
        Referee { oracle: Some(oracle), ..Referee::new(&task, None) }.answer(
            b"2\n",
            SECOND,
            &|| false,
        )
    };
    assert!(answer(&slow).unwrap().is_none());
    assert!(matches!(answer(&crashing), Err(RefereeError::Helper(it)) if it.role == "reference"));
}

#[test]
fn a_checker_decides_unless_the_reference_has_given_no_answer() {
    let task = compact_task("n", "", "");
    let is_input =
        Function::new(|files| if files[0] == files[1] { Ok(String::new()) } else { Err(1) });
    let referee = Referee { checker: Some(&is_input), ..Referee::new(&task, None) };
    assert_eq!(verdict(referee, "2\n", Some("other\n")), None);
    assert_eq!(verdict(referee, "3\n", None), Some(Verdict::WrongAnswer));
    let with_reference = Referee { oracle: Some(&is_input), ..referee };
    assert!(!with_reference.judges(None));
    assert_eq!((verdict(with_reference, "3\n", None), is_input.runs()), (None, 2));
}

#[test]
fn a_validator_admits_with_0_or_42_only() {
    let task = compact_task("n", "", "");
    for (status, is_admitted) in
        [(None, true), (Some(42), true), (Some(43), false), (Some(1), false)]
    {
        let validator = Function::new(|_| status.map_or(Ok(String::new()), Err));
        let referee = Referee { validator: Some(&validator), ..Referee::new(&task, None) };
        assert_eq!(referee.admits(b"2\n").unwrap(), is_admitted, "{status:?}");
    }
}
