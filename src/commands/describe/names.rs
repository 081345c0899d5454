//! The names that a statement would give a layout's fields.

use super::columns::{Regularity, SeenColumn};
use super::fit::Fit;
use super::layout::{Field, FieldPlace, LayoutEntry, Length, Looping};
use super::sample::Sample;
use super::words::WordKind;

/// For each field, its name, or one for each of its joined parts.
pub type Names = Vec<Vec<String>>;

/// What a field seems to be. Those that come first here choose their names first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Cases,
    Height,
    Width,
    Queries,
    Size,
    Time,
    String,
    Permutation,
    Array,
    Edge,
    Range,
    /// A single value beside the sizes.
    Parameter,
    /// One of several single values, where there are no sizes.
    Operand,
    Part,
    Row,
}

impl Role {
    /// Runs of letters, the likeliest first. The values of a line take neighbours from one run.
    fn letters(self) -> &'static [&'static str] {
        match self {
            Self::Cases => &["t"],
            Self::Height => &["h", "n"],
            Self::Width => &["w", "m"],
            Self::Queries => &["q"],
            Self::Size => &["nmkq", "lr", "abcdefg"],
            Self::Time => &["hm", "hms", "abcd", "xyz"],
            Self::Edge => &["uvw", "xyz", "abcdefgh"],
            Self::Range => &["lr", "xy"],
            Self::String => &["stu", "pqr", "abcdefgh"],
            Self::Permutation => &["pq", "abcd"],
            Self::Array | Self::Operand => &["abcdefgh", "xyz"],
            Self::Parameter => &["k", "xyz", "abcdefgh"],
            Self::Part => &["pqr", "xyz", "abcdefgh"],
            Self::Row => &["xyz", "abcdefgh", "pqr"],
        }
    }

    /// So many names that are not `used` yet.
    fn free_names(self, count: usize, used: &Names) -> Vec<String> {
        let is_free = |name: &String| !used.iter().flatten().any(|it| it == name);
        let runs = self.letters().iter().flat_map(|run| run.as_bytes().windows(count));
        let mut runs = runs.map(|run| Vec::from_iter(run.iter().map(|&it| char::from(it).into())));
        runs.find(|names| names.iter().all(is_free)).unwrap_or_else(|| {
            let numbered = (1..).map(|number| format!("{}{number}", &self.letters()[0][..1]));
            numbered.filter(is_free).take(count).collect()
        })
    }
}

pub fn choose(fit: &Fit, samples: &[Sample]) -> Names {
    let roles = Roles { fit, samples, columns: &fit.columns.by_field };
    let parts = |field: Field| match roles.columns[field].words.kind() {
        WordKind::Joined(parts, _) => parts.len(),
        _ => 1,
    };
    // Each field with its role and the first field of its line.
    let places = fit.layout.places().into_iter();
    let mut fields = Vec::from_iter(places.map(|it| (roles.of(it.field), it.first, it.field)));
    fields.sort_by_key(|it| it.0);
    let mut names: Names = vec![Vec::new(); fit.layout.fields];
    for group in fields.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let count = group.iter().map(|it| parts(it.2)).sum();
        let mut free = group[0].0.free_names(count, &names).into_iter();
        for &(.., field) in group {
            names[field].extend(free.by_ref().take(parts(field)));
        }
    }
    names
}

struct Roles<'a> {
    fit: &'a Fit,
    samples: &'a [Sample],
    columns: &'a [SeenColumn],
}

