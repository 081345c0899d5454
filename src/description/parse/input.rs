//! The `input` section.

use super::outline::{MAX_DEPTH, Node};
use super::scanner::Scanner;
use super::{claim, formula};
use crate::description::{
    Alternative, Atom, CasesEnd, Constraint, InputBlock, InputEntry, InputItem, JOINTS, Result,
    SourceLine, TokenPart, WrittenWord,
};
use crate::text::lexer::MAX_TOKEN;

/// What to say of a line of a `one of` that cannot be told from the others.
pub const FIRST_WORDS: &str = "each line of a \"one of\" is known by its first word; \
    start it with a number or a quoted word that no other line has, as in 1 l r";

pub fn parse<'a>(section: &Node<'a>) -> Result<InputBlock<'a>> {
    let nodes = block_under(section)?;
    let starts_cases = |node: &Node<'_>| Scanner::new(node.place).eat_word("cases");
    let (header, rest) = nodes.split_at(nodes.iter().position(starts_cases).unwrap_or(nodes.len()));
    if let Some(late) = rest.get(1) {
        let advice = "the cases come last; indent this line if it is part of a case";
        return Err(late.place.mistake(advice));
    }
    entries(header)?.into_iter().map(Ok).chain(rest.iter().map(cases)).collect()
}

fn block_under<'n, 'a>(node: &'n Node<'a>) -> Result<&'n [Node<'a>]> {
    match &node.children[..] {
        [] => Err(node
            .place
            .mistake("nothing is under this line; indent the lines that belong to it")),
        lines => Ok(lines),
    }
}

fn end_of_heading(scanner: &mut Scanner<'_>) -> Result<()> {
    scanner.expect(":")?;
    scanner.finish("put the block on the next lines, indented")
}

/// A number or a quoted word, if one comes next.
fn literal(scanner: &mut Scanner<'_>) -> Result<Option<WrittenWord>> {
    let (place, is_quoted) = (scanner.place(), scanner.rest().starts_with('"'));
    let text = match (scanner.rest().as_bytes(), scanner.quoted()?) {
        (_, Some(word)) => word,
        ([b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..], _) => {
            scanner.eat("-");
            if scanner.run(|c| c.is_ascii_alphanumeric() || c == '.').contains(char::is_alphabetic)
            {
                return Err(place.mistake("a name starts with a letter; put a word in quotes"));
            }
            scanner.since(place).to_owned()
        }
        _ => return Ok(None),
    };
    if text.is_empty()
        || text.len() > MAX_TOKEN
        || text.contains(|c: char| c.is_whitespace() || c == '\u{feff}')
    {
        return Err(
            place.mistake("a word has 1 to 1,024 bytes and no space; quote each word by itself")
        );
    }
    Ok(Some(WrittenWord { text, is_quoted }))
}

fn body<'a>(node: &Node<'a>) -> Result<InputBlock<'a>> {
    entries(block_under(node)?)
}

fn entries<'a>(nodes: &[Node<'a>]) -> Result<InputBlock<'a>> {
    let mut block: InputBlock<'a> = Vec::new();
    for node in nodes {
        let line = entry(node)?;
        let follows_if = block.last().is_some_and(|it| matches!(it.content, InputEntry::If { .. }));
        if matches!(line.content, InputEntry::Else(_)) && !follows_if {
            return Err(node
                .place
                .mistake("\"else\" goes after the block of an \"if\", as far indented"));
        }
        block.push(line);
    }
    Ok(block)
}

fn entry<'a>(node: &Node<'a>) -> Result<SourceLine<'a, InputEntry<'a>>> {
    let (mut scanner, mut ahead) = (Scanner::new(node.place), Scanner::new(node.place));
    // On any other line, `if` and `else` are names.
    let is_heading = !node.children.is_empty();
    let entry = if scanner.eat_word("cases") {
        return Err(node
            .place
            .mistake("\"cases\" cannot be inside a block; write \"repeat\" here"));
    } else if scanner.eat_word("repeat") {
        repeat(&mut scanner, node)?
    } else if scanner.eat_word("blank") {
        scanner.finish("\"blank\" is a line by itself, and cannot be a name")?;
        node.leaf().map(|_| InputEntry::Blank)?
    } else if is_heading && scanner.eat_word("if") {
        let (place, claim) = (scanner.place(), claim::condition(&mut scanner)?);
        let condition = Constraint { place, text: scanner.since(place), claim, is_per_line: false };
        end_of_heading(&mut scanner)?;
        InputEntry::If { condition, body: body(node)? }
    } else if is_heading && scanner.eat_word("else") {
        if !scanner.rest().starts_with(':') {
            return Err(scanner.unexpected("write \"else:\", with any further \"if\" under it"));
        }
        end_of_heading(&mut scanner)?;
        InputEntry::Else(body(node)?)
    } else if ahead.eat_word("one")
        && ahead.eat_word("of")
        && (!node.children.is_empty() || ahead.rest().starts_with(':'))
    {
        scanner = ahead;
        end_of_heading(&mut scanner)?;
        InputEntry::OneOf(block_under(node)?.iter().map(alternative).collect::<Result<_>>()?)
    } else {
        InputEntry::Line(line(&mut scanner, node)?)
    };
    Ok(node.line(entry, scanner))
}

