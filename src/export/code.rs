//! C++ expressions, with only the brackets that they need, and the lines that they go in.

/// How tightly an expression holds together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Choice,
    /// `&&` and `||` alike, since compilers warn where they are mixed without brackets.
    Logic(Joint),
    Comparison,
    Sum,
    Product,
    Sign,
    Atom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Joint {
    Or,
    And,
}

#[derive(Clone, Debug)]
pub struct Code {
    pub text: String,
    pub binding: Binding,
}

impl std::fmt::Display for Code {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Code {
    pub fn atom(text: impl Into<String>) -> Self {
        Self { text: text.into(), binding: Binding::Atom }
    }

    fn bracketed_if(&self, is_loose: bool) -> String {
        if is_loose { format!("({self})") } else { self.text.clone() }
    }

    /// `-self` or `!self`
    pub fn after(&self, sign: char) -> Self {
        let text = format!("{sign}{}", self.bracketed_if(self.binding < Binding::Atom));
        Self { text, binding: Binding::Sign }
    }

    /// `self operator other`, for an operator that groups from the left.
    pub fn with(&self, operator: &str, binding: Binding, other: &Self) -> Self {
        let left = self.bracketed_if(self.binding < binding);
        let right = other.bracketed_if(other.binding <= binding);
        Self { text: format!("{left} {operator} {right}"), binding }
    }

    /// `self ? then : otherwise`
    pub fn choose(&self, then: &Self, otherwise: &Self) -> Self {
        let condition = self.bracketed_if(self.binding == Binding::Choice);
        Self { text: format!("{condition} ? {then} : {otherwise}"), binding: Binding::Choice }
    }

    pub fn join(joint: Joint, parts: impl IntoIterator<Item = Self>) -> Self {
        let (operator, neutral) = match joint {
            Joint::And => (" && ", "true"),
            Joint::Or => (" || ", "false"),
        };
        let binding = Binding::Logic(joint);
        let mut parts = Vec::from_iter(parts.into_iter().filter(|part| part.text != neutral));
        if parts.len() < 2 {
            return parts.pop().unwrap_or_else(|| Self::atom(neutral));
        }
        let is_loose = |part: &Self| part.binding < Binding::Comparison && part.binding != binding;
        let texts = parts.iter().map(|part| part.bracketed_if(is_loose(part)));
        Self { text: Vec::from_iter(texts).join(operator), binding }
    }
}

/// The lines of a function's body.
#[derive(Debug, Default)]
pub struct Lines {
    pub text: String,
    /// How many blocks are open within it.
    depth: usize,
}

impl Lines {
    const WIDTH: usize = 100;

    fn indent(&self) -> usize {
        4 * (self.depth + 1)
    }

    pub fn push(&mut self, line: impl std::fmt::Display) {
        self.text += &format!("{:1$}{line}\n", "", self.indent());
    }

    /// Starts the block of `heading`.
    pub fn open(&mut self, heading: impl std::fmt::Display) {
        self.push(format_args!("{heading} {{"));
        self.depth += 1;
    }

    /// Ends a block, and starts that of `heading` on the same line.
    pub fn reopen(&mut self, heading: impl std::fmt::Display) {
        self.depth -= 1;
        self.open(format_args!("}} {heading}"));
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.push("}");
    }

    /// Refuses the file with the literal `limit` unless `condition` holds.
    pub fn require(&mut self, condition: &Code, limit: &str) {
        let line = format!("require({condition}, {limit});");
        if self.indent() + line.chars().count() <= Self::WIDTH {
            return self.push(line);
        }
        self.push(format_args!("require({condition},"));
        self.push(format_args!("        {limit});"));
    }
}
