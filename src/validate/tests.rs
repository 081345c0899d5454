use std::num::NonZeroUsize;
use std::sync::LazyLock;

use proptest::prelude::*;

use super::*;
use crate::generate::{Amount, Generator};
use crate::grammar::Visitor;
use crate::task::Task;
use crate::testing::verdicts::VERDICTS;
use crate::testing::{EDITS, compact_task, example_tasks, seeded, stored};
use crate::text::edge::SETTLED;

fn fault_in_chunks(validator: &Validator<'_>, text: &[u8], size: usize) -> Option<String> {
    let options =
        Options { fixed_chunk_size: Some(size), ..Options::default() }.threads(NonZeroUsize::MIN);
    validator.validate(Source::borrowed(text), &options).err().map(|error| error.to_string())
}

/// A simple version of the whole validator: one text, a token at a time, and nothing in bulk.
fn is_valid_by_steps(validator: &Validator<'_>, text: &[u8]) -> bool {
    struct Stepping<V>(V);
    impl<V: Visitor> Visitor for Stepping<V> {
        fn after_step(&mut self, walk: &mut Walk<'_>) -> Result<(), Box<Fault>> {
            self.0.after_step(walk)
        }
    }
    let mut column = TokenColumn::default();
    let contents = scan(Cpu::Baseline, text, true, &mut column);
    let tokens = Tokens { is_strict: true, is_last: true, ..Tokens::new(text, &column, contents) };
    let start = || Walk::new(validator.grammar, Cursor::new(validator.grammar), tokens);
    let (mut walk, mut history) = (start(), History::new(validator.grammar));
    walk.run(&mut Stepping(ordered::Ordered::new(validator, &mut history))) == Ok(Stop::End)
        && walk.at == tokens.numbers.len()
        && spacing::first_fault(validator, start()).is_none()
}

static FILES: LazyLock<Vec<(Task, Vec<Vec<u8>>)>> = LazyLock::new(|| {
    let with_files = |task: Task| {
        let file = |seed| {
            let (generator, mut text) = (Generator::new(&task, "edges", seed).unwrap(), Vec::new());
            generator
                .file(Amount::Legal, &Options::default())
                .unwrap()
                .write(&Options::default(), &mut text)
                .unwrap();
            text
        };
        let mut files: Vec<Vec<u8>> = (0..12).map(file).collect();
        files.sort_by_key(|text| text.len().abs_diff(100));
        files.truncate(4);
        (task, files)
    };
    example_tasks().into_iter().map(with_files).collect()
});

proptest! {
    #![proptest_config(seeded(4_000))]

    #[test]
    fn bulk_and_chunks_agree_with_stepping_on_edited_files(
        picks: [prop::sample::Index; 3],
        removed in 0..3usize,
        added in EDITS,
        any_count: bool,
        size in 1..60usize,
    ) {
        let (task, files) = picks[0].get(&FILES);
        let (validator, mut text) = (Validator::new(&task.grammar, any_count), picks[1].get(files).clone());
        let at = picks[2].index(text.len() + 1);
        text.splice(at..text.len().min(at + removed), added.bytes());
        let (fault, shown) = (fault_in_chunks(&validator, &text, 1 << 16), text.escape_ascii());
        prop_assert_eq!(fault.is_none(), is_valid_by_steps(&validator, &text), "{}: {}", task.name, shown);
        prop_assert_eq!(fault.is_none(), validator.accepts(&text), "{}: {}", task.name, shown);
        prop_assert_eq!(fault, fault_in_chunks(&validator, &text, size), "{}: {}", task.name, shown);
    }
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn a_file_read_in_parts_has_the_same_fault_at_a_seam(
        width in prop::sample::select(vec![1, 3, 2_000]),
        at in SETTLED - 8..SETTLED + 8,
        removed in 0..3usize,
        added in "[0-9 \n]?|[-\r\t\x1a\u{a0}]|[ \r\n]{2}|[ \n0]{5000}| {5000}",
    ) {
        let task = compact_task("cases until end:; >n a[n]", "1 <= a <= 999", "");
        let mut text = format!("{width}{}\n", " 12".repeat(width)).repeat(4_000 / width).into_bytes();
        text.splice(at..at + removed, added.bytes());
        let validator = Validator::new(&task.grammar, false);
        let options = Options { fixed_chunk_size: Some(SETTLED), ..Options::default() };
        let fault = validator.validate(stored(&text), &options).err().map(|it| it.to_string());
        // The words for a gap that is longer than a chunk depend on how much of it is seen.
        let place = |fault: Option<String>| fault.map(|it| it.split(": ").take(2).collect::<String>());
        prop_assert_eq!(place(fault), place(fault_in_chunks(&validator, &text, 1 << 16)));
    }
}

/// Workers judge a file's collections as a stream's are judged, with the same message.
fn assert_packing_agrees(validator: &Validator<'_>, text: &[u8]) {
    let options = Options { fixed_chunk_size: Some(SETTLED), ..Options::default() };
    let fault = validator.validate(stored(text), &options).err().map(|it| it.to_string());
    assert_eq!(fault, fault_in_chunks(validator, text, 1 << 20), "{}", text.escape_ascii());
}

