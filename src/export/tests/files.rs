//! Descriptions that are awkward to say in C++, and legal and damaged files for any description.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::generate::{Amount, Generator};
use crate::pipeline::Options;
use crate::task::Task;
use crate::testing::EDITS;

/// An input section, its limits, and files that a generator would not come upon.
#[rustfmt::skip]
pub const AWKWARD: &[(&str, &str, &[&str])] = &[
    ("int EOF errno; repeat int as for:; >min i last[EOF+1] Int", "0 <= int, EOF, errno, min, i, last, Int <= 2; min(min, errno) <= for; sum(last) < i per line", &[]),
    (r#""a\"b" "\\" "??/" "*/" "é1"-s "%s""#, r#"s in {"\\", "??!", "日本", "a\"", "%n"}; s != "\\""#, &[]),
    ("s t", "s, t in [?/\\\\\"]; s matches \"\\?\\?/.*\" or t == \"??/\"; len(s), len(t) <= 4", &[]),
    ("s", "s in {\"a b\", \"a\u{a0}b\", \"é é\"}", &["a b\n", "a\tb\n", "a\u{a0}b\n", " a b\n", "é é\n", "a b \n"]),
    ("a b", "-10^38 <= a, b <= 10^38; a + b != 1 or a*b != 1; gcd(a, b) >= 0", &[
        "100000000000000000000000000000000000000 100000000000000000000000000000000000000\n",
        "-85070591730234615865843651857942052864 -85070591730234615865843651857942052864\n",
        "-85070591730234615865843651857942052864 -85070591730234615865843651857942052863\n",
        "1.0 1\n", "-0.5 1\n", "340282366920938463463374607431768211457 1\n",
    ]),
    ("a[2]", "-10^38 <= a <= 10^38; sum(a) != 0 or a[1] == 0", &[
        "100000000000000000000000000000000000000 100000000000000000000000000000000000000\n",
        "-85070591730234615865843651857942052864 -85070591730234615865843651857942052864\n",
    ]),
    ("a b", "a^b >= -1 or min(a/b, 1) == 1 or max(1, a%b) == 2", &["-1 999999999999\n", "0 0\n", "0 -1\n", "-2 127\n", "2 127\n", "2 126\n", "-7 -3\n"]),
    ("p; if prime(p):; >x; else:; >0", "-5 <= p <= 10^20; 1 <= x <= 2", &[
        "18446744073709551557\n1\n", "18446744073709551615\n0\n", "18446744073709551629\n0\n", "18446744073709551629\n1\n",
        "3215031751\n0\n", "3215031751\n1\n", "25326001\n0\n", "1681\n0\n", "1669\n1\n",
    ]),
    ("cases until 0:; >blank; >n", "0 <= n <= 2; cases <= 3", &["\n0\n0\n", "\n1\n0\n", "\n1\n\n0\n"]),
    ("cases until 0 0:; >a; >b", "0 <= a, b <= 1; 0 <= cases <= 3", &["0\n0\n0 0\n", "0 0\n", "0 0"]),
    ("cases until end:; >w[]", "size(w) <= 2; 0 <= w <= 2; 0 <= cases <= 3", &["", "\n", "\n\n1\n", "\n\n\n\n"]),
    ("n m; (a[m])[n]", "0 <= m <= 2; 0 <= a <= 9", &["1000000000000000000 0\n\n", "2 1\n3 4\n"]),
    ("n; repeat n as i:; >if i == 2:; >>x", "0 <= n <= 4; 0 <= x <= 9", &[]),
    ("n; repeat n:; >s; >repeat 2:; >>i", "1 <= n <= 3; s matches \"a*b?\"; len(s) <= 3; 0 <= i <= 2; s matches \"a+\" or balanced(s) and i > 0", &[]),
    ("n; s[n]; repeat 2:; >i t", "1 <= n <= 3; s, t in [ab]; len(s), len(t) <= 2; 1 <= i <= n; t != s[i]; s[i] != \"b\"; count(t, [a]) <= 3", &[]),
    ("n; (x y z)[n]", "n <= 4; x in [ab]; len(x) <= 9; decimals(y) <= 1; 0 <= y <= 0.2; -1 <= z <= 0; distinct(x, y, z)", &[]),
    ("n; repeat n:; >u v", "n <= 5; acyclic(-10^18..10^18, u, v); u, v in {-7, 0, 5, 1000000000000}", &[]),
    ("n; repeat n:; >x y", "3 <= n <= 9; x, y in {-9000000000000000000, -1, 0, 1, 9000000000000000000}; polygon(x, y)", &[]),
    ("n; repeat n:; >x y", "3 <= n <= 14; 0 <= x, y <= 5; polygon(x, y)", &[]),
    ("p q", "decimals(p), decimals(q) <= 30; -10^8 <= p < q <= 10^8", &["-0.000000000000000000000000000001 0\n", "-0.0000000000000000000000000000001 0\n", "0 170141184\n"]),
];

/// Legal files of a few lines.
pub fn legal(task: &Task) -> Vec<Vec<u8>> {
    let file = |(profile, seed)| {
        let (generator, mut text) = (Generator::new(task, profile, seed).ok()?, Vec::new());
        let options = Options::default();
        generator.file(Amount::Legal, &options).ok()?.write(&options, &mut text).ok()?;
        Some(text)
    };
    let draws = (0..8).flat_map(|seed| [("edges", seed), ("log", seed)]);
    let mut files = Vec::from_iter(draws.filter_map(file));
    files.sort_by_key(|text| text.len().abs_diff(60));
    files.truncate(10);
    files
}

#[derive(Clone, Debug)]
enum Damage {
    /// So many bytes give way to others.
    Typed(usize, String),
    /// A token gives way to another of the file, which keeps the layout and tries the limits.
    Copied(Index),
    Swapped(Index),
    /// A number changes by so much.
    Moved(i128),
    /// The line comes so often.
    Repeated(usize),
}

impl Damage {
    fn any() -> impl Strategy<Value = Self> {
        prop_oneof![
            4 => (0..3usize, EDITS).prop_map(|(removed, added)| Self::Typed(removed, added)),
            2 => any::<Index>().prop_map(Self::Copied),
            2 => any::<Index>().prop_map(Self::Swapped),
            4 => prop::sample::select(vec![-2, -1, 1, 2, 1 << 63]).prop_map(Self::Moved),
            1 => prop::sample::select(vec![0, 2]).prop_map(Self::Repeated),
        ]
    }

    fn apply(&self, file: &[u8], place: Index) -> Vec<u8> {
        // Each token keeps the gap that follows it.
        let pieces = file.split_inclusive(u8::is_ascii_whitespace).map(|piece| {
            let (token, gap) = piece.split_at(piece.trim_ascii_end().len());
            [token.to_vec(), gap.to_vec()]
        });
        let mut tokens = Vec::from_iter(pieces.chain(file.is_empty().then(Default::default)));
        let (count, at) = (tokens.len(), place.index(tokens.len()));
        match self {
            Self::Typed(removed, added) => {
                let at = place.index(file.len() + 1);
                return [&file[..at], added.as_bytes(), &file[file.len().min(at + removed)..]]
                    .concat();
            }
            Self::Repeated(times) => {
                let lines = Vec::from_iter(file.split_inclusive(|&byte| byte == b'\n'));
                let at = place.index(lines.len().max(1));
                let times = |number| if number == at { *times } else { 1 };
                return lines
                    .iter()
                    .zip(0..)
                    .flat_map(|(line, it)| line.repeat(times(it)))
                    .collect();
            }
            Self::Copied(other) => tokens[at][0] = tokens[other.index(count)][0].clone(),
            Self::Swapped(other) => {
                let own = tokens[at][0].clone();
                tokens[at][0] = std::mem::replace(&mut tokens[other.index(count)][0], own);
            }
            Self::Moved(by) => match String::from_utf8_lossy(&tokens[at][0]).parse::<i128>() {
                Ok(number) => tokens[at][0] = number.saturating_add(*by).to_string().into(),
                Err(_) => {
                    let last = tokens[at][0].last_mut();
                    last.into_iter().for_each(|byte| *byte = byte.wrapping_add(*by as u8));
                }
            },
        }
        tokens.concat().concat()
    }
}

/// So many of `files`, each damaged once or twice.
pub fn damaged(files: &[Vec<u8>], count: usize, runner: &mut TestRunner) -> Vec<Vec<u8>> {
    let damages = (any::<Index>(), prop::collection::vec((Damage::any(), any::<Index>()), 1..=2));
    let draw = |_| {
        let (pick, damages) = damages.new_tree(runner).unwrap().current();
        let file = pick.get(files).clone();
        damages.iter().fold(file, |file, (damage, place)| damage.apply(&file, *place))
    };
    (0..count).map(draw).collect()
}
