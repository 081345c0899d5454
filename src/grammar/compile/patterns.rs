//! A regular expression, to an automaton.

use regex_automata::dfa::{Automaton as _, StartKind, dense};
use regex_automata::nfa::thompson;
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};

use crate::description::{Mistake, Result, SourcePlace};
use crate::grammar::{Automaton, Class};

/// The most bytes for each stage of compiling a pattern.
const MAX_BYTES: usize = 1 << 20;

/// The strings of `class` that match `pattern` as a whole, and `other` too.
pub fn automaton(
    place: SourcePlace<'_>,
    pattern: &str,
    class: &Class,
    other: Option<&Automaton>,
) -> Result<Automaton> {
    if !pattern.is_ascii() {
        return Err(place.mistake("a pattern has only ASCII characters; list other words in {...}"));
    }
    let syntax = syntax::Config::new().unicode(false).utf8(false);
    let parsed = syntax::parse_with(pattern, &syntax).map_err(|error| {
        // The lines before the last draw the pattern.
        let cause = error.to_string();
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        place.mistake(format!("this pattern is no regular expression: {cause}"))
    })?;
    let steps = thompson::Config::new()
        .utf8(false)
        .which_captures(thompson::WhichCaptures::None)
        .nfa_size_limit(Some(MAX_BYTES));
    let steps = thompson::Compiler::new().configure(steps).build_from_hir(&parsed);
    let table = dense::Config::new()
        .match_kind(MatchKind::All)
        .start_kind(StartKind::Anchored)
        .determinize_size_limit(Some(MAX_BYTES))
        .dfa_size_limit(Some(MAX_BYTES));
    let table =
        steps.ok().and_then(|it| dense::Builder::new().configure(table).build_from_nfa(&it).ok());
    let explored = table.and_then(|table| {
        let first = table.start_state(&start::Config::new().anchored(Anchored::Yes)).ok()?;
        let step = |(own, others), byte| {
            let next =
                (table.next_state(own, byte), other.map_or(others, |it| it.step(others, byte)));
            let is_dead = table.is_dead_state(next.0) || next.1 == Automaton::DEAD;
            (class.contains(byte) && !is_dead).then_some(next)
        };
        let is_match = |(own, others)| {
            table.is_match_state(table.next_eoi_state(own))
                && other.is_none_or(|it| it.can_end(others, 0))
        };
        Automaton::explore((first, Automaton::START), step, is_match)
    });
    explored.ok_or_else(|| too_large(place))
}

fn too_large(place: SourcePlace<'_>) -> Mistake {
    place.mistake(
        "this pattern is too large; write + for a long repetition, and limit the length with len(...)",
    )
}