/// Files of a few chunks, with cases that are both shorter and longer than one.
static COLLECTIONS: LazyLock<Vec<(Task, Vec<u8>)>> = LazyLock::new(|| {
    let (array, pairs) = ("t; cases t:; >n; >a[n]", "t; cases t:; >n; >repeat n-1:; >>u v");
    let kinds = [
        (array, "1 <= a <= 3000; distinct(a)"),
        (array, "-3000 <= a <= 10^18; distinct(a); sorted(a)"),
        (array, "permutation(a)"),
        ("t; cases t:; >n; >repeat n:; >>s", "s in [a-c]; 6 <= len(s) <= 9; distinct(s)"),
        ("t; cases t:; >n; >repeat n:; >>a b c", "1 <= a, b, c <= 20; distinct(a, b, c)"),
        (pairs, "-40 <= u, v <= 40; distinct(u, v); sum(u) <= 10^9"),
        (pairs, "tree(1..n, u, v)"),
        (pairs, "tree(0..n-1, u, v); u < v"),
        (pairs, "simple(1..n, u, v); connected(1..n, u, v)"),
        (pairs, "acyclic(1..n, u, v)"),
    ];
    let file = |(layout, limits), most| {
        let task = compact_task(layout, &format!("1 <= t <= 999; 1 <= n <= {most}; {limits}"), "");
        let (generator, mut text) = (Generator::new(&task, "uniform", 1).unwrap(), Vec::new());
        let file = generator.file(Amount::Bytes(16_000), &Options::default()).unwrap();
        file.write(&Options::default(), &mut text).unwrap();
        (task, text)
    };
    kinds.into_iter().flat_map(|kind| [file(kind, 9), file(kind, 900)]).collect()
});

#[test]
fn a_collection_too_large_for_workers_is_checked_as_it_is_read() {
    let limits = "1 <= a <= 9999; distinct(a) per line; distinct(a)";
    let task = compact_task("n; repeat n:; >a[10]", limits, "");
    let line = |row: usize| {
        Vec::from_iter((0..10).map(|it| (1_000 + 10 * row + it).to_string())).join(" ")
    };
    for rows in (100..400).step_by(7) {
        let text = format!("{rows}\n{}\n", Vec::from_iter((0..rows).map(line)).join("\n"));
        for text in [&text, &text.replace(&format!("{}\n", 999 + 10 * rows), "1000\n")] {
            assert_packing_agrees(&Validator::new(&task.grammar, false), text.as_bytes());
        }
    }
}

#[test]
fn workers_alone_pass_legal_collections() {
    for (task, text) in &*COLLECTIONS {
        let (validator, pool) = (&Validator::new(&task.grammar, true), Some(Pool::default()));
        let options =
            Options { fixed_chunk_size: Some(SETTLED), is_strict: true, ..Options::default() };
        let read = validator.read(
            &Pass { validator, pool, sound_cases: 0 },
            stored(text),
            &options,
            &mut 0,
        );
        assert!(read.is_ok(), "{:?}", task.grammar.limits);
    }
}

proptest! {
    #![proptest_config(seeded(1_500))]

    #[test]
    fn workers_find_the_first_fault_in_collections(
        pick: prop::sample::Index,
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..7usize, any::<bool>()), 1..3),
    ) {
        let (task, text) = pick.get(&COLLECTIONS);
        let mut text = text.clone();
        // A token or a line becomes a copy of one near it.
        for (place, back, is_line) in edits {
            let ends_unit = |byte: u8| byte == b'\n' || (byte == b' ' && !is_line);
            let ends = Vec::from_iter((0..text.len()).filter(|&at| ends_unit(text[at])));
            let back = back % (ends.len() - 2);
            let at = back + 2 + place.index(ends.len() - back - 2);
            let copy = text[ends[at - back - 2] + 1..ends[at - back - 1]].to_vec();
            text.splice(ends[at - 1] + 1..ends[at], copy);
        }
        assert_packing_agrees(&Validator::new(&task.grammar, true), &text);
    }
}

#[test]
fn legal_files_pass_at_every_chunk_size() {
    for (task, files) in &*FILES {
        for size in 1..=files[0].len().min(150) {
            assert_eq!(
                fault_in_chunks(&Validator::new(&task.grammar, false), &files[0], size),
                None,
                "{}",
                task.name
            );
        }
    }
}

#[test]
fn each_limit_means_what_the_manual_says() {
    for &(input, limits, files) in VERDICTS {
        let task = compact_task(input, limits, "");
        for (text, _) in files {
            assert_packing_agrees(&Validator::new(&task.grammar, false), text.as_bytes());
        }
        for (&(text, expected), size) in files.iter().flat_map(|file| [(file, 1), (file, 999)]) {
            let fault =
                fault_in_chunks(&Validator::new(&task.grammar, false), text.as_bytes(), size)
                    .unwrap_or_default();
            assert!(
                fault.starts_with(expected) && fault.is_empty() == expected.is_empty(),
                "{input}: {text:?}: {fault}"
            );
        }
    }
}

#[test]
fn any_count_lifts_only_the_count_and_the_totals() {
    let task = compact_task("t; cases t:; >n", "t == 2; n <= 5; total(n) <= 6", "");
    let accepts = |text: &str| Validator::new(&task.grammar, true).accepts(text.as_bytes());
    assert_eq!(
        ["3\n5\n5\n5\n", "1\n5\n", "1\n6\n", "0\n"].map(accepts),
        [true, true, false, false]
    );
}
