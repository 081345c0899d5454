//! What the unit tests share.

use std::io::{self, Read};
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::source::{ReadAt, Source};

/// A property-test configuration that tries the same inputs on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1567), failure_persistence: None, ..Config::default() }
}

/// A positive number of up to `bits` bits, with every length equally likely.
pub fn any_size(bits: u32) -> impl Strategy<Value = u64> {
    (0..bits, any::<u64>()).prop_map(|(bits, noise)| (1 << bits) + noise % (1 << bits))
}

/// Up to `most` numbers as people type them: mostly clean, now and then odd or wrong.
pub fn typed_text(most: usize) -> impl Strategy<Value = Vec<u8>> {
    let odd = ["+5", "007", "\u{feff}", "\u{feff}9", "999999999999999999", "0000000000000000001"];
    let wrong = ["x", "-1", "1,5", "+", "1000000000000000001", "\x1a", "\u{200b}", "0"];
    let word = prop_oneof![
        3_000 => any_size(40).prop_map(|number| number.to_string()),
        4 => prop::sample::select(odd.to_vec()).prop_map(String::from),
        1 => prop::sample::select(wrong.to_vec()).prop_map(String::from),
        1 => (1_020..1_030usize).prop_map(|len| format!("{:0len$}", 1)),
    ];
    let gap = prop_oneof![
        1_000 => prop::sample::select(vec![" ", "\n", "\r\n", "\r", "\t", "  \n\n"]),
        2 => prop::sample::select(vec!["\u{a0}", "\u{3000}", "\x0c"]),
    ];
    prop::collection::vec((word, gap), 0..most).prop_map(|pairs| {
        pairs.into_iter().flat_map(|(word, gap)| (word + gap).into_bytes()).collect()
    })
}

/// A pattern for what may be typed into a legal file.
pub const EDITS: &str = "[0-9]|[0-9 \n]?|[-\r\t+x.\x1a\u{a0}\u{feff}]|00000|[ \n]{2}|[ \n]-?[0-9]";

/// The value of each token of `text` and the offset past it, by way of `str`.
pub fn naive_tokens(text: &[u8]) -> Vec<(Option<i64>, u32)> {
    // Each invalid byte becomes one letter, so offsets stay as they are.
    let text: String = text
        .utf8_chunks()
        .map(|chunk| chunk.valid().to_owned() + &"x".repeat(chunk.invalid().len()))
        .collect();
    let read = |word: &str| {
        let token = if word.len() > 1024 { word } else { word.trim_start_matches('\u{feff}') };
        let end = word.as_ptr().addr() - text.as_ptr().addr() + word.len();
        (!token.is_empty()).then(|| (token.parse().ok().filter(|_| word.len() <= 1024), end as u32))
    };
    text.split_whitespace().filter_map(read).collect()
}

/// A description from sections on one line each. `; ` starts a line, and each `>` indents it.
pub fn compact(input: &str, limits: &str, output: &str) -> String {
    let line = |line: &str| {
        let text = line.trim_start_matches('>');
        format!("{:1$}{text}\n", "", 2 + 2 * (line.len() - text.len()))
    };
    let section = |(name, lines): (&str, &str)| {
        format!("{name}:\n") + &lines.split("; ").map(line).collect::<String>()
    };
    [("input", input), ("limits", limits), ("output", output)].map(section).concat()
}

/// A file that workers read for themselves, and that gives few bytes for each read.
pub fn stored(bytes: &[u8]) -> Source<'static> {
    struct Stored(Vec<u8>);
    impl ReadAt for Stored {
        fn size(&self) -> u64 {
            self.0.len() as u64
        }

        fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
            self.0.get(offset as usize..).unwrap_or_default().take(999).read(buffer)
        }
    }
    Source::File(Arc::new(Stored(bytes.into())))
}

#[cfg(feature = "cli")]
pub use {described::*, function::Function};

#[cfg(feature = "cli")]
mod function;
#[cfg(feature = "cli")]
pub mod plain;
#[cfg(feature = "cli")]
pub mod verdicts;

