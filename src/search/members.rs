//! Keeps `u in name` true on a tape that has lost or changed some values of `name`.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use crate::grammar::{Field, Grammar, Int, Question, Slot};
use crate::tape::Tape;

/// Replaces each value that names a missing one. It takes no notice of cases or of order, so the
/// file may still be illegal.
pub fn mend(grammar: &Grammar, tape: &mut Tape) {
    for lookup in grammar.lookups().filter(|it| grammar.slots[it.slot].own.min == 1) {
        let Question::Has(asked) = lookup.question else { continue };
        let source = grammar.stores[lookup.store].slot;
        let field = |slot: Slot| {
            let is_its =
                |it: &Field| it.kind.as_text().is_some_and(|it| it.fingerprint == Some(slot));
            grammar.fields.iter().position(is_its)
        };
        let Some((asked, source)) = field(asked).zip(field(source)) else {
            tape.columns[asked] = among(&tape.columns[asked], &tape.columns[source]);
            continue;
        };
        let mended = among(&strings(grammar, tape, asked), &strings(grammar, tape, source));
        let (lengths, characters) =
            (mended.iter().map(|it| it.len() as Int).collect(), mended.concat());
        (tape.columns[grammar.fields[asked].slot], tape.strings[asked]) = (lengths, characters);
    }
}

fn strings<'t>(grammar: &Grammar, tape: &'t Tape, field: usize) -> Vec<&'t [u8]> {
    let mut rest = &tape.strings[field][..];
    tape.columns[grammar.fields[field].slot]
        .iter()
        .map_while(|&len| rest.split_off(..len as usize))
        .collect()
}

/// `values`, with one of `source` for each that it lacks. Equal values stay equal, and different
/// ones stay different while `source` has unused values.
fn among<T: Copy + Eq + Hash>(values: &[T], source: &[T]) -> Vec<T> {
    let (used, known): (HashSet<T>, HashSet<T>) =
        (values.iter().copied().collect(), source.iter().copied().collect());
    let mut spare = source.iter().filter(|it| !used.contains(it)).chain(source.iter().cycle());
    let mut replaced = HashMap::default();
    let mut replace =
        |value: T| *replaced.entry(value).or_insert_with(|| spare.next().copied().unwrap_or(value));
    values
        .iter()
        .map(|&value| if known.contains(&value) { value } else { replace(value) })
        .collect()
}
