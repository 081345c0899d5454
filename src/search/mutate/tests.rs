use std::collections::HashSet;

use super::*;
use crate::generate::{Generator, Profile, Scale};
use crate::search::sources::legal_file;
use crate::testing::{compact_task, example_tasks};

fn parent(grammar: &Grammar, text: &[u8], compared: &[[i64; 2]]) -> Parent {
    Parent { tape: Tape::read(grammar, text).unwrap(), compared: compared.to_vec() }
}

#[test]
fn every_example_has_mutants_and_all_are_legal() {
    let mut dictionary = Dictionary::default();
    dictionary.add_source(b"0 7 1e18 1e30 \"ab\"");
    for task in example_tasks() {
        let (grammar, scale) = (&task.grammar, Scale { length: 3, value: 50 });
        let (mut mutator, mut count) = (Mutator::new(grammar, &dictionary, 1), 0);
        let parents = [Profile::Longest, Profile::Least, Profile::Edges].map(|profile| {
            let file = legal_file(&Generator::of(grammar, profile, scale, 1), Some(2)).unwrap();
            parent(grammar, &file, &[[97, 98], [i64::MIN, i64::MAX]])
        });
        for turn in 0..150 {
            let Some(text) = mutator.changed(&parents[turn % 3], &parents[turn / 3 % 3]) else {
                continue;
            };
            assert!(Validator::new(grammar, false).accepts(&text), "{}", task.name);
            count += 1;
        }
        assert!(count > 30, "{}", task.name);
    }
}

#[test]
fn a_file_is_repeated_reordered_and_given_the_programs_values() {
    let mut dictionary = Dictionary::default();
    dictionary.add_source(b"if (x == 77777 || s == \"wub\")");
    let list = ("n; a[n]", "1 <= n <= 9; 1 <= a <= 10^9", "2\n50 900\n");
    let string = ("n; s", "1 <= n <= 9; s in [A-Z]; len(s) == n", "2\nAB\n");
    for ((layout, limits, text), wanted) in [
        (list, ["4\n50 900 50 900\n", "2\n900 50\n", "2\n77778 900\n", "2\n50 123456\n"]),
        (string, ["4\nABAB\n", "2\nBA\n", "5\nAWUBB\n", "2\nAQ\n"]),
    ] {
        let grammar = &compact_task(layout, limits, "").grammar;
        let parent = parent(grammar, text.as_bytes(), &[[900, 123_456], [66, 81]]);
        let mut mutator = Mutator::new(grammar, &dictionary, 1);
        let mutants: HashSet<_> =
            (0..2_000).filter_map(|_| mutator.changed(&parent, &parent)).collect();
        wanted.iter().for_each(|it| assert!(mutants.contains(it.as_bytes()), "{it:?}"));
    }
}
