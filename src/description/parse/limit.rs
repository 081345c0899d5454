//! One line of a `limits` section.

use bytesize::ByteSize;

use super::claim;
use super::scanner::Scanner;
use crate::description::{Claim, Constraint, Form, Formula, Result, suggest};

const BULLETS: [char; 9] = ['-', '−', '–', '—', '*', '•', '◦', '·', '・'];

pub fn parse<'a>(scanner: &mut Scanner<'a>) -> Result<Constraint<'a>> {
    let (line, parsed) = (*scanner, constraint(scanner));
    refuse_bullet(line, parsed.as_ref().ok()).and(parsed)
}

/// Refuses a limit that starts with a bullet. A dash would be read as a minus sign.
fn refuse_bullet(line: Scanner<'_>, parsed: Option<&Constraint<'_>>) -> Result<()> {
    let Some(after) = line.rest().strip_prefix(BULLETS) else { return Ok(()) };
    let is_sign = line.rest().starts_with(['-', '−']);
    if is_sign && (!after.starts_with(char::is_whitespace) || parsed.is_some_and(is_symmetric)) {
        return Ok(());
    }
    let otherwise = if is_sign { "; for a minus sign, remove the space after it" } else { "" };
    Err(line.place().mistake(format!("remove this bullet{otherwise}")))
}

/// Whether a limit is like `- 10^9 <= a <= 10^9`, where the dash can only be a sign. A draft may well
/// have `1 <= t <= 1`.
fn is_symmetric(limit: &Constraint<'_>) -> bool {
    let Claim::Chain(lists, _) = limit.claim.leaves()[0] else { return false };
    let [first, _, .., last] = &lists[..] else { return false };
    first[0].text.trim_start_matches(['-', '−']).trim_start() == last[0].text && last[0].text != "1"
}

fn constraint<'a>(scanner: &mut Scanner<'a>) -> Result<Constraint<'a>> {
    let dollars = scanner.run(|c| c == '$');
    let place = scanner.place();
    let claim = match setting(scanner)? {
        Some(setting) => setting,
        None => claim::parse(scanner)?,
    };
    let is_per_line = scanner.eat_word("per");
    if is_per_line && !scanner.eat_word("line") {
        return Err(
            scanner.unexpected("expected \"per line\"; without it, a limit covers one case")
        );
    }
    let text = scanner.since(place);
    scanner.expect(dollars)?;
    // A statement's sentence goes on after its formula.
    scanner.run(|c| !dollars.is_empty() && ".,;".contains(c));
    scanner
        .finish("expected the end of the limit; give each limit a line, and write * to multiply")?;
    let is_sum = |part: &Formula<'_>| matches!(part.form, Form::Sum(_, false) | Form::Extreme(..));
    let may_be_per_line = claim.leaves().into_iter().any(|leaf| match leaf {
        Claim::Collection { property, .. } => !property.is_graph(),
        _ => leaf.formulas().iter().any(|item| item.any(&mut &is_sum)),
    });
    if is_per_line && !may_be_per_line {
        let kinds =
            "sum, count, min, max, distinct, increasing, sorted, permutation, polygon or convex";
        return Err(place.mistake(format!("\"per line\" goes only with {kinds}; remove it")));
    }
    Ok(Constraint { place, text, claim, is_per_line })
}

fn setting<'a>(scanner: &mut Scanner<'a>) -> Result<Option<Claim<'a>>> {
    let (start, mut ahead) = (scanner.place(), *scanner);
    let name = ahead.run(|c| c.is_ascii_alphabetic() || "-_".contains(c));
    let has_sign = ahead.eat_any(&[("=", ()), (":", ())]).is_some();
    let (place, value) =
        (ahead.place(), ahead.rest().split('#').next().unwrap_or_default().trim_end());
    let time = humantime::parse_duration(value).ok().filter(|time| !time.is_zero());
    let size = value.parse::<ByteSize>().ok().filter(|&size| size >= ByteSize::mb(1));
    let has_unit = value.ends_with(char::is_alphabetic);
    let claim = match name {
        _ if !has_sign => return Ok(None),
        "time-limit" => {
            Claim::Time(time.ok_or_else(|| {
                place.mistake("expected a time with its unit, such as 2s or 500ms")
            })?)
        }
        "memory-limit" => Claim::Memory(
            size.ok_or_else(|| place.mistake("expected a size with its unit, such as 256MiB"))?.0,
        ),
        _ if name.len() > 3 && has_unit && (time.is_some() || size.is_some()) => {
            let advice = suggest(name, ["time-limit", "memory-limit"]);
            return Err(start.mistake(format!("unknown setting {name}; {advice}")));
        }
        _ => return Ok(None),
    };
    ahead.take(value.len());
    *scanner = ahead;
    Ok(Some(claim))
}
