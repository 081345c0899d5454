//! What the unit tests share.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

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

/// The numbers of `text`, and the offset of the first token that is not one, by way of `str`.
pub fn naive_numbers(text: &[u8]) -> (Vec<u64>, Option<usize>) {
    // Each invalid byte becomes one letter, so offsets stay as they are.
    let text: String = text
        .utf8_chunks()
        .map(|chunk| chunk.valid().to_owned() + &"x".repeat(chunk.invalid().len()))
        .collect();
    let mut numbers = Vec::new();
    for word in text.split_whitespace() {
        let token = if word.len() > 1024 { word } else { word.trim_start_matches('\u{feff}') };
        match token.parse() {
            Ok(number) if number <= 10u64.pow(18) && word.len() <= 1024 => numbers.push(number),
            _ if token.is_empty() => {}
            _ => return (numbers, Some(token.as_ptr().addr() - text.as_ptr().addr())),
        }
    }
    (numbers, None)
}
