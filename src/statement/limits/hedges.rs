//! Words that take a limit back, or make it hold only sometimes.

use std::ops::Range;

use super::LimitReader;
use crate::statement::pattern::pattern;

/// Whether what follows these words holds for some values or tests only, or is not promised at all.
pub fn is_conditional(before: &str) -> bool {
    // A condition in closed brackets, or in an earlier clause, is about something else.
    let before = pattern!(r"\([^()]*\)").replace_all(before, "");
    let clause =
        before.rfind(", and ").filter(|_| !pattern!(r"^(?:if|when|for)\b").is_match(&before));
    let before = &before[clause.unwrap_or(0)..];
    let condition = pattern!(concat!(
        r"\b(?:if|when|whenever|unless|otherwise|exists?|at least one|remaining|other cases|in case|except|none|example)\b",
        r"|\b(?:no|not|isnot|cannot|donot) (?:\w+ )?(?:guarantee\w*|assume\w*|promise\w*)|\bpossible that\b",
    ));
    condition.is_match(before) || is_scored(before)
}

/// Whether these words deny what follows them, or leave it open.
pub fn is_open(before: &str) -> bool {
    let denial = pattern!(
        r"\b(?:not|necessarily|may|might|can|could|number of|whether|donot|doesnot|arenot|isnot) (?:\w+ ){0,4}$"
    );
    denial.is_match(before) || is_conditional(before)
}

/// Whether a name after these words is only part of a subject, as in `the product of a` and `some a_i`.
pub fn is_partial(before: &str) -> bool {
    let part = pattern!(r"\b(?:(\w+) of|no|some|one|neither) (?:(?:all|the|these|@noun) )*$");
    let whole = pattern!(r"^(?:lengths?|sizes?|values?|elements?|each|all|both|consist\w*)$");
    part.captures(before).is_some_and(|it| it.get(1).is_none_or(|it| !whole.is_match(it.as_str())))
}

fn is_scored(words: &str) -> bool {
    pattern!(
        r"\b(?:(?:for|worth|get|gain|score|earn) K\d+ (?:\w+ )?points|worth|percent|partial)\b|%"
    )
    .is_match(words)
}

impl LimitReader<'_> {
    /// Drops the limits that are for a part of the score, and marks those beside words that no rule read.
    pub fn weigh_hedges(&mut self) {
        let hedge = pattern!(concat!(
            r"\b(?:if|when|unless|except|excluding|otherwise|besides|apart|other than|adjacent|consecutive|neighbou?r\w*",
            r"|squared?|squares|cubed?|cubes|twice|half|times|any two|first (?:few|@amount)|exclusive|(?:odd|even|prime) or|or N\d+ is)\b",
        ));
        for (mut limit, tokens) in std::mem::take(&mut self.found) {
            if !self.is_bracketed_range(&tokens) {
                // `if i != j` has been read, and so has all that a limit with an `if` says.
                let is_read = limit.readings[0].starts_with("if ")
                    || tokens.clone().any(|it| self.is_quantified(it));
                let rest = self.beside(&tokens);
                if is_scored(&rest) && limit.group.is_none() {
                    self.has_missed = true;
                    continue;
                }
                let is_explained =
                    |it: &str| it == "exclusive" && limit.readings[0].contains(" < ");
                if !is_read && hedge.find_iter(&rest).any(|it| !is_explained(it.as_str())) {
                    (limit.is_doubtful, limit.words) = (true, self.sentence.all_words());
                }
            }
            self.found.push((limit, tokens));
        }
    }

    /// A range in brackets is of the name before it, whatever the sentence goes on to say.
    fn is_bracketed_range(&self, tokens: &Range<usize>) -> bool {
        let [start, end] = [tokens.start, tokens.end].map(|it| self.sentence.shape.offset(it));
        pattern!(r"\( (?:R\d+ (?:[,;] |and )*)*$").is_match(&self.shape[..start])
            && pattern!(r"^R\d+ (?:(?:[,;] |and )*R\d+ )*$").is_match(&self.shape[start..end])
            && pattern!(r"^(?:(?:[,;] |and )*R\d+ )*\)").is_match(&self.shape[end..])
    }

    /// The words that bear on these tokens: theirs, and those around them up to an explanation.
    fn beside(&self, tokens: &Range<usize>) -> String {
        let end = self.sentence.shape.offset(tokens.end);
        let explanation =
            pattern!(r"\b(?:where|which|denot\w+|represent\w*|describ\w+|indicat\w+|meaning)\b|--");
        let end = explanation.find_at(self.shape, end).map_or(self.shape.len(), |it| it.start());
        self.shape[..end].into()
    }
}
