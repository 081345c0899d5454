use std::num::NonZeroUsize;
use std::sync::LazyLock;

use proptest::prelude::*;

use super::*;
use crate::generate::{Amount, Generator};
use crate::grammar::Visitor;
use crate::task::Task;
use crate::testing::{compact_task, example_tasks, seeded, stored};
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
    let (mut walk, mut history) = (start(), validator.start());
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
        added in "[0-9]|[0-9 \n]?|[-\r\t+x.\x1a\u{a0}\u{feff}]|00000|[ \n]{2}|[ \n]-?[0-9]",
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

/// An input section, its limits, and files with the start of their fault, if any.
type Verdicts<'a> = (&'a str, &'a str, &'a [(&'a str, &'a str)]);

#[rustfmt::skip]
const VERDICTS: &[Verdicts<'_>] = &[
    ("n; a[n]", "-5 <= a <= n", &[
        ("2\n-5 2\n", ""), ("0\n\n", ""), ("0\n", "2:1: case 1: the file ends; expected an empty line"),
        ("2\n1 3\n", "2:3: case 1: a[2] = 3 is above n = 2 (limit: -5 <= a <= n)"),
        ("1\n-0\n", "2:1: case 1: negative zero"), ("1\n-01\n", "2:1: case 1: leading zero"),
        ("-1\n\n", "1:1: case 1: the length n = -1 is below 0"),
        ("1000000000000000000\n1\n", "2:2: case 1: line end after a[1]"),
    ]),
    ("repeat 2:; >a[2]", "total(sum(a)^2) <= 100 per line; total(sum(a)^2) <= 10", &[("1 1\n0 0\n", ""), ("1 1\n1 1\n", "2:")]),
    ("n; repeat n:; >w[]", "size(w) <= 2", &[
        ("3\n\n1 2\n\n", ""), ("2\n1\n1 2 3\n", "3:1: case 1: size(w)[2] = 3 is above 2"), ("2\n1\n", "3:1: case 1: the file ends"),
        ("1\n1 \n", "2:2: case 1: trailing space"), ("1\n\n1\n", "3:1:"),
    ]),
    ("(x y)[] \"->\" c", "", &[("-> 1\n", ""), ("1 2 -> 3\n", ""), ("1 2 3\n", "1:1: case 1: found 3 values on the line; expected groups of 2")]),
    ("k; if 6 / k > 1:; >a[k]; else:; >0", "a < 9", &[
        ("2\n1 9\n", "2:3: case 1: a[2] = 9 is not below 9"), ("7\n0\n", ""), ("0\n0\n", "1:1: case 1: the condition 6 / k > 1 cannot be computed"),
    ]),
    ("n; a[n]; i x", "x < a[i]; a != prev(a); min(a) <= 5", &[
        ("2\n5 7\n2 6\n", ""), ("2\n5 7\n1 6\n", "3:3: case 1: x = 6 is not below a[i] = 5"), ("2\n5 7\n3 0\n", "3:3: case 1: i = 3 is above n = 2"),
        ("2\n5 5\n1 0\n", "2:3: case 1: a[2] = 5 is equal to prev(a) = 5"), ("1\n7\n1 0\n", "2:1: case 1: min(a) = 7 is above 5"),
    ]),
    ("s[2]; u", "s matches \"[a-z]\\d\"; u in s", &[
        ("a1 b2\nb2\n", ""), ("a1 b22\na1\n", "1:4: case 1: s[2] = \"b22\" does not match"),
        ("a1 b2\nb1\n", "2:1: case 1: u = \"b1\" is not among the values of s"),
    ]),
    ("x; if x == \"none\":; >y", "", &[("none\n1\n", ""), ("some\n", ""), ("none\n", "1:1: case 1: the file ends inside this case; expected y")]),
    ("t; s", "if t == 1 then s in [a-z ]", &[("1\na b\n", ""), ("2\nA b\n", ""), ("1\nA b\n", "2:1: case 1: s = \"A b\" with t = 1 is not allowed")]),
    ("t x", "1 <= x; if t == 1 then x <= 10^30", &[("1 10000000000000000000000000\n", "")]),
    ("n; a[n]", "decimals(a) <= 2; 10*max(a) <= 5*min(a) - 0.001", &[("0\n\n", "")]),
    ("s[2]; i", "s in [a-z]; s[i] == \"ab\"; len(s) >= len(prev(s))", &[("a ab\n2\n", ""), ("a ab\n1\n", "2:1: case 1: the earlier s[i] is not allowed")]),
    ("(x y)[3]", "decimals(x), decimals(y) <= 18; convex(x, y)", &[("0 0 1000 0 0 0.000000000000000001\n", "")]),
    ("cases until 0:; >s", "s in [01]", &[("000\n1\n0\n", "")]),
    ("s", "balanced(s)", &[("f(x[1])\n", ""), ("([)]\n", "1:1: case 1: s = \"([)]\" is not balanced"), ("é\n", "1:1: case 1: s has")]),
    ("p", "prime(p)", &[("9223372036854775783\n", ""), ("3825123056546413051\n", "1:1: case 1: p = 3825123056546413051 is not allowed")]),
    ("repeat 3:; >u v", "acyclic(1..4, u, v)", &[("1 2\n2 3\n1 3\n", ""), ("1 2\n2 3\n3 2\n", "3:3: case 1: the edges lead from 2 back to 2")]),
    ("(x y)[4]", "polygon(x, y)", &[("0 0 1 0 2 0 1 1\n", ""), ("0 0 1 1 1 0 0 1\n", "1:15: case 1: the sides that start at points 1 and 3 meet")]),
    ("(x y)[5]", "convex(x, y)", &[("0 0 5 3 -1 3 4 0 2 5\n", "1:20: case 1: the boundary goes round 2 times")]),
    ("k a[2*k] 0", "", &[("0 0\n", ""), ("0  0\n", "1:3: case 1: doubled space"), ("1 5 6 1\n", "1:7: case 1: found \"1\"; expected \"0\"")]),
    ("x", "", &[
        ("-9223372036854775808\n", ""), ("9223372036854775807\n", ""),
        ("9223372036854775808\n", "1:1: case 1: found \"9223372036854775808\" for x, which does not fit in 64 bits"),
        ("1\n2\n", "2:1: found \"2\" after the last line"),
    ]),
    ("a-b p/q", "a < b", &[
        ("-3--2 1/2\n", ""), ("3-3 1/2\n", "1:3: case 1: b = 3 is not above a = 3"),
        ("1-2 1 2\n", "1:5: case 1: found \"1\"; expected p and then \"/\""), ("1-02 1/2\n", "1:3: case 1: leading zero"),
    ]),
    ("n m", "n*m <= 10^18; n % 2 == -1; n / 2 == -1; n^3 < 0", &[
        ("-3 5\n", ""), ("3 5\n", "1:1: case 1: n = 3 is not allowed (limit: n % 2 == -1)"),
        ("-3 -9223372036854775807\n", "1:4: case 1: m = -9223372036854775807 with n = -3 is not allowed"),
    ]),
    ("n m", "n^m > 0; 6 / n > 0", &[("2 200\n", "1:3: case 1: m = 200 with n = 2 cannot be checked"), ("0 0\n", "1:1: case 1: n = 0 cannot")]),
    ("p q", "decimals(p) <= 2; decimals(q) == 1; 0 < p <= 0.3; p + 0.1 <= q; q / p <= 1e2", &[
        ("0.2 0.3\n", ""), ("0.30 0.4\n", ""), ("0.31 0.5\n", "1:1: case 1: p = 0.31 is above 0.3"),
        ("0.100 1.0\n", "1:1: case 1: decimals(p) = 3 is above 2"), ("0.1 1\n", "1:5: case 1: decimals(q) = 0 is not 1"),
        (".1 1.0\n", "1:1: case 1: no digit before"), ("1e-1 1.0\n", "1:1: case 1: found \"1e-1\" for p, with an exponent"),
        ("0.01 1.1\n", "1:6: case 1: q = 1.1 with p = 0.01 is not allowed"),
    ]),
    ("s t; line", "s, t in [a-c\\-]; s != t; len(t) == len(s); line in [a ]", &[
        ("a- -a\na  a\n", ""), ("ab ab\na\n", "1:4: case 1: t = \"ab\" with the earlier s is not allowed"),
        ("abd abc\na\n", "1:3: case 1: s has \"d\" as its character 3"), ("a bb\na\n", "1:3: case 1: len(t) = 2 is not len(s) = 1"),
        ("a b\na \n", "2:2: case 1: trailing space"), ("a b\n a\n", "2:1: case 1: space at the start"), ("a b\n\n", "2:1: case 1: blank line"),
    ]),
    ("op x", "op in {add, \"#\", 01}; x in {1, -2}", &[
        ("# -2\n", ""), ("01 1\n", ""), ("1 1\n", "1:1: case 1: op = \"1\" is not in the list"), ("add 2\n", "1:5: case 1: x = 2 is not in"),
    ]),
    ("n; repeat n as i:; >p a[i]", "p <= i; a <= index(a); sum(a) <= 2 per line", &[
        ("2\n1 1\n2 0 2\n", ""), ("2\n2 1\n", "2:1: case 1: p[1] = 2 is above i = 1"),
        ("2\n1 1\n2 2 0\n", "3:3: case 1: a[2][1] = 2 is above index = 1"), ("2\n1 1\n2 1 2\n", "3:5: case 1: sum(a) = 3 is above 2"),
    ]),
    ("repeat 2:; >one of:; >>1 x w; >>\"ask\" y x", "1 <= x <= 5; y < x; distinct(x)", &[
        ("1 5 9\nask 1 2\n", ""), ("2 1 1\n", "1:1: case 1: found \"2\"; expected one of \"1\", \"ask\""),
        ("ask 3 3\n", "1:7: case 1: x[1] = 3 is not above y = 3"), ("1 5 9\nask 1 5\n", "2:7: case 1: x[2] = 5 is there twice"),
    ]),
    ("t; cases t:; >n; >a[n]", "1 <= n; total(n) <= 3; sum(a) == n; sorted(a)", &[
        ("2\n2\n0 2\n1\n1\n", ""), ("2\n2\n1 1\n2\n1 1\n", "4:1: case 2: total(n) reaches 4 with n, above 3 (limit: total(n) <= 3); --any-count"),
        ("1\n2\n2 0\n", "3:3: case 1: a[2] = 0 is below the value before it"), ("1\n2\n1 2\n", "3:3: case 1: sum(a) = 3 is not n = 2"),
    ]),
    ("a[2] b[2]; repeat 2:; >p[2]", "increasing(a); distinct(b); permutation(p) per line", &[
        ("1 2 2 1\n1 2\n2 1\n", ""), ("1 1 2 1\n", "1:3: case 1: a[2] = 1 is not above"),
        ("1 2 2 1\n1 3\n", "2:3: case 1: p[1][2] = 3 is above 2"), ("1 2 2 1\n1 2\n2 2\n", "3:3: case 1: p[2][2] = 2 is there twice"),
    ]),
    ("repeat 2:; >k p[k]", "permutation(p)", &[("1 2\n1 1\n", ""), ("1 3\n1 1\n", "2:3: case 1: 3 is among only 2 values")]),
    ("n m; repeat m:; >u v", "tree(1..n, u, v)", &[
        ("1 0\n", ""), ("3 2\n1 2\n3 1\n", ""), ("3 2\n1 2\n2 1\n", "3:3: case 1: the edge u = 2, v[2] = 1 closes a cycle"),
        ("3 1\n1 2\n", "2:3: case 1: the graph of 1 edge falls into 2 parts"), ("2 1\n1 3\n", "2:3: case 1: v[1] = 3 is above n = 2"),
        ("1000000000000 2\n999999999999 5\n5 999999999999\n", "3:3: case 1: the edge"),
    ]),
    ("n m; repeat m:; >u v", "simple(0..n-1, u, v); connected(0..n-1, u, v)", &[
        ("3 3\n0 1\n1 2\n2 0\n", ""), ("2 1\n1 1\n", "2:3: case 1: the edge u = 1, v[1] = 1 is a loop"),
        ("3 2\n0 1\n1 0\n", "3:3: case 1: the edge u = 1, v[2] = 0 is there twice"), ("4 2\n0 1\n2 3\n", "3:3: case 1: the graph of 2 edges falls"),
    ]),
    ("cases until 0 0:; >a b c", "0 <= a, b, c; cases <= 2", &[
        ("0 0 0\n0 1 0\n0 0\n", ""), ("0 0\n", "1:3: cases = 0 is below 1"), ("1 1 1\n", "2:1: the file ends; expected the closing 0 0"),
        ("1 1 1\n1 1 1\n1 1 1\n0 0\n", "3:1: case 3: cases = 3 is above 2"), ("1 1 1\n0 0\n1\n", "3:1: found \"1\" after the closing 0 0"),
    ]),
    ("k; cases until \"END\":; >s; >blank", "s in [A-Z]; count(s, [E]) <= k", &[
        ("1\nENDS\n\nEND\n", ""), ("1\nA\nEND\n", "3:1: case 1: found \"END\"; expected an empty line"), ("1\nEE\n\nEND\n", "2:1: case 1: count(s, [E]) = 2 is above k = 1"),
    ]),
    ("cases until end:; >n", "", &[("5\n6\n", ""), ("", "the file is empty"), ("5\n\n", "2:1: case 2: blank line"), ("5\n6", "2:2: case 2: no final newline")]),
    ("n m; repeat n:; >repeat m:; >>x", "", &[("1000000000000000000 0\n", ""), ("2 1\n5\n", "2:1: case 1: the file ends inside")]),
    ("m; cases until end:; >repeat m:; >>x", "", &[("1\n5\n6\n", ""), ("0\n5\n", "1:1: case 1048")]),
    ("n m; repeat n:; >a[m]", "", &[("2 0\n\n\n", ""), ("1000000000000000000 0\n\n", "3:1: case 1: the file ends; expected an empty line")]),
];

#[test]
fn each_limit_means_what_the_manual_says() {
    for &(input, limits, files) in VERDICTS {
        let task = compact_task(input, limits, "");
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
