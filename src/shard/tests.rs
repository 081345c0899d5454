use super::*;
use crate::testing::{Function, compact_task};

/// The output for the cases 1 to 40, in files of at most 4, if `line` gives each case's line from
/// its number in the run and its value.
fn solve(
    label: &str,
    line: impl Fn(usize, u64) -> Result<String, i32> + Sync,
) -> Result<String, ShardError> {
    let task = &compact_task("t; cases t:; >n", "1 <= t <= 4; 1 <= n <= 99", label);
    let program = &Function::new(|texts| {
        let values = Vec::from_iter(texts[0].lines().skip(1).map(|it| it.parse().unwrap()));
        assert!(values.len() <= 4, "a run got an illegal file");
        values.into_iter().zip(1..).map(|(value, number)| line(number, value)).collect()
    });
    let input: String = [40].into_iter().chain(1..=40).map(|it| format!("{it}\n")).collect();
    let (options, mut output) = (&Options { threads: 3, ..Options::default() }, Vec::new());
    let job =
        Sharded { task, program, options, any_count: false, time_limit: None, deadline: None };
    job.solve(Source::borrowed(input.as_bytes()), &mut output, |_| {})?;
    Ok(String::from_utf8(output).unwrap())
}

#[test]
fn outputs_are_joined_in_order_with_the_labels_of_the_whole_file() {
    let line = |number, value: u64| Ok(format!("Case {number}: {}\n", 2 * value));
    let expected: Result<String, i32> = (1..=40).map(|it| line(it as usize, it)).collect();
    assert_eq!(solve("label = \"Case {}:\"", line).unwrap(), expected.unwrap());
}

#[test]
fn a_crash_is_narrowed_to_its_case() {
    let result = solve("", |_, value| if value == 27 { Err(1) } else { Ok(format!("{value}\n")) });
    assert!(matches!(result, Err(ShardError::Case(failed)) if failed.input == b"1\n27\n"));
}

#[test]
fn output_that_counts_its_cases_is_not_joined() {
    let result = solve("", |number, value| Ok(format!("set {number} gives {value}\n")));
    assert!(matches!(result, Err(ShardError::Join(_))), "{result:?}");
}
