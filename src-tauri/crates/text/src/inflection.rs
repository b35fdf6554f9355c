//! Regular English endings, for where a stem would go too far: it makes one word of "general" and "generation".
//!
//! Each function takes words in lower case.

use std::borrow::Cow;

use crate::grammar::Form;

/// `base` with an ending.
pub fn inflect(base: &str, form: Form) -> String {
    let before_y = base.strip_suffix('y').filter(|rest| !rest.ends_with(VOWELS));
    let without_e = base.strip_suffix('e').unwrap_or(base);
    match (form, before_y) {
        (Form::Base, _) => base.to_owned(),
        (Form::S, Some(rest)) => format!("{rest}ies"),
        (Form::S, _) if ["s", "x", "z", "ch", "sh"].iter().any(|end| base.ends_with(end)) => {
            format!("{base}es")
        }
        (Form::S, _) => format!("{base}s"),
        (Form::Past, Some(rest)) => format!("{rest}ied"),
        (Form::Past, _) => format!("{without_e}ed"),
        (Form::Ing, _) => format!("{without_e}ing"),
    }
}

/// The ending that makes `word` out of `base`, if any does.
pub fn form_of(word: &str, base: &str) -> Option<Form> {
    if !word.starts_with(root(base)) {
        return None;
    }
    let doubled =
        |ending: &str| base.chars().last().is_some_and(|last| word == format!("{base}{last}{ending}"));
    let made = |&form: &Form| match form {
        Form::Past if doubled("ed") => true,
        Form::Ing if doubled("ing") => true,
        _ => inflect(base, form) == word,
    };
    [Form::Base, Form::S, Form::Past, Form::Ing].into_iter().find(made)
}

/// What every form of `base` starts with, as an ending may change its last letter.
pub fn root(base: &str) -> &str {
    &base[..base.floor_char_boundary(base.len().saturating_sub(1))]
}

pub fn singular(word: &str) -> Cow<'_, str> {
    let plural = cut(word, "s", 3).filter(|rest| !rest.ends_with('s') && rest.contains(VOWELS));
    cut(word, "ies", 3).map_or(plural.unwrap_or(word).into(), |rest| format!("{rest}y").into())
}

/// Equal for a word, its plural and its `-ing`. It need not be a word.
pub fn uninflected(word: &str) -> String {
    let mut base =
        cut(word, "ings", 4).or(cut(word, "ing", 4)).map_or(singular(word), Cow::from).into_owned();
    // `caching` and `cache`, `logging` and `log`, `processes` and `process`.
    let mut ending = base.chars().rev();
    let (last, before) = (ending.next(), ending.next());
    if (last == Some('e') && base.len() > 4) || (word.ends_with("ing") && last == before && last != Some('s'))
    {
        base.pop();
    }
    base
}

const VOWELS: [char; 5] = ['a', 'e', 'i', 'o', 'u'];

fn cut<'a>(word: &'a str, ending: &str, least: usize) -> Option<&'a str> {
    word.strip_suffix(ending).filter(|rest| rest.len() >= least)
}
