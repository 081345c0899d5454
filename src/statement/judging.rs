//! How a solution is judged: its time and memory, the error allowed, and letter case.

use super::StatedLimit;
use super::language::Sentence;
use super::pattern::pattern;
use super::sections::Part;

pub fn is_about_resources(sentence: &Sentence) -> bool {
    pattern!(r"\b(?:time|memory) limits?\b").is_match(&sentence.shape.text)
}

pub fn resources(sentences: &[Sentence]) -> Vec<StatedLimit> {
    // The amount may stand on the line after its heading.
    let headed = sentences.iter().enumerate().filter(|it| is_about_resources(it.1));
    let texts = headed
        .map(|(at, _)| Vec::from_iter(sentences[at..].iter().take(2).map(Sentence::all_words)));
    let text = Vec::from_iter(texts.map(|it| it.join(" "))).join("\n");
    // A limit for one language is not the problem's.
    let text =
        pattern!(r"(?i-u)limits? (?:for|in) (?:java|python|pypy|kotlin)\b").replace_all(&text, "");
    let text = pattern!(r"(\d)[, ](\d{3})\b").replace_all(&text, "$1$2");
    let time = pattern!(
        r"(?i-u)time limit[a-z :=]{0,16}?(\d{1,6}(?:\.\d{1,3})?) ?(ms|msecs?|millis[a-z]*|s|secs?|seconds?|minutes?)\b"
    );
    let time = time.captures(&text).map(|it| {
        let unit = match it[2].to_ascii_lowercase() {
            unit if unit.starts_with('s') => "s",
            unit if unit.starts_with("min") => "min",
            _ => "ms",
        };
        StatedLimit::new(format!("time-limit = {}{unit}", &it[1]), &it[0])
    });
    let memory = pattern!(
        r"(?i-u)memory limit[a-z :=]{0,16}?(\d{1,8}(?:\.\d{1,3})?) ?([kmg])(?:i?b|[a-z]{3}bytes?)\b"
    );
    let memory = memory.captures(&text).map(|it| {
        StatedLimit::new(
            format!("memory-limit = {}{}iB", &it[1], it[2].to_ascii_uppercase()),
            &it[0],
        )
    });
    time.into_iter().chain(memory).collect()
}

pub fn output_rules(sentences: &[Sentence]) -> Vec<StatedLimit> {
    let sentences = || sentences.iter().filter(|it| it.part != Part::Legend);
    sentences().find_map(tolerance).into_iter().chain(sentences().find_map(letter_case)).collect()
}

fn tolerance(sentence: &Sentence) -> Option<StatedLimit> {
    let is_about = pattern!(
        r"\b(?:errors?|tolerance|precision|accura\w+|absolute or relative|relative or absolute|differs?)\b"
    );
    let words = Some(sentence).filter(|it| is_about.is_match(&it.shape.text))?.all_words();
    let amount = pattern!(
        r"\b(?:(?:(\d(?:\.\d+)?) ?[*x] ?)?10 ?\^? ?[{(]? ?- ?|(\d(?:\.\d+)?)[eE]-)0?(\d{1,2})\b|\b0\.0+[1-9]\d*\b"
    )
    .captures(&words)?;
    let factor = amount.get(1).or(amount.get(2)).map_or("1", |it| it.as_str());
    let amount =
        amount.get(3).map_or_else(|| amount[0].into(), |it| format!("{factor}e-{}", it.as_str()));
    Some(StatedLimit::new(format!("tolerance = {amount}"), &words))
}

fn letter_case(sentence: &Sentence) -> Option<StatedLimit> {
    let any = pattern!(
        r"\b(?:in (?:any|arbitrary|either) (?:letter )?(?:case|register)|case insensitive|(?:upper|lower) ?(?:case )?or (?:upper|lower) ?case)\b"
    );
    let is_other = pattern!(
        r"^in (?:any|either) case ,|\b(?:not|isnot|arenot|cannot) (?:\w+ ){0,4}(?:in|case)\b"
    );
    let shape = &sentence.shape.text;
    (sentence.part == Part::Output && any.is_match(shape) && !is_other.is_match(shape))
        .then(|| StatedLimit::new("letter-case = any".into(), &sentence.all_words()))
}
