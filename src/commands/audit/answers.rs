//! Whether every answer in the data is the same.

use std::io::{self, BufRead, BufReader, Read};

use crate::compare::Label;
use crate::referee::Referee;
use crate::text::lexer::tokens;

/// The most tokens of an answer that is known again.
const LONGEST_ANSWER: usize = 4096;

type Words = Vec<Vec<u8>>;

/// What some outputs have said, apart from their labels and from how often they say it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Variety {
    #[default]
    Nothing,
    Only(Words),
    Several,
}

impl Variety {
    /// Adds the output for so many cases.
    pub fn add(&mut self, referee: &Referee<'_>, output: impl Read, cases: u64) -> io::Result<()> {
        if *self == Self::Several || cases == 0 {
            return Ok(());
        }
        let own = only_answer(referee, output, cases)?.map_or(Self::Several, Self::Only);
        *self = if *self == Self::Nothing || *self == own { own } else { Self::Several };
        Ok(())
    }
}

/// The shortest run of tokens whose repeats are the whole output, if each case has at least one.
fn only_answer(referee: &Referee<'_>, output: impl Read, cases: u64) -> io::Result<Option<Words>> {
    let mut label = Label::numbered(&referee.task.output);
    let ignores_case = referee.matching.ignores_case;
    let (mut start, mut period, mut count) = (Words::new(), None, 0);
    for line in BufReader::new(output).split(b'\n') {
        let mut line = line?;
        if ignores_case {
            line.make_ascii_lowercase();
        }
        if count == 0 && label.is_none() {
            label = Label::of_first_case(&line);
        }
        let text = label.as_ref().and_then(|it| it.split(&line)).map_or(&line[..], |it| it.1);
        for token in tokens(text, 0).map(|it| &text[it.span]) {
            if count < LONGEST_ANSWER {
                start.push(token.to_vec());
            } else if *token
                != *start[count % *period.get_or_insert_with(|| least_period(&start, count))]
            {
                return Ok(None);
            }
            count += 1;
        }
    }
    let period = period.unwrap_or_else(|| least_period(&start, count));
    let is_whole = count % period == 0 && count as u64 >= period as u64 * cases;
    start.truncate(period);
    Ok((is_whole || count == 0).then_some(start))
}

/// If the `words` are all `count` that there are, their last repeat must be whole too.
fn least_period(words: &Words, count: usize) -> usize {
    let is_period = |&period: &usize| {
        (count >= LONGEST_ANSWER || count.is_multiple_of(period))
            && words[period..] == words[..words.len() - period]
    };
    (1..words.len()).find(is_period).unwrap_or(words.len().max(1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::compact_task;

    #[test]
    fn answers_are_the_same_whatever_their_labels_and_numbers() {
        let task = compact_task("n", "", "label = \"Case {}:\"; letter-case = any");
        let many = "0 1\n".repeat(5_000);
        for (outputs, is_same) in [
            (vec![("Case 1: NO\nCase 2:no\n", 2), ("Case 1:\nNo\n", 1), ("", 0)], true),
            (vec![("0 0 0\n", 1), ("0\n0\n", 1)], true),
            (vec![(&*many, 5_000), ("0 1", 1)], true),
            (vec![("YES\nNO\n", 2)], false),
            (vec![("1 2\n", 1), ("2 1\n", 1)], false),
            (vec![("1\n", 1), ("", 1)], false),
            (vec![(&*(many.clone() + "0 2\n"), 5_001)], false),
        ] {
            let mut variety = Variety::default();
            for (output, cases) in &outputs {
                variety.add(&Referee::new(&task, None), output.as_bytes(), *cases).unwrap();
            }
            assert_eq!(matches!(variety, Variety::Only(_)), is_same, "{:?}", outputs.last());
        }
    }
}
