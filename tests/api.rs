//! The released library interface. If this stops compiling or passing, users' programs would too.

use std::fmt::{Debug, Display};
use std::io::{self, Empty, Sink};
use std::num::NonZeroUsize;
use std::panic::{RefUnwindSafe, UnwindSafe};

use stonemill::games::{self, OutOfRange};
use stonemill::{Error, Format, Hdu2516, Hdu4388, InputError, Options, Problem, Refusal, Uva1567};

/// Answers with the sum of a case.
struct Adder(Format);

impl Problem for Adder {
    fn format(&self) -> Format {
        self.0
    }

    fn answer(&self, case: &[u64]) -> Result<u64, Refusal> {
        Ok(case.iter().sum())
    }

    fn condense(&self, items: &mut Vec<u64>) {
        *items = vec![items.iter().sum()];
    }
}

fn run(problem: &dyn Problem, input: &str) -> Result<String, Error> {
    let options = Options::default().threads(NonZeroUsize::MIN).ignore_trailing(false);
    let mut output = Vec::new();
    let cases: u64 = stonemill::solve(problem, input.as_bytes(), &mut output, &options)?;
    let output = String::from_utf8(output).unwrap();
    assert_eq!(output.lines().count() as u64, cases);
    Ok(output)
}

fn fault(format: Format, input: &str) -> InputError {
    match run(&Adder(format), input) {
        Err(Error::Input(fault)) => fault,
        other => panic!("{other:?}"),
    }
}

const _: () = {
    const fn plain<T: Clone + Debug + Send + Sync + UnwindSafe + RefUnwindSafe + 'static>() {}
    const fn value<T: Copy + Eq>() {}
    const fn problem<T: Problem + Default + Debug + Send>() {}
    const fn error<T: std::error::Error + Display + Send + Sync + 'static>() {}
    plain::<(Format, Options, InputError, OutOfRange, Hdu2516, Hdu4388)>();
    value::<(Format, OutOfRange)>();
    problem::<Uva1567>();
    problem::<Hdu2516>();
    problem::<Hdu4388>();
    error::<Error>();
    error::<InputError>();
    error::<OutOfRange>();
    let _: fn(&dyn Problem, Empty, Sink, &Options) -> Result<u64, Error> = stonemill::solve;
    let _: [fn(io::Error) -> Error; 2] = [Error::Read, Error::Write];
    let _: fn(InputError) -> Error = Error::from;
    let _: Format = Format::list("item").until_zero().allow_zero().labelled().words(&["none"]);
};

#[test]
fn the_games_are_plain_functions() {
    assert_eq!(games::MAX_VALUE, 10u64.pow(18));
    assert_eq!(games::take_away(19, 3), Ok(Some(4u64)));
    assert_eq!(games::take_away(games::MAX_VALUE, 1 << 20), Err(OutOfRange::TooCostly));
    assert_eq!(games::fibonacci_nim(0), Err(OutOfRange::Value(0u64)));
    assert_eq!(games::stone_game_ii(&[1, 2, 3]), Ok(true));
}

#[test]
fn the_three_problems_keep_their_formats() {
    let uva = Uva1567::with_table_memory(0usize);
    assert_eq!(uva.format(), Format::fields(&["n", "k"]).labelled().words(&["lose"]));
    assert_eq!(run(&uva, "2 16 1 19 3").unwrap(), "Case 1: lose\nCase 2: 4\n");
    assert_eq!(run(&Hdu2516, "2 4 0").unwrap(), "Second win\nFirst win\n");
    assert_eq!(run(&Hdu4388, "2 0 1 3").unwrap(), "Case 1: No\nCase 2: Yes\n");
}

#[test]
fn a_format_means_what_its_methods_say() {
    // Names are only for messages, so they may repeat or be any text.
    let pairs = Format::fields(&["cases", "cases"]);
    assert_eq!(run(&Adder(pairs.until_zero().allow_zero()), "1 0 2 3 0").unwrap(), "1\n5\n");
    assert_eq!(run(&Adder(pairs.words(&["a", "b", "c"])), "2 1 1 1 2").unwrap(), "c\n3\n");
    let lists = Format::list("a b").labelled().until_zero();
    let long = format!("300000 {}1 7", "2 ".repeat(300_000));
    assert_eq!(run(&Adder(lists), &long).unwrap(), "Case 1: 600000\nCase 2: 7\n");
}

#[test]
fn a_fault_keeps_its_place_and_words() {
    let (pairs, lists) = (Format::fields(&["n", "m"]), Format::list("coin"));
    let zero = fault(pairs, "2\n1 1\n5 0\n");
    assert_eq!([zero.line(), zero.column(), zero.case()], [Some(3), Some(3), Some(2)]);
    let whole = "expected a whole number from";
    for (format, input, message) in [
        (pairs, "", "the file is empty; expected the case count".to_owned()),
        (
            pairs,
            "-1",
            format!("1:1: found \"-1\" for the case count, a negative number; {whole} 0 to 10^18"),
        ),
        (
            pairs,
            "1 1 0",
            format!(
                "1:5: case 1: found \"0\" for m, but it must be at least 1; {whole} 1 to 10^18"
            ),
        ),
        (
            lists.allow_zero(),
            "1 2 0 x",
            format!("1:7: case 1: found \"x\" for coin[2], which is text; {whole} 0 to 10^18"),
        ),
        (
            lists,
            "1 2.0",
            format!("1:3: case 1: found \"2.0\" for the coin count, a decimal; {whole} 0 to 10^18"),
        ),
        (
            lists,
            "1 3 1",
            "1:5: case 1: the file declares 1 case and ends inside this one; expected coin[2]"
                .into(),
        ),
        (pairs.until_zero(), "4", "1:1: case 1: the file ends inside this case; expected m".into()),
        (
            pairs.until_zero(),
            "0 1",
            "1:3: found \"1\" after the closing 0; expected the end of the file".into(),
        ),
    ] {
        assert_eq!(fault(format, input).to_string(), message);
    }
}
