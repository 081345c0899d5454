//! The ways in which judge systems call a helper and hear its verdict.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Protocol {
    /// Polygon's tools, Hydro, rbx and oj
    #[default]
    Testlib,
    /// problemtools, BAPCtools and DOMjudge
    Kattis,
    /// CMS: a score on stdout
    Cms,
    /// HUSTOJ's spj
    Hustoj,
}
