//! Chooses the lines of the `limits` sections: what the statement says and the samples keep, then guesses.

use super::aspects::{Aspect, comparisons, orderings, settled_by, with_claim};
use super::trial::{Trial, Verdict};
use super::{comment, groups, quoted};
use crate::commands::describe::draft::Draft;
use crate::description::{
    Claim, Constraint, Form, Formula, GUESS_MARK, Measure, SourceLine, SourcePlace, parse_limit,
};
use crate::statement::{Findings, StatedLimit};

/// These keep a draft within a description's size, and its trials within a second.
const MAX_LIMITS: usize = 120;
const MAX_GROUPS: usize = 12;
const MAX_PARTS: usize = 8;
/// An upper bound past this is none: it is that of the value's type.
const UNBOUNDED: i128 = 10i128.pow(37);

pub struct LimitLine {
    text: String,
    comment: String,
}

impl LimitLine {
    pub fn parse(&self) -> Option<SourceLine<'_, Constraint<'_>>> {
        let line = parse_limit(SourcePlace::start_of("", &self.text)).ok()?;
        Some(SourceLine { beside: Some(self.comment.clone()), ..line })
    }
}

#[derive(Default)]
pub struct ChosenLimits {
    /// Each group's name and lines. The first is that of all tests.
    pub sections: Vec<(Option<String>, Vec<LimitLine>)>,
    /// The limits that a sample breaks, each with its words.
    pub broken: Vec<String>,
    pub unread: Vec<String>,
}

struct Chooser<'t> {
    trial: &'t mut Trial,
    is_layout_doubtful: bool,
    lines: Vec<LimitLine>,
    settled: Vec<Aspect>,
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
    for (count, limit) in
        findings.limits.into_iter().filter(|it| !it.readings.is_empty()).enumerate()
    {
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
    own.extend(groups::shared(&groups));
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
    chosen.sections = [(None, lines)].into_iter().chain(groups).collect();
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

    fn keep(&mut self, text: &str, comment: String) -> Verdict {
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

    /// Adds what is `seen` in the samples, as far as the statement leaves it open.
    fn guess(&mut self, seen: &[Claim<'_>]) {
        // With their least values, a limit such as `n*m <= 100` bounds its names.
        let stated = Vec::from_iter(self.lines.iter().map(|it| &it.text[..])).join(" ");
        for (least, _, value) in seen.iter().filter_map(|it| orderings(it).next()) {
            let is_stated = stated
                .split(|it: char| !it.is_alphanumeric())
                .any(|it| matches!(value.form, Form::Name(name) if name == it));
            if is_stated
                && matches!(least.form, Form::Integer(0..))
                && !self.settled.contains(&Aspect::Lower(value.to_string()))
            {
                self.keep(
                    &format!("{} <= {value}", u8::from(least.form != Form::Integer(0))),
                    GUESS_MARK.into(),
                );
            }
        }
        for claim in seen {
            let open = Vec::from_iter(
                settled_by(claim).into_iter().filter(|it| !self.settled.contains(it)),
            );
            let sides = Vec::from_iter(orderings(claim));
            match (claim, &sides[..]) {
                (Claim::Words(names, _), _)
                    if !open.contains(&Aspect::Upper(format!("len({})", names[0])))
                        && !open.contains(&Aspect::Alphabet(names[0].to_string())) => {}
                (_, [(least, _, value), (_, _, most)])
                    if !least.has_name()
                        && !most.has_name()
                        && value.has_name()
                        && claim.comparisons().count() == 2 =>
                {
                    let (name, has_lower) =
                        (value.to_string(), !open.contains(&Aspect::Lower(value.to_string())));
                    // The least value in a few samples says little, if the statement allows far more.
                    let floor = if matches!(least.form, Form::Integer(1..)) {
                        "1".into()
                    } else {
                        least.to_string()
                    };
                    let has_upper = self.trial.range(&name).max < UNBOUNDED
                        || (!open.contains(&Aspect::Upper(name.clone())) && has_lower);
                    let text =
                        match (has_lower || (has_upper && name.starts_with("len(")), has_upper) {
                            (true, true) => continue,
                            (true, false) => format!("{name} <= {most}"),
                            (false, true) => format!("{floor} <= {name}"),
                            (false, false) => claim.to_string(),
                        };
                    self.keep(&text, GUESS_MARK.into());
                }
                (_, [(value, ..), ..])
                    if self.settled.contains(&Aspect::Upper(value.to_string())) => {}
                // An integer past 64 bits needs no decimals, once its range is stated.
                (
                    _,
                    [(Formula { form: Form::Measure(Measure::Decimals, name), .. }, _, none), _],
                ) if none.form == Form::Integer(0)
                    && self.settled.contains(&Aspect::Upper(name.to_string())) => {}
                _ if open.is_empty() => {}
                _ => _ = self.keep(&claim.to_string(), GUESS_MARK.into()),
            }
        }
    }
}
