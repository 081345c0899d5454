//! One small change to a source, and the choice among too many.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Comparison,
    Condition,
    Logic,
    Arithmetic,
    Function,
    Constant,
    Variable,
    LoopTurn,
    Narrower,
    SmallerArray,
    Dropped,
    EarlyExit,
}

/// What the changed text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Statement,
    /// An expression of which only the truth counts.
    Truth,
    Value,
    /// It cannot be switched while the program runs, so it needs a build of its own.
    Declaration,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub kind: Kind,
    pub form: Form,
    pub span: Range<usize>,
    pub text: String,
    /// A harmless condition that holds wherever the change makes a difference.
    pub differs: Option<String>,
}

/// The one line that an edit changes, from 1, without its indentation.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Diff {
    pub line: usize,
    pub before: String,
    pub after: String,
}

impl Edit {
    pub fn apply(&self, source: &str) -> String {
        [&source[..self.span.start], &self.text, &source[self.span.end..]].concat()
    }

    /// Gives nothing unless just one line changes.
    pub fn diff(&self, source: &str) -> Option<Diff> {
        let start = source[..self.span.start].rfind('\n').map_or(0, |it| it + 1);
        let end = source[self.span.end..].find('\n').map_or(source.len(), |it| self.span.end + it);
        let new =
            [&source[start..self.span.start], &self.text, &source[self.span.end..end]].concat();
        let [old, new] = [&source[start..end], &new].map(|it| Vec::from_iter(it.split('\n')));
        let first = 1 + memchr::memchr_iter(b'\n', &source.as_bytes()[..start]).count();
        let mut changed = (first..).zip(old.iter().zip(&new)).filter(|(_, (old, new))| old != new);
        let (line, (before, after)) = changed.next()?;
        let diff = Diff { line, before: before.trim().into(), after: after.trim().into() };
        (old.len() == new.len() && changed.next().is_none()).then_some(diff)
    }
}

/// At most `count` of the `edits`, in the order of the source. The kinds take turns, and each is
/// spread over the whole program.
pub fn choose(mut edits: Vec<Edit>, count: usize) -> Vec<Edit> {
    edits.sort_by_cached_key(|it| (it.kind, FixedState::default().hash_one((&it.span, &it.text))));
    let turns = edits.chunk_by(|a, b| a.kind == b.kind).flat_map(|same| same.iter().enumerate());
    let mut turns = Vec::from_iter(turns);
    turns.sort_by_key(|it| it.0);
    let mut chosen = Vec::from_iter(turns.into_iter().take(count).map(|it| it.1.clone()));
    chosen.sort_by_key(|it| (it.span.start, std::cmp::Reverse(it.span.end), it.form));
    chosen
}
