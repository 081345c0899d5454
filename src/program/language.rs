//! How judges build and run each language.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::Allowance;

/// A program that an environment variable may replace, and another may add flags to.
#[derive(Debug)]
pub struct Tool {
    pub variable: &'static str,
    pub usual: &'static str,
    pub flags_variable: &'static str,
    pub flags: &'static str,
    /// The flag that bounds its heap, with `{}` for the MiB.
    pub heap_flag: Option<&'static str>,
}

/// A tool and its last arguments. There, `SOURCE` is the file to start from, `SOURCES` all of them,
/// `OUT` the build folder, and `MAIN` the class to run.
pub type Call = (Tool, &'static str);

#[derive(Debug)]
pub enum Steps {
    /// Writes the program `OUT/main`.
    Native(Call),
    /// The same, by a compiler that takes gcc's flags.
    Gcc(Call),
    /// The first writes to `OUT` for the second to run.
    Compiled(Call, Call),
    /// An interpreter, with the arguments that make it only check the syntax. That may print the
    /// interpreter's own path.
    Interpreted(Call, &'static [&'static str]),
}

#[derive(Debug)]
pub struct Language {
    pub name: &'static str,
    extensions: &'static [&'static str],
    pub steps: Steps,
    /// For a runtime that the command to run it does not show.
    pub allowance: Option<Allowance>,
    /// The flag to try for a source that does not compile without it.
    pub newer_standard: Option<&'static str>,
}

const fn tool(variables: [&'static str; 2], usual: &'static str, flags: &'static str) -> Tool {
    Tool { variable: variables[0], usual, flags_variable: variables[1], flags, heap_flag: None }
}

/// The heap starts small, so that resident memory follows what is live.
const JAVA: Tool = Tool {
    heap_flag: Some("-Xmx{}m"),
    ..tool(
        ["JAVA", "JAVAFLAGS"],
        "java",
        "-Xss256m -Xms16m -XX:+UseSerialGC -XX:-UsePerfData -DONLINE_JUDGE=true",
    )
};
const NODE: Tool = Tool {
    heap_flag: Some("--max-old-space-size={}"),
    ..tool(["NODE", "NODEFLAGS"], "node", "--stack-size=262144")
};

/// Launchers such as pyenv's take far longer than Python itself, so it also prints its path.
const CHECK_PYTHON: &str = "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec'); print(sys.executable)";

const fn language(name: &'static str, extensions: &'static [&str], steps: Steps) -> Language {
    Language { name, extensions, steps, allowance: None, newer_standard: None }
}

static LANGUAGES: [Language; 9] = [
    language(
        "C",
        &["c"],
        Steps::Gcc((
            tool(["CC", "CFLAGS"], "gcc", "-O2 -std=gnu17 -DONLINE_JUDGE"),
            "-o OUT/main SOURCES -lm",
        )),
    ),
    Language {
        newer_standard: Some("-std=gnu++2b"),
        ..language(
            "C++",
            &["cpp", "cc", "cxx", "c++", "C"],
            Steps::Gcc((
                tool(["CXX", "CXXFLAGS"], "g++", "-O2 -std=gnu++20 -DONLINE_JUDGE"),
                "-o OUT/main SOURCES",
            )),
        )
    },
    language(
        "Rust",
        &["rs"],
        Steps::Native((
            tool(["RUSTC", "RUSTFLAGS"], "rustc", "--edition=2021 -Copt-level=2 --crate-name=main"),
            "-o OUT/main SOURCE",
        )),
    ),
    Language {
        allowance: Some(Allowance::new(0, 16)),
        ..language(
            "Go",
            &["go"],
            Steps::Native((tool(["GO", "GOFLAGS"], "go", "build"), "-o OUT/main SOURCES")),
        )
    },
    language(
        "Java",
        &["java"],
        Steps::Compiled(
            (tool(["JAVAC", "JAVACFLAGS"], "javac", "-encoding UTF-8"), "-d OUT SOURCES"),
            (JAVA, "-cp OUT MAIN"),
        ),
    ),
    language(
        "Kotlin",
        &["kt"],
        Steps::Compiled(
            (
                tool(["KOTLINC", "KOTLINCFLAGS"], "kotlinc", "-include-runtime"),
                "-d OUT/main.jar SOURCES",
            ),
            (JAVA, "-jar OUT/main.jar"),
        ),
    ),
    language(
        "Python",
        &["py", "py3"],
        Steps::Interpreted(
            (tool(["PYTHON", "PYTHONFLAGS"], "python3", ""), "SOURCE"),
            &["-c", CHECK_PYTHON],
        ),
    ),
    language(
        "Python 2",
        &["py2"],
        Steps::Interpreted(
            (tool(["PYTHON2", "PYTHON2FLAGS"], "python2", ""), "SOURCE"),
            &["-c", CHECK_PYTHON],
        ),
    ),
    language(
        "JavaScript",
        &["js", "mjs", "cjs"],
        Steps::Interpreted((NODE, "SOURCE"), &["--check"]),
    ),
];

impl Language {
    pub fn of_extension(extension: &OsStr) -> Option<&'static Self> {
        let find = |wanted: &str| LANGUAGES.iter().find(|it| it.extensions.contains(&wanted));
        let extension = extension.to_str()?;
        find(extension).or_else(|| find(&extension.to_ascii_lowercase()))
    }

    /// By its extension, and for Python by the interpreter that its first line names.
    pub fn of_file(path: &Path) -> Option<&'static Self> {
        let language = Self::of_extension(path.extension()?)?;
        match language.name == "Python" && interpreter_line(path).contains("python2") {
            true => Self::of_extension("py2".as_ref()),
            false => Some(language),
        }
    }

    pub fn names_pypy(path: &Path) -> bool {
        interpreter_line(path).contains("pypy")
    }
}

/// A file's first line, if that starts with `#!`.
fn interpreter_line(path: &Path) -> String {
    let line =
        File::open(path).ok().and_then(|it| BufReader::new(it.take(200)).lines().next()?.ok());
    line.filter(|it| it.starts_with("#!")).unwrap_or_default()
}
