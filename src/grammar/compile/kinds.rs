//! Whether a name is an integer, a real or a string, as its limits say.

use std::sync::Arc;

use super::patterns;
use crate::description::{
    CharacterSet, Claim, Constraint, Form, Formula, Measure, Result, WrittenWord,
};
use crate::grammar::{
    Automaton, Class, Field, FieldId, Grammar, INFINITY, Int, Interval, Pattern, Text, ValueKind,
};
use crate::grammar::{Comparison, Expr, Role, Rule, Test};

/// The most decimals of a real whose limits give no number for them.
const USUAL_DECIMALS: u32 = 18;
const MAX_DECIMALS: Int = 30;

/// The values of a list of words, if all are integers.
pub fn integers(words: &[WrittenWord]) -> Option<Vec<Int>> {
    let plain = |word: &str| word.parse::<i64>().ok().filter(|number| number.to_string() == word);
    words.iter().map(|word| plain(&word.text).map(Int::from)).collect()
}

pub fn texts(words: &[WrittenWord]) -> Vec<String> {
    words.iter().map(|word| word.text.clone()).collect()
}

/// The characters that a pattern can match.
pub fn printable() -> Class {
    Class::of(|byte| byte == b' ' || byte.is_ascii_graphic())
}

/// The characters of a string whose limits name none.
pub fn visible() -> Class {
    Class::of(|byte| byte.is_ascii_graphic())
}

/// All that a description says of its values.
#[derive(Clone, Copy)]
pub struct Claims<'l, 'a> {
    pub limits: &'l [&'l Constraint<'a>],
    /// Those of the input's `if` lines.
    pub conditions: &'l [&'l Constraint<'a>],
}

impl<'l, 'a> Claims<'l, 'a> {
    /// Each claim that must hold, with its limit.
    fn required(self) -> impl Iterator<Item = (&'l Constraint<'a>, &'l Claim<'a>)> {
        self.limits
            .iter()
            .flat_map(|&limit| limit.claim.conjuncts().into_iter().map(move |it| (limit, it)))
    }

    pub fn leaves(self) -> impl Iterator<Item = &'l Claim<'a>> {
        self.limits.iter().chain(self.conditions).flat_map(|it| it.claim.leaves())
    }
}

/// Gives a new field its kind. `ends_line` is whether it could take the rest of its line.
pub fn decide(
    grammar: &mut Grammar,
    field: FieldId,
    claims: Claims<'_, '_>,
    ends_line: bool,
) -> Result<()> {
    let (name, slot) = (grammar.fields[field].name.clone(), grammar.fields[field].slot);
    if let Some(text) = text(grammar, &name, claims, ends_line)? {
        (grammar.slots[slot].name, grammar.slots[slot].own) =
            (format!("len({name})"), Interval::from(1));
        grammar.fields[field].kind = ValueKind::Text(text);
    } else if let Some(scale) = scale(&name, claims)? {
        let decimals = grammar.add_slot(
            format!("decimals({name})"),
            grammar.slots[slot].block,
            Interval::from(0),
        );
        grammar.slots[slot].scale = scale;
        grammar.fields[field].kind = ValueKind::Real { scale, decimals };
    }
    Ok(())
}

/// The names of the integers whose limits reach past 64 bits. No file has a length that does.
pub fn past_64_bits(grammar: &Grammar) -> Vec<String> {
    let is_wide = |field: &&Field| {
        let Interval { min, max } = grammar.slots[field.slot].range;
        let is_large = |end: Int| end.abs() != INFINITY && !Interval::I64.contains(end);
        // A bound under `if` or `or` may leave the range open.
        let is_large_bound = |rule: &Rule| {
            matches!(&rule.test, Test::Compare(Comparison { left: holds @ Expr::Holds(_), .. })
                if holds.slots().contains(&field.slot) && holds.any(&mut |it| it.constant().is_some_and(is_large)))
        };
        let is_open = !Interval::new(min, max).is_bounded();
        field.kind.is_integer()
            && (is_large(min)
                || is_large(max)
                || (is_open
                    && grammar
                        .rules
                        .iter()
                        .filter(|it| it.role != Role::Implied)
                        .any(is_large_bound)))
            && !grammar.blocks.iter().any(|block| block.kind.slots().contains(&field.slot))
    };
    grammar.fields.iter().filter(is_wide).map(|field| field.name.clone()).collect()
}

