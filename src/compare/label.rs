//! The label that starts each case's answer, found again in someone's output.

use std::io::{self, Write};

use crate::grammar::output::Output;

/// A label that holds the case's number.
#[derive(Clone, Debug)]
pub struct Label {
    /// The text before, between and after the numbers.
    parts: Vec<String>,
}

impl Label {
    pub fn numbered(output: &Output) -> Option<Self> {
        let label = output.label.as_ref().filter(|label| label.contains("{}"))?;
        Some(Self { parts: label.split("{}").map(String::from).collect() })
    }

    /// The label that a line like `Case #1: 5` shows, for a description that gives none.
    pub fn of_first_case(line: &[u8]) -> Option<Self> {
        let (before, after) = str::from_utf8(line).ok()?.split_once(':')?.0.split_once('1')?;
        let is_words = before.contains(char::is_alphabetic)
            && !before.contains(|it: char| it.is_ascii_digit());
        (is_words && after.trim().is_empty())
            .then(|| Self { parts: vec![before.to_owned(), ":".to_owned()] })
    }

    pub fn write(&self, case: u64, out: &mut impl Write) -> io::Result<()> {
        out.write_all(self.parts[0].as_bytes())?;
        self.parts[1..].iter().try_for_each(|part| write!(out, "{case}{part}"))
    }

    /// The number of the label that `text` starts with, in any letter case and spacing.
    pub fn number_at(&self, text: &[u8]) -> Option<u64> {
        self.split(text).map(|(number, _)| number)
    }

    /// That number, and the text after the label.
    pub fn split<'a>(&self, mut text: &'a [u8]) -> Option<(u64, &'a [u8])> {
        let mut number = None;
        for (index, part) in self.parts.iter().enumerate() {
            if index > 0 {
                text = text.trim_ascii_start();
                let digits = text.iter().take(20).take_while(|it| it.is_ascii_digit()).count();
                number = Some(str::from_utf8(text.split_off(..digits)?).ok()?.parse().ok()?);
            }
            for word in part.split_ascii_whitespace() {
                text = text.trim_ascii_start();
                text.split_off(..word.len())
                    .filter(|it| it.eq_ignore_ascii_case(word.as_bytes()))?;
            }
        }
        Some((number?, text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_known_in_any_spelling() {
        let output = Output { label: Some("Case #{}:".into()), ..Output::default() };
        let label = Label::numbered(&output).unwrap();
        let texts = ["Case #12: 5", "case  #7 :", "Case #:", "Case 3:", "Case #4", "x Case #1:"];
        let numbers = texts.map(|text| label.number_at(text.as_bytes()));
        assert_eq!(numbers, [Some(12), Some(7), None, None, None, None]);
    }
}
