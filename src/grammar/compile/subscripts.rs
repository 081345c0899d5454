//! `a_i` as a statement writes it, to the name `a`.

use super::compiler::Compiler;
use super::names::Meaning;
use crate::description::{Claim, Constraint, Form, Formula, Result};

/// A name with a subscript.
struct Subscripted<'f, 'a> {
    whole: &'f Formula<'a>,
    stem: &'a str,
    letters: String,
}

/// The stem and the subscript of a name that is not one of the input's `known` values, if its stem is.
fn split<'a>(formula: &Formula<'a>, known: &[&str]) -> Option<(&'a str, String)> {
    let Form::Name(name) = formula.form else { return None };
    let (stem, subscript) = name.split_once("_{").or_else(|| name.rsplit_once('_'))?;
    (!known.contains(&name) && known.contains(&stem))
        .then(|| (stem, subscript.replace(['}', ',', ' '], "")))
}

fn find<'f, 'a>(
    formulas: impl IntoIterator<Item = &'f Formula<'a>>,
    known: &[&str],
) -> Vec<Subscripted<'f, 'a>> {
    let within = |whole: &'f Formula<'a>| match split(whole, known) {
        Some((stem, letters)) => vec![Subscripted { whole, stem, letters }],
        None => find(whole.parts(), known),
    };
    formulas.into_iter().flat_map(within).collect()
}

/// `limit` without its subscripts, if each can only mean "each value".
pub fn dropped<'a>(limit: &Constraint<'a>, known: &[&str]) -> Result<Constraint<'a>> {
    for Subscripted { whole, stem, letters } in find(limit.claim.formulas(), known) {
        let is_index = |letter: char| {
            letters.matches(letter).count() == 1
                && "ijk".contains(letter)
                && !known.contains(&&*letter.to_string())
        };
        if letters.is_empty() || !letters.chars().all(is_index) {
            return Err(whole.place.mistake(format!(
                "write {stem} for each of its values, prev({stem}) for the one before, or {stem}[1] for the first"
            )));
        }
    }
    for claim in limit.claim.conjuncts() {
        let pairs = claim.comparisons().map(|(left, _, right)| vec![left, right]);
        for related in pairs.chain((!claim.parts().is_empty()).then(|| claim.formulas())) {
            let found = find(related, known);
            let agree = |a: &str, b: &str| a.starts_with(b) || b.starts_with(a);
            if let Some(odd) =
                found.iter().find(|a| found.iter().any(|b| !agree(&a.letters, &b.letters)))
            {
                return Err(odd.whole.place.mistake(format!(
                    "different subscripts compare every pair, which a limit cannot; \
                    write distinct({}), disjoint(a, b) or max(a) < min(b)",
                    odd.stem
                )));
            }
        }
    }
    let mut limit = limit.clone();
    limit.claim.formulas_mut().into_iter().for_each(|formula| drop_in(formula, known));
    Ok(limit)
}

fn drop_in(formula: &mut Formula<'_>, known: &[&str]) {
    match split(formula, known) {
        Some((stem, _)) => (formula.form, formula.text) = (Form::Name(stem), stem),
        None => formula.parts_mut().iter_mut().for_each(|part| drop_in(part, known)),
    }
}

impl Compiler<'_> {
    /// Refuses a subscript that picks a string's character. Only a class says the same of each
    /// character as of the whole.
    pub fn refuse_characters(&self, written: &Constraint<'_>, known: &[&str]) -> Result<()> {
        let is_whole_class = |leaf: &&Claim<'_>| {
            matches!(leaf, Claim::Characters(..)) && written.claim.conjuncts().contains(leaf)
        };
        let formulas = written
            .claim
            .leaves()
            .into_iter()
            .filter(|it| !is_whole_class(it))
            .flat_map(Claim::formulas);
        for Subscripted { whole, stem, letters } in find(formulas, known) {
            if let Some(named) = self.names.position(stem).map(|it| &self.names.0[it])
                && let Meaning::Field(field) = named.meaning
                && self.grammar.fields[field].kind.as_text().is_some()
                && letters.len() > self.grammar.repeats_around(named.reads[0].1).count()
            {
                return Err(whole.place.mistake(format!(
                    "{whole} may be one character; write {stem} for the whole string, or {stem} in [a-z] for each character"
                )));
            }
        }
        Ok(())
    }
}
