//! Confirms a layout on whole samples, wherever it came from, and keeps what it saw there.

use std::io;

use super::answer::Answer;
use super::columns::SeenColumns;
use super::layout::{Field, Layout};
use super::reading::{Pause, Reading};
use super::sample::Sample;
use super::words::WordKind;

/// A layout, and what it read in the samples.
pub struct Fit {
    pub layout: Layout,
    pub columns: SeenColumns,
    /// One for each sample that it read to the end.
    pub files: Vec<SeenFile>,
}

pub struct SeenFile {
    /// It is 1 if the layout has no `cases`.
    pub cases: u64,
    /// Whether the layout wants an empty line after the sample's last.
    pub ends_early: bool,
    /// The last integer of each field.
    values: Vec<Option<i64>>,
}

/// The sample that a layout could not read, and the place in it.
pub struct Misfit {
    pub sample: usize,
    pub reading: Reading,
}

/// Reads the samples by `layout`, up to the first place that does not fit.
pub fn confirm(layout: Layout, samples: &mut [Sample]) -> io::Result<(Fit, Option<Misfit>)> {
    let mut fit = Fit { columns: SeenColumns::new(&layout), layout, files: Vec::new() };
    for (index, sample) in samples.iter_mut().enumerate() {
        let mut reading = Reading::default();
        for page in sample.pages()? {
            let stop = reading.run(&fit.layout, &page?, &mut fit.columns);
            if !matches!(stop, Pause::PageEnd | Pause::End) {
                return Ok((fit, Some(Misfit { sample: index, reading })));
            }
        }
        let cases = if fit.layout.cases().is_some() { reading.cases } else { 1 };
        let ends_early = reading.line > sample.lines.all;
        fit.files.push(SeenFile { cases, ends_early, values: reading.values });
    }
    fit.columns.drop_false_widths();
    Ok((fit, None))
}

impl Fit {
    /// Reading does not show this for a length that some case never uses.
    pub fn has_integer_lengths(&self) -> bool {
        let columns = self.columns.by_field.iter();
        let mut lengths = columns.filter(|it| self.layout.is_length(it.place.field));
        lengths.all(|it| matches!(it.words.kind(), WordKind::Integer(span) if span.min >= 0))
    }

    /// Whether `field` gives a number of values or rows, or the length of a string.
    pub fn is_size(&self, field: Field) -> bool {
        self.layout.is_length(field)
            || self.columns.by_field.iter().any(|column| column.width() == Some(field))
    }

    /// Each answer, with what was seen in its input.
    pub fn answers<'a>(
        &'a self,
        samples: &'a [Sample],
    ) -> impl Iterator<Item = (&'a Answer, &'a SeenFile)> + Clone {
        let pairs = samples.iter().zip(&self.files);
        pairs.filter_map(|(sample, file)| Some((sample.answer.as_ref()?, file)))
    }

    /// Whether `field` says how many lines each answer has, as a number of queries does.
    pub fn counts_answer_lines(&self, field: Field, samples: &[Sample]) -> bool {
        let mut pairs = (self.answers(samples))
            .filter_map(|(answer, file)| Some((answer.lines? as i64, file.values[field])));
        self.layout.cases().is_none()
            && self.columns.by_field[field].place.is_single()
            && pairs.clone().any(|(lines, _)| lines > 1)
            && pairs.all(|(lines, value)| value == Some(lines))
    }
}