impl Roles<'_> {
    fn of(&self, field: Field) -> Role {
        let column @ SeenColumn { place, words, .. } = &self.columns[field];
        let row = &self.columns[place.first..];
        let is_alone = row.get(1).is_none_or(|it| it.place.first != place.first);
        match words.kind() {
            _ if self.fit.layout.is_count_of_cases(field) => Role::Cases,
            _ if self.grid().is_some_and(|(height, _)| height == field) => Role::Height,
            _ if self.grid().is_some_and(|(_, width)| width == field) => Role::Width,
            _ if self.is_queries(field) => Role::Queries,
            _ if self.fit.is_size(field) => Role::Size,
            WordKind::Joined(_, ":" | "::") => Role::Time,
            WordKind::Joined(..) => Role::Part,
            WordKind::Text | WordKind::Set(_) => Role::String,
            _ if column.width().is_some() => Role::String,
            _ if place.is_single() => self.of_single(column),
            _ if column.properties.first() == Some(&Regularity::Permutation)
                && !column.properties.contains(&Regularity::Sorted)
                && column.longest > 3
                && is_alone =>
            {
                Role::Permutation
            }
            _ if place.array.is_some() || is_alone => Role::Array,
            _ if self.is_range(row) && place.column() < 2 => Role::Range,
            _ if self.is_edge(row) => Role::Edge,
            _ => Role::Row,
        }
    }

    /// For a number that gives no length.
    fn of_single(&self, column: &SeenColumn) -> Role {
        let is_of_case = |it: &&SeenColumn| {
            it.place.is_single()
                && it.words.kind() != WordKind::Text
                && !self.fit.layout.is_count_of_cases(it.place.field)
        };
        let singles = Vec::from_iter(self.columns.iter().filter(is_of_case));
        let is_first = singles.first().is_some_and(|it| it.place.field == column.place.field);
        let mut sizes = singles.iter().map(|it| &it.place).filter(|it| self.fit.is_size(it.field));
        if sizes.clone().count() == 0 {
            return if singles.len() > 2 { Role::Operand } else { Role::Size };
        }
        // What comes before a size is mostly one too, such as the number of vertices.
        let FieldPlace { first, field, .. } = column.place;
        let leads = sizes.any(|it| it.first == first && it.field > field && it.column() < 3);
        if is_first || leads { Role::Size } else { Role::Parameter }
    }

    /// The fields that give the rows and the columns of a grid of characters, if they are side by side.
    fn grid(&self) -> Option<(Field, Field)> {
        self.columns.iter().find_map(|column| match (column.place.repeat?, column.width()?) {
            (Length::Linear { times: 1, field, plus: 0 }, width) if field.abs_diff(width) == 1 => {
                Some((field, width))
            }
            _ => None,
        })
    }

    /// Whether `field` counts the rows at the end of a case, and these look like questions.
    fn is_queries(&self, field: Field) -> bool {
        let layout = &self.fit.layout;
        let [before @ .., LayoutEntry::Loop(Looping::Repeat(rows), body)] = layout.case() else {
            return false;
        };
        let is_own = before.iter().flat_map(LayoutEntry::lengths).all(|it| !it.uses(field));
        let has_kinds = matches!(layout.blocks[*body].entries[..], [LayoutEntry::OneOf(_)]);
        let follows_data = before.len() > 1;
        let has_own_line = before.last().is_some_and(|it| it.single_values().eq([field]));
        let is_answered = || self.fit.counts_answer_lines(field, self.samples);
        *rows == Length::of(field)
            && is_own
            && (has_kinds || follows_data && (has_own_line || is_answered()))
    }

    /// Whether a row is a query that starts with two positions, in order.
    fn is_range(&self, row: &[SeenColumn]) -> bool {
        let [from, to, ..] = row else { return false };
        matches!(from.place.repeat, Some(Length::Linear { field, .. }) if self.is_queries(field))
            && to.at_least.contains(&from.place.field)
            && self.is_edge(row)
    }

    /// Whether a row starts with two values that one size bounds.
    fn is_edge(&self, row: &[SeenColumn]) -> bool {
        let [from, to, ..] = row else { return false };
        let is_before_count = |size: Field| matches!(from.place.repeat, Some(Length::Linear { field, .. }) if size < field);
        matches!(from.properties.first(), Some(Regularity::Tree { .. }))
            || from.at_most.iter().any(|&it| is_before_count(it) && to.is_within(it))
    }
}