fn cases<'a>(node: &Node<'a>) -> Result<SourceLine<'a, InputEntry<'a>>> {
    let mut scanner = Scanner::new(node.place);
    let usage = "write \"cases t:\", \"cases until 0 0:\" or \"cases until end:\"";
    scanner.eat_word("cases");
    let (place, mut ahead) = (scanner.place(), scanner);
    let end = if !ahead.eat_word("until") || ahead.rest().starts_with(':') {
        CasesEnd::Count(formula::name(&mut scanner).map_err(|_| place.mistake(usage))?)
    } else if scanner.eat_word("until") && scanner.eat_word("end") {
        CasesEnd::EndOfFile
    } else {
        let words = std::iter::from_fn(|| literal(&mut scanner).transpose()).take(MAX_DEPTH);
        let words = words.collect::<Result<Vec<_>>>()?;
        if words.is_empty() {
            return Err(scanner.unexpected(format!("put a closing word in quotes, or {usage}")));
        }
        CasesEnd::ClosingLine(words)
    };
    end_of_heading(&mut scanner)?;
    Ok(node.line(InputEntry::Cases { place, end, body: body(node)? }, scanner))
}

fn repeat<'a>(scanner: &mut Scanner<'a>, node: &Node<'a>) -> Result<InputEntry<'a>> {
    let (count, mut row) = (formula::parse(scanner)?, None);
    if scanner.eat_word("as") {
        let (place, advice) = (scanner.place(), "expected a name for the row's number");
        row = Some((place, scanner.name().ok_or_else(|| scanner.unexpected(advice))?));
    }
    end_of_heading(scanner)?;
    Ok(InputEntry::Repeat { count, row, body: body(node)? })
}

/// A line of a `one of`.
fn alternative<'a>(node: &Node<'a>) -> Result<SourceLine<'a, Alternative<'a>>> {
    let (mut scanner, mut ahead) = (Scanner::new(node.place), Scanner::new(node.place));
    if literal(&mut ahead)?.is_none()
        || (ahead.raw().starts_with(JOINTS) && !ahead.is_at_last_colon())
    {
        return Err(node.place.mistake(FIRST_WORDS));
    }
    let items = items(&mut scanner, 0)?;
    let body = match scanner.is_at_last_colon() && scanner.eat(":") {
        true => body(node)?,
        false => end_of_line(&scanner, node).map(|()| Vec::new())?,
    };
    Ok(node.line(Alternative { items, body }, scanner))
}

fn line<'a>(scanner: &mut Scanner<'a>, node: &Node<'a>) -> Result<Vec<InputItem<'a>>> {
    let items = items(scanner, 0)?;
    end_of_line(scanner, node).map(|()| items)
}

fn end_of_line(scanner: &Scanner<'_>, node: &Node<'_>) -> Result<()> {
    if scanner.is_at_last_colon() {
        return Err(node.place.mistake(
            "a block starts with \"repeat n:\", \"one of:\", \"if n > 0:\" or \"cases t:\"",
        ));
    }
    scanner.finish("expected a name, a number or a quoted word")?;
    node.leaf().map(drop)
}

/// Reads items up to the end of the line, a colon that ends it, or a closing bracket.
fn items<'a>(scanner: &mut Scanner<'a>, depth: usize) -> Result<Vec<InputItem<'a>>> {
    if depth > MAX_DEPTH {
        return Err(scanner.place().mistake("over 32 levels of brackets, the most for a line"));
    }
    let mut items = vec![item(scanner, depth)?];
    while !scanner.is_done() && !scanner.rest().starts_with(')') && !scanner.is_at_last_colon() {
        if !scanner.raw().starts_with(char::is_whitespace) {
            return Err(scanner.unexpected(
                "items are separated by a space, and single values joined by one of - / : , ;",
            ));
        }
        items.push(item(scanner, depth)?);
    }
    Ok(items)
}

fn item<'a>(scanner: &mut Scanner<'a>, depth: usize) -> Result<InputItem<'a>> {
    let place = scanner.place();
    let repeated = if scanner.eat("(") {
        let may_close = scanner.rest().contains(')');
        let group = may_close.then(|| items(scanner, depth + 1)).transpose()?;
        let group = group.filter(|_| scanner.eat(")"));
        group.ok_or_else(|| place.mistake("this is never closed; add )"))?
    } else {
        let token = InputItem::Token(token(scanner)?);
        if !scanner.rest().starts_with('[') {
            return Ok(token);
        }
        vec![token]
    };
    if !scanner.eat("[") {
        return Err(scanner.unexpected("expected a length, as in (x y)[n]"));
    }
    if scanner.eat("]") {
        return Ok(InputItem::List(place, repeated));
    }
    let length = formula::parse(scanner)?;
    scanner.expect("]")?;
    if scanner.rest().starts_with('[') {
        let (rows, name) = (length.text, Scanner::new(place).name().unwrap_or("a"));
        let advice = format!("write \"repeat {rows}:\" with {name}[...] under it");
        return Err(place.mistake(format!("an array is one line; for a table, {advice}")));
    }
    Ok(InputItem::Array(repeated, length))
}

/// Reads a name or a literal, or several that are joined.
fn token<'a>(scanner: &mut Scanner<'a>) -> Result<Vec<TokenPart<'a>>> {
    let mut parts = Vec::new();
    loop {
        let place = scanner.place();
        let advice = "expected a name, a number or a quoted word; write a[n] for n values";
        let atom = match scanner.name() {
            Some(name) => Atom::Name(name),
            None => Atom::Word(literal(scanner)?.ok_or_else(|| scanner.unexpected(advice))?),
        };
        let joint = scanner.raw().chars().next().filter(|next| JOINTS.contains(next));
        let joint = joint.filter(|_| !scanner.is_at_last_colon());
        parts.push(TokenPart { place, atom, joint });
        let Some(mark) = joint else { return Ok(parts) };
        let place = scanner.place();
        scanner.take(1);
        if scanner.is_done() || scanner.raw().starts_with(char::is_whitespace) {
            return Err(place.mistake(format!(
                "write a b for values with a space between, or a{mark}b for joined ones"
            )));
        }
    }
}
