//! The characters of strings whose lengths and counts are drawn.

use super::draw::{DrawError, Drawer, Survey};
use super::plan::Column;
use super::shapes::{self, Profile};
use crate::grammar::{
    Collection, FieldId, Gathered, Int, Interval, Scope, Text, ValueKind, fingerprint,
};

impl<'a> Drawer<'a> {
    /// Whether a length is left for one more string, if the column is the lengths of distinct ones.
    pub fn has_string_left(&mut self, column: &Column<'_>, length: Int) -> bool {
        let Some((text, collection)) = column.distinct_strings else { return true };
        let all = match &text.words {
            Some(words) => words.iter().filter(|word| word.len() as Int == length).count() as u64,
            None => (text.class.members().len() as u64).saturating_pow(length.min(64) as u32),
        };
        let is_left = self.lengths.get(&length).is_none_or(|&used| used < all);
        if !is_left {
            self.blamed = collection.limit;
        }
        is_left
    }

    pub fn draw_strings(
        &mut self,
        column: &Column<'_>,
        field: FieldId,
        survey: &Survey,
    ) -> Result<(), DrawError> {
        let field_slot = self.plan.grammar.fields[field].slot;
        let ValueKind::Text(text) = &self.plan.grammar.fields[field].kind else { return Ok(()) };
        self.spend_bytes(
            self.tape.columns[field_slot].iter().fold(0, |all: Int, &len| all.saturating_add(len)),
        )?;
        let (letters, mut seen) =
            (text.class.members(), vec![Gathered::default(); column.collections.len()]);
        let (mut all, mut row, mut line) = (std::mem::take(&mut self.tape.strings[field]), 0, 0);
        let rows = self.tape.columns[field_slot].len();
        for stretch in &survey.stretches {
            let occurrence = &column.occurrences[stretch.occurrence];
            self.recall(occurrence, survey, stretch);
            if std::mem::replace(&mut line, stretch.line) != stretch.line {
                seen.iter_mut()
                    .zip(&column.collections)
                    .filter(|it| it.1.scope == Scope::Line)
                    .for_each(|it| it.0.clear());
            }
            for _ in 0..stretch.len {
                let start = all.len();
                let copy = text
                    .fingerprint
                    .and_then(|_| self.copies.get(&survey.ranges[stretch.ranges].single()?))
                    .cloned();
                let is_found = (0..64 + 16 * rows).any(|tries| {
                    all.truncate(start);
                    match &copy {
                        Some(copy) => all.extend(copy),
                        None => {
                            self.draw_string(text, &letters, (field, row), tries == 0, &mut all)
                        }
                    }
                    self.work += 1 + (all.len() - start) as u64 / 64;
                    self.is_overworked(rows)
                        || self.keep_if_new(
                            column,
                            text,
                            stretch.occurrence,
                            row,
                            &all[start..],
                            &mut seen,
                        )
                });
                if !is_found || self.is_overworked(rows) {
                    return Err(DrawError::Limit(self.blamed));
                }
                row += 1;
            }
        }
        self.tape.strings[field] = all;
        Ok(())
    }

    /// Records a string's fingerprint, unless a limit on it is broken.
    fn keep_if_new(
        &mut self,
        column: &Column<'_>,
        text: &Text,
        occurrence: usize,
        row: usize,
        string: &[u8],
        seen: &mut [Gathered],
    ) -> bool {
        let Some(slot) = text.fingerprint else { return true };
        let print = fingerprint(string);
        let tuple = |it: &Collection| -> Vec<Int> {
            it.members
                .iter()
                .map(|&member| if member == slot { print } else { self.tape.columns[member][row] })
                .collect()
        };
        let tuples: Vec<Vec<Int>> = column.collections.iter().map(|it| tuple(it)).collect();
        let mut each = column.collections.iter().zip(&tuples).zip(&mut *seen);
        if let Some(broken) =
            each.find_map(|((it, tuple), seen)| (!seen.admits(it.property, tuple)).then_some(it))
        {
            self.blamed = broken.limit;
            return false;
        }
        let constraints = &column.occurrences[occurrence].constraints;
        if self.narrow(constraints, &[(slot, Interval::only(print))]).is_err() {
            return false;
        }
        for ((collection, tuple), seen) in column.collections.iter().zip(&tuples).zip(seen) {
            seen.insert(collection.property, tuple);
        }
        // Only a comparison with a later string leaves another slot free.
        if constraints.free.len() > 1 || self.plan.header.iter().any(|it| it.members == [slot]) {
            self.copies.insert(print, string.to_vec());
        }
        self.tape.columns[slot].push(print);
        true
    }

    fn draw_string(
        &mut self,
        text: &Text,
        letters: &[u8],
        (field, row): (FieldId, usize),
        is_first_try: bool,
        out: &mut Vec<u8>,
    ) {
        let (random, columns) = (&mut self.random, &self.tape.columns);
        let (start, len) = (out.len(), columns[self.plan.grammar.fields[field].slot][row] as usize);
        let profile = if is_first_try { self.profile } else { Profile::Uniform };
        let counts = text.counts.iter().map(|(class, slot)| (class, columns[*slot][row] as usize));
        if let Some(words) = &text.words {
            let fitting: Vec<&String> = words.iter().filter(|word| word.len() == len).collect();
            let has_counts = |word: &&String| {
                counts.clone().all(|(class, count)| class.count_in(word.as_bytes()) == count)
            };
            let exact: Vec<&String> = fitting.iter().copied().filter(has_counts).collect();
            return out
                .extend(random.pick(if exact.is_empty() { &fitting } else { &exact }).bytes());
        }
        // Narrow classes go first, since their characters count toward the wider ones.
        let mut counts: Vec<_> = counts.collect();
        counts.sort_by_key(|(class, _)| class.count_in(letters));
        let mut unused = letters.to_vec();
        for &(class, count) in &counts {
            let own: Vec<u8> = unused.extract_if(.., |letter| class.contains(*letter)).collect();
            let more =
                count.saturating_sub(class.count_in(&out[start..])).min(start + len - out.len());
            if more > 0 && !own.is_empty() {
                shapes::string(random, profile, &own, more, out);
            }
        }
        if let rest @ 1.. = start + len - out.len() {
            shapes::string(
                random,
                profile,
                if unused.is_empty() { letters } else { &unused },
                rest,
                out,
            );
        }
        let string = &mut out[start..];
        if !counts.is_empty() {
            random.shuffle(string);
        }
        for end in [0, len - 1] {
            if string[end] == b' ' {
                match (1..len - 1).find(|&at| string[at] != b' ') {
                    Some(inner) => string.swap(end, inner),
                    None => {
                        string[end] =
                            letters.iter().copied().rfind(|&letter| letter != b' ').unwrap_or(b' ')
                    }
                }
            }
        }
    }
}
