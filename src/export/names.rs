//! C++ identifiers: a user's own name where that is free, and otherwise one like it.

use std::collections::HashSet;

/// C++ up to its 2026 standard, and what GNU adds.
const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char \
    char8_t char16_t char32_t class co_await co_return co_yield compl concept const const_cast \
    consteval constexpr constinit continue contract_assert decltype default delete do double \
    dynamic_cast else enum explicit export extern false float for friend goto if inline int long \
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires return short signed sizeof static static_assert static_cast \
    struct switch template this thread_local throw true try typedef typeid typename typeof union \
    unsigned using virtual void volatile wchar_t while xor xor_eq";

/// The macros of compilers and standard headers that do not look like macros.
const MACROS: &str = "environ errno i386 linux mips sparc stderr stdin stdout sun unix \
    sched_priority sys_errlist sys_nerr";

/// What a validator's functions name besides their own variables.
const SUPPORT: &str = "Acyclic Characters ClosingLine Connected Convex Earlier EmptyRows Extremes \
    Increasing Int Pattern Permutation Polygon Real Set Simple Sorted Sum Tree abs gcd input \
    is_balanced is_file_over is_next is_not_prime is_prime len max min power read_file_end \
    read_integer read_line_end read_real read_rest_of_line read_string read_wide_integer read_word \
    refuse require size_of_list";

/// The most characters that a made-up name takes from its subject.
const LONGEST: usize = 40;

fn is_reserved(name: &str) -> bool {
    // Such as EOF and L_tmpnam. Each system has its own.
    let looks_like_macro = name.len() > 2
        && name.starts_with(char::is_uppercase)
        && (name.contains('_') || !name.contains(char::is_lowercase))
        && !name.ends_with('_');
    looks_like_macro
        || [KEYWORDS, MACROS, SUPPORT].iter().any(|list| list.split(' ').any(|it| it == name))
}

/// The identifiers of one scope.
#[derive(Debug, Default)]
pub struct Names {
    given: HashSet<String>,
    /// The user's names, which no other may take.
    own: HashSet<String>,
}

impl Names {
    pub fn new<'a>(own: impl Iterator<Item = &'a str>) -> Self {
        Self { given: HashSet::new(), own: own.map(str::to_owned).collect() }
    }

    /// The identifier for one of the user's names.
    pub fn keep(&mut self, name: &str) -> String {
        let is_free = !is_reserved(name) && self.given.insert(name.to_owned());
        if is_free { name.to_owned() } else { self.first_free(name, "_") }
    }

    /// A new identifier from the words of `subject`, which starts with a letter.
    pub fn invent(&mut self, subject: &str) -> String {
        let words =
            subject.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        let stem = Vec::from_iter(words).join("_");
        self.first_free(stem[..stem.len().min(LONGEST)].trim_end_matches('_'), "")
    }

    fn first_free(&mut self, stem: &str, end: &str) -> String {
        let (mut name, mut number) = (format!("{stem}{end}"), 1);
        while is_reserved(&name) || self.own.contains(&name) || !self.given.insert(name.clone()) {
            number += 1;
            let end = if stem.starts_with(char::is_uppercase) { "_" } else { end };
            name = format!("{stem}{number}{end}");
        }
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_changes_only_if_it_must() {
        let own = ["n", "X1", "int", "int_", "EOF", "sum_a"];
        let mut names = Names::new(own.into_iter());
        assert_eq!(names.invent("sum(a)"), "sum_a2");
        assert_eq!(own.map(|it| names.keep(it)), ["n", "X1", "int2_", "int_", "EOF_", "sum_a"]);
    }
}
