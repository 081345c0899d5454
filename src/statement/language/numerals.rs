//! Numbers in words.

use super::Lexeme;
use super::formula::Parser;

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
                     fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
/// Each with its zeros.
const SCALES: [(&str, u32); 4] = [("hundred", 2), ("thousand", 3), ("million", 6), ("billion", 9)];
/// Up to here a number stays a word, for rules tell `two integers` from `20 integers`.
const MAX_WORD: u64 = 12;

/// The value of one word below a hundred.
pub fn numeral(word: &str) -> Option<u64> {
    let position = |words: &str| (0..).zip(words.split(' ')).find(|it| it.1 == word).map(|it| it.0);
    position(UNITS).or_else(|| position(TENS).map(|it: u64| 20 + 10 * it))
}

impl Parser<'_> {
    /// `twenty-five`, `a thousand` or `two hundred thousand`.
    pub fn spelt_number(&mut self) -> Option<u64> {
        self.attempt(|it| {
            let mut value = it.numeral().or_else(|| it.eat(&["a"]).map(|_| 1))?;
            let unit = |it: &mut Self| {
                it.eat(&["-"]);
                it.numeral().filter(|&unit| unit < 10 && value >= 20)
            };
            value += it.attempt(unit).unwrap_or(0);
            while let Some(zeros) = it.scale() {
                value = value.checked_mul(10u64.pow(zeros))?;
            }
            (value > MAX_WORD).then_some(value)
        })
    }

    /// The zeros of a word such as `million`.
    pub fn scale(&mut self) -> Option<u32> {
        SCALES.into_iter().find(|it| self.eat(&[it.0]).is_some()).map(|it| it.1)
    }

    fn numeral(&mut self) -> Option<u64> {
        let value = self.peek().map(Lexeme::text).and_then(numeral)?;
        self.at += 1;
        Some(value)
    }
}