fn text(
    grammar: &Grammar,
    name: &str,
    claims: Claims<'_, '_>,
    ends_line: bool,
) -> Result<Option<Text>> {
    let is_about = |names: &[Formula<'_>]| names.iter().any(|it| it.text == name);
    let text_of = |other: &Formula<'_>| {
        grammar.fields.iter().find(|it| it.name == other.text)?.kind.as_text()
    };
    let says_text = |claim: &Claim<'_>| match claim {
        Claim::Characters(names, _) | Claim::Matches(names, _) | Claim::Balanced(names) => {
            is_about(names)
        }
        Claim::Words(names, words) => is_about(names) && integers(words).is_none(),
        Claim::Member(names, other) => is_about(names) && text_of(other).is_some(),
        _ => false,
    };
    if !claims.leaves().any(says_text) {
        return Ok(None);
    }
    let (mut text, mut last, mut regular) = (Text::default(), None, None::<Automaton>);
    for (limit, claim) in claims.required() {
        match claim {
            Claim::Characters(names, set) if is_about(names) => {
                let class = Class::from(set);
                text.class = text.class.and(&class);
                text.runs_to_line_end |= class.contains(b' ');
            }
            Claim::Words(names, words) if is_about(names) => {
                let words = texts(words);
                text.words.get_or_insert_with(|| words.clone()).retain(|word| words.contains(word));
                text.runs_to_line_end |=
                    words.iter().any(|word| word.contains(char::is_whitespace));
            }
            Claim::Matches(names, pattern) if is_about(names) => {
                let class = if ends_line { printable() } else { visible() };
                regular =
                    Some(patterns::automaton(limit.place, pattern, &class, regular.as_ref())?);
            }
            Claim::Balanced(names) if is_about(names) => text.required = vec![Pattern::Balanced],
            Claim::Member(names, other) if is_about(names) => {
                let Some(other) = text_of(other) else { continue };
                text.class = text.class.and(&other.class);
                text.words = text.words.take().or_else(|| other.words.clone());
                text.runs_to_line_end |= other.runs_to_line_end;
            }
            _ => continue,
        }
        last = Some(limit);
    }
    if let Some((regular, last)) = regular.zip(last) {
        // Only the strings of its class count toward its lengths.
        let regular = patterns::automaton(last.place, ".+", &text.class, Some(&regular))?;
        text.class = regular.characters();
        text.runs_to_line_end |= text.class.contains(b' ');
        text.required.push(Pattern::Regular(Arc::new(regular)));
    } else if text.class == Class::default() && text.words.is_none() {
        let has_space = |claim: &Claim<'_>| match claim {
            Claim::Characters(names, set) => is_about(names) && Class::from(set).contains(b' '),
            Claim::Words(names, words) => {
                is_about(names) && words.iter().any(|it| it.text.contains(' '))
            }
            Claim::Matches(names, pattern) if is_about(names) => {
                let automaton = patterns::automaton(names[0].place, pattern, &printable(), None);
                automaton.is_ok_and(|it| it.characters().contains(b' '))
            }
            _ => false,
        };
        text.runs_to_line_end = ends_line && claims.leaves().any(has_space);
        text.class = if text.runs_to_line_end { printable() } else { visible() };
    }
    let Some(last) = last else { return Ok(Some(text)) };
    if let Some(words) = &mut text.words {
        let is_limited = text.class != Class::default();
        words.retain(|word| !is_limited || word.bytes().all(|byte| text.class.contains(byte)));
        words.retain(|word| text.required.iter().all(|it| it.matches(word.as_bytes())));
        words.sort();
        words.dedup();
    }
    if text.words.as_ref().is_some_and(Vec::is_empty)
        || text.class.members().iter().all(|&it| it == b' ')
    {
        return Err(last
            .place
            .mistake(format!("no {name} satisfies this and its other limits; widen one")));
    }
    Ok(Some(text))
}

/// The most decimals that `name` may have, if it is a real.
fn scale(name: &str, claims: Claims<'_, '_>) -> Result<Option<u32>> {
    let is_decimals = |it: &Formula<'_>| matches!(&it.form, Form::Measure(Measure::Decimals, of) if of.text == name);
    let is_real = claims.leaves().flat_map(Claim::formulas).any(|it| it.any(&mut &is_decimals));
    let (comparisons, mut most) =
        (claims.required().flat_map(|(_, claim)| claim.comparisons()), None);
    for (side, relation, other) in
        comparisons.flat_map(|(a, it, b)| [(a, it, b), (b, it.flipped(), a)])
    {
        if let (true, Form::Integer(bound)) = (is_decimals(side), &other.form) {
            let allowed = relation.allows(Interval::only(*bound));
            if allowed.max < most.map_or(Int::MAX, |(most, _)| most) {
                most = Some((allowed.max, other.place));
            }
        }
    }
    match most {
        Some((most, place)) if most > MAX_DECIMALS => {
            Err(place.mistake("a real has at most 30 decimals; lower this"))
        }
        Some((most, _)) => Ok(Some(most.max(0) as u32)),
        None => Ok(is_real.then_some(USUAL_DECIMALS)),
    }
}

impl From<&CharacterSet> for Class {
    fn from(written: &CharacterSet) -> Self {
        Self::of(|byte| written.0.iter().any(|range| range.contains(&byte)))
    }
}
