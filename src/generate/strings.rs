//! The characters of strings whose lengths and counts are drawn.

use super::column_rows::{ColumnRows, Stretch};
use super::constraints::Constraints;
use super::draw::{DrawError, DrawState};
use super::hard::Method;
use super::matching;
use super::plan::Column;
use super::shapes::{self, Profile};
use crate::grammar::{
    FieldId, Gathered, Int, Interval, Lookup, Question, Slot, Text, ValueKind, fingerprint,
};

/// How many strings are tried before their length is taken to be at fault.
const TRIES_AT_LENGTH: usize = 8;

impl<'a> DrawState<'a> {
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
        places: &ColumnRows,
    ) -> Result<(), DrawError> {
        let declared = &self.plan.grammar.fields[field];
        let ValueKind::Text(text) = &declared.kind else { return Ok(()) };
        let lengths = self.tape.columns[declared.slot].iter();
        self.spend_bytes(lengths.fold(0, |all: Int, &len| all.saturating_add(len)))?;
        let (letters, mut all) =
            (text.class.members(), std::mem::take(&mut self.tape.strings[field]));
        let mut gathered = vec![Gathered::default(); column.collections.len()];
        for line in places.groups(true) {
            column.start_line(&mut gathered);
            for (stretch, row) in
                line.iter().flat_map(|it| it.rows.clone().map(move |row| (it, row)))
            {
                self.recall(column, places, stretch);
                let only = text.fingerprint.and_then(|_| places.ranges(stretch)[0].single());
                let (start, lookups) = (all.len(), &column.occurrences[stretch.occurrence].lookups);
                for tries in 0.. {
                    let print = only.or_else(|| {
                        lookups
                            .iter()
                            .find_map(|&(_, lookup)| self.string_to_copy(text, lookup, tries))
                    });
                    match print.and_then(|it| self.copies.get(&it).or(self.header_copies.get(&it)))
                    {
                        Some(copy) => all.extend(copy),
                        None => {
                            if column.is_measured_again && tries > 0 && tries % TRIES_AT_LENGTH == 0
                            {
                                self.redraw_length(declared.slot, row, tries);
                            }
                            self.draw_string(text, &letters, (field, row), tries == 0, &mut all)
                        }
                    }
                    if self.keep_if_legal(
                        column,
                        stretch,
                        (field, row),
                        &all[start..],
                        &mut gathered,
                    ) {
                        break;
                    }
                    self.work += 1 + (all.len() - start) as u64 / 16;
                    all.truncate(start);
                    if tries > 64 + 16 * places.rows() || self.is_overworked(places.rows()) {
                        return Err(DrawError::Limit(self.blamed));
                    }
                }
            }
        }
        self.tape.strings[field] = all;
        Ok(())
    }

    /// Moves a length a little, for where a pattern has no string of that length left.
    fn redraw_length(&mut self, slot: Slot, row: usize, tries: usize) {
        let (length, reach) = (&mut self.tape.columns[slot][row], (tries / TRIES_AT_LENGTH) as Int);
        let near = Interval::new(*length - reach, *length + reach).intersect(self.start[slot]);
        *length = shapes::uniform(&mut self.random, near.hull(Interval::only(*length)));
    }

    /// The fingerprint of a stored string that this one must equal, or may.
    fn string_to_copy(&mut self, text: &Text, lookup: &Lookup, tries: usize) -> Option<Int> {
        let is_wanted = match lookup.question {
            Question::Has(slot) => Some(slot) == text.fingerprint && self.wants_stored(lookup),
            _ => tries % 2 == 1,
        };
        is_wanted.then(|| self.any_stored(lookup)).flatten()
    }

    /// Whether a string that may differ from what was drawn of it is legal. If so, records that.
    fn measure_again(
        &mut self,
        constraints: &Constraints<'_>,
        (field, row): (FieldId, usize),
        string: &[u8],
    ) -> bool {
        let field = &self.plan.grammar.fields[field];
        let Some(text) = field.kind.as_text() else { return false };
        let is_kept = string.trim_ascii() == string
            && text.required.iter().all(|it| it.matches(string))
            && text.words.as_ref().map_or_else(
                || text.class.count_in(string) == string.len(),
                |words| words.iter().any(|it| it.as_bytes() == string),
            );
        if !is_kept || field.read(string, &mut self.values).is_err() {
            return false;
        }
        let bounds: Vec<_> =
            field.slots().into_iter().map(|it| (it, Interval::only(self.values[it]))).collect();
        let is_legal = self.narrow(constraints, &bounds).is_ok();
        for (slot, _) in bounds.into_iter().filter(|it| is_legal && Some(it.0) != text.fingerprint)
        {
            self.tape.columns[slot][row] = self.values[slot];
        }
        is_legal
    }

    /// Records a string's fingerprint, if it has one, unless a limit on the string is broken.
    fn keep_if_legal(
        &mut self,
        column: &Column<'_>,
        stretch: &Stretch,
        (field, row): (FieldId, usize),
        string: &[u8],
        gathered: &mut [Gathered],
    ) -> bool {
        let constraints = &column.occurrences[stretch.occurrence].constraints;
        if column.is_measured_again && !self.measure_again(constraints, (field, row), string) {
            return false;
        }
        let &[slot] = &column.members[..] else { return true };
        let print = fingerprint(string);
        let value =
            |&member: &usize| if member == slot { print } else { self.tape.columns[member][row] };
        let tuples: Vec<Vec<Int>> =
            column.collections.iter().map(|it| it.members.iter().map(value).collect()).collect();
        for ((collection, tuple), gathered) in
            column.collections.iter().zip(&tuples).zip(&mut *gathered)
        {
            if !gathered.admits(collection.property, tuple) {
                self.blamed = collection.limit;
                return false;
            }
        }
        if !column.is_measured_again
            && self.narrow(constraints, &[(slot, Interval::only(print))]).is_err()
        {
            return false;
        }
        for ((collection, tuple), gathered) in column.collections.iter().zip(&tuples).zip(gathered)
        {
            gathered.insert(collection.property, tuple);
        }
        // Only a comparison with a later string leaves another slot free.
        if constraints.free.len() > 1 || !column.stores.is_empty() {
            self.copies.insert(print, string.to_vec());
        }
        self.tape.columns[slot].push(print);
        self.fill_stores(column);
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
        let columns = &self.tape.columns;
        let (start, len) = (out.len(), columns[self.plan.grammar.fields[field].slot][row] as usize);
        let profile = if is_first_try { self.profile } else { Profile::Uniform };
        let counts = text.counts.iter().map(|(class, slot)| (class, columns[*slot][row] as usize));
        if let Some(words) = &text.words {
            let fitting: Vec<&String> = words.iter().filter(|word| word.len() == len).collect();
            let has_counts = |word: &&String| {
                counts.clone().all(|(class, count)| class.count_in(word.as_bytes()) == count)
                    && text
                        .patterns
                        .iter()
                        .all(|(it, slot)| it.matches(word.as_bytes()) == (columns[*slot][row] == 1))
            };
            let exact: Vec<&String> = fitting.iter().copied().filter(has_counts).collect();
            let best = if exact.is_empty() { fitting } else { exact };
            let word = if best.is_empty() { &words[0] } else { *self.random.pick(&best) };
            return out.extend(word.bytes());
        }
        let chosen =
            text.patterns.iter().filter(|(_, slot)| columns[*slot][row] == 1).map(|it| &it.0);
        let patterns: Vec<_> = chosen.chain(&text.required).collect();
        if let Some(&first) = patterns.first() {
            let pattern = if is_first_try { first } else { *self.random.pick(&patterns) };
            return matching::string(&mut self.random, profile, pattern, letters, len, out);
        }
        if profile == Profile::Against(Method::PolynomialHash)
            && self.colliding_string(field, row, out).is_some()
        {
            return;
        }
        let random = &mut self.random;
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
            let letters = if unused.is_empty() { letters } else { &unused };
            match self.motif.as_mut().filter(|_| is_first_try) {
                Some(motif) => motif.string(random, letters, rest, out),
                None => shapes::string(random, profile, letters, rest, out),
            }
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
