//! Finds the conditions that headings and lead-ins put on the notes below them.
//!
//! Platforms, environments and paths are spelled alike in any language. Any other condition is known by
//! the word that opens it or, in Chinese, Japanese and Korean, closes it.

use helix_bg_core::phrase::slug;

use crate::markdown::document::{Grain, Piece};

/// Each row is one condition, under its first name.
const SETTINGS: [&[&str]; 12] = [
    &["windows"],
    &["macos", "mac", "osx"],
    &["linux"],
    &["wsl", "wsl2"],
    &["ios"],
    &["android"],
    &["production", "prod"],
    &["staging"],
    &["ci"],
    &["locally", "local"],
    &["frontend"],
    &["backend"],
];
const OPENERS: &str = "when if unless while during before after on in inside outside for within wenn falls bei \
    beim unter für si quand lorsque sur dans pour cuando en para quando se em если когда для при";
const LEADING: [&str; 3] = ["如果", "当", "在"];
const CLOSING: [&str; 7] = ["时", "時", "場合", "とき", "では", "경우", "때"];
/// In a longer line a platform is more likely mentioned than meant.
const MOST_WORDS_BESIDE_A_SETTING: usize = 4;
const MOST_WORDS: usize = 10;

/// One list for each of `pieces`, which are in order.
pub fn of_pieces(pieces: &[&Piece]) -> Vec<Vec<String>> {
    let mut all: Vec<Vec<String>> = Vec::with_capacity(pieces.len());
    let (mut of_headings, mut of_list) = (Vec::new(), Vec::new());
    for (i, piece) in pieces.iter().enumerate() {
        if i == 0 || pieces[i - 1].headings != piece.headings {
            of_headings = piece.headings.iter().flat_map(|heading| conditions(heading)).collect();
            of_list.clear();
        }
        if piece.grain != Grain::Bullet {
            of_list.clear();
        }
        let own = lead_in(&piece.text).map(conditions).unwrap_or_default();
        let mut found = [&of_headings[..], &of_list, &own].concat();
        found.sort();
        found.dedup();
        all.push(found);
        if piece.grain == Grain::Paragraph && is_lead_in(&piece.text) {
            of_list = own;
        }
    }
    all
}

/// The label or line that introduces all of a text.
fn lead_in(text: &str) -> Option<&str> {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    if rest.lines().any(is_lead_in) {
        None
    } else if is_lead_in(first) {
        Some(first)
    } else {
        let (label, _) = first.split_once(": ").or(first.split_once(":*")).or(first.split_once('：'))?;
        (!label.contains('`') && !rest.contains("\n\n")).then_some(label)
    }
}

fn is_lead_in(line: &str) -> bool {
    let line = line.trim_end();
    let is_bold = line.starts_with("**") && line.ends_with("**") && line.matches("**").count() == 2;
    !line.contains('\n')
        && (line.starts_with('#') || is_bold || line.trim_end_matches('*').ends_with([':', '：']))
}

fn conditions(phrase: &str) -> Vec<String> {
    let plain = slug(phrase);
    let words: Vec<&str> = plain.split('-').collect();
    let opens = words.len() > 1 && OPENERS.split(' ').any(|opener| opener == words[0]);
    // "For example" and "In short" introduce, and narrow nothing.
    let is_idiom =
        matches!(words[..], [_, "example" | "instance" | "short" | "general" | "summary" | "practice"]);
    if words.len() > MOST_WORDS || is_idiom {
        return Vec::new();
    }
    let is_named = |names: &&&[&str]| {
        names.iter().any(|name| plain.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word == *name))
    };
    let is_about_it = opens || words.len() <= MOST_WORDS_BESIDE_A_SETTING + 1;
    let settings: Vec<&str> = SETTINGS.iter().filter(is_named).map(|names| names[0]).collect();
    let bare = phrase.trim_matches(|c: char| c.is_whitespace() || "#*`:".contains(c));
    let is_path = bare.contains('/') && !bare.contains(|c: char| c.is_whitespace() || c.is_uppercase());
    let is_clause = opens
        || LEADING.iter().any(|word| plain.starts_with(word))
        || CLOSING.iter().any(|word| plain.ends_with(word));
    match settings[..] {
        [only] if is_about_it => vec![format!("on {only}")],
        // "macOS and Linux" must meet either, which a list of conditions cannot say.
        [_, _, ..] => Vec::new(),
        _ if is_path || is_clause => vec![words.join(" ")],
        _ => Vec::new(),
    }
}
