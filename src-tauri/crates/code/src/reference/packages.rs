//! Words that may be a package, or a name that a program offers as a string.

use std::sync::LazyLock;

use regex::Regex;

use super::layout::{Layout, Setting};
use super::{Mention, Reference};

static WORD: LazyLock<Regex> = LazyLock::new(|| {
    let method = "(?:GET|POST|PUT|PATCH|DELETE) ";
    let route = r"/[a-z][A-Za-z0-9_./:{}<>\-]+[A-Za-z0-9}>]";
    Regex::new(&format!(r#"`(?:{method})?"?([a-z/@][A-Za-z0-9_./\-]+[A-Za-z0-9]|{route})"?[`(]"#))
        .expect("a valid pattern")
});
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\*\*([A-Za-z@][A-Za-z0-9_./\-]+)\*\*|[a-z,:+*|\-] \(?([A-Z][A-Za-z0-9]{2,}(?:\.js)?)|\| ([a-z@][a-z0-9_./\-]{2,}) +\|")
        .expect("a valid pattern")
});

/// What stands alone in a code span.
pub fn words(layout: &Layout) -> Vec<Mention> {
    let spans = layout.code.iter().filter(|(_, setting)| *setting == Setting::Span);
    let found = spans.filter_map(|(span, _)| WORD.captures(&layout.text[span.clone()])?.get(1));
    let mention = |word: &str| {
        Mention::new(Reference::Word(word.to_owned()), layout.offset(word)..layout.offset(word) + word.len())
    };
    found.map(|word| word.as_str()).filter(|word| !crate::role::is_file_name(word)).map(mention).collect()
}

/// Names in prose: those in bold or alone in a cell, and those with a capital that start no sentence.
pub fn names(layout: &Layout) -> Vec<Mention> {
    let found = NAME.captures_iter(layout.text).filter_map(|found| found.iter().skip(1).flatten().next());
    found
        .filter(|name| layout.setting(name.start()) == Setting::Prose)
        .map(|name| Mention::new(Reference::Package(name.as_str().to_owned()), name.range()))
        .collect()
}
