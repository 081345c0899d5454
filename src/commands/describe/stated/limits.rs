//! Chooses the lines of the `limits` sections: what the statement says and the samples keep, then guesses.

use std::collections::HashSet;

use super::aspects::{Aspect, comparisons, settled_by, with_claim};
use super::trial::{Trial, Verdict};
use super::{comment, groups, quoted};
use crate::commands::describe::comments;
use crate::commands::describe::draft::Draft;
use crate::description::{Constraint, Section, SourceLine, SourcePlace, parse_limit};
use crate::statement::{Findings, StatedLimit};

/// These keep a draft within a description's size, and its trials within a second.
const MAX_LIMITS: usize = 120;
const MAX_GROUPS: usize = 12;
const MAX_PARTS: usize = 8;
const MAX_LISTED: usize = 40;

pub struct LimitLine {
    pub text: String,
    comment: String,
}

impl LimitLine {
    fn parse(&self) -> Option<SourceLine<'_, Constraint<'_>>> {
        let line = parse_limit(SourcePlace::start_of("", &self.text)).ok()?;
        Some(SourceLine { beside: Some(self.comment.clone()), ..line })
    }
}

#[derive(Default)]
pub struct ChosenLimits {
    /// Each group's name and lines. The first is that of all tests.
    groups: Vec<(Option<String>, Vec<LimitLine>)>,
    /// The limits that a sample breaks, each with its words.
    broken: Vec<String>,
    unread: Vec<String>,
}

pub struct Chooser<'t> {
    pub trial: &'t mut Trial,
    is_layout_doubtful: bool,
    pub lines: Vec<LimitLine>,
    pub settled: Vec<Aspect>,
    chosen: ChosenLimits,
}

pub fn choose(
    trial: &mut Trial,
    draft: &Draft<'_>,
    findings: Findings,
    resources: Vec<StatedLimit>,
    is_layout_doubtful: bool,
) -> ChosenLimits {
    let (mut own, mut groups) = (Vec::new(), Vec::<(String, Vec<StatedLimit>)>::new());
    let mut chosen = ChosenLimits { unread: findings.unread, ..ChosenLimits::default() };
    for (count, limit) in findings.limits.into_iter().enumerate() {
        let known = groups.iter().position(|it| Some(&it.0) == limit.group.as_ref());
        match (limit.group.clone(), known) {
            _ if count >= MAX_LIMITS => chosen.unread.push(limit.words),
            (None, _) => own.push(limit),
            (_, Some(group)) => groups[group].1.push(limit),
            (Some(group), None) if groups.len() < MAX_GROUPS => groups.push((group, vec![limit])),
            _ => chosen.unread.push(limit.words),
        }
    }
    for limits in groups.iter_mut().map(|it| &mut it.1).chain([&mut own]) {
        chosen.unread.extend(groups::take_narrower(limits).into_iter().map(|it| it.words));
    }
    own.extend(groups::shared(&groups).into_iter().map(|it| match findings.has_open_group {
        true => StatedLimit { is_doubtful: true, is_fallback: true, ..it },
        false => it,
    }));
    own.sort_by_key(|it| (it.is_fallback, it.is_fallback && it.is_doubtful));
    let is_layout_doubtful = is_layout_doubtful || !trial.can_confirm;
    let mut chooser =
        Chooser { trial, is_layout_doubtful, lines: Vec::new(), settled: Vec::new(), chosen };
    own.iter().for_each(|it| chooser.add(it));
    chooser.guess(&draft.seen_limits());
    let groups = Vec::from_iter(
        groups.into_iter().map(|(name, limits)| (Some(name), chooser.group(&limits))),
    );
    chooser.is_layout_doubtful = false;
    resources.iter().for_each(|it| chooser.add(it));
    let Chooser { lines, mut chosen, .. } = chooser;
    chosen.groups = [(None, lines)].into_iter().chain(groups).collect();
    chosen
}

impl Chooser<'_> {
    fn add(&mut self, limit: &StatedLimit) {
        let mut verdicts = Vec::new();
        for text in &limit.readings {
            let aspects = with_claim(text, settled_by).unwrap_or_default();
            let is_settled =
                !aspects.is_empty() && aspects.iter().all(|it| self.settled.contains(it));
            // Two alphabets for one string would leave only what they share.
            let is_spare =
                limit.is_fallback || aspects.iter().any(|it| matches!(it, Aspect::Alphabet(_)));
            if (is_settled && is_spare) || self.lines.iter().any(|it| it.text == *text) {
                return;
            }
            verdicts.push(self.keep(text, comment(limit, self.is_layout_doubtful)));
            if verdicts.last() == Some(&Verdict::Holds) {
                return;
            }
        }
        if limit.is_fallback {
            return;
        } else if verdicts[0] == Verdict::Broken && (!limit.is_doubtful || limit.readings.len() > 1)
        {
            self.chosen.broken.push(format!("{}  {}", limit.readings[0], quoted(&limit.words)));
        } else if !self.chosen.unread.iter().any(|it| it.contains(&limit.words)) {
            self.chosen.unread.push(limit.words.clone());
        }
        // One comparison that is misread, or a misprint, need not take the others with it.
        let parts = comparisons(&limit.readings[0]);
        for part in parts.iter().take(MAX_PARTS).filter(|_| parts.len() > 1) {
            self.keep(part, comment(limit, true));
        }
    }

    pub fn keep(&mut self, text: &str, comment: String) -> Verdict {
        let verdict = self.trial.add(text);
        if verdict == Verdict::Holds {
            self.settled.extend(with_claim(text, settled_by).unwrap_or_default());
            self.lines.push(LimitLine { text: text.into(), comment });
        }
        verdict
    }

    /// The lines of a group that say more than those for all tests.
    fn group(&mut self, limits: &[StatedLimit]) -> Vec<LimitLine> {
        let mut lines = Vec::<LimitLine>::new();
        for limit in limits.iter().filter(|it| !it.is_fallback) {
            let text = &limit.readings[0];
            let all = Vec::from_iter(lines.iter().map(|it| &it.text[..]).chain([&text[..]]));
            if !self.trial.takes_limits(&all) {
                self.chosen.unread.push(limit.words.clone());
            } else if !self.lines.iter().any(|it| it.text == *text) {
                lines.push(LimitLine {
                    text: text.clone(),
                    comment: comment(limit, self.is_layout_doubtful),
                });
            }
        }
        lines
    }
}

impl ChosenLimits {
    pub fn sections(&self) -> Vec<Section<'_, Constraint<'_>>> {
        let mut sections = Vec::from_iter(self.groups.iter().map(|(group, lines)| Section {
            heading: group.as_deref().into(),
            ..Section::new(lines.iter().filter_map(LimitLine::parse).collect())
        }));
        let mut seen = HashSet::new();
        let unread = self.unread.iter().filter(|it| seen.insert(*it)).map(|it| quoted(it));
        sections[0].below = [
            listed(
                "check: a sample breaks these, so they are left out:",
                self.broken.iter().cloned(),
            ),
            listed("These look like limits, and were not understood:", unread),
        ]
        .concat();
        sections.retain(|it| !it.lines.is_empty() || !it.below.is_empty());
        sections
    }
}

fn listed(heading: &str, lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines = Vec::from_iter(lines);
    if lines.len() > MAX_LISTED {
        let rest = format!("and {} more", lines.len() - MAX_LISTED);
        lines.splice(MAX_LISTED.., [rest]);
    }
    comments(heading, lines.iter().map(|it| format!("  {it}")))
}
