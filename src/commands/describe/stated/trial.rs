//! Tries limits as the other commands would: through the parser, the compiler and the validator.

use std::io;

use crate::commands::describe::draft::Draft;
use crate::commands::describe::sample::Sample;
use crate::commands::describe::words::WordKind;
use crate::description::{Claim, Form, Measure};
use crate::grammar::compile::{Additions, compile};
use crate::grammar::{Grammar, Interval};
use crate::validate::Validator;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    /// It is no limit in the language, or nothing can satisfy it.
    Refused,
    Broken,
}

pub struct Trial {
    /// The description so far. It starts with the loosest limits that give each value its type.
    text: String,
    samples: Vec<Vec<u8>>,
    /// Whether the samples are valid before any limit. If not, they can confirm none.
    pub can_confirm: bool,
}

impl Trial {
    pub fn new(input: &str, draft: &Draft<'_>, samples: &mut [Sample]) -> io::Result<Self> {
        let mut text = format!("input:\n{input}limits:\n");
        for claim in draft.seen_limits() {
            match &claim {
                Claim::Characters(names, set) if set.0.iter().any(|it| it.contains(&b' ')) => {
                    text += &format!("  {} in [ -~]\n", names[0])
                }
                Claim::Characters(names, _) | Claim::Words(names, _) => {
                    text += &format!("  {} in [!-~]\n", names[0])
                }
                _ => {}
            }
            let decimals = claim
                .comparisons()
                .find(|it| matches!(it.0.form, Form::Measure(Measure::Decimals, _)));
            text.extend(
                decimals
                    .filter(|it| it.2.form != Form::Integer(0))
                    .map(|it| format!("  {} >= 0\n", it.0)),
            );
        }
        for (column, names) in draft.fit.columns.by_field.iter().zip(&draft.names) {
            if matches!(column.words.kind(), WordKind::Real(_, decimals) if decimals.max == 0) {
                text += &format!("  -10^37 <= {} <= 10^37\n", names[0]);
            }
        }
        let texts = samples.iter_mut().zip(&draft.fit.files).map(|(sample, file)| {
            let mut text = sample.exact_text(draft.fit.layout.skips_blanks)?;
            text.extend(file.ends_early.then_some(b'\n'));
            Ok(text)
        });
        let mut trial =
            Self { text, samples: texts.collect::<io::Result<_>>()?, can_confirm: true };
        trial.can_confirm = trial.judge("") == Verdict::Holds;
        Ok(trial)
    }

    fn grammar(&self, more: &str) -> Option<Grammar> {
        compile("", &(self.text.clone() + more), Additions::default(), &[])
            .ok()
            .map(|it| it.grammar)
    }

    fn judge(&self, more: &str) -> Verdict {
        let Some(grammar) = self.grammar(more) else { return Verdict::Refused };
        let validator = Validator::new(&grammar, false);
        if !self.can_confirm || self.samples.iter().all(|it| validator.accepts(it)) {
            Verdict::Holds
        } else {
            Verdict::Broken
        }
    }

    /// Keeps `limit` if it holds.
    pub fn add(&mut self, limit: &str) -> Verdict {
        let line = format!("  {limit}\n");
        let verdict = self.judge(&line);
        if verdict == Verdict::Holds {
            self.text += &line;
        }
        verdict
    }

    /// Whether these limits could be added. They are for a group, which the samples need not be in.
    pub fn takes_limits(&self, limits: &[&str]) -> bool {
        self.grammar(&limits.iter().map(|it| format!("  {it}\n")).collect::<String>()).is_some()
    }

    pub fn takes_rule(&self, rule: &str) -> bool {
        self.grammar(&format!("output:\n  {rule}\n")).is_some()
    }

    /// What all limits so far allow a value such as `n` or `len(s)`.
    pub fn range(&self, measure: &str) -> Interval {
        let slot =
            self.grammar("").and_then(|it| it.slots.into_iter().find(|it| it.name == measure));
        slot.map_or(Interval::ALL, |it| it.range)
    }
}
