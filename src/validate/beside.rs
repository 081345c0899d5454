//! Validates a file in the pass that reads it for something else.

use std::ops::ControlFlow;

use super::ordered::Pass;
use super::packed::Scratch;
use super::{Validator, strict};
use crate::grammar::{Cursor, Fault, Grammar, Stop, Walk};
use crate::pipeline::{Batch, Error, Options, Skim, Stage, Summary, stream};
use crate::source::Source;

/// The validator's skim and another. Each may fill slots, so the other has its own cursor.
struct Both<'a, K>(Pass<'a>, &'a K);

impl<K: Skim> Skim for Both<'_, K> {
    type State = (<Pass<'static> as Skim>::State, K::State, Cursor);
    type Found = (<Pass<'static> as Skim>::Found, K::Found);

    fn start(&self) -> Self::State {
        (self.0.start(), self.1.start(), Cursor::new(self.0.validator.grammar))
    }

    fn skim(
        &self,
        (own, other, cursor): &mut Self::State,
        walk: &mut Walk<'_>,
    ) -> (Self::Found, Result<Stop, Box<Fault>>) {
        let mut other_walk = Walk::new(walk.grammar, cursor.clone(), walk.tokens);
        let ((complete, stop), (found, other_stop)) =
            (self.0.skim(own, walk), self.1.skim(other, &mut other_walk));
        *cursor = other_walk.cursor;
        ((complete, found), other_stop.and(stop))
    }
}

/// As [`stream`]. With a `validator`, it fails unless the input is valid.
///
/// # Errors
///
/// Any fault, or just a doubt. Only [`Validator::validate`] names the first one.
pub fn stream_beside<K: Skim, T: Send + 'static, S: Default>(
    validator: Option<&Validator<'_>>,
    grammar: &Grammar,
    source: Source<'_>,
    options: &Options,
    skim: &K,
    stage: impl Stage<K, S, T>,
    sink: impl FnMut(T) -> ControlFlow<()>,
) -> Result<Option<Summary>, Error> {
    let Some(validator) = validator else {
        return stream(grammar, source, options, skim, stage, sink);
    };
    let (both, options) = (Both(validator.first_pass(&source), skim), &strict(options));
    let stage = |(own, other): &mut (Scratch, S), batch: &Batch<'_>, (complete, found)| {
        let (fault, (result, other_fault)) =
            (validator.fault_in(batch, options.cpu, complete, own), stage(other, batch, found));
        (result, fault.or(other_fault))
    };
    stream(grammar, source, options, &both, stage, sink)
}