#[cfg(feature = "cli")]
mod described {
    use super::compact;
    use crate::builtin::{ALL, described};
    use crate::grammar::compile::Additions;
    use crate::task::Task;

    pub fn task(name: &str, text: &str) -> Task {
        described(name, text, Additions::default()).unwrap_or_else(|mistake| panic!("{mistake}"))
    }

    pub fn compact_task(input: &str, limits: &str, output: &str) -> Task {
        task(input, &compact(input, limits, output))
    }

    /// What the shipped descriptions leave out.
    #[rustfmt::skip]
    const ODD: &[(&str, &str)] = &[
        ("n; a[n]; k (x y)[k] \"+\" 0", "n, k <= 4; 0 <= x < y <= 3; 10^17 <= abs(a) <= 2^63 - 1"),
        ("n; repeat n:; >l r", "1 <= n <= 3; -2^64 <= l < r <= 10^30; r % 2 == 0; distinct(l)"),
        ("n; repeat n as i:; >p d[i]", "n <= 5; 0 <= p < i; 1 <= d <= 9; distinct(d) per line; sum(d) <= 40"),
        ("cases until 0 0:; >a b c", "0 <= a, b, c <= 1; cases <= 9"),
        ("cases until 0:; >k a[k]", "k <= 2; 0 <= a <= 1; cases <= 9"),
        ("k; cases until \"END\":; >s t", "1 <= k <= 3; s, t in [DEN]; len(s) <= k; s == t; cases <= 9"),
        ("cases until end:; >h:m p/q,r", "0 <= h, m, p, q, r <= 59; q != 0; 2 <= cases <= 5; total(h) >= 100"),
        ("d; p[3]", "0 <= d <= 3; decimals(p) == d; -1 <= p <= 1; sorted(p)"),
        ("q; repeat q:; >one of:; >>1 k a[k]; >>2 x k; >>3", "1 <= q <= 9; 0 <= k <= x + 2; x <= 3; k <= 3; 1 <= a <= 99; distinct(a)"),
        ("t; a[3]; cases t:; >b[3] k", "1 <= t <= 4; 1 <= a, b <= 9; sum(a) == sum(b); 0 <= k <= sum(b); total(k*k) % 2 == 0"),
        ("n; repeat n:; >s x", "1 <= n <= 6; s in {a, b, cc}; 1 <= x <= 2; distinct(s, x); sum(len(s)) <= 8"),
        ("t; cases t:; >n m; >repeat m:; >>u v", "0 <= t <= 3; 1 <= n <= 5; connected(0..n-1, u, v); total(m) <= 12"),
    ];

    /// Named descriptions that between them use all of the language.
    pub fn example_texts() -> Vec<(String, String)> {
        let folder =
            std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/data/problems")).unwrap();
        let read = |path: std::path::PathBuf| {
            (path.display().to_string(), std::fs::read_to_string(path).unwrap())
        };
        let mut texts: Vec<_> = folder.map(|entry| read(entry.unwrap().path())).collect();
        texts.sort();
        texts.extend(
            ALL.iter().map(|problem| (problem.name.to_owned(), problem.description.to_owned())),
        );
        texts.extend(
            ODD.iter().map(|(input, limits)| (input.to_string(), compact(input, limits, ""))),
        );
        texts.extend(super::plain::CHECKED.iter().map(|(input, small, limit, _)| {
            (format!("{input}: {limit}"), compact(input, &format!("{small}; {limit}"), ""))
        }));
        texts
    }

    /// Those descriptions, with their large sizes cut down.
    pub fn example_tasks() -> Vec<Task> {
        let cut = |text: &str| {
            ["10^5", "10^4", "1000"]
                .iter()
                .fold(text.replace("= 100\n", "= 9\n"), |text, size| text.replace(size, "12"))
        };
        example_texts().iter().map(|(name, text)| task(name, &cut(text))).collect()
    }
}
