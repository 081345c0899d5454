//! `a_i` as a statement writes it, to the name `a`.

use crate::description::{Constraint, Form, Formula, Result};

/// `limit`, with each subscript dropped that can only mean "each value". `known` has the names of
/// the input's values.
pub fn dropped<'a>(limit: &Constraint<'a>, known: &[&str]) -> Result<Constraint<'a>> {
    let (mut limit, mut seen) = (limit.clone(), Vec::new());
    limit
        .claim
        .formulas_mut()
        .into_iter()
        .try_for_each(|formula| drop_in(formula, known, &mut seen))?;
    Ok(limit)
}

/// `seen` has each name so far that had a subscript, with that subscript.
fn drop_in<'a>(
    formula: &mut Formula<'a>,
    known: &[&str],
    seen: &mut Vec<(&'a str, String)>,
) -> Result<()> {
    let Form::Name(name) = formula.form else {
        return formula.parts_mut().iter_mut().try_for_each(|part| drop_in(part, known, seen));
    };
    let split = name.split_once("_{").or_else(|| name.rsplit_once('_'));
    let Some((stem, written)) = split.filter(|it| !known.contains(&name) && known.contains(&it.0))
    else {
        return Ok(());
    };
    let subscript = written.replace(['}', ',', ' '], "");
    let is_index = |letter: char| "ijk".contains(letter) && !known.contains(&&*letter.to_string());
    if !(1..=3).contains(&subscript.len()) || !subscript.chars().all(is_index) {
        return Err(formula.place.mistake(format!(
            "write {stem} for each of its values, prev({stem}) for the one before, or {stem}[1] for the first"
        )));
    } else if seen.iter().any(|other| other.1 != subscript && other.1.len() == subscript.len()) {
        return Err(formula.place.mistake(format!(
            "two different subscripts compare every pair, which a limit cannot; \
            write distinct({stem}), disjoint(a, b) or max(a) < min(b)"
        )));
    }
    seen.push((stem, subscript));
    (formula.form, formula.text) = (Form::Name(stem), stem);
    Ok(())
}
